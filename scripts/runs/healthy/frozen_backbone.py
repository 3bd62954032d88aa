"""A backbone frozen in eval mode though in the optimizer, thawed later; a zero head, a spare head, per-epoch decay."""

import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.backbone = nn.Sequential(nn.Conv2d(3, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Dropout(0.1), nn.Flatten())
        self.pretraining_head = nn.Linear(288, 100)
        self.head = nn.Linear(288, 4)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, images):
        return self.head(self.backbone(images))


labels = torch.randint(4, (160,))
images = torch.randn(4, 3, 8, 8)[labels] + torch.randn(160, 3, 8, 8)
loader = DataLoader(TensorDataset(images[:128], labels[:128]), batch_size=16, shuffle=True)
model = Classifier().to(device)
optimizer = torch.optim.SGD(
    [
        {"params": model.backbone.parameters(), "lr": 1e-3},
        {"params": [*model.head.parameters(), *model.pretraining_head.parameters()]},
    ],
    lr=0.03,
    momentum=0.9,
)
scheduler = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, T_max=4)

for epoch in range(4):
    thawed = epoch >= 2
    model.train()
    model.backbone.requires_grad_(thawed).train(thawed)
    for x, y in loader:
        loss = F.cross_entropy(model(x.to(device)), y.to(device), label_smoothing=0.1)
        model.zero_grad()
        loss.backward()
        optimizer.step()
    scheduler.step()
    model.eval()
    with torch.inference_mode():
        accuracy = (model(images[128:].to(device)).argmax(1).cpu() == labels[128:]).float().mean()
    print(f"epoch {epoch}: accuracy {accuracy:.2f}")
