"""`diagnose -- COMMAND` as a user runs it: reports, exit codes, errors, limits and bad input."""

import json
import signal
import subprocess
import sys

import pytest
from conftest import eventually
from markdown_it import MarkdownIt
from sides import Sides

LOOP = """
import sys, time, torch
torch.manual_seed(0)
model = torch.nn.Sequential(torch.nn.Linear(2, 2), torch.nn.Dropout(), torch.nn.Linear(2, 1))
optimizer = torch.optim.SGD(model.parameters(), 0.01)

def train(steps, clear=True):
    for _ in range(steps):
        model(torch.randn(4, 2)).square().sum().backward()
        optimizer.step()  # <img src=x> `@someone` \x1b[31m
        if clear:
            optimizer.zero_grad()
"""


@pytest.fixture
def sides(scratch):
    return Sides(scratch, "2023-04")


def diagnose(sides, code, *options):
    sides.write("train.py", LOOP + code)
    done = sides.cli("diagnose", "--python", sides.old, "--json", "run.json", *options, "--", "python", "train.py")
    assert (sides.root / "run.json").exists(), done.text
    done.document = json.loads((sides.root / "run.json").read_text())
    return done


@pytest.mark.torch
def test_a_finding_has_its_step_names_line_case_and_fix_in_every_report(sides):
    done = diagnose(sides, "print('mine'); train(10**6, clear=False)", "--steps=3", "--markdown=run.md")
    [finding] = done.document["findings"]
    assert (done.returncode, finding["symptom"], finding["step"]) == (1, "gradients_not_cleared", 1)
    assert ("0.weight" in finding["names"], finding["file"], finding["line"]) == (True, "train.py", 10)
    assert (done.document["steps"], done.document["stopped"], "mine" in done.stderr) == (3, True, True)
    page = MarkdownIt().render((sides.root / "run.md").read_text())
    for report in (done.stdout, page):
        assert "1 finding in the first 3 steps" in report and "train.py:10" in report and "\x1b" not in report
        assert "zero_grad_missing" in report and "before each backward pass" in report
    assert "<img" not in page and "&lt;img" in page
    assert eventually(lambda: not sides.scratch.processes) and not sides.scratch.leftovers


@pytest.mark.torch
def test_what_may_be_meant_leaves_the_exit_code_alone_and_a_clean_result_says_what_was_checked(sides):
    done = diagnose(sides, "model.eval(); train(2)")
    assert (done.returncode, done.document["findings"]) == (0, [])
    assert [each["symptom"] for each in done.document["may_be_meant"]] == ["training_in_eval_mode"]
    assert "No finding in 2 steps" in done.stdout and "the gradients" in done.stdout
    assert "gradients_not_cleared" in done.document["checked"] and "ranks_part" not in done.document["checked"]


@pytest.mark.torch
@pytest.mark.parametrize(
    ("code", "first", "ruled_out"),
    [
        (
            "loss = model(torch.ones(2)).sum(); loss.backward(retain_graph=True); optimizer.step(); loss.backward()",
            "alternate_frozen_layers",
            {"inplace_after_relu", "ddp_two_backwards"},
        ),
        (
            "model(torch.ones(2)).sigmoid().add_(1).sum().backward()",
            "inplace_after_relu",
            {"gan_step_before_backward", "alternate_frozen_layers", "ddp_buffer_two_forwards"},
        ),
    ],
)
def test_the_facts_of_the_run_tell_apart_the_causes_of_one_message(sides, code, first, ruled_out):
    done = diagnose(sides, code)
    cases = [each["case"] for each in done.document["matches"]]
    assert (done.returncode, cases[0], done.document["undecided"]) == (1, first, False)
    assert "modified by an inplace operation" in done.document["message"] and not ruled_out & set(cases)


@pytest.mark.torch
def test_a_forgotten_scheduler_is_certain_before_its_epoch_ends_and_one_that_waits_is_not(sides):
    scheduler = "decay = torch.optim.lr_scheduler.StepLR(optimizer, 1)\ntrain(100)\n"
    forgotten = diagnose(sides, scheduler + "print(decay.get_last_lr())")
    assert [each["symptom"] for each in forgotten.document["findings"]] == ["scheduler_not_stepped"]
    waiting = diagnose(sides, scheduler + "decay.step()")
    assert (waiting.returncode, waiting.document["may_be_meant"]) == (0, [])
    assert "StepLR was not stepped in these steps" in waiting.stdout


