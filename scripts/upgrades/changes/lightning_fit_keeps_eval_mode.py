"""Fine-tunes a saved DistilBERT classifier with Lightning."""

import tempfile

import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, TensorDataset
from transformers import AutoModelForSequenceClassification, DistilBertConfig


class Classifier(pl.LightningModule):
    def __init__(self, checkpoint):
        super().__init__()
        self.network = AutoModelForSequenceClassification.from_pretrained(checkpoint)

    def training_step(self, batch, batch_idx):
        tokens, labels = batch
        return self.network(input_ids=tokens, labels=labels).loss

    def configure_optimizers(self):
        return torch.optim.AdamW(self.parameters(), lr=5e-4)


pl.seed_everything(17)
tokens = torch.randint(1, 60, (40, 10))
loader = DataLoader(TensorDataset(tokens, tokens[:, 1] % 2), batch_size=8)
config = DistilBertConfig(vocab_size=60, dim=32, hidden_dim=64, n_layers=2, n_heads=2, max_position_embeddings=16)

with tempfile.TemporaryDirectory() as folder:
    AutoModelForSequenceClassification.from_config(config).save_pretrained(folder)
    trainer = pl.Trainer(accelerator="cpu", max_epochs=1, default_root_dir=folder, logger=False)
    trainer.fit(Classifier(folder), loader)
