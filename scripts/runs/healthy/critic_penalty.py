"""Two optimizers in turn: three critic steps with a gradient penalty, then a generator step that leaves gradients."""

import torch
from torch import nn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
generator = nn.Sequential(nn.Linear(4, 32), nn.BatchNorm1d(32), nn.ReLU(), nn.Linear(32, 2)).to(device)
# The last bias cancels between the real and the fake scores, so its gradient is zero.
critic = nn.Sequential(nn.Linear(2, 32), nn.LeakyReLU(0.2), nn.Linear(32, 1)).to(device)
generator_optimizer = torch.optim.Adam(generator.parameters(), lr=1e-3, betas=(0.0, 0.9))
critic_optimizer = torch.optim.Adam(critic.parameters(), lr=1e-3, betas=(0.0, 0.9))

for _ in range(12):
    for _ in range(3):
        real = 2 + 0.5 * torch.randn(32, 2, device=device)
        fake = generator(torch.randn(32, 4, device=device)).detach()
        between = torch.lerp(real, fake, torch.rand(32, 1, device=device)).requires_grad_()
        (slope,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
        critic.zero_grad()
        (-critic(real).mean()).backward()
        (critic(fake).mean() + 10 * (slope.norm(dim=1) - 1).square().mean()).backward()
        critic_optimizer.step()
    generator.zero_grad()
    loss = -critic(generator(torch.randn(32, 4, device=device))).mean()
    loss.backward()
    generator_optimizer.step()
print(f"generator loss {loss.item():.3f}")
