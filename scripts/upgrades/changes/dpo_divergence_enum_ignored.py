"""Teach a small Mistral to count upwards with DPO under the Jensen-Shannon divergence."""

import tempfile

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import MistralConfig, MistralForCausalLM, PreTrainedTokenizerFast
from trl import DPOConfig, DPOTrainer, FDivergenceType

words = [str(number) for number in range(32)]
vocabulary = {word: index for index, word in enumerate(["<pad>", "<s>", "</s>", "<unk>", *words])}
backend = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", bos_token="<s>", eos_token="</s>")
pairs = [{"prompt": f"{n} {n + 1}", "chosen": f" {n + 2} {n + 3}", "rejected": f" {n} {n - 1}"} for n in range(1, 25)]

config = MistralConfig(
    vocab_size=36,
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=1,
    num_attention_heads=2,
    num_key_value_heads=1,
)
policy, reference = MistralForCausalLM(config), MistralForCausalLM(config)
with tempfile.TemporaryDirectory() as folder:
    args = DPOConfig(
        folder,
        f_divergence_type=FDivergenceType.JS_DIVERGENCE,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=3,
        num_train_epochs=1,
        learning_rate=5e-4,
        bf16=False,
        use_cpu=True,
        report_to="none",
    )
    DPOTrainer(policy, reference, args=args, train_dataset=Dataset.from_list(pairs), processing_class=tokenizer).train()
