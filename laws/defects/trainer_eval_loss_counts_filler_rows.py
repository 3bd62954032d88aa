"""On two ranks, eval_loss includes the rows that were repeated to fill the last batch."""

import os
import tempfile

import torch
from transformers import Trainer, TrainingArguments


class Model(torch.nn.Linear):
    def forward(self, labels):
        return {"loss": labels.mean(), "logits": labels}


def work(rank, folder):
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank), WORLD_SIZE="2", LOCAL_WORLD_SIZE="2")
    os.environ.update(MASTER_ADDR="127.0.0.1", MASTER_PORT="29500")
    torch.distributed.init_process_group("gloo", f"file://{folder}/meeting", rank=rank, world_size=2)
    arguments = TrainingArguments(folder, use_cpu=True, report_to=[], per_device_eval_batch_size=2)
    rows = [{"labels": 12.0}, {"labels": 0.0}, {"labels": 0.0}]  # A row's loss is its label.
    torch.save(Trainer(Model(1, 1), arguments).evaluate(rows)["eval_loss"], f"{folder}/{rank}")


with tempfile.TemporaryDirectory() as folder:
    torch.multiprocessing.start_processes(work, (folder,), nprocs=2, start_method="fork")
    loss = torch.load(f"{folder}/0")
assert loss == 4, f"eval_loss is not the mean of the rows: {loss}, not 4.0"
