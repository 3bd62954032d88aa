"""One step of each optimizer, written from its paper or from the algorithm in its documentation.

Each takes a weight `w`, its gradient `g`, a `memory` whose entries start at zero, the weight's step `t` from 1, and the
optimizer's options with their documented defaults. It returns the new weight. The caller sees to `maximize`.
"""

from __future__ import annotations

import math

import torch


def sgd_step(w, g, memory, t, lr=1e-3, momentum=0, dampening=0, weight_decay=0, nesterov=False):
    g = g + weight_decay * w
    if not momentum:
        return w - lr * g
    memory["b"] = g if t == 1 else momentum * memory["b"] + (1 - dampening) * g
    return w - lr * (g + momentum * memory["b"] if nesterov else memory["b"])


def adam_step(
    w, g, memory, t, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0, amsgrad=False, decoupled_weight_decay=False
):
    w, g = _decayed(w, g, lr, weight_decay, decoupled_weight_decay)
    m, v = _moments(g, memory, betas)
    if amsgrad:
        v = memory["largest"] = v if t == 1 else torch.max(memory["largest"], v)
    return w - lr * m / (1 - betas[0] ** t) / ((v / (1 - betas[1] ** t)).sqrt() + eps)


def adamw_step(w, g, memory, t, weight_decay=1e-2, **options):
    return adam_step(w, g, memory, t, weight_decay=weight_decay, decoupled_weight_decay=True, **options)


def sparse_adam_step(w, g, memory, t, lr=1e-3, betas=(0.9, 0.999), eps=1e-8):
    """The form at the end of section 2 of the Adam paper, in which eps is added before the bias is corrected."""
    m, v = _moments(g, memory, betas)
    return w - lr * math.sqrt(1 - betas[1] ** t) / (1 - betas[0] ** t) * m / (v.sqrt() + eps)


def adamax_step(w, g, memory, t, lr=2e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0):
    g = g + weight_decay * w
    m = _average(memory, "m", g, betas[0])
    memory["u"] = (g.abs() + eps).clamp(min=betas[1] * memory["u"])
    return w - lr * m / ((1 - betas[0] ** t) * memory["u"])


def nadam_step(
    w,
    g,
    memory,
    t,
    lr=2e-3,
    betas=(0.9, 0.999),
    eps=1e-8,
    weight_decay=0,
    momentum_decay=4e-3,
    decoupled_weight_decay=False,
):
    w, g = _decayed(w, g, lr, weight_decay, decoupled_weight_decay)
    m, v = _moments(g, memory, betas)
    mu = betas[0] * (1 - 0.5 * 0.96 ** (torch.arange(1, t + 2, dtype=torch.float64) * momentum_decay))
    ahead = mu[t] * m / (1 - mu.prod()) + (1 - mu[t - 1]) * g / (1 - mu[:t].prod())
    return w - lr * ahead / ((v / (1 - betas[1] ** t)).sqrt() + eps)


def radam_step(w, g, memory, t, lr=1e-3, betas=(0.9, 0.999), eps=1e-8, weight_decay=0, decoupled_weight_decay=False):
    w, g = _decayed(w, g, lr, weight_decay, decoupled_weight_decay)
    m, v = _moments(g, memory, betas)
    m = m / (1 - betas[0] ** t)
    limit = 2 / (1 - betas[1]) - 1
    rho = limit - 2 * t * betas[1] ** t / (1 - betas[1] ** t)
    if rho <= 5:
        return w - lr * m
    rectifier = math.sqrt((rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho))
    return w - lr * m * rectifier * math.sqrt(1 - betas[1] ** t) / (v.sqrt() + eps)


def adadelta_step(w, g, memory, t, lr=1.0, rho=0.9, eps=1e-6, weight_decay=0):
    g = g + weight_decay * w
    delta = ((memory["u"] + eps) / (_average(memory, "v", g * g, rho) + eps)).sqrt() * g
    _average(memory, "u", delta * delta, rho)
    return w - lr * delta


def adagrad_step(w, g, memory, t, lr=1e-2, lr_decay=0, weight_decay=0, initial_accumulator_value=0, eps=1e-10):
    g = g + weight_decay * w
    memory["sum"] = memory["sum"] + g * g
    return w - lr / (1 + (t - 1) * lr_decay) * g / ((initial_accumulator_value + memory["sum"]).sqrt() + eps)


