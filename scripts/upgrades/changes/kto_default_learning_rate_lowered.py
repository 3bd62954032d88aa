"""Align a small GPT-2 with KTO on sums that are marked right or wrong."""

import copy
import tempfile

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import GPT2Config, GPT2LMHeadModel, PreTrainedTokenizerFast, set_seed
from trl import KTOConfig, KTOTrainer

words = ["plus", "is", *map(str, range(12))]
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")
rows = [
    {"prompt": f"{a} plus {b}", "completion": f" is {a + b + error}", "label": error == 0}
    for a in range(4)
    for b in range(2)
    for error in (0, 3)
]

set_seed(6)
model = GPT2LMHeadModel(GPT2Config(vocab_size=len(vocabulary), n_embd=32, n_layer=2, n_head=2, n_positions=32))
with tempfile.TemporaryDirectory() as folder:
    args = KTOConfig(
        folder,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        max_length=24,
        max_prompt_length=12,
        remove_unused_columns=False,
        use_cpu=True,
        report_to="none",
    )
    KTOTrainer(
        model, copy.deepcopy(model), args=args, train_dataset=Dataset.from_list(rows), tokenizer=tokenizer
    ).train()
