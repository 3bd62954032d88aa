"""Loader workers that augment with three generators, and an EMA teacher that runs in train mode without gradients."""

import copy
import random

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset


class TwoViews(Dataset):
    def __init__(self):
        self.images = torch.rand(96, 1, 10, 10)

    def __len__(self):
        return len(self.images)

    def __getitem__(self, index):
        return self.augment(self.images[index]), self.augment(self.images[index])

    def augment(self, image):
        top, left = np.random.randint(3, size=2)
        image = image[:, top : top + 8, left : left + 8]
        if random.random() < 0.5:
            image = image.flip(-1)
        return image + 0.05 * torch.randn_like(image)


def main():
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    loader = DataLoader(TwoViews(), batch_size=16, shuffle=True, num_workers=2, drop_last=True)
    # The convolution keeps its default bias, whose gradient the batch norm cancels.
    student = nn.Sequential(nn.Conv2d(1, 8, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.Flatten(), nn.Linear(288, 16))
    student.to(device)
    teacher = copy.deepcopy(student)
    predictor = nn.Sequential(nn.Linear(16, 32), nn.ReLU(), nn.Linear(32, 16)).to(device)
    optimizer = torch.optim.Adam([*student.parameters(), *predictor.parameters()], lr=1e-3)
    scheduler = torch.optim.lr_scheduler.StepLR(optimizer, step_size=2, gamma=0.5)
    for epoch in range(5):
        for first, second in loader:
            with torch.no_grad():
                target = teacher(second.to(device))
            loss = -F.cosine_similarity(predictor(student(first.to(device))), target).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            for average, current in zip(teacher.parameters(), student.parameters(), strict=True):
                average.data.lerp_(current.data, 0.01)
        scheduler.step()
        print(f"epoch {epoch}: loss {loss.item():.3f}")


if __name__ == "__main__":
    main()
