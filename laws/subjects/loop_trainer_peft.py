"""The Trainer with an adapter, which it saves, resumes and reloads by other paths than a whole model."""

from __future__ import annotations

from dataclasses import replace

import peft
from torch import nn

from fixtures.subjects import subjects
from laws.subjects.loop import Loop
from laws.subjects.loop_plan import FULL_PLAN
from laws.subjects.loop_trainer import TRAINER_FOLLOWS, TRAINING_ARGUMENTS, TrainerLoop, tied_llama


def llama_with_lora() -> nn.Module:
    config = peft.LoraConfig(task_type="CAUSAL_LM", r=2, lora_alpha=3, init_lora_weights=False)
    return peft.get_peft_model(tied_llama(), config)


@subjects(requires=["torch>=2.5", "transformers>=4.47", "accelerate>=1.2", "peft>=0.14"])
def loop() -> dict[str, Loop]:
    kind = "activation" if "activation_checkpointing" in TRAINING_ARGUMENTS else "gradient"
    checkpointing = {f"{kind}_checkpointing": True, f"{kind}_checkpointing_kwargs": {"use_reentrant": False}}
    train = TrainerLoop({"label_names": ["labels"], **checkpointing}, masks_first_label=True)
    follows = TRAINER_FOLLOWS - {"ranks", "seed", "shuffle", "max_steps", "plateau_factor", "mixed_precision"}
    plan = replace(FULL_PLAN, rate=0.03, shuffle=False)
    return {"trainer_lora": Loop(train, plan, follows, llama_with_lora, predicts_next=True, weighs_tokens=True)}
