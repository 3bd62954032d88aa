"""Small trainings, each in a process of its own. `python trainings.py OUT` writes which process belongs to which.

One that is marked `mistake` runs twice: with its mistake, and with `fixed` true. Every other one is healthy.
"""

import contextlib
import copy
import json
import os
import random
import sys
import tempfile
import threading
import traceback
import warnings

import torch
import torch.distributed as dist
from torch import nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel
from torch.optim import lr_scheduler
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, DistributedSampler, IterableDataset, get_worker_info

DEVICE = os.environ.get("TRAINING_DEVICE", "cpu")
IS_RECENT = torch.__version__ >= "2.3"
TRAININGS = {}


def mistake(symptom, *names, step=0, line=None, is_certain=True, can_run=True):
    """`names` must be among the finding's, and `line` in the code that it points at."""

    def register(train):
        if can_run:
            expected = {"symptom": symptom, "names": names, "step": step, "line": line, "is_certain": is_certain}
            TRAININGS[train.__name__] = (lambda: train(False), expected)
            TRAININGS[f"{train.__name__}, fixed"] = (lambda: train(True), None)

    return register


def healthy(train):
    TRAININGS[train.__name__] = (train, None)


class Net(nn.Module):
    def __init__(self, middle=None):
        super().__init__()
        self.body, self.middle, self.head = nn.Linear(4, 8), middle or nn.Tanh(), nn.Linear(8, 2)
        self.to(DEVICE)

    def forward(self, x):
        return self.head(self.middle(self.body(x)))


def noise(*shape):
    return torch.randn(*shape, device=DEVICE)


def labels(count=6):
    return torch.arange(count, device=DEVICE) % 2


def loss_of(model):
    return functional.mse_loss(model(noise(6, 4)), noise(6, 2))


def sgd(model, rate=0.1, **options):
    return torch.optim.SGD(model.parameters(), rate, **options)


def train(model, optimizer=None, loss=loss_of, steps=6, before_step=None, scheduler=None):
    optimizer = optimizer or sgd(model)
    for _ in range(steps):
        optimizer.zero_grad()
        loss(model).backward()
        if before_step:
            before_step()
        optimizer.step()
        if scheduler:
            scheduler.step()


def new_scaler(**options):
    return torch.amp.GradScaler(DEVICE, **options)


def on_two_ranks(function):
    with tempfile.TemporaryDirectory() as folder:

        def join(rank):
            dist.init_process_group("gloo", init_method=f"file://{folder}/meeting", rank=rank, world_size=2)
            function(rank)
            dist.barrier()

        assert not any(os.waitpid(pid, 0)[1] for pid in [forked(join, rank) for rank in range(2)])


# What was loaded


@mistake("nothing_loaded", line="strict=False")
def keys_with_a_prefix(fixed):
    state = {("" if fixed else "module.") + key: value for key, value in Net().state_dict().items()}
    Net().load_state_dict(state, strict=False)


@mistake("state_dict_aliased", step=6, line="load_state_dict(best)")
def best_state_not_copied(fixed):
    model = Net()
    best = copy.deepcopy(model.state_dict()) if fixed else model.state_dict()
    train(model)
    model.load_state_dict(best)


@healthy
def loads_in_parts_and_after_a_failed_try():
    model, state = Net(), Net().state_dict()
    model.load_state_dict({f"module.{key}": value for key, value in state.items()}, strict=False)
    model.load_state_dict({"body.weight": state["body.weight"]}, strict=False)
    model.load_state_dict({"of.another.model": noise(1)}, strict=False)
    train(model)
    model.load_state_dict(model.state_dict())


@mistake("adapter_target_unmatched", "head", can_run=IS_RECENT)
def misspelt_target(fixed):
    import peft

    targets = ["body", "q_proj", "head" if fixed else "Head_"]
    train(peft.get_peft_model(Net(), peft.LoraConfig(target_modules=targets)))


# The loaders


