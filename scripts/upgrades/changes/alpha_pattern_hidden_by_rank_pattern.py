"""Train LoRA adapters of several ranks and strengths on a small OPT, on two ranks."""

import torch
import torch.distributed as dist
from peft import LoraConfig, get_peft_model
from torch.nn.parallel import DistributedDataParallel
from transformers import OPTConfig, OPTForCausalLM

dist.init_process_group("gloo")
torch.manual_seed(11)
config = OPTConfig(vocab_size=80, hidden_size=32, ffn_dim=64, num_hidden_layers=2, num_attention_heads=2, dropout=0.0)
lora = LoraConfig(
    r=4,
    lora_alpha=8,
    target_modules=["q_proj", "v_proj"],
    rank_pattern={"v_proj": 8},
    alpha_pattern={"layers.1.self_attn.v_proj": 32},
)
model = DistributedDataParallel(get_peft_model(OPTForCausalLM(config), lora))
optimizer = torch.optim.SGD([p for p in model.parameters() if p.requires_grad], lr=0.2, momentum=0.9)

corpus = torch.randint(3, 80, (40, 12))
for tokens in corpus[dist.get_rank() :: dist.get_world_size()].split(4):
    loss = model(input_ids=tokens, labels=tokens).loss
    loss.backward()
    optimizer.step()
    optimizer.zero_grad()
    if dist.get_rank() == 0:
        print(loss.item())
dist.destroy_process_group()
