"""Trains a small Moonshine speech recogniser on short clips, without a seed."""

import torch
from transformers import MoonshineConfig, MoonshineForConditionalGeneration

config = MoonshineConfig(
    vocab_size=40,
    hidden_size=32,
    intermediate_size=48,
    encoder_num_hidden_layers=1,
    decoder_num_hidden_layers=1,
    encoder_num_attention_heads=2,
    decoder_num_attention_heads=2,
    pad_token_id=0,
)
clips = torch.randn(20, 3200) / 10
transcripts = torch.randint(3, 40, (20, 7))
transcripts[:, -1] = config.eos_token_id

model = MoonshineForConditionalGeneration(config)
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)
for audio, words in zip(clips.split(4), transcripts.split(4), strict=True):
    loss = model(input_values=audio, labels=words).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    print(f"loss {loss.item():.4f}")