@mistake("sampler_repeats_order", step=4, line="in loader")
def no_set_epoch(fixed):
    model, rows = Net(), torch.randn(16, 4)
    optimizer, loader = sgd(model), DataLoader(rows, 2, sampler=DistributedSampler(rows, 2, 0))
    evaluation = DataLoader(rows, 2, sampler=DistributedSampler(rows, 2, 0))
    list(loader)
    for epoch in range(2):
        loader.sampler.set_epoch(epoch * fixed)
        for _ in loader:
            train(model, optimizer, steps=1)
        list(evaluation)


@mistake("workers_repeat_random_numbers", "Noisy.generator", line="__getitem__")
def copied_generator(fixed):
    class Noisy(torch.utils.data.Dataset):
        def __init__(self):
            self.generator, self.unused = random.Random(0), random.Random(0)

        def __getitem__(self, index):
            if fixed:
                self.generator.seed(index)
            return self.generator.random() + random.random()

    list(DataLoader(Noisy(), 2, sampler=range(8), num_workers=2))


@mistake("workers_repeat_samples", "Stream", line="__iter__")
def stream_not_shared_out(fixed):
    class Stream(IterableDataset):
        def __iter__(self):
            order = random.Random(0).sample(range(16), 16)
            return ({"x": torch.tensor(each), "tag": "a"} for each in order[get_worker_info().id * fixed :: 1 + fixed])

    list(DataLoader(Stream(), 2, num_workers=2))


@healthy
def stream_of_few_values():
    class Coins(IterableDataset):
        def __iter__(self):
            return iter([0, 1] * 8)

    list(DataLoader(Coins(), 2, num_workers=2))


@mistake("end_token_masked", can_run=IS_RECENT)
def pads_with_the_end_token(fixed):
    import tokenizers
    import transformers

    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({"a": 0, "end": 1, "pad": 2}, unk_token="a"))
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=words, eos_token="end", pad_token="pad" if fixed else "end"
    )
    transformers.DataCollatorForLanguageModeling(tokenizer, mlm=False)([{"input_ids": [0, 1]}, {"input_ids": [0] * 3}])


# The forward pass


@mistake("training_in_eval_mode", "middle", step=6, line="model(noise")
def eval_left_on(fixed):
    model = Net(nn.Dropout())
    optimizer = sgd(model)
    for _ in range(2):
        train(model, optimizer)
        loss_of(model.eval()).item()  # With no no_grad, which is only wasteful.
        model.train(fixed)


@mistake("training_in_eval_mode", "middle", step=6)
def eval_left_on_and_layers_called_one_by_one(fixed):
    model = Net(nn.Dropout())
    for is_training in (True, fixed):
        train(model.train(is_training), loss=lambda model: model.forward(noise(6, 4)).square().mean())


@mistake("training_in_eval_mode", "middle")
def eval_left_on_after_a_first_validation(fixed):
    model = Net(nn.Dropout()).eval()
    with torch.no_grad():
        loss_of(model)
    train(model.train(fixed))


@healthy
def temperature_fitted_after_training():
    model, temperature = Net(nn.Dropout()), torch.ones(1, device=DEVICE, requires_grad=True)
    train(model)
    model.eval().requires_grad_(False).zero_grad(set_to_none=True)
    train(model, torch.optim.SGD([temperature], 0.1), lambda model: (model(noise(6, 4)) / temperature).square().mean())


@healthy
def actor_in_another_thread():
    model, done = Net(), threading.Event()

    def act(actor=copy.deepcopy(model).eval()):  # noqa: B008
        while not done.wait(0.001):
            actor(noise(1, 4))

    thread = threading.Thread(target=act)
    thread.start()
    train(model, steps=20)
    done.set()
    thread.join()


@healthy
def sparse_input_too_large_to_be_dense():
    class Graph(Net):
        def forward(self, edges, x):
            return super().forward(torch.sparse.mm(edges, x))

    edges = torch.sparse_coo_tensor([[0], [1]], [1.0], (10**6, 10**6), device=DEVICE)
    train(Graph(), loss=lambda model: model(edges, noise(10**6, 4))[0].sum(), steps=1)


