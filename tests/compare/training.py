"""A plain training loop, with features that both sides have and changes that only the side named `new` makes.

Usage: training.py [FEATURE...] [+CHANGE...]
"""

import os
import random
import sys

import torch
from torch import nn
from torch.nn import functional
from torch.utils.data import DataLoader, TensorDataset

IS_NEW = os.path.basename(sys.prefix) == "new"
ON = {word.lstrip("+") for word in sys.argv[1:] if IS_NEW or not word.startswith("+")}


def pick(name, changed, usual):
    return changed if name in ON else usual


class Adapted(nn.Module):
    def __init__(self):
        super().__init__()
        self.base, self.down, self.up = nn.Linear(16, 16), nn.Linear(16, 2, bias=False), nn.Linear(2, 16, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, x):
        return self.base(x) + self.up(self.down(x)) * pick("adapter_scale", 2, 1)


class Dropout(nn.Dropout):
    def forward(self, x):
        return super().forward(x.flip(0)).flip(0) if "mask_layout" in ON else super().forward(x)


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.middle = nn.Linear(8, 16), Adapted()
        self.norm = nn.BatchNorm1d(16, momentum=pick("norm_momentum", 0.3, 0.1)) if "norm" in ON else nn.Identity()
        self.act = nn.GELU(approximate=pick("activation", "tanh", "none"))
        self.drop, self.head = Dropout(pick("dropout", 0.3, 0)), nn.Linear(16, 4, bias="no_bias" not in ON)
        if "init" in ON:
            nn.init.normal_(self.head.weight, std=0.02)

    def forward(self, x):
        x = self.first(x * 3 / 3 if "rounding" in ON else x)
        x = x.detach() if "detach" in ON else x
        x = 0.5 * x + 0.5 * x.detach() if "half_gradient" in ON else x
        x = self.act(self.norm(self.middle(x)))
        return self.head(self.drop(x))


class Wrapper(nn.Module):
    def __init__(self, module):
        super().__init__()
        self.module = module

    def forward(self, x):
        return self.module(x)


class Collating:
    """Tensors are made only after the loader, as where prompts are tokenized in the step."""

    def __init__(self, loader):
        self.loader = loader

    def __len__(self):
        return len(self.loader)

    def __iter__(self):
        return ((rows[:, :-1], rows[:, -1].long()) for rows in map(torch.tensor, self.loader))


def batches():
    generator = torch.Generator().manual_seed(1)
    x, y = torch.randn(32, 8, generator=generator), torch.randint(0, 4, (32,), generator=generator)
    y = (y + 1) % 4 if "labels" in ON else y
    if "plain_batches" in ON:
        rows = [[*row, label] for row, label in zip(x.tolist(), y.tolist())]  # noqa: B905
        return Collating(DataLoader(rows[:: pick("order", -1, 1)], 8, collate_fn=list))
    if "no_loader" in ON:
        return [(x[rows], y[rows]) for rows in pick("order", torch.arange(32).flip(0), torch.arange(32)).split(8)]
    rows = TensorDataset(*(each.flip(0) if "order" in ON else each for each in (x, y)))
    size, workers = pick("batch_size", 16, 8), pick("workers", 2, 0)
    return DataLoader(rows, size, shuffle="shuffle" in ON, num_workers=workers)


def optimizer_of(model):
    weights = list(model.parameters())
    weights = weights[1:] if "left_out" in ON else weights
    groups = [{"params": [each]} for each in reversed(weights)] if "regrouped" in ON else [{"params": weights}]
    groups[0].update(pick("regrouped", {"a_new_option": True}, {}))
    rate, decay = pick("rate", 0.02, 0.01), pick("decay", 0.1, 0.01)
    if "sgd" in ON:
        return torch.optim.SGD(groups, rate, momentum=0.9)
    kind = pick("adam", torch.optim.Adam, torch.optim.AdamW)
    if "forgetful" in ON:

        class AdamW(torch.optim.AdamW):
            def step(self, closure=None):
                self.state.clear()
                return super().step(closure)

        kind = AdamW
    return kind(groups, rate, weight_decay=decay, foreach="rounding" in ON)


def main():
    if "unseeded" not in ON:
        torch.manual_seed(0)
    if "entropy" in ON:
        torch.seed()
    model = Net().to(pick("bfloat16", torch.bfloat16, torch.float32))
    model.first.requires_grad_("frozen" not in ON)
    model.train("eval" not in ON)
    if "extra_draw" in ON:
        torch.rand(1)
    if "ranks" in ON:
        torch.distributed.init_process_group("gloo")
        model = nn.parallel.DistributedDataParallel(model)
    model = Wrapper(model) if "wrapped" in ON else model
    optimizer, loader, epochs = optimizer_of(model), batches(), pick("epochs", 3, 2)
    window, total = pick("window", 2, 1), epochs * len(loader)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.01, total_steps=total) if "schedule" in ON else None
    for _ in range(epochs):
        for number, (x, y) in enumerate(loader, start=1):
            x = x + int(os.environ.get("RANK", 0)) * pick("rank_data", 2, 1)
            x = x + random.random() if "unseeded" in ON else x
            with torch.autocast("cpu", enabled="autocast" in ON):
                logits = model(x.to(pick("bfloat16", torch.bfloat16, torch.float32))).float()
            if "own_loss" in ON:
                loss = -logits.log_softmax(1).gather(1, y[:, None]).mean()
            else:
                loss = functional.cross_entropy(logits, y, label_smoothing=pick("smoothing", 0.1, 0.0))
            if "own_gradients" in ON:
                for weight, gradient in zip(model.parameters(), torch.autograd.grad(loss, [*model.parameters()])):  # noqa: B905
                    weight.grad = gradient
            else:
                (loss * pick("scale", 4, 1)).backward()
            if number % window:
                continue
            if "clip" in ON:
                nn.utils.clip_grad_norm_(model.parameters(), pick("tighter", 0.01, 0.1))
            optimizer.step()
            optimizer.zero_grad()
            if schedule:
                schedule.step()
            if "raises" in ON and number == 3:
                loss.backward()
    if "save" in ON:
        torch.save(model.state_dict(), f"weights{os.environ.get('RANK', '')}.pt")


if __name__ == "__main__":
    main()
