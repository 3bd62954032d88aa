"""Which lines break, by the real index. In each project, `# !NAME` marks a line that must be flagged."""

import re
import textwrap

import pytest

from torchrepro.corpus.cases import Corpus
from torchrepro.environments.sides import read_side
from torchrepro.upgrade.scan import scan


@pytest.fixture
def breaks(tmp_path):
    def scanned(code, old="2023-09", new="latest", **others):
        files = {"train": code, **others}
        for name, text in files.items():
            path = tmp_path / f"{name.replace('__', '/').replace('init', '__init__')}.py"
            path.parent.mkdir(exist_ok=True)
            path.write_text(textwrap.dedent(text))
        # A corpus with no laws, whose records are slow to read.
        (tmp_path / "cases/toys").mkdir(parents=True)
        for suffix in (".py", ".toml"):
            (tmp_path / f"cases/toys/toy{suffix}").write_text(CASE.path.with_suffix(suffix).read_text())
        paths = [path for path in tmp_path.iterdir() if path.name != "cases"]
        summary = scan(*(read_side("", side, Corpus()) for side in (old, new)), paths, Corpus(tmp_path))
        marked = {
            (str(path), number, name)
            for path in tmp_path.rglob("*.py")
            for number, line in enumerate(path.read_text().splitlines(), start=1)
            for name in re.findall(r" !(\w+)", line.partition("#")[2])
        }
        assert {(each.file, each.line, each.name.rpartition(".")[2]) for each in summary.breaks} == marked
        assert summary.not_read == []
        return {each.name.rpartition(".")[2]: each for each in summary.breaks}

    return scanned


CASE = Corpus().find("unfreeze_after_forward")


def test_imports_aliases_and_attributes(breaks):
    found = breaks("""
        import transformers as tf, datasets
        import transformers.deepspeed  # !deepspeed
        from transformers import (
            Trainer,
            AdamW as Optimizer,  # !AdamW
        )
        from transformers.deepspeed import HfDeepSpeedConfig  # !deepspeed
        from peft import *
        Optimizer([])
        optimization = tf.optimization
        optimization.AdamW([])  # !AdamW
        datasets.load_metric("f1")  # !load_metric
        prepare_model_for_int8_training(None)  # !prepare_model_for_int8_training
        get_peft_model(None, None)
        from transformers import NeverThere
        import torch
        torch.jit.script  # !script
        torch.distributed.group.WORLD
    """)
    assert (found["AdamW"].package, found["AdamW"].removed_in) == ("transformers", "4.50.0")
    assert "torch.optim.AdamW" in found["AdamW"].replacement
    assert re.fullmatch(r"It is now transformers.integrations[\w.]*HfDeepSpeedConfig.", found["deepspeed"].replacement)


def test_keywords_also_of_a_subclass_and_of_another_library(breaks):
    found = breaks(
        """
        from dataclasses import dataclass
        import torch, transformers, trl
        from own.trainer import Ours
        @dataclass
        class Arguments(transformers.TrainingArguments):
            no_cuda: bool = False
        Arguments(no_cuda=True, evaluation_strategy="no")  # !evaluation_strategy
        options = dict(
            overwrite_output_dir=True,  # !overwrite_output_dir
        )
        trl.SFTConfig("out", **options)
        Ours(
            model=None,
            tokenizer=None,  # !tokenizer
        )
        torch.optim.lr_scheduler.ReduceLROnPlateau(None, verbose=True)  # !verbose
        """,
        old="2024-12",
        own__trainer="""
        from transformers import Trainer
        class Ours(Trainer):
            def __init__(self, extra=None, **kwargs):
                super().__init__(**kwargs)
        """,
    )
    assert (found["overwrite_output_dir"].package, found["tokenizer"].removed_in) == ("transformers", "5.0.0")
    assert "processing_class" in found["tokenizer"].replacement
    assert "eval_strategy" in found["evaluation_strategy"].replacement


def test_overrides_and_what_they_use(breaks):
    found = breaks("""
        from transformers import Trainer, TrainerCallback, TrainingArguments
        class Ours(Trainer):
            def compute_loss(self, model, inputs, return_outputs=False):  # !compute_loss
                return self.tokenizer  # !tokenizer
            def training_step(self, *args, **kwargs):
                return self.args.overwrite_output_dir  # !overwrite_output_dir
            def _save_checkpoint(self, model, trial, metrics=None):
                super()._save_checkpoint(model, trial, metrics)  # !_save_checkpoint
        class Keeps(Trainer):
            def setup(self):
                self.tokenizer = None
                return self.tokenizer
        def report(args: "TrainingArguments"):
            return args.save_safetensors  # !save_safetensors
    """)
    assert [found[name].removed_in for name in ("compute_loss", "_save_checkpoint")] == ["4.46.0", "4.47.0"]


