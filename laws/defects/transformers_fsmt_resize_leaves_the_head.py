"""After resize_token_embeddings, FSMT cannot compute a loss."""

import torch
from transformers import FSMTConfig, FSMTForConditionalGeneration

config = FSMTConfig(src_vocab_size=24, tgt_vocab_size=24, d_model=16, encoder_layers=1, decoder_layers=1)
model, tokens = FSMTForConditionalGeneration(config), torch.tensor([[5, 17, 3, 2]])
model.resize_token_embeddings(25)
model(input_ids=tokens, labels=tokens)
