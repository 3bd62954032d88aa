"""A prepared loader passes the epoch on to a custom batch sampler on one process, but not on two."""

from accelerate.data_loader import prepare_data_loader
from torch.utils.data import BatchSampler, DataLoader


class BatchesByEpoch(BatchSampler):
    epoch = 0

    def set_epoch(self, epoch):
        self.epoch = epoch


for processes in (1, 2):
    batches = BatchesByEpoch(range(8), batch_size=2, drop_last=False)
    loader = prepare_data_loader(DataLoader(range(8), batch_sampler=batches), num_processes=processes, process_index=0)
    loader.set_epoch(3)
    assert batches.epoch == 3, f"on {processes} processes the batch sampler was told of no new epoch"
