"""gather_for_metrics keeps the repeated rows of a sharded IterableDataset, although that has a length."""

import os
import tempfile

import torch
from accelerate import Accelerator, DataLoaderConfiguration
from torch.utils.data import DataLoader, IterableDataset


class Stream(IterableDataset):
    def __iter__(self):
        return iter(range(5))

    def __len__(self):
        return 5


def work(rank, folder):
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="29500")
    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(dispatch_batches=False))
    loader = accelerator.prepare(DataLoader(Stream(), batch_size=2))
    torch.save(torch.cat([accelerator.gather_for_metrics(batch) for batch in loader]).tolist(), f"{folder}/{rank}")


with tempfile.TemporaryDirectory() as folder:
    torch.multiprocessing.start_processes(work, (folder,), nprocs=2, start_method="fork")
    rows = torch.load(f"{folder}/0")
assert rows == [0, 1, 2, 3, 4], f"repeated rows were gathered: {rows}"