def rmsprop_step(w, g, memory, t, lr=1e-2, alpha=0.99, eps=1e-8, weight_decay=0, momentum=0, centered=False):
    g = g + weight_decay * w
    v = _average(memory, "v", g * g, alpha)
    if centered:
        v = v - _average(memory, "mean", g, alpha) ** 2
    memory["b"] = momentum * memory["b"] + g / (v.sqrt() + eps)
    return w - lr * memory["b"]


def rprop_step(w, g, memory, t, lr=1e-2, etas=(0.5, 1.2), step_sizes=(1e-6, 50)):
    size = torch.full_like(w, lr) if t == 1 else memory["size"]
    agreement = g * memory["g"]
    size = torch.where(agreement > 0, (size * etas[1]).clamp(max=step_sizes[1]), size)
    size = torch.where(agreement < 0, (size * etas[0]).clamp(min=step_sizes[0]), size)
    memory["size"], memory["g"] = size, g * (agreement >= 0)
    return w - size * memory["g"].sign()


def asgd_step(w, g, memory, t, lr=1e-2, lambd=1e-4, alpha=0.75, t0=1e6, weight_decay=0):
    """The weights themselves. Their average, which begins at t0, is kept only in the optimizer's state."""
    eta = lr / (1 + lambd * lr * (t - 1)) ** alpha
    return w * (1 - lambd * eta) - eta * (g + weight_decay * w)


def muon_step(w, g, memory, t, lr=1e-3, weight_decay=0.1, momentum=0.95, nesterov=True, ns_steps=5, adjust_lr_fn=None):
    memory["b"] = momentum * memory["b"] + g
    x = g + momentum * memory["b"] if nesterov else memory["b"]
    x = x / x.norm()
    for _ in range(ns_steps):
        gram = x @ x.T
        x = 3.4445 * x + (-4.775 * gram + 2.0315 * gram @ gram) @ x
    rows, columns = w.shape
    scale = 0.2 * max(rows, columns) ** 0.5 if adjust_lr_fn == "match_rms_adamw" else max(1, rows / columns) ** 0.5
    return w * (1 - lr * weight_decay) - lr * scale * x


def adafactor_step(w, g, memory, t, lr=1e-2, beta2_decay=-0.8, eps=(None, 1e-3), d=1.0, weight_decay=0):
    """torch's. Its first eps is a floor that these gradients stay far above."""
    size = max(eps[1], _rms(w)) * min(lr, t**-0.5)
    return w * (1 - lr * weight_decay) - size * _factored_update(g, g * g, memory, 1 - t**beta2_decay, d)


def fairseq_adafactor_step(
    w,
    g,
    memory,
    t,
    lr=None,
    eps=(1e-30, 1e-3),
    clip_threshold=1.0,
    decay_rate=-0.8,
    beta1=None,
    weight_decay=0,
    scale_parameter=True,
    relative_step=True,
    warmup_init=False,
):
    """The one in transformers: algorithms 4 to 6 of Shazeer and Stern (2018), with fairseq's options."""
    if relative_step:
        lr = min(1e-6 * t if warmup_init else 1e-2, t**-0.5)
    if scale_parameter:
        lr = lr * max(eps[1], _rms(w))
    update = lr * _factored_update(g, g * g + eps[0], memory, 1 - t**decay_rate, clip_threshold)
    if beta1 is not None:
        update = _average(memory, "m", update, beta1)
    return w * (1 - lr * weight_decay) - update


def _factored_update(g, squares, memory, beta, threshold):
    if g.dim() > 1:
        rows = _average(memory, "rows", squares.sum(-1, keepdim=True), beta)
        columns = _average(memory, "columns", squares.sum(-2, keepdim=True), beta)
        v = rows * columns / rows.sum(-2, keepdim=True)
    else:
        v = _average(memory, "v", squares, beta)
    update = g / v.sqrt()
    return update / max(1, _rms(update) / threshold)


def _decayed(w, g, lr, weight_decay, decoupled):
    return (w * (1 - lr * weight_decay), g) if decoupled else (w, g + weight_decay * w)


def _moments(g, memory, betas):
    return _average(memory, "m", g, betas[0]), _average(memory, "v", g * g, betas[1])


def _average(memory, name, value, keep):
    memory[name] = keep * memory[name] + (1 - keep) * value
    return memory[name]


def _rms(tensor):
    return float(tensor.pow(2).mean().sqrt())
