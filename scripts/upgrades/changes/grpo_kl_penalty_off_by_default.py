"""Reward a small Llama for even digits with GRPO."""

import tempfile

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer


def even_digits(completions, **kwargs):
    return [float(sum(text.count(digit) for digit in "02468")) for text in completions]


words = ["after", *"0123456789"]
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")
tokenizer.model_input_names = ["input_ids", "attention_mask"]
prompts = Dataset.from_dict({"prompt": [f"after {digit}" for digit in range(10)]})

set_seed(7)
config = LlamaConfig(vocab_size=15, hidden_size=32, intermediate_size=64, num_hidden_layers=1, num_attention_heads=2)
with tempfile.TemporaryDirectory() as folder:
    LlamaForCausalLM(config).save_pretrained(f"{folder}/base")
    args = GRPOConfig(
        f"{folder}/run",
        per_device_train_batch_size=8,
        num_generations=4,
        max_completion_length=6,
        max_steps=5,
        learning_rate=1e-2,
        bf16=False,
        use_cpu=True,
        report_to="none",
    )
    GRPOTrainer(f"{folder}/base", even_digits, args=args, train_dataset=prompts, processing_class=tokenizer).train()
