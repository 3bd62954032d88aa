"""For numpy, DataCollatorForPermutationLanguageModeling masks spans that are longer than max_span_length."""

import numpy as np
from tokenizers import Tokenizer, models
from transformers import DataCollatorForPermutationLanguageModeling, PreTrainedTokenizerFast

words = Tokenizer(models.WordLevel({"<u>": 0, "<p>": 1, "<m>": 2, "a": 3}, "<u>"))
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<p>", mask_token="<m>")

for tensors in ("pt", "np"):
    # Spans of one token, each in a context of four: a text of four tokens has exactly one.
    collate = DataCollatorForPermutationLanguageModeling(tokenizer, 0.25, max_span_length=1, return_tensors=tensors)
    labels = np.asarray(collate([[3, 3, 3, 3]] * 500)["labels"])
    counts = sorted(set((labels != -100).sum(axis=1).tolist()))
    assert counts == [1], f"a context holds {counts} masked tokens for {tensors}, not always one"
