"""SFT prepares a data set whose texts are in the column "story".

It looks for "text", and raises. The check compares the tokens with those of the story.
"""

from datasets import Dataset
from trl import SFTConfig, SFTTrainer

from fixtures.checks import check_equal
from fixtures.policies import ON_CPU, tiny_policy
from fixtures.text import word_tokenizer


def broken():
    _first_batch(SFTConfig(**ON_CPU))  # <- The mistake: nothing names the column.


def name_the_column():
    _first_batch(SFTConfig(**ON_CPU, dataset_text_field="story"))


def _first_batch(config):
    rows = Dataset.from_dict({"story": ["a b </s>"]})
    (batch,) = SFTTrainer(tiny_policy(), config, None, rows, None, word_tokenizer()).get_train_dataloader()
    check_equal(batch["input_ids"].tolist(), like=lambda: [[3, 4, 2]], name="tokens")