def test_lightning_with_its_hooks(breaks):
    found = breaks(
        """
        import pytorch_lightning as pl
        class Model(pl.LightningModule):
            def training_epoch_end(self, outputs): ...  # !training_epoch_end
            def validation_epoch_end(self, outputs): ...
            def on_validation_epoch_end(self):
                self.validation_epoch_end([])
            def training_step(self, batch, batch_idx): ...
        class Run:
            def __init__(self):
                self.trainer = pl.Trainer(gpus=1, max_epochs=1)  # !gpus
            def run(self):
                self.trainer.tune(Model())  # !tune
        """,
        old="lightning1",
    )
    assert {(each.package, each.removed_in) for each in found.values()} == {("pytorch-lightning", "2.0.0")}


def test_nothing_is_said_of_a_line_that_is_guarded_or_cannot_be_resolved(breaks):
    breaks(
        """
        from typing import TYPE_CHECKING
        import datasets, transformers
        from transformers import Trainer
        try:
            from transformers import AdamW
        except ImportError:
            from torch.optim import AdamW
        if TYPE_CHECKING:
            from transformers.deepspeed import HfDeepSpeedConfig
        if parse(transformers.__version__) < parse("4.46"):
            Trainer(tokenizer=None)
        datasets.load_metric("f1")
        def run(Trainer, anything):
            Trainer(tokenizer=None)
            anything.tokenizer
        trainer = Trainer()
        if something:
            trainer = other()
        trainer.tokenizer
        options = {"tokenizer": None}
        options.pop("tokenizer")
        Trainer(**options)
        try:
            from transformers.trainer import ShardedDDPOption  # !ShardedDDPOption
        except ImportError:
            raise SystemExit("Install transformers.")
        """,
        datasets__init="def load_metric(name): ...",
    )


def test_what_is_a_guard_and_what_only_looks_like_one(breaks):
    breaks("""
        import contextlib, transformers
        from transformers import Trainer, TrainingArguments
        IS_OLD = Version(transformers.__version__) < Version("4.50")
        if IS_OLD:
            transformers.AdamW
        with contextlib.suppress(ImportError):
            from transformers import AdamW
        if "AdamW" in dir(transformers):
            transformers.AdamW
        def optimizer():
            if not hasattr(transformers, "AdamW"):
                return None
            return transformers.AdamW
        if args.conversion or args.dataset_version == 2:  # A new version.
            transformers.AdamW  # !AdamW
        adapted = {"tokenizer": None}
        adapt(adapted)
        Trainer(**adapted)
        def outer():
            args = TrainingArguments()
            def inner():
                nonlocal args
            return args.no_cuda
    """)


def test_keywords_that_reach_the_library_by_other_ways(breaks):
    breaks("""
        from functools import partial
        from transformers import *
        from peft import *
        options = {}
        options["evaluation_strategy"] = "no"  # !evaluation_strategy
        TrainingArguments(**options)
        partial(Trainer, tokenizer=None)  # !tokenizer
        AutoModelForCausalLM.from_pretrained("a", num_labels=2, revision="b", load_in_8bit=True)  # !load_in_8bit
    """)


def test_a_class_with_the_name_of_its_base(breaks):
    breaks("""
        from transformers import Trainer
        class Trainer(Trainer):
            def compute_loss(self, model, inputs, return_outputs=False): ...  # !compute_loss
    """)


def test_a_name_means_what_was_last_bound_to_it(breaks):
    breaks("""
        from transformers import Trainer
        trainer = Trainer()
        trainer.tokenizer  # !tokenizer
        trainer = wrap(trainer)
        trainer.tokenizer
        from elsewhere import Trainer
        Trainer(tokenizer=None)
    """)


def test_a_downgrade_breaks_what_came_later(breaks):
    code = "from transformers import Trainer\nTrainer(processing_class=None)  # !processing_class"
    assert breaks(code, old="latest", new="2023-09")["processing_class"].removed_in == "4.45.2"
