"""disable_adapter() cannot be entered on a prompt-tuned classifier."""

import torch
from peft import PromptTuningConfig, get_peft_model
from transformers import LlamaConfig, LlamaForSequenceClassification

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
prompt = PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=2)
model = get_peft_model(LlamaForSequenceClassification(config), prompt)

with model.disable_adapter():
    model(input_ids=torch.tensor([[5, 17, 3]]))
