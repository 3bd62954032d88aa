"""The Trainer with LoRA's zero start, gradient checkpointing, accumulation, warm-up from zero and evaluation."""

from datasets import Dataset
from peft import LoraConfig, get_peft_model
from transformers import LlamaConfig, LlamaForCausalLM, Trainer, TrainingArguments, set_seed

set_seed(0)
ids = [[(start + stride * i) % 64 for i in range(16)] for start in range(64) for stride in (1, 2, 3)]
data = Dataset.from_dict({"input_ids": ids, "labels": [[-100] * 4 + row[4:] for row in ids]}).train_test_split(16)
config = LlamaConfig(
    vocab_size=64, hidden_size=32, intermediate_size=64, num_hidden_layers=2, num_attention_heads=4, use_cache=False
)
lora = LoraConfig(r=4, lora_alpha=8, lora_dropout=0.05, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM")
model = get_peft_model(LlamaForCausalLM(config), lora)
arguments = TrainingArguments(
    "output",
    max_steps=24,
    per_device_train_batch_size=4,
    gradient_accumulation_steps=3,
    gradient_checkpointing=True,
    learning_rate=2e-4,
    warmup_steps=10,
    eval_strategy="steps",
    eval_steps=8,
    eval_on_start=True,
    save_strategy="no",
    report_to="none",
    use_cpu=True,
)
Trainer(model, arguments, train_dataset=data["train"], eval_dataset=data["test"]).train()
