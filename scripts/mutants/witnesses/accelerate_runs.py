"""Train with an Accelerator, on one rank and on two: accumulate, clip, gather, save and resume."""

import torch
from accelerate import Accelerator
from torch.utils.data import DataLoader
from witnesses.observing import network, rows, witness

from fixtures.ranks import on_two_ranks


def _train(count=14, resume=False, **options):
    accelerator, model = Accelerator(cpu=True, **options), network()
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.8)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9)
    model, optimizer, loader, schedule = accelerator.prepare(model, optimizer, DataLoader(rows(count), 2), schedule)
    if resume:
        accelerator.load_state("state")
    seen = []
    for epoch in range(resume, 2):
        batches = accelerator.skip_first_batches(loader, 2) if resume else loader
        for position, (numbers, inputs, targets) in enumerate(batches):
            with accelerator.accumulate(model):
                loss = (model(inputs) - targets).pow(2).mean()
                accelerator.backward(loss)
                if accelerator.sync_gradients:
                    seen.append(accelerator.clip_grad_norm_(model.parameters(), 1.5))
                optimizer.step()
                schedule.step()
                optimizer.zero_grad()
            seen.append([numbers, accelerator.reduce(loss.detach(), "mean"), schedule.get_last_lr()])
            if (epoch, position) == (1, 1) and not resume:
                accelerator.save_state("state")
    with torch.no_grad():
        seen += [accelerator.gather_for_metrics(model(inputs)) for _, inputs, _ in loader]
    return [list(accelerator.unwrap_model(model).parameters()), seen, len(loader)]


def _epochs():
    accelerator = Accelerator(cpu=True)
    loader = accelerator.prepare(DataLoader(rows(12), 2, shuffle=True))
    epochs = [[n for batch in loader for n in accelerator.gather(batch[0]).tolist()] for _ in range(2)]
    return [list(map(sorted, epochs)), epochs[0] == epochs[1]]


@witness
def accumulating():
    return _train(gradient_accumulation_steps=3)


@witness
def resumed():
    return [_train(), _train(resume=True)]


@witness
def mixed_precision():
    return _train(mixed_precision="bf16")


@witness
def two_ranks():
    return on_two_ranks(lambda rank: _train(17, gradient_accumulation_steps=2))


@witness
def split_batches():
    from accelerate import DataLoaderConfiguration

    return on_two_ranks(lambda rank: _train(dataloader_config=DataLoaderConfiguration(split_batches=True)))


@witness
def shuffled():
    return on_two_ranks(lambda rank: _epochs())
