"""With split_batches and without even_batches, a rank's length counts a last batch that it does not get."""

from accelerate.data_loader import prepare_data_loader
from torch.utils.data import DataLoader

for rank in range(2):
    # The last batch has one sample, which goes to rank 0.
    loader = DataLoader(range(9), batch_size=4)
    loader = prepare_data_loader(loader, num_processes=2, process_index=rank, split_batches=True, even_batches=False)
    batches = sum(1 for _ in loader)
    assert len(loader) == batches, f"the length is {len(loader)}, for {batches} batches on rank {rank}"
