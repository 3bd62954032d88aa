"""The optimizer that transformers has of its own, Adafactor."""

from __future__ import annotations

from transformers.optimization import Adafactor

from fixtures.subjects import subjects
from laws.references.optimizer_steps import fairseq_adafactor_step
from laws.subjects.optimizers import Optimizer, variations_of


@subjects(requires=["torch>=2.0", "transformers>=4.30"])
def transformers_optimizer() -> dict[str, Optimizer]:
    def adafactor(**options: object) -> Optimizer:
        return Optimizer(Adafactor, options, fairseq_adafactor_step)

    tuned = {"eps": (0.02, 0.05), "clip_threshold": 0.7, "decay_rate": -0.6, "beta1": 0.4, "weight_decay": 0.23}
    return {
        "vacuous_no_weights": Optimizer(Adafactor, formula=fairseq_adafactor_step, shapes=()),
        "Adafactor_defaults": adafactor(),
        "Adafactor_closure": Optimizer(Adafactor, formula=fairseq_adafactor_step, closure=True),
        "Adafactor_relative": adafactor(**tuned),
        "Adafactor_warmup": adafactor(warmup_init=True),
        "Adafactor_as_in_trainer": adafactor(lr=0.07, relative_step=False, scale_parameter=False),
        **variations_of("Adafactor", adafactor(lr=0.3, relative_step=False, **tuned)),
    }
