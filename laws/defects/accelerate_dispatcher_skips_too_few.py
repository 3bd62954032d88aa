"""With dispatch_batches on two processes, skip_first_batches skips half as many steps as it is asked to."""

import os
import tempfile

import torch
from accelerate import Accelerator, DataLoaderConfiguration


def resume(rank, folder):
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="29500")
    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    accelerator = Accelerator(cpu=True, dataloader_config=DataLoaderConfiguration(dispatch_batches=True))
    loader = accelerator.prepare(torch.utils.data.DataLoader(range(24), batch_size=2))
    unbroken = [batch.tolist() for batch in loader]
    resumed = [batch.tolist() for batch in accelerator.skip_first_batches(loader, 4)]
    torch.save((resumed, unbroken[4:]), f"{folder}/{rank}")
    torch.distributed.barrier()


with tempfile.TemporaryDirectory() as folder:
    torch.multiprocessing.start_processes(resume, (folder,), nprocs=2, start_method="fork")
    resumed, expected = torch.load(f"{folder}/0")
assert resumed == expected, f"after skipping 4 of 6 steps, rank 0 gets {resumed}, not {expected}"
