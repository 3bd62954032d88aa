"""BERT without dropout, in a plain loop."""

import torch
from transformers import BertConfig, BertForSequenceClassification

torch.manual_seed(0)
size = {
    "vocab_size": 100,
    "hidden_size": 64,
    "intermediate_size": 128,
    "num_hidden_layers": 3,
    "num_attention_heads": 4,
}
model = BertForSequenceClassification(BertConfig(**size, hidden_dropout_prob=0, attention_probs_dropout_prob=0))
optimizer = torch.optim.AdamW(model.parameters(), 1e-3, fused=torch.__version__ >= "2.6")
for _ in range(12):
    mask = torch.arange(24) < torch.randint(8, 25, (8, 1))
    model(torch.randint(100, (8, 24)), attention_mask=mask.long(), labels=torch.randint(2, (8,))).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
