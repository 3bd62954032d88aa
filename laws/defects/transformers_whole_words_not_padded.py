"""With whole_word_mask, DataCollatorForLanguageModeling fails on texts of different lengths, which it should pad."""

from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import DataCollatorForLanguageModeling, PreTrainedTokenizerFast

words = Tokenizer(models.WordLevel({"<u>": 0, "<p>": 1, "<m>": 2, "a": 3, "b": 4}, "<u>"))
words.pre_tokenizer = pre_tokenizers.Whitespace()
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<p>", mask_token="<m>")
collate = DataCollatorForLanguageModeling(tokenizer, whole_word_mask=True, mask_replace_prob=1, random_replace_prob=0)

for texts in (["a b a", "b b a"], ["a b a", "b"]):  # The first batch works.
    collate([tokenizer(text, return_offsets_mapping=True, return_special_tokens_mask=True) for text in texts])
