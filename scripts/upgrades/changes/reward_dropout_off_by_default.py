"""Train a small BERT reward model to prefer polite answers."""

import tempfile

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast, set_seed
from trl import RewardConfig, RewardTrainer

things = ["salt", "tea", "bread", "water", "rice"]
verbs = ["pass", "bring", "fetch", "buy"]
words = ["please", "the", "now", "thanks", *things, *verbs]
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")
pairs = [
    {"chosen": f"please {verb} the {thing} thanks", "rejected": f"{verb} the {thing} now"}
    for verb in verbs
    for thing in things
]

set_seed(12)
config = BertConfig(
    vocab_size=len(vocabulary),
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=2,
    num_labels=1,
)
model = BertForSequenceClassification(config)
with tempfile.TemporaryDirectory() as folder:
    args = RewardConfig(
        folder,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        learning_rate=1e-3,
        max_length=16,
        use_cpu=True,
        report_to="none",
    )
    RewardTrainer(model, args=args, train_dataset=Dataset.from_list(pairs), processing_class=tokenizer).train()