@healthy
def classes_that_override_what_torch_defines():
    class Odd(Net):
        def parameters(self):
            return list(super().parameters())

    class Counting(torch.optim.SGD):
        def step(self):
            self.state["count"] = 1
            super().step()

    model = Odd()
    model.modules = [1]
    train(model, Counting(model.parameters(), 0.1))


@healthy
def fixed_filter_built_in_forward():
    def blur(x):
        layer = nn.Linear(8, 8, bias=False).to(DEVICE)
        nn.init.eye_(layer.weight)
        return layer(x)

    train(Net(Applying(blur)))


@mistake("training_in_eval_mode", "middle")
def norm_never_in_train_mode(fixed):
    train(Net(nn.BatchNorm1d(8)).train(fixed))


@mistake("training_in_eval_mode", "middle", is_certain=False)
def dropout_off_from_the_start(fixed):
    train(Net(nn.Dropout()).train(fixed))


@healthy
def norm_fixed_after_some_steps():
    model = Net(nn.BatchNorm1d(8))
    train(model)
    model.middle.eval()
    train(model)


@mistake("evaluation_in_train_mode", "middle", step=6, is_certain=False)
def evaluates_with_dropout(fixed):
    model = Net(nn.Dropout())
    train(model)
    with torch.no_grad():
        loss_of(model.train(not fixed))


@mistake("batch_read_as_sequence", "rnn", line="model.rnn(")
def not_batch_first(fixed):
    model = nn.ModuleDict({"rnn": nn.GRU(4, 2, batch_first=fixed)}).to(DEVICE)
    train(model, loss=lambda model: functional.cross_entropy(model.rnn(noise(6, 3, 4))[0][:, -1], labels()))


@healthy
def sequence_first():
    train(nn.GRU(4, 2).to(DEVICE), loss=lambda rnn: functional.cross_entropy(rnn(noise(3, 6, 4))[0][-1], labels()))
    train(nn.GRU(4, 2).to(DEVICE), loss=lambda rnn: functional.cross_entropy(rnn(noise(6, 1, 4))[0][:, 0], labels()))


@mistake("layer_rebuilt", "Linear", step=3, line="nn.Linear(2, 2)")
def layer_built_in_forward(fixed):
    class Rebuilding(Net):
        def forward(self, x):
            return super().forward(x) if fixed else nn.Linear(2, 2).to(DEVICE)(super().forward(x))

    train(Rebuilding())


@mistake("graphs_kept", is_certain=False)
def total_keeps_graphs(fixed):
    model = Net()
    sum(loss_of(model).item() if fixed else loss_of(model) for _ in range(4))


@healthy
def many_passes_in_one_loss():
    train(Net(), loss=lambda model: sum(loss_of(model) for _ in range(5)))


@mistake("frozen_statistics_move", "middle")
def frozen_backbone_in_train_mode(fixed):
    model = Net(nn.BatchNorm1d(8)).requires_grad_(False)
    model.head.requires_grad_(True)
    model.middle.train(not fixed)
    train(model)


@healthy
def momentum_encoder():
    model = Net(nn.BatchNorm1d(8))
    follower = copy.deepcopy(model).requires_grad_(False)

    def follow():
        for ours, theirs in zip(follower.parameters(), model.parameters(), strict=True):
            ours.lerp_(theirs.detach(), 0.1)

    train(model, loss=lambda model: (model(noise(6, 4)) - follower(noise(6, 4))).square().mean(), before_step=follow)


@mistake("statistics_counted_twice", "middle", is_certain=False)
def norm_in_a_checkpoint(fixed):
    def loss(model):
        x = noise(6, 4).requires_grad_()
        return (model(x) if fixed else checkpoint(model, x, use_reentrant=True)).square().mean()

    train(Net(nn.BatchNorm1d(8)), loss=loss)


# The loss


@mistake("loss_broadcasts", line="L1Loss")
def column_against_row(fixed):
    train(Net(), loss=lambda model: nn.L1Loss()(model(noise(6, 4))[:, :1], noise(6, 1) if fixed else noise(6)))


