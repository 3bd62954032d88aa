"""Fine-tune with the Trainer: accumulate, clip, evaluate, save and resume."""

import tokenizers
import torch
import transformers
from witnesses.observing import sentences, small_llama, witness

from fixtures.ranks import on_two_ranks

_SHOWN = ("step", "epoch", "loss", "grad_norm", "learning_rate", "eval_loss", "eval_rows", "train_loss")


class _InOrder(transformers.Trainer):
    def _get_train_sampler(self, train_dataset=None):
        return torch.utils.data.SequentialSampler(self.train_dataset)


def _tokenizer():
    words = tokenizers.models.WordLevel({f"w{number}": number for number in range(40)}, unk_token="w1")
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizers.Tokenizer(words), pad_token="w0")


def _fit(model, data, collator, trainer_class=_InOrder, resume=None, metrics=None, **options):
    common = {"per_device_train_batch_size": 3, "per_device_eval_batch_size": 4, "logging_steps": 1, "use_cpu": True}
    common |= {
        "learning_rate": 0.02,
        "num_train_epochs": 2,
        "report_to": [],
        "disable_tqdm": True,
        "adam_epsilon": 1e-4,
    }
    arguments = transformers.TrainingArguments("out", **{"save_strategy": "no", **common, **options})
    trainer = trainer_class(model, arguments, collator, data, data[:7], compute_metrics=metrics)
    trainer.train(resume_from_checkpoint=resume)
    return [model, [{key: log[key] for key in _SHOWN if key in log} for log in trainer.state.log_history]]


def _language_model(count=14, **options):
    collator = transformers.DataCollatorForLanguageModeling(_tokenizer(), mlm=False)
    return _fit(small_llama(), [{"input_ids": row} for row in sentences(count)], collator, **options)


@witness
def accumulating():
    return _language_model(gradient_accumulation_steps=2, weight_decay=0.1, warmup_steps=2, eval_strategy="epoch")


@witness
def resumed():
    options = {"save_strategy": "steps", "save_steps": 3, "max_steps": 8, "lr_scheduler_type": "cosine"}
    return [_language_model(**options), _language_model(**options, resume="out/checkpoint-6")]


@witness
def smoothed_and_checkpointed():
    data = [{"input_ids": row, "labels": [-100, *row[1:]]} for row in sentences(8)]
    options = {"label_smoothing_factor": 0.1, "gradient_checkpointing": True, "optim": "sgd", "max_grad_norm": 0.3}
    return _fit(small_llama(), data, transformers.DataCollatorForSeq2Seq(_tokenizer()), **options)


@witness
def classifier():
    data = [{"input_ids": row, "label": len(row) % 3} for row in sentences(9)]
    model = small_llama("LlamaForSequenceClassification", num_labels=3)
    options = {"eval_strategy": "steps", "eval_steps": 2, "metrics": lambda seen: {"rows": float(seen[0].sum())}}
    return _fit(model, data, transformers.DataCollatorWithPadding(_tokenizer()), **options)


@witness
def shuffled():
    order, pad = [], transformers.DataCollatorForLanguageModeling(_tokenizer(), mlm=False)

    def noting(batch):
        order.extend(row["input_ids"][0] + 100 * len(row["input_ids"]) for row in batch)
        return pad(batch)

    for _ in range(2):
        _fit(small_llama(), [{"input_ids": row} for row in sentences(5)], noting, transformers.Trainer)
    return [sorted(order), order[:5] == order[5:10], order[:10] == order[10:]]


@witness
def two_ranks():
    return on_two_ranks(lambda rank: _language_model(12, gradient_accumulation_steps=2, eval_strategy="epoch"))


@witness
def schedules():
    rates = []
    for name in ("linear", "cosine", "cosine_with_restarts", "polynomial", "constant_with_warmup", "inverse_sqrt"):
        optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=0.3)
        schedule = transformers.get_scheduler(name, optimizer, num_warmup_steps=3, num_training_steps=10)
        for _ in range(12):
            rates.append(schedule.get_last_lr()[0])
            optimizer.step()
            schedule.step()
    return rates
