"""torch.kron fails on a contiguous tensor, depending on the stride of a dimension of size 1."""

import torch

first = torch.randn(4, 2, 1, 1)
second = torch.randn(48).as_strided((4, 4, 3, 1), (12, 3, 1, 48))  # As torch.einsum returns it.
assert first.is_contiguous() and second.is_contiguous()

torch.kron(first, second.clone(memory_format=torch.contiguous_format))  # The same values work.
torch.kron(first, second)
