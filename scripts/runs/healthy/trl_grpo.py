"""TRL's GRPO with generation between steps, a loss near zero, and groups of equal rewards that give no gradient."""

from datasets import Dataset
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast, set_seed
from trl import GRPOConfig, GRPOTrainer

set_seed(0)
words = ["<pad>", "<eos>", "<unk>", "plus", "is", *map(str, range(24))]
backend = Tokenizer(models.WordLevel({word: index for index, word in enumerate(words)}, unk_token="<unk>"))
backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=backend, pad_token="<pad>", eos_token="<eos>", unk_token="<unk>")
config = LlamaConfig(
    vocab_size=len(words),
    hidden_size=32,
    intermediate_size=64,
    num_hidden_layers=2,
    num_attention_heads=4,
    pad_token_id=0,
    eos_token_id=1,
    bos_token_id=None,
)
# The trainer loads the policy, and any reference copy of it, from a folder.
LlamaForCausalLM(config).save_pretrained("base")
pairs = [(a, b) for a in range(12) for b in range(12)]
data = Dataset.from_list([{"prompt": f"{a} plus {b} is", "answer": str(a + b)} for a, b in pairs])


def names_answer(completions, answer, **kwargs):
    return [float(expected in text.split()) for text, expected in zip(completions, answer, strict=True)]


arguments = GRPOConfig(
    "output",
    max_steps=24,
    per_device_train_batch_size=8,
    num_generations=4,
    max_completion_length=4,
    learning_rate=1e-4,
    logging_steps=1,
    save_strategy="no",
    report_to="none",
    use_cpu=True,
)
GRPOTrainer("base", reward_funcs=names_answer, args=arguments, train_dataset=data, processing_class=tokenizer).train()