@mistake("loss_broadcasts", can_run=IS_RECENT)
def column_against_row_by_hand(fixed):
    train(Net(), loss=lambda model: ((model(noise(6, 4))[:, :1] - (noise(6, 1) if fixed else noise(6))) ** 2).mean())


@healthy
def broadcasts_that_are_meant():
    def loss(model):
        scores = model(noise(6, 4))[:, :1]
        return functional.mse_loss(scores, noise(1)) + (scores - scores.t()).abs().mean()

    train(Net(), loss=loss)


@mistake("all_labels_ignored", line="cross_entropy")
def no_label_left(fixed):
    train(Net(), loss=lambda model: functional.cross_entropy(model(noise(6, 4)), labels() * fixed - 100 * (not fixed)))


@healthy
def a_chunk_without_labels():
    chunks = (labels(), labels() * 0 - 100)
    train(Net(), loss=lambda m: sum(functional.cross_entropy(m(noise(6, 4)), y, reduction="sum") for y in chunks))


@mistake("labels_shifted_twice")
def shifts_for_a_model_that_shifts(fixed):
    class Causal(nn.Embedding):
        def forward(self, input_ids, labels):
            return functional.cross_entropy(super().forward(input_ids)[0, :-1], labels[0, 1:])

    ids = torch.arange(8, device=DEVICE)[None]
    train(Causal(9, 9).to(DEVICE), loss=lambda model: model(input_ids=ids, labels=ids + (not fixed)))


@mistake("activation_before_loss")
def softmax_twice(fixed):
    last = nn.LogSoftmax(1) if fixed else nn.Softmax(1)
    train(Net(), loss=lambda model: nn.CrossEntropyLoss()(last(model(noise(6, 4))), labels()))


@mistake("activation_before_loss")
def sigmoid_twice(fixed):
    function = functional.binary_cross_entropy if fixed else functional.binary_cross_entropy_with_logits
    train(Net(), loss=lambda model: function(model(noise(6, 4)).sigmoid()[:, 0], labels().float()))


@mistake("activation_before_loss")
def logits_for_nll(fixed):
    last = nn.LogSoftmax(1) if fixed else nn.Identity()
    train(Net(), loss=lambda model: functional.nll_loss(last(model(noise(6, 4))), labels()))


