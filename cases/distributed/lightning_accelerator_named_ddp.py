"""A script for an early Lightning asks for distributed training with accelerator="ddp".

That argument now names the hardware, so the Trainer raises. The check compares both ranks with one process that saw all
the data.
"""

from fixtures.checks import check_ranks
from fixtures.lightning_trainer import Trainee, loader, pl
from fixtures.ranks import on_two_ranks
from fixtures.references import trained
from fixtures.toys import batch, both_batches, two_linears, weights_of


def broken():
    _fit_and_check(accelerator="ddp")  # <- The mistake: ddp is a strategy.


def pass_as_strategy():
    _fit_and_check(accelerator="cpu", strategy="ddp")


def _fit_and_check(**options):
    def train(rank):
        model = two_linears()
        trainer = pl.Trainer(devices=2, max_epochs=1, logger=False, enable_checkpointing=False, **options)
        trainer.fit(Trainee(model), loader(batch(0), batch(1)))  # Lightning gives each rank one of the batches.
        return weights_of(model)

    check_ranks(on_two_ranks(train), like=lambda: trained(two_linears(), both_batches()))
