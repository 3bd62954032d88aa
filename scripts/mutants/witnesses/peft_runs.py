"""Train an adapter, disable it, save and load it, and merge it."""

import peft
import torch
from torch import nn
from witnesses.observing import small_llama, wave, witness

TOKENS = torch.tensor([[5, 9, 14, 3, 22, 8], [7, 31, 2, 19, 0, 0]])
BATCH = {"input_ids": TOKENS, "attention_mask": (TOKENS > 0).long(), "labels": TOKENS.masked_fill(TOKENS == 0, -100)}
ATTENTION = {"target_modules": ["q_proj", "v_proj"], "task_type": "CAUSAL_LM"}


def _life(build, config, run=lambda model: model(**BATCH).logits, starts_as_base=True, merges=True):
    model = peft.get_peft_model(build(), config)
    seen = [run(model.eval()) if starts_as_base else None]
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    for position, weight in enumerate(weights):
        weight.data.copy_(0.3 * wave(*weight.shape, phase=position + 1.0))
    optimizer = torch.optim.SGD(weights, lr=0.05)
    for _ in range(2):
        output = run(model.train())
        (output * wave(*output.shape, phase=0.5)).mean().backward()
        seen.append([weight.grad for weight in weights])
        optimizer.step()
        optimizer.zero_grad()
    seen.append(run(model.eval()))
    with model.disable_adapter():
        seen.append(run(model))
    seen.append(run(model))
    model.save_pretrained("adapter")
    seen.append(run(peft.PeftModel.from_pretrained(build(), "adapter")))
    if merges:
        model.merge_adapter()
        seen.append(run(model))
        model.unmerge_adapter()
        seen += [run(model), run(model.merge_and_unload())]
    return seen


def _checkpointed():
    model = small_llama()
    model.gradient_checkpointing_enable()
    return model


def _convolutions():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(3, 6, 3, padding=1), nn.Tanh(), nn.Conv2d(6, 4, 3, stride=2))


@witness
def lora():
    return _life(_checkpointed, peft.LoraConfig(r=4, lora_alpha=12, **ATTENTION))


@witness
def lora_with_options():
    options = {"use_rslora": True, "rank_pattern": {"v_proj": 2}, "modules_to_save": ["lm_head"]}
    return _life(small_llama, peft.LoraConfig(r=4, target_modules=["embed_tokens", "v_proj", "up_proj"], **options))


@witness
def dora():
    return _life(small_llama, peft.LoraConfig(r=4, lora_alpha=6, use_dora=True, **ATTENTION))


@witness
def lora_on_convolutions():
    config = peft.LoraConfig(r=2, lora_alpha=5, target_modules=["0", "2"])
    return _life(_convolutions, config, lambda model: model(wave(2, 3, 6, 6)))


@witness
def lora_classifier():
    config = peft.LoraConfig(r=4, task_type="SEQ_CLS")
    return _life(lambda: small_llama("LlamaForSequenceClassification"), config, lambda model: model(TOKENS).logits)


@witness
def ia3():
    return _life(small_llama, peft.IA3Config(task_type="CAUSAL_LM"))


@witness
def loha():
    return _life(small_llama, peft.LoHaConfig(r=3, alpha=5, **ATTENTION))


@witness
def lokr():
    return _life(small_llama, peft.LoKrConfig(r=2, alpha=5, **ATTENTION))


@witness
def prompt():
    config = peft.PromptTuningConfig(num_virtual_tokens=3, task_type="CAUSAL_LM")
    return _life(small_llama, config, lambda model: model(**BATCH).loss[None], starts_as_base=False, merges=False)


@witness
def prefix():
    config = peft.PrefixTuningConfig(num_virtual_tokens=3, task_type="CAUSAL_LM")
    return _life(small_llama, config, starts_as_base=False, merges=False)
