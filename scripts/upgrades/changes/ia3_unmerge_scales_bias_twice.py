"""Tune a small image classifier with IA3, and validate the merged model after each epoch."""

import torch
from peft import IA3Config, get_peft_model
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Conv2d(3, 8, 3)
        self.block = nn.Conv2d(8, 16, 3)
        self.dropout = nn.Dropout(0.1)
        self.head = nn.Linear(16, 4)

    def forward(self, images):
        features = self.block(self.stem(images).relu()).relu()
        return self.head(self.dropout(features.mean(dim=(2, 3))))


images, labels = torch.randn(64, 3, 10, 10), torch.randint(4, (64,))
loader = DataLoader(TensorDataset(images[:48], labels[:48]), batch_size=16, shuffle=True)
model = get_peft_model(Classifier(), IA3Config(target_modules=["stem", "block"], feedforward_modules=[]))
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)

for epoch in range(3):
    model.train()
    for x, y in loader:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(x), y).backward()
        optimizer.step()
    model.eval()
    model.merge_adapter()
    with torch.no_grad():
        print(epoch, nn.functional.cross_entropy(model(images[48:]), labels[48:]).item())
    model.unmerge_adapter()
