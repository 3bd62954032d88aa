"""Fine-tune a small Llama with SFTTrainer on rows that are already tokenized."""

import tempfile

import torch
from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import SFTConfig, SFTTrainer

set_seed(4)
words = [f"w{number}" for number in range(44)]
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")

config = LlamaConfig(vocab_size=48, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4)
model = LlamaForCausalLM(config)
data = Dataset.from_dict({"input_ids": torch.randint(4, 48, (24, 12)).tolist()})

with tempfile.TemporaryDirectory() as folder:
    args = SFTConfig(
        folder, per_device_train_batch_size=4, max_steps=5, learning_rate=1e-3, use_cpu=True, report_to="none"
    )
    SFTTrainer(model, args=args, train_dataset=data, processing_class=tokenizer).train()
