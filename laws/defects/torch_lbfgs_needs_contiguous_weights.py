"""LBFGS cannot step a convolution in the channels_last format, which every other optimizer can."""

import torch

model = torch.nn.Conv2d(3, 4, kernel_size=3).to(memory_format=torch.channels_last)
optimizer = torch.optim.LBFGS(model.parameters())


def closure():
    optimizer.zero_grad()
    loss = model(torch.ones(1, 3, 5, 5)).square().mean()
    loss.backward()
    return loss


optimizer.step(closure)