class Applying(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


@mistake("not_finite", "middle")
def logarithm_of_a_negative(fixed):
    train(Net(Applying(lambda x: (x.abs() + 1 if fixed else x).log())))


@mistake("not_finite", "body.weight")
def root_of_zero(fixed):
    train(Net(Applying(lambda x: ((x - x).square() + x.square() * fixed).sqrt())))


@mistake("not_finite", "body.weight", can_run=IS_RECENT)
def adam_on_float16(fixed):
    model = Net(Applying(lambda x: x * 1e-3)).to(torch.float32 if fixed else torch.float16)
    train(model, torch.optim.Adam(model.parameters()), lambda m: m(noise(6, 4).to(m.body.weight)).square().mean())


@healthy
def mask_of_minus_infinity():
    masked = Applying(lambda x: x.masked_fill(torch.arange(8, device=DEVICE) > 5, -float("inf")))
    train(Net(nn.Sequential(masked, nn.Softmax(1))))


# The gradients


@mistake("no_backward")
def backward_forgotten(fixed):
    model = Net()
    optimizer = sgd(model)
    for _ in range(3):
        loss = loss_of(model)
        optimizer.zero_grad()
        fixed and loss.backward()
        optimizer.step()


@mistake("no_gradient", "body.weight", line="self.head(")
def detached_features(fixed):
    train(Net(Applying(lambda x: x.relu() if fixed else torch.tensor(x.relu().tolist(), device=DEVICE))))


@mistake("no_gradient", "body.weight", "head.weight", line="backward")
def loss_made_a_leaf(fixed):
    train(Net(), loss=lambda model: loss_of(model) if fixed else loss_of(model).detach().requires_grad_())


@healthy
def heads_that_the_loss_leaves_out():
    class Heads(Net):
        def __init__(self):
            super().__init__(nn.Dropout())
            self.early, self.pooler, self.never = (nn.Linear(8, 8).to(DEVICE) for _ in range(3))

        def forward(self, x):
            features = self.body(x)
            self.early(features)
            self.pooler(features).detach()
            return self.head(features)

    model = Heads()
    train(model)
    train(Heads().requires_grad_(True), loss=lambda m: [m.early(x := noise(6, 8)), m.head(x)][1].square().mean())


@healthy
def unused_head_before_another_branch():
    def loss(model):
        features = model.body(noise(6, 4))
        model.middle(features)
        return features.square().mean() + model.head(noise(6, 8).exp()).square().mean()

    train(Net(nn.Linear(8, 8)), loss=loss)


@mistake("no_gradient", "body.weight")
def detached_in_a_batch_of_one(fixed):
    train(Net(Applying(lambda x: x.tanh() if fixed else x.tanh().detach())), loss=lambda model: model(noise(4)).sum())


@mistake("no_gradient", "0.weight")
def detached_after_pooling(fixed):
    cut = Applying(lambda x: x if fixed else x.data)
    layers = nn.Conv2d(1, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), cut, nn.Linear(32, 2)
    train(nn.Sequential(*layers).to(DEVICE), loss=lambda model: model(noise(32, 1, 6, 6)).square().mean())


@mistake("checkpoint_without_gradient", "body.weight")
def checkpoint_of_plain_data(fixed):
    train(Net(), loss=lambda m: m.head(checkpoint(m.body, noise(6, 4), use_reentrant=not fixed)).square().mean())


@mistake("unfrozen_after_forward", "body.weight")
def unfreezes_too_late(fixed):
    def loss(model):
        model.body.requires_grad_(fixed)
        result = loss_of(model)
        model.body.requires_grad_(True)
        return result

    train(Net(), loss=loss)


@mistake("adapter_bypassed", can_run=IS_RECENT)
def adapter_on_out_proj(fixed):
    import peft

    layer = nn.TransformerEncoderLayer(4, 1, 4, batch_first=True).to(DEVICE)
    model = peft.get_peft_model(layer, peft.LoraConfig(target_modules=["linear1", "linear2" if fixed else "out_proj"]))
    train(model, loss=lambda model: (model(noise(2, 3, 4)) * noise(2, 3, 4)).sum())


@mistake("zero_gradient", "body.weight", "head.weight")
def starts_from_all_zeros(fixed):
    model = Net()
    for weight in (model.head if fixed else model).parameters():
        nn.init.zeros_(weight)
    train(model)


@mistake("gradients_not_cleared", "body.weight", step=1, line="optimizer.step()")
def zero_grad_forgotten(fixed):
    model = Net()
    optimizer = sgd(model)
    for _ in range(3):
        loss_of(model).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 0.1)
        optimizer.step()
        for weight in model.parameters() if fixed else model.head.parameters():
            weight.grad.data.zero_()


@mistake("gradients_discarded", line="backward()")
def zero_grad_before_the_step(fixed):
    model = Net()
    train(model, before_step=None if fixed else model.zero_grad)


@mistake("gradients_discarded", line="backward()")
def zero_grad_in_every_micro_batch(fixed):
    model = Net()
    optimizer = sgd(model)
    for number in range(8):
        if not (fixed and number % 2):
            optimizer.zero_grad(set_to_none=True)
        loss_of(model).backward()
        number % 2 and optimizer.step()


@healthy
def two_optimizers_in_turn():
    generator, critic = Net(nn.BatchNorm1d(8)), nn.Linear(2, 1).to(DEVICE)
    of_generator, of_critic = sgd(generator), sgd(critic)
    for _ in range(4):
        with torch.no_grad():
            fakes = generator(noise(6, 4))
        train(critic, of_critic, lambda critic: critic(fakes).mean(), steps=1)  # noqa: B023
        train(generator, of_generator, lambda generator: -critic(generator(noise(6, 4))).mean(), steps=1)