@pytest.mark.torch
@pytest.mark.thorough
def test_a_loop_that_never_steps_is_stopped(sides):
    done = diagnose(sides, "while True: model(torch.ones(2)).sum().backward()")
    assert (done.returncode, [each["symptom"] for each in done.document["findings"]]) == (1, ["optimizer_not_stepped"])


@pytest.mark.torch
def test_a_watched_run_ends_with_the_same_weights_bit_for_bit(sides):
    words = ["training.py", "save", "dropout", "shuffle", "norm", "clip", "schedule", "autocast", "workers"]
    subprocess.run([sides.python, *words], cwd=sides.root, env=sides.scratch.variables, check=True)
    plain = (sides.root / "weights.pt").read_bytes()
    (sides.root / "weights.pt").unlink()
    done = sides.cli("diagnose", "--", sides.python, *words)
    assert (done.returncode, "torch 1.13.1" in done.stdout) == (0, True), done.text
    assert (sides.root / "weights.pt").read_bytes() == plain


@pytest.mark.torch
def test_an_interruption_leaves_nothing_behind(sides):
    sides.write("train.py", LOOP + "train(1); open('started', 'w').close(); time.sleep(600)")
    sides.scratch.simple_case()
    process = sides.scratch.start("diagnose", "--json=run.json", "--", sides.python, "train.py")
    assert eventually((sides.root / "started").exists)
    process.send_signal(signal.SIGINT)
    assert (process.wait(60), (sides.root / "run.json").exists()) == (130, False)
    assert eventually(lambda: not sides.scratch.processes) and not sides.scratch.leftovers


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("pass", "No optimizer step was seen"),
        ("1 / 0", "It raises ZeroDivisionError"),
        ("import torch", "has no torch"),
        ("raise SystemExit(2)", "It exits with 2"),
        ("import os; os.abort()", "It crashes"),
        ("import time; time.sleep(600)", "It hangs"),
    ],
)
def test_a_run_that_cannot_be_judged_exits_3_and_claims_no_check(scratch, code, says):
    done = scratch.cli("diagnose", "--idle-limit=1", "--json=-", "--", sys.executable, "-c", code, corpus=False)
    assert (done.returncode, json.loads(done.stdout)["checked"]) == (3, [])
    assert says in done.stderr and "No finding" not in done.stderr


def test_an_error_before_any_training_still_gets_its_change_of_api(scratch):
    code = "raise TypeError(\"SFTTrainer.__init__() got an unexpected keyword argument 'max_seq_length'\")"
    done = scratch.cli("diagnose", "--json=-", "--", sys.executable, "-c", code, corpus=False)
    assert (done.returncode, json.loads(done.stdout)["api_changes"][0]["package"]) == (1, "trl")


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--"], "There is no command after '--'"),
        (["python", "train.py"], "Put your command after '--'"),
        (["--", "train.py"], "Write: -- python train.py"),
        (["--", "python train.py"], "without quotes"),
        (["--", "SEED=1", "python", "train.py"], "-- env SEED=1"),
        (["--steps=5", "train.log"], "--steps is for a command"),
        (["--steps=1001", "--", "python", "train.py"], "--steps"),
        (["train.log", "--", "python", "train.py"], "a log or a command, and not both"),
        (["--freeze=pins.txt", "--", "python", "train.py"], "--freeze is for a log"),
        (["--json=train.py", "--", "python", "train.py"], "so it stays"),
        (["--json=-", "--markdown=-", "--", "python", "train.py"], "Only one output"),
        (["--env=2020-10", "--", "python", "train.py"], "torch 1.13 or later"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(scratch, arguments, says):
    (scratch.root / "train.py").write_text("open('ran', 'w')")
    scratch.refuses("diagnose", *arguments, says=says, corpus=False)
    assert not (scratch.root / "ran").exists()


def test_a_log_may_still_stand_behind_two_hyphens(scratch):
    (scratch.root / "-a.log").write_text("RuntimeError: Trying to backward through the graph a second time")
    done = scratch.cli("diagnose", "--", "-a.log", corpus=False)
    assert (done.returncode, "backward_twice_hidden_state" in done.stdout) == (0, True)
