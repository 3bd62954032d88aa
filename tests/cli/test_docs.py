"""The commands that the docs and --help show, and the output that the docs show for them."""

import re
import shlex
import subprocess

import pytest
from typer.main import get_command

from torchrepro.cli import app
from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.corpus.laws import Laws
from torchrepro.matrix.plan import Plan

PAGES = [BUILT_IN / "README.md", *sorted((BUILT_IN / "docs").glob("*.md"))]
TEXT = "\n".join(path.read_text() for path in [*PAGES, *(BUILT_IN / "src/torchrepro/cli").glob("*.py")])
SHOWN = re.findall(r"(?m)^(?: {4,}(?:- run: )?|\$ )torchrepro ([a-z].*?)(?:\s+#.*)?$", TEXT)
SHOWN = sorted({*SHOWN, *re.findall(r"\| `torchrepro ([a-z][^`]*)`", PAGES[0].read_text())})
TRANSCRIPTS = [
    pytest.param(block, id=block[2:50], marks=[pytest.mark.torch] * ("$ torchrepro matrix" in block))
    for block in re.findall(r"(?s)```console\n(.*?)```", TEXT)
    if not re.search(r"\$ torchrepro (run|laws|bisect|compare|diagnose --env)", block)  # Those need 6 GB.
]
COMMANDS = get_command(app).commands


@pytest.mark.parametrize("line", SHOWN)
def test_a_command_that_is_shown_parses_and_names_cases_that_exist(line):
    name, *arguments = shlex.split(line.partition(" -- ")[0].removesuffix(" 2>&1"))
    given = COMMANDS[name].make_context(name, list(arguments)).params
    named = [*(given.get("cases") or given.get("named") or ()), given.get("case"), given.get("target")]
    for case in set(named) - {None, "train.py", "my_case", "our_failure", "loss_detached_by_item"}:
        assert Laws(Corpus()).defect(case) or Plan.of(Corpus(), [case]).outline


@pytest.mark.parametrize("transcript", TRANSCRIPTS)
def test_the_output_that_is_shown_is_what_the_commands_print(scratch, transcript):
    """A line of three dots stands for any number of lines."""
    if "$ torchrepro matrix" in transcript:
        scratch.use_real_cache()
    (scratch.root / "ci").symlink_to(BUILT_IN / "ci")
    lines = transcript.splitlines()
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    variables = scratch.variables | {"COLUMNS": "80"}
    done = subprocess.run(["bash", "-c", script], cwd=scratch.root, env=variables, capture_output=True, text=True)
    shown = ("(?s:.*?)" if line == "..." else re.escape(f"{line}\n") for line in lines if not line.startswith("$ "))
    assert re.fullmatch("".join(shown), done.stdout), done.stdout + done.stderr


@pytest.mark.torch
@pytest.mark.thorough
def test_the_example_of_a_watched_run_is_real(scratch):
    page = (BUILT_IN / "docs/watching.md").read_text()
    (scratch.root / "train.py").write_text(re.search(r"(?s)```python\n(.*?)```", page)[1])
    scratch.use_real_cache()
    test_the_output_that_is_shown_is_what_the_commands_print(scratch, re.search(r"(?s)```console\n(.*?)```", page)[1])


def test_the_reference_says_which_commands_take_each_option():
    reference = (BUILT_IN / "docs/reference.md").read_text()
    documented = set()
    for command, own in re.findall(r"(?m)^\| `(\w+)[^|]*\|[^|]*\|([^|]*)\|$", reference):
        documented |= {(command, option) for option in re.findall(r"`(--[\w-]+)", own)}
    for options, takers in re.findall(r"(?m)^\| (`--[^|]*)\|([^|]*)\|", reference):
        named = set(re.findall(r"`(\w+)`", takers))
        commands = set(COMMANDS) - named if "every command but" in takers else named
        documented |= {(command, option) for command in commands for option in re.findall(r"`(--[\w-]+)", options)}
    offered = {(name, word) for name, each in COMMANDS.items() for p in each.params for word in p.opts if "--" in word}
    assert documented == offered
    assert [name for name in COMMANDS if not re.search(rf"(?m)^\| `{name}[` ]", reference)] == []


def test_the_example_of_a_case_is_the_real_one():
    case = Corpus().find("unfreeze_after_forward")
    assert [text in TEXT for text in (case.code, case.path.read_text())] == [True, True]


def test_the_architecture_names_every_part_and_only_files_that_exist():
    page, source = (BUILT_IN / "docs/architecture.md").read_text(), BUILT_IN / "src/torchrepro"
    parts = [path.name + "/" * path.is_dir() for path in source.glob("[a-z]*") if path.name != "py.typed"]
    assert [part for part in parts if f"| `{part}` |" not in page] == []
    named = re.findall(r"`(\w+/[\w/]+\.\w+)`", page)
    assert [name for name in named if not ((source / name).exists() or (BUILT_IN / name).exists())] == []


def test_links_and_nox_sessions_exist():
    for page in PAGES:
        for file, heading in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)", page.read_text()):
            titles = re.findall(r"(?m)^#+ (.*)", (page.parent / file).read_text(errors="replace"))
            assert heading in ["", *(re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles)], page
    for session in re.findall(r"nox -s (\w+)", TEXT):
        assert f"def {session}(" in (BUILT_IN / "noxfile.py").read_text()


def test_the_shell_completes_case_ids(scratch):
    words = {"_TORCHREPRO_COMPLETE": "complete_bash", "COMP_WORDS": "torchrepro show unfreeze_a", "COMP_CWORD": "2"}
    assert scratch.cli(corpus=False, **words).stdout.split() == ["unfreeze_after_forward"]
