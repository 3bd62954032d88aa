"""resize_token_embeddings raises for PerceiverForMaskedLM."""

from transformers import PerceiverConfig, PerceiverForMaskedLM

config = PerceiverConfig(d_model=16, d_latents=16, num_latents=4, num_self_attends_per_block=1)
PerceiverForMaskedLM(config).resize_token_embeddings(config.vocab_size + 1)
