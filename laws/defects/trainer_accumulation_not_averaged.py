"""With four accumulated batches, the Trainer's gradient for a BERT classifier is four times that of one large batch."""

import tempfile

import torch
from transformers import BertConfig, BertForSequenceClassification, Trainer, TrainingArguments

config = BertConfig(vocab_size=24, hidden_size=16, intermediate_size=24, num_hidden_layers=1, num_attention_heads=2)
config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
rows = [{"input_ids": [5, 17, 3, 8 + row], "labels": 1} for row in range(4)]


def gradient_norm(batch_size, accumulated):
    torch.manual_seed(0)
    model = BertForSequenceClassification(config)
    with tempfile.TemporaryDirectory() as folder:
        options = {"per_device_train_batch_size": batch_size, "gradient_accumulation_steps": accumulated}
        arguments = TrainingArguments(folder, max_steps=1, logging_steps=1, use_cpu=True, report_to=[], **options)
        trainer = Trainer(model, arguments, train_dataset=rows)
        trainer.train()
    return trainer.state.log_history[0]["grad_norm"]


ratio = gradient_norm(1, accumulated=4) / gradient_norm(4, accumulated=1)
assert abs(ratio - 1) < 1e-3, f"accumulation multiplies the gradient by {ratio:.2f}"
