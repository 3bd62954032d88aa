"""LoRA on Llama, in the Trainer."""

import torch
import transformers as hf
from peft import LoraConfig, get_peft_model

hf.set_seed(0)
size = {
    "vocab_size": 200,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 4,
    "num_attention_heads": 4,
}
model = hf.LlamaForCausalLM(hf.LlamaConfig(**size))
model.enable_input_require_grads()
model = get_peft_model(model, LoraConfig(r=4, target_modules=["q_proj", "v_proj"], task_type="CAUSAL_LM"))
rows = [
    {"input_ids": ids, "labels": torch.cat([torch.tensor([-100]), ids[1:]])} for ids in torch.randint(200, (64, 16))
]
options = {"gradient_accumulation_steps": 2, "gradient_checkpointing": True, "learning_rate": 1e-3, "save_steps": 3}
arguments = hf.TrainingArguments("out", max_steps=8, report_to=[], use_cpu=True, **options)
hf.Trainer(model, arguments, train_dataset=rows).train()
