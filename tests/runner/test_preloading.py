"""What the server imports ahead must not change an outcome."""

import subprocess
import sys

import pytest


@pytest.fixture
def install(scratch, tmp_path):
    """Put modules into a real virtualenv. A made-up `peft` is shared between cases, as the real one is."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv"], check=True)
    site = next(tmp_path.glob("venv/lib/*/site-packages"))

    def write(**modules):
        for name, code in modules.items():
            path = site / f"{name.replace('_', '/')}.py".replace("init", "__init__")
            path.parent.mkdir(exist_ok=True)
            path.write_text(code)
        return lambda *arguments: scratch.run("-n", 1, *arguments, where=("--python", tmp_path / "venv"))

    return write


def test_imports_are_preloaded_next_time_and_a_fresh_interpreter_has_the_last_word(scratch, install):
    run = install(peft="")
    scratch.simple_case(fix="import sys; there = 'peft' in sys.modules; import peft; _expect(2 + there)")
    assert "note" not in run().results["simple:fix"]
    second = run().results["simple:fix"]
    assert (second["outcome"], second["note"]) == ("ok", "Run again fresh. Forked, it gave: wrong sum: not two")


def test_a_new_case_gains_from_what_another_has_imported_in_the_same_run(scratch, install, tmp_path):
    run = install(peft=f"open({str(tmp_path / 'imports')!r}, 'a').write('.')")
    for name in "abcdef":
        scratch.simple_case(name, fix="import peft; _expect(2)")
    assert run().results["f:fix"]["outcome"] == "ok"
    assert (tmp_path / "imports").read_text() == ".."  # By the first variant, and then by the server.


@pytest.mark.parametrize(
    ("trouble", "builders", "outcome"),
    [("pass", 1, "ok"), ("warnings.warn('an old key')", 3, "ok"), ("raise KeyError('a key')", 3, "raises")],
)
def test_the_server_builds_the_conversion_table_unless_that_warns_or_fails(
    scratch, install, tmp_path, trouble, builders, outcome
):
    run = install(transformers_init="")
    next(tmp_path.glob("venv/lib/*/site-packages/transformers")).joinpath("conversion_mapping.py").write_text(f"""
import functools, warnings
@functools.cache
def _table():
    open({str(tmp_path / "built")!r}, "a").write(".")
    {trouble}
    return {{"llama": 2}}
def get_checkpoint_conversion_mapping(name):
    return _table().get(name)
""")
    use = "import transformers.conversion_mapping as m; _expect(m.get_checkpoint_conversion_mapping('llama'))"
    for name in "ab":
        scratch.simple_case(name, fix=use)
    run()
    (tmp_path / "built").unlink()
    results = run("a:fix", "b:fix").results.values()
    assert [(each["outcome"], each.get("note")) for each in results] == [(outcome, None)] * 2
    # A surprise runs once more, in a fresh interpreter.
    assert len((tmp_path / "built").read_text()) == builders + 2 * (outcome != "ok")


@pytest.mark.parametrize(
    ("use", "outcome"),
    [
        ("import peft", "raises"),
        ("import peft.other", "raises"),
        ("import peft.late", "ok"),
        ("import peft.user", "ok"),
        ("import peft; from peft import late", "ok"),
        ("import importlib, peft; importlib.import_module('peft.user')", "ok"),
    ],
)
def test_a_submodule_that_another_case_imported_is_not_there(scratch, install, use, outcome):
    run = install(peft_init="", peft_late="two = 2", peft_user="from . import late", peft_other="")
    scratch.simple_case("first", fix="import peft.late, peft.user, peft.other; _expect(2)")
    scratch.simple_case("second", fix=f"{use}; _expect(peft.late.two)")
    run("first")
    result = run().results["second:fix"]
    assert (result["outcome"], result.get("note")) == (outcome, None)


def test_a_submodule_that_its_library_loads_after_its_package_is_there(scratch, install):
    run = install(
        peft_init="from . import inner\nfrom .inner import late", peft_inner_init="", peft_inner_late="two = 2"
    )
    scratch.simple_case(fix="import peft; _expect(peft.inner.late.two)")
    run()
    result = run().results["simple:fix"]
    assert (result["outcome"], result.get("note")) == ("ok", None)


def test_a_library_that_patches_another_is_imported_by_its_own_case_alone(scratch, install):
    run = install(peft="value = 3", patcher="import peft; peft.value = 2")
    scratch.simple_case("first", fix="import patcher, peft; _expect(peft.value)")
    scratch.simple_case("second", fix="import peft; _expect(peft.value)")
    for _ in range(2):
        assert [run().results[f"{name}:fix"]["outcome"] for name in ("first", "second")] == ["ok", "wrong"]


def test_an_import_that_now_blocks_ends_the_server_and_not_the_run(scratch, install):
    scratch.simple_case(fix="import peft; _expect(2)")
    install(peft="")()
    done = install(peft="import threading; threading.Event().wait()")("--idle-limit", 1, "--cpu-limit", 2)
    assert [result["outcome"] for result in done.results.values()] == ["raises", "hangs"]
    assert "the fork server died" in done.stderr
