"""A LightningModule with a layer that its loss never uses is trained with strategy="ddp".

Lightning 2 no longer searches for unused parameters, so the second step raises. The check compares both ranks with one
process that saw all the data.
"""

from torch import nn

from fixtures.checks import check_ranks
from fixtures.lightning_trainer import Trainee, fit
from fixtures.ranks import on_two_ranks
from fixtures.references import trained
from fixtures.toys import batch, both_batches, set_trainable, toy, two_linears, weights_of


def broken():
    _fit_and_check(strategy="ddp")  # <- The mistake: DDP waits for the gradient of the spare layer.


def find_unused_parameters():
    _fit_and_check(strategy="ddp_find_unused_parameters_true")


def freeze_unused():
    _fit_and_check(strategy="ddp", spare_is_trainable=False)


def _fit_and_check(strategy, spare_is_trainable=True):
    def train(rank):
        model = _with_spare_layer()
        set_trainable(model.spare, spare_is_trainable)  # Sets requires_grad on each parameter.
        fit(Trainee(model), batch(rank), batch(rank), strategy=strategy)  # Trainer(...).fit, on two batches.
        return weights_of(model)

    check_ranks(on_two_ranks(train), like=lambda: trained(_with_spare_layer(), both_batches(), both_batches()))


@toy
def _with_spare_layer():
    model = two_linears()
    model.spare = nn.Linear(4, 4)
    return model
