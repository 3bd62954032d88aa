"""Reading wheels into the index, on a made-up library. The real one is checked by `nox -s confirm_index`."""

import io
import textwrap
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.libraries import INDEXED
from torchrepro.environments.resolve.matrix_file import MatrixFile
from torchrepro.upgrade.index.facts import Fact
from torchrepro.upgrade.index.history import FOLDER, History, HistoryWriter, history_of
from torchrepro.upgrade.index.wheels import WheelReader


def read(**files):
    """Each keyword is a path under peft/, with __ for a slash and `init` for __init__."""
    with zipfile.ZipFile(io.BytesIO(), "w") as wheel:
        for name, code in files.items():
            wheel.writestr(f"peft/{name.replace('__', '/').replace('init', '__init__')}.py", textwrap.dedent(code))
        return WheelReader("peft").read(wheel)


def test_a_module_has_the_names_that_it_has_as_it_runs():
    code = """
        from typing import TYPE_CHECKING
        if TYPE_CHECKING:
            from .a import Checked
        else:
            from .a import Run
        from .a import *
        gone = 1
        del gone
        if __name__ == "__main__":
            script = 1
    """
    facts = read(init=code, a="__all__ = ['Listed']\nclass Listed: ...\nclass Unlisted: ...")["peft"]
    assert set(facts) == {"", "TYPE_CHECKING", "Run", "Listed"}
    assert facts["Listed"] == Fact("alias", ("peft.a.Listed",))


def test_a_lazy_package_offers_what_its_strings_say():
    code = """
        _import_structure = {"a": ["Offered"]}
        if TYPE_CHECKING:
            from .a import Forgotten, Offered
        else:
            sys.modules[__name__] = _LazyModule(__name__, _import_structure)
    """
    facts = read(init=code, a="class Offered: ...")["peft"]
    assert (facts["Offered"].refs, "Forgotten" in facts) == (("peft.a.Offered",), False)


def test_what_only_the_bodies_of_a_class_show():
    code = """
        class Trainer(Base):
            @deprecated(target=newer, args_mapping={"net": "model"})
            @deprecate_kwarg("tokenizer", new_name="processor")
            def __init__(self, model, *, processor=None, **kwargs):
                super().__init__(**kwargs)
                warn("`gpus` is deprecated and will be removed. Please use `devices` instead.")
            def fit(self):
                self.step = self.loss(1, 2, count=3)
    """
    modules = read(init="", a=code, b="def connect(self):\n    self.trainer.backend = 1")
    facts, top = modules["peft.a"], modules["peft"]
    init = facts["Trainer.__init__"]
    assert (init.parameters, init.flags) == (
        ("self", "model", "*", "processor=", "**kwargs", "~tokenizer", "~net"),
        ("forwards",),
    )
    assert facts["Trainer.loss()"].parameters == ("2 count",)
    assert facts["Trainer.step"] == facts["Trainer.backend"] == Fact("attribute", flags=("instance",))
    assert [top[f"~Trainer({name})"].refs for name in ("tokenizer", "gpus")] == [("processor",), ("devices",)]


def test_a_file_that_does_not_parse_is_unread_and_not_empty():
    assert "unread" in read(init="", a="def (")["peft.a"][""].flags


FACTS = st.dictionaries(st.sampled_from("ab"), st.sampled_from([Fact("class"), Fact("function", (), ("x",))]))


@given(st.lists(FACTS, min_size=1, max_size=8), st.data())
def test_releases_can_be_added_in_any_order_and_in_any_batches(tmp_path_factory, releases, data):
    path, order = tmp_path_factory.mktemp("index") / "toy", data.draw(st.permutations(range(len(releases))))
    cut = data.draw(st.integers(1, len(order)))
    for batch in (order[:cut], order[cut:]):
        writer = HistoryWriter(History(path), [f"1.{at}" for at in batch])
        for at in batch:
            writer.add(f"1.{at}", {"toy": releases[at]})
        path.write_bytes(writer.to_bytes())
    history = History(path)
    for at, facts in enumerate(releases):
        place = history.place_of(f"1.{at}.1.dev0")
        assert {key: fact for key in "ab" if (fact := history.fact("toy", key, place))} == facts


def test_the_command_adds_only_the_releases_that_the_index_lacks(scratch, index):
    index.publish("peft", "1.0", "2020-01-01", "def old(): ...")
    index.publish("peft", "0.1", "2018-01-01")
    index.publish("peft", "2.0rc1", "2021-01-01")
    assert scratch.cli("index", "peft", "--out", "api", corpus=False).stdout == "peft: added 1.0\n"
    index.publish("peft", "2.0", "2021-01-02", "def new(): ...")
    index.requests.clear()
    assert scratch.cli("index", "PEFT", "--out", "api", corpus=False).stdout == "peft: added 2.0\n"
    assert [path for path in index.requests if "1.0" in path] == []
    history = History(scratch.root / "api/peft.jsonl.xz")
    assert [bool(history.fact("peft", key, at)) for key in ("old", "new") for at in (0, 1)] == [
        True,
        False,
        False,
        True,
    ]
    scratch.refuses("index", "pfet", corpus=False, says="Did you mean 'peft'?")


@pytest.mark.parametrize("name", sorted(set(INDEXED.values())))
def test_the_index_reaches_latest(name):
    assert MatrixFile(Corpus()).lock("latest").pins[name] in history_of(name).releases


def test_the_index_is_small():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 4 * 2**20
