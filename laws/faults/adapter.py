"""For each adapter law, one plausible bug in peft that it must catch."""

from __future__ import annotations

from typing import Any, Callable


def active_adapters_merge_together() -> None:
    """Only the first of the active adapters is merged."""
    from peft.tuners.lora import Linear

    merge = Linear.merge
    Linear.merge = lambda self, *args, **kwargs: merge(self, adapter_names=self.active_adapters[:1])


def adapter_dropout_acts_in_training() -> None:
    """The dropout layer is built with no dropout."""
    _after_update_layer(lambda layer, name: setattr(layer.lora_dropout[name], "p", 0.0))


def adapter_gradients_equal_finite_differences() -> None:
    """The adapter's input is detached, so earlier layers lose a part of their gradient."""
    _after_update_layer(lambda layer, name: layer.lora_A[name].register_forward_pre_hook(lambda _, x: x[0].detach()))


def adapter_gradients_equal_formula() -> None:
    """The update has the right value, and passes back twice its gradient."""
    _after_update_layer(lambda layer, name: layer.lora_B[name].register_forward_hook(_twice_the_gradient))


def _twice_the_gradient(module: Any, inputs: Any, output: Any) -> Any:
    return 2 * output - output.detach()


def adapter_is_steady_in_eval_mode() -> None:
    """The adapter's dropout ignores the mode."""
    from torch.nn.functional import dropout

    _after_update_layer(lambda layer, name: setattr(layer.lora_dropout[name], "forward", lambda x: dropout(x, 0.3)))


def adapter_name_does_not_matter() -> None:
    """Saving removes the adapter's name wherever it occurs in a key."""
    _when_saving(lambda weights, name: {key.replace(f".{name}", ""): each for key, each in weights.items()})


def adapter_output_equals_formula() -> None:
    """The scale is r / alpha."""
    _after_update_layer(lambda layer, name: layer.scaling.update({name: 1 / layer.scaling[name]}))


def adapter_stays_float32_on_half_base() -> None:
    """The adapter is left in the dtype of the base."""
    from peft.tuners.tuners_utils import BaseTuner

    BaseTuner._cast_adapter_dtype = lambda self, *args, **kwargs: None


def checkpointed_adapter_gradients_equal_plain() -> None:
    """Checkpointed blocks get detached inputs."""
    from transformers import PreTrainedModel

    enable = PreTrainedModel.gradient_checkpointing_enable

    def enable_and_detach(self: Any, *args: Any, **kwargs: Any) -> None:
        enable(self, *args, **kwargs)
        self.get_input_embeddings().register_forward_hook(lambda _, tokens, output: output.detach().requires_grad_())

    PreTrainedModel.gradient_checkpointing_enable = enable_and_detach


def disabled_adapter_gives_the_base() -> None:
    """The adapter is not switched on again."""
    from peft import LoraModel

    LoraModel.enable_adapter_layers = lambda self: None


def disabled_merged_adapter_gives_the_base() -> None:
    """A disabled layer stays merged."""
    from peft.tuners.lora import Linear

    Linear.unmerge = lambda self: None


def loaded_adapter_trains_only_if_asked() -> None:
    """is_trainable is dropped."""
    from peft import PeftModel

    load = PeftModel.from_pretrained
    PeftModel.from_pretrained = lambda model, folder, **options: load(model, folder)


def merged_adapter_equals_unmerged() -> None:
    """The merged update lacks its scale."""
    from peft.tuners.lora import Linear

    update = Linear.get_delta_weight
    Linear.get_delta_weight = lambda self, name: update(self, name) / self.scaling[name]


def merged_model_loads_the_same() -> None:
    """merge_and_unload only unloads."""
    from peft import LoraModel

    LoraModel.merge_and_unload = LoraModel.unload


def mixed_batch_equals_each_adapter() -> None:
    """The rows get their adapters in reverse order."""
    from peft.tuners.lora import Linear

    mixed = Linear._mixed_batch_forward
    Linear._mixed_batch_forward = lambda self, x, adapter_names, **_: mixed(self, x, adapter_names=adapter_names[::-1])


def new_adapter_changes_nothing() -> None:
    """B keeps the random start of a Linear layer."""
    _after_update_layer(lambda layer, name: layer.lora_B[name].reset_parameters())


def only_the_adapter_trains() -> None:
    """The base model is not frozen."""
    from peft import LoraModel

    LoraModel._mark_only_adapters_as_trainable = lambda self, model: None


def prompt_output_equals_formula() -> None:
    """The virtual tokens come in reverse order."""
    from peft import PeftModel

    get_prompt = PeftModel.get_prompt
    PeftModel.get_prompt = lambda self, *args, **kwargs: get_prompt(self, *args, **kwargs).flip(1)


def saved_adapter_loads_the_same() -> None:
    """A is left out of the file."""
    _when_saving(lambda weights, name: {key: each for key, each in weights.items() if "lora_A" not in key})


def second_adapter_leaves_the_first() -> None:
    """A new adapter sets the scale of every adapter."""
    _after_update_layer(lambda layer, name: layer.scaling.update(dict.fromkeys(layer.scaling, layer.scaling[name])))


def trainer_evaluates_adapter_loss() -> None:
    """The Trainer finds no labels in the model's signature."""
    import transformers.trainer

    transformers.trainer.find_labels = lambda model_class: []


def unmerging_restores_the_weights() -> None:
    """Unmerging forgets the merge, and leaves the update in the weight."""
    from peft.tuners.lora import Linear

    Linear.unmerge = lambda self: self.merged_adapters.clear()


def weighted_adapters_add_up() -> None:
    """The weights are matched with the wrong adapters."""
    from peft import LoraModel

    add = LoraModel.add_weighted_adapter
    LoraModel.add_weighted_adapter = lambda self, names, *args, **kwargs: add(self, names[::-1], *args, **kwargs)


def _after_update_layer(change: Callable[[Any, str], Any]) -> None:
    from peft.tuners.lora import LoraLayer

    update_layer = LoraLayer.update_layer

    def changed(self: Any, adapter_name: str, *args: Any, **kwargs: Any) -> None:
        update_layer(self, adapter_name, *args, **kwargs)
        change(self, adapter_name)

    LoraLayer.update_layer = changed


def _when_saving(change: Callable[[dict[str, Any], str], dict[str, Any]]) -> None:
    import peft.peft_model

    weights_of = peft.peft_model.get_peft_model_state_dict

    def changed(model: Any, **options: Any) -> dict[str, Any]:
        return change(weights_of(model, **options), options["adapter_name"])

    peft.peft_model.get_peft_model_state_dict = changed
