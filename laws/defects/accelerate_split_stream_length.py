"""With split_batches, a sharded stream can report more batches than it gives."""

from accelerate.data_loader import prepare_data_loader
from torch.utils.data import DataLoader, IterableDataset


class Stream(IterableDataset):
    def __len__(self):
        return 8

    def __iter__(self):
        return iter(range(8))


loader = prepare_data_loader(DataLoader(Stream(), batch_size=8), num_processes=4, process_index=0, split_batches=True)
batches = sum(1 for _ in loader)
assert len(loader) == batches, f"the length is {len(loader)}, for {batches} batches"
