"""Fine-tune a small Qwen2 on short sentences with SFTTrainer, on two ranks."""

import itertools
import tempfile

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast, Qwen2Config, Qwen2ForCausalLM, set_seed
from trl import SFTConfig, SFTTrainer

parts = [
    ["the cat", "a dog", "my old horse", "the bird"],
    ["sleeps", "eats"],
    ["at home", "in the barn", "here", "now"],
]
texts = [" ".join(choice) for choice in itertools.product(*parts)]
words = sorted({word for text in texts for word in text.split()})
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")
tokenizer.model_input_names = ["input_ids", "attention_mask"]

set_seed(9)
config = Qwen2Config(
    vocab_size=len(vocabulary),
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=2,
    num_key_value_heads=2,
)
model = Qwen2ForCausalLM(config)

with tempfile.TemporaryDirectory() as folder:
    args = SFTConfig(
        folder,
        per_device_train_batch_size=4,
        num_train_epochs=1,
        learning_rate=1e-3,
        use_cpu=True,
        ddp_backend="gloo",
        report_to="none",
    )
    SFTTrainer(model, args=args, train_dataset=Dataset.from_dict({"text": texts}), processing_class=tokenizer).train()
