"""An idle prompt cannot be deleted from a classifier that has two others."""

from peft import PromptTuningConfig, get_peft_model
from transformers import LlamaConfig, LlamaForSequenceClassification

config = LlamaConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=2, num_attention_heads=2)
prompts = [PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=2) for _ in range(3)]
model = get_peft_model(LlamaForSequenceClassification(config), prompts[0])
model.add_adapter("second", prompts[1])
model.add_adapter("third", prompts[2])

model.delete_adapter("third")
