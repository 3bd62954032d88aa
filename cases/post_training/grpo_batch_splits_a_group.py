"""GRPO is set up with a batch of three, and eight completions for each prompt.

It raises. The check asks that the first batch holds one whole group: the same prompt three times.
"""

from datasets import Dataset
from trl import GRPOConfig, GRPOTrainer

from fixtures.checks import check_equal
from fixtures.policies import ON_CPU, tiny_policy
from fixtures.text import word_tokenizer


def broken():
    _first_batch(num_generations=8)  # <- The mistake: 8, the default, does not divide 3.


def divisor():
    _first_batch(num_generations=3)


def _first_batch(**options):
    config = GRPOConfig(**ON_CPU, per_device_train_batch_size=3, **options)
    tiny_policy().save_pretrained("model")
    rows = Dataset.from_dict({"prompt": ["a", "b", "c"]})
    trainer = GRPOTrainer("model", lambda prompts, **_: [0.0] * len(prompts), config, rows, None, word_tokenizer())
    prompts = [row["prompt"] for row in next(iter(trainer.get_train_dataloader()))]
    check_equal([prompts.count(each) for each in set(prompts)], like=lambda: [3], name="groups")