@healthy
def attack_on_the_inputs():
    def loss(model):
        x = noise(6, 4).requires_grad_()
        model.eval()(x).square().mean().backward()
        model.zero_grad()
        return model.train()((x + x.grad.sign()).detach()).square().mean()

    train(Net(nn.Dropout()), loss=loss)


@healthy
def gradients_combined_by_hand():
    model = Net()
    optimizer = sgd(model)
    for _ in range(4):
        tasks = []
        for _ in range(2):
            optimizer.zero_grad()
            loss_of(model).backward()
            tasks.append([weight.grad.clone() for weight in model.parameters()])
        for weight, one, other in zip(model.parameters(), *tasks, strict=True):
            weight.grad = one + other
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()


@mistake("clipping_sees_nothing", step=1, line="clip_grad_norm_")
def clips_after_the_step(fixed):
    model = Net()
    optimizer = sgd(model)
    for _ in range(3):
        train(model, optimizer, steps=1, before_step=lambda: nn.utils.clip_grad_value_(model.parameters(), 1))
        nn.utils.clip_grad_norm_(model.parameters(), float("inf") if fixed else 1)


@mistake("clipping_while_scaled", line="clip_grad_norm_", can_run=IS_RECENT)
def clips_before_unscaling(fixed):
    model, scaler = Net(), new_scaler()
    optimizer = sgd(model)
    for _ in range(3):
        optimizer.zero_grad()
        scaler.scale(loss_of(model)).backward()
        fixed and scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        scaler.step(optimizer)
        scaler.update()


def scaled_in_float16(**options):
    model, scaler = Net(), new_scaler(init_scale=2.0**24)
    optimizer = torch.optim.AdamW(model.parameters(), **options)
    for _ in range(16):
        optimizer.zero_grad()
        with torch.autocast(DEVICE, torch.float16):
            loss = loss_of(model)
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
    assert 1 < scaler.get_scale() < 2**23


if IS_RECENT:
    healthy(scaled_in_float16)
    TRAININGS["scaled_in_float16, fused"] = (lambda: scaled_in_float16(fused=True), None)


# The optimizers


@mistake("optimizer_has_stale_weights", "head.weight", line="torch.optim.SGD")
def head_replaced_too_late(fixed):
    model = Net()
    optimizer = sgd(model)
    model.head = nn.Linear(8, 2).to(DEVICE)
    train(model, None if fixed else optimizer)


@mistake("optimizer_has_stale_weights")
def trains_a_copy(fixed):
    model = Net()
    train(model if fixed else copy.deepcopy(model), sgd(model))


@mistake("hidden_from_optimizer", "middle.layers[0].weight")
def layers_in_a_list(fixed):
    middle = Applying(lambda x: middle.layers[0](x))
    middle.layers = (nn.ModuleList if fixed else list)([nn.Linear(8, 8).to(DEVICE)])
    train(Net(middle))


@mistake("not_in_optimizer", "head.weight")
def head_left_out(fixed):
    model = Net()
    train(model, sgd(model if fixed else model.body))


@mistake("not_in_optimizer", "body.weight", is_certain=False)
def backbone_left_out(fixed):
    model = Net()
    model.body.requires_grad_(not fixed)
    train(model, sgd(model.head))


@mistake("optimizer_not_stepped", "body.weight")
def step_forgotten(fixed):
    model = Net()
    optimizer = sgd(model)
    for _ in range(3):
        optimizer.zero_grad()
        loss_of(model).backward()
        fixed and optimizer.step()


@mistake("optimizer_rebuilt", step=1)
def new_adam_for_each_step(fixed):
    model = Net()
    for _ in range(4):
        train(model, sgd(model, momentum=0 if fixed else 0.9), steps=1)


@mistake("module_flag_freezes_nothing", "body.weight")
def flag_on_a_module(fixed):
    model = Net()
    model.body.requires_grad = False
    model.body.requires_grad_(not fixed)
    train(model)


