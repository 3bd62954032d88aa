"""A curve fitted with LBFGS."""

import torch

torch.manual_seed(0)
x = torch.randn(200, 6)
y, weights = x.sum(1).tanh(), [torch.randn(6, 12, requires_grad=True), torch.randn(12, requires_grad=True)]
optimizer = torch.optim.LBFGS(weights, max_iter=5, line_search_fn="strong_wolfe")


def closure():
    optimizer.zero_grad()
    loss = ((x @ weights[0]).sigmoid() @ weights[1] - y).square().mean()
    loss.backward()
    return loss


for _ in range(5):
    optimizer.step(closure)
