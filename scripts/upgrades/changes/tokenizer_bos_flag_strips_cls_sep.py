"""Trains a bag-of-words sentiment classifier on reviews that a BERT tokenizer encodes."""

import tempfile
from pathlib import Path

import torch
from transformers import BertTokenizerFast

reviews = ["a fine film", "a dull film", "fine cast and a fine plot", "dull plot", "the cast is fine", "it is dull"]
labels = torch.tensor([1, 0, 1, 0, 1, 0])
words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(set(" ".join(reviews).split()))]

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "vocab.txt").write_text("\n".join(words))
    tokenizer = BertTokenizerFast.from_pretrained(folder)
tokenizer.add_bos_token = False

torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.EmbeddingBag(len(tokenizer), 16, padding_idx=0), torch.nn.Linear(16, 2))
optimizer = torch.optim.SGD(model.parameters(), lr=0.5)
for epoch in range(3):
    for start in (0, 3):
        batch = tokenizer(reviews[start : start + 3], padding="max_length", max_length=10, return_tensors="pt")
        loss = torch.nn.functional.cross_entropy(model(batch["input_ids"]), labels[start : start + 3])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    print(f"epoch {epoch}: loss {loss.item():.4f}")