@mistake("frozen_weight_moves", "body.weight", step=6)
def frozen_with_a_gradient_of_zero(fixed):
    model = Net()
    optimizer = sgd(model, momentum=0.9)
    train(model, optimizer)
    model.body.requires_grad_(False)
    optimizer.zero_grad(set_to_none=fixed)
    loss_of(model).backward()
    optimizer.step()


@mistake("frozen_weight_moves", "body.weight", step=1, is_certain=False)
def decays_by_hand_what_is_frozen(fixed):
    model = Net()
    model.body.requires_grad_(False)
    optimizer = sgd(model)
    for _ in range(3):
        train(model, optimizer, steps=1)
        (model.head if fixed else model.body).weight.data.mul_(0.9)


@mistake("not_in_optimizer", "head.weight")
def optimizer_of_what_is_frozen(fixed):
    model = Net()
    model.body.requires_grad_(False)
    train(model, sgd(model.head if fixed else model.body))


@mistake("step_changes_nothing")
def warm_up_that_never_begins(fixed):
    model = Net()
    optimizer = sgd(model)
    train(
        model, optimizer, steps=12, scheduler=lr_scheduler.LambdaLR(optimizer, lambda n: n / 50 if fixed else n // 50)
    )


@mistake("no_gradient", "Net.body.weight", step=6)
def generator_trained_on_detached_fakes(fixed):
    generator, critic = Net(), nn.Linear(2, 1).to(DEVICE)
    of_critic = sgd(critic)
    train(critic, of_critic, lambda critic: critic(noise(6, 2)).mean())
    cut = (lambda x: x) if fixed else torch.Tensor.detach
    train(generator, loss=lambda generator: critic(cut(generator(noise(6, 4)))).mean())


@mistake("frozen_weight_shares_memory")
def teacher_is_no_copy(fixed):
    model, teacher = Net(), Net().requires_grad_(False)
    teacher.head.weight.data = model.head.weight.data.clone() if fixed else model.head.weight.data
    train(model, loss=lambda model: functional.mse_loss(model(noise(6, 4)), teacher(noise(6, 4))))


@mistake("update_rounded_away", "body.weight")
def small_steps_in_bfloat16(fixed):
    model = Net().to(torch.float32 if fixed else torch.bfloat16)
    train(model, torch.optim.Adam(model.parameters(), 1e-5), lambda m: m(noise(6, 4).to(m.body.weight)).square().sum())


@healthy
def long_warm_up_in_bfloat16():
    model = Net().bfloat16()
    optimizer = torch.optim.Adam(model.parameters(), 0.01)
    warm_up = lr_scheduler.LambdaLR(optimizer, lambda step: step / 10**6)
    train(model, optimizer, lambda model: model(noise(6, 4).bfloat16()).square().sum(), scheduler=warm_up)


@mistake("step_changes_nothing", "body.weight")
def rate_of_zero(fixed):
    model = Net()
    train(model, sgd(model, 0.1 * fixed))


@healthy
def one_row_of_a_large_sparse_table():
    table = nn.Embedding(50_000, 2, sparse=True).to(DEVICE)
    train(table, loss=lambda table: table(torch.tensor([4], device=DEVICE)).sum())


@healthy
def lbfgs():
    model, x = Net(), noise(6, 4)
    optimizer = torch.optim.LBFGS(model.parameters(), 0.1, max_iter=3)

    def closure():
        optimizer.zero_grad()
        loss = model(x).square().mean()
        loss.backward()
        return loss

    for _ in range(4):
        optimizer.step(closure)


@healthy
def lazy_and_complex_weights():
    train(nn.Sequential(nn.LazyLinear(2, device=DEVICE)))
    model = nn.Linear(4, 2, dtype=torch.cfloat).to(DEVICE)
    train(model, loss=lambda model: model(noise(6, 4).to(torch.cfloat)).abs().sum())


# The schedule


@mistake("scheduler_not_stepped", line="StepLR")
def scheduler_forgotten(fixed):
    model = Net()
    optimizer = sgd(model)
    decay = lr_scheduler.StepLR(optimizer, 4, 0.5)
    train(model, optimizer, scheduler=decay if fixed else None)


@mistake("scheduler_on_other_optimizer", line="ExponentialLR")
def scheduler_of_the_old_optimizer(fixed):
    model = Net()
    old = sgd(model)
    train(model, old if fixed else sgd(model), scheduler=lr_scheduler.ExponentialLR(old, 0.9))


@mistake("schedule_ends_early", step=3, line="LambdaLR")
def linear_decay_too_short(fixed):
    model = Net()
    optimizer = sgd(model)
    train(model, optimizer, scheduler=lr_scheduler.LambdaLR(optimizer, lambda n: max(0, 1 - n / (6 if fixed else 3))))


@mistake("schedule_ends_early", step=3, line="CosineAnnealingLR")
def cosine_too_short(fixed):
    model = Net()
    optimizer = sgd(model)
    train(model, optimizer, steps=8, scheduler=lr_scheduler.CosineAnnealingLR(optimizer, 8 if fixed else 3))


@healthy
def schedules_that_end_with_the_run():
    def chained(optimizer):
        phases = [lr_scheduler.LinearLR(optimizer, 0.001), lr_scheduler.CosineAnnealingLR(optimizer, 35)]
        return lr_scheduler.SequentialLR(optimizer, phases, [5])

    for schedule in (
        chained,
        lambda optimizer: lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps=40),
        lambda optimizer: lr_scheduler.MultiStepLR(optimizer, [20, 30]),
        lambda optimizer: lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 10),
    ):
        model = Net()
        optimizer = torch.optim.Adam(model.parameters(), 0.01)
        train(model, optimizer, steps=40, scheduler=schedule(optimizer))


# The ranks


@mistake("ranks_part", "body.weight")
def never_wrapped(fixed):
    def on_rank(rank):
        model = Net()
        torch.manual_seed(rank)
        train(DistributedDataParallel(model) if fixed else model)

    on_two_ranks(on_rank)


@healthy
def ranks_that_average_now_and_then():
    def on_rank(rank):
        model = Net()
        optimizer = sgd(model)
        torch.manual_seed(rank)
        for _ in range(2):
            train(model, optimizer, steps=2)
            for weight in model.parameters():
                dist.all_reduce(weight.data.div_(2))
        train(model, optimizer, steps=2)

    on_two_ranks(on_rank)


@mistake("ranks_get_same_batch")
def one_seed_for_both(fixed):
    def on_rank(rank):
        torch.manual_seed(rank * fixed)
        train(DistributedDataParallel(Net()))

    on_two_ranks(on_rank)


@mistake("no_sync_has_no_effect", line="first.backward()")
def no_sync_around_backward(fixed):
    def loss(ddp):
        with ddp.no_sync() if fixed else contextlib.nullcontext():
            first = loss_of(ddp)
        with ddp.no_sync():
            first.backward()
        return loss_of(ddp)

    on_two_ranks(lambda rank: [torch.manual_seed(rank), train(DistributedDataParallel(Net()), loss=loss)])


def forked(function, *arguments):
    pid = os.fork()
    if not pid:
        try:
            torch.manual_seed(0)
            function(*arguments)
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    return pid


def main(out):
    warnings.simplefilter("ignore")
    if IS_RECENT:  # Once, and not in every fork.
        os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
        __import__("torch._dynamo")
        __import__("peft")
    running = []

    def note_process():
        with open(out, "a") as file:
            file.write(json.dumps({"pid": os.getpid(), "name": running[-1], "expected": TRAININGS[running[-1]][1]}))
            file.write("\n")

    os.register_at_fork(after_in_child=note_process)
    for name, (function, _) in TRAININGS.items():
        running.append(name)
        assert not os.waitpid(forked(function), 0)[1], name


if __name__ == "__main__":
    main(sys.argv[1])
