"""Changes that are planted in a real training loop come out as one difference each, and rounding as none."""

import pytest
from sides import Sides

pytestmark = pytest.mark.torch

# The words for training.py; then each difference's kind, step, first name, and a part of its sentence.
PLANTED = {
    "+no_bias": [("parameters", 0, "head.bias", "head.bias is gone")],
    "+frozen clip": [("parameters", 0, "first.weight", "no longer train")],
    "+bfloat16": [("parameters", 0, "first.weight", "bfloat16, and not float32")],
    "+init shuffle dropout": [("initial_weights", 0, "head.weight", "root mean square of 0.02")],
    "+order own_loss": [("data", 0, "x", "The batch is another")],
    "+labels": [("data", 0, "target", "other values")],
    "+labels own_loss": [("data", 0, "1", "other values")],
    "+batch_size schedule": [("data", 0, "x", "16x8 where it was 8x8. So the run takes 4 steps where it took 8")],
    "+extra_draw shuffle": [("data", 0, "x", "The random state had shifted")],
    "+eval dropout norm": [("mode", 0, "model", "The model ran in eval mode")],
    "+autocast": [("mode", 0, None, "bfloat16, and before in float32")],
    "+mask_layout dropout": [("randomness", 0, "drop", "used differently")],
    "+extra_draw dropout no_loader": [("randomness", 0, "drop", "has shifted")],
    "+scale clip": [("loss", 0, None, "4 times as large, and so are the gradients")],
    "+smoothing": [("loss", 0, "cross_entropy()", "the layers' outputs agree")],
    "+activation": [("loss", 0, "act", "The output of act is the first to differ")],
    "+activation dropout": [("loss", 0, "act", "The output of act is the first to differ")],
    "+detach": [("gradient", 0, "first.bias", "no longer get a gradient")],
    "+half_gradient clip": [("gradient", 0, "first.bias", "0.5 times as large")],
    "+adapter_scale": [("gradient", 0, "middle.up.weight", "2 times as large")],
    "+tighter clip": [("gradient", 0, "first.weight", "as by clipping")],
    "+rate": [("optimizer", 0, "first.weight", "The learning rate is 0.02 where it was 0.01.")],
    "+left_out": [("optimizer", 0, "first.weight", "no longer holds first.weight")],
    "+adam": [("optimizer", 0, "middle.down.weight", "Adam where it was AdamW")],
    "+norm_momentum norm": [("update", 1, "norm.running_mean", "Outside the optimizer")],
    "+window": [("steps", 0, None, "4 steps where it took 8. Step 0 sums 2 batches where it summed 1")],
    "+epochs schedule shuffle": [("steps", 1, None, "12 steps where it took 8, so at step 1 the learning rate")],
    "+raises": [("outcome", 3, None, "The new run raises RuntimeError: Trying to backward through the graph")],
    "+activation own_gradients": [("loss", 0, "act", "The output of act is the first to differ")],
    "+half_gradient own_gradients": [("gradient", 0, "first.bias", "0.5 times as large")],
    # One difference hides no other.
    "+order +half_gradient plain_batches own_loss": [("data", 0, "x", ""), ("gradient", 0, "first.bias", "0.5 times")],
    "+init +order +scale +decay +forgetful +epochs shuffle own_loss": [
        ("initial_weights", 0, "head.weight", ""),
        ("data", 0, None, ""),
        ("loss", 0, None, "4 times as large"),
        ("optimizer", 0, "first.weight", "The weight decay is 0.1"),
        ("update", 1, None, "With the same gradients and settings"),
        ("steps", 8, None, ""),
    ],
    "+mask_layout +half_gradient +rate dropout": [
        ("randomness", 0, "drop", ""),
        ("gradient", 0, "first.bias", "0.5 times"),
        ("optimizer", 0, None, "learning rate"),
    ],
    "+order +eval +scale +detach no_loader dropout": [
        ("data", 0, "x", ""),
        ("mode", 0, "model", ""),
        ("loss", 0, None, "4 times"),
        ("gradient", 0, "first.bias", "no longer"),
    ],
}


@pytest.fixture
def sides(scratch):
    return Sides(scratch, "2023-04")  # The oldest torch that can be recorded, and the quickest to import.


IN_EVERY_RUN = ["+frozen clip", "+activation dropout", "+adapter_scale", "+window", "+raises", *list(PLANTED)[-3:]]


@pytest.mark.parametrize(
    "words", [pytest.param(w, marks=[pytest.mark.thorough] * (w not in IN_EVERY_RUN)) for w in PLANTED]
)
def test_each_cause_is_one_difference(sides, words):
    done = sides.compare("python", "training.py", *words.split())
    assert (done.returncode, done.found) == (1, [each[:2] for each in PLANTED[words]]), done.stderr
    for found, (_, _, name, text) in zip(done.differences, PLANTED[words], strict=True):
        assert text in found["text"]
        assert name is None or found["names"][0] == name


@pytest.mark.parametrize(
    "words",
    [
        "+rounding +regrouped +wrapped norm dropout shuffle clip",
        "+rounding bfloat16 norm",
        "+workers unseeded shuffle dropout",
        pytest.param("+rounding autocast sgd", marks=pytest.mark.thorough),
        pytest.param("+extra_draw", marks=pytest.mark.thorough),
    ],
)
def test_what_does_not_change_the_training_is_no_difference(sides, words):
    done = sides.compare("python", "training.py", *words.split())
    assert (done.returncode, done.found, done.document["steps"]) == (0, [], 8), done.stderr


def test_a_script_that_differs_from_itself_is_not_blamed_on_the_upgrade(sides):
    done = sides.compare("python", "training.py", "entropy", "shuffle", "dropout")
    assert (done.returncode, done.found) == (3, [])
    assert "does not repeat itself" in done.stderr
    assert done.document["unrepeatable"][0]["kind"] == "initial_weights"


@pytest.mark.thorough
def test_a_script_that_differs_from_itself_still_shows_a_changed_setting(sides):
    assert sides.compare("python", "training.py", "entropy", "shuffle", "+rate").found == [("optimizer", 0)]


@pytest.mark.thorough
def test_the_length_of_a_run_that_is_cut_short_is_read_from_its_schedule(sides):
    done = sides.compare("python", "training.py", "+epochs", "schedule", options=["--steps", 3])
    assert (done.found, done.differences[0]["new"]) == ([("steps", 1)], "12")
    assert "in the first 3 steps" in done.stderr


@pytest.mark.thorough
def test_a_difference_on_one_rank_is_named_once(sides):
    launch = ["python", "-m", "torch.distributed.run", "--standalone", "--nproc_per_node=2"]
    done = sides.compare(*launch, "training.py", "ranks", "+rank_data", "+decay")
    assert [(each["kind"], each["rank"]) for each in done.differences] == [("data", 1), ("optimizer", 0)]


def test_past_the_disk_limit_it_says_so_and_blames_nothing_more(sides):
    done = sides.compare("python", "training.py", "+rate", options=["--disk-limit", 0.00003])
    assert done.found == [("optimizer", 0)]
    assert "was not put back on the old run's track" in done.stderr


@pytest.mark.parametrize(
    ("words", "found"),
    [
        ("+rounding +regrouped +wrapped norm dropout shuffle", []),
        ("+scale +decay +epochs", [("loss", 0), ("optimizer", 0), ("steps", 8)]),
        pytest.param("+init shuffle", [("initial_weights", 0)], marks=pytest.mark.thorough),
        pytest.param("+forgetful", [("update", 1)], marks=pytest.mark.thorough),
    ],
)
def test_recordings_are_compared_without_running_anything(sides, words, found):
    for side in (sides.old, sides.new):
        assert sides.record(side, "python", "training.py", *words.split(), out=f"{side.name}.json").returncode == 0
    done = sides.compare(old="old.json", new="new.json")
    assert (done.returncode, done.found) == (int(bool(found)), found), done.stderr


RECURRENT = """
import sys, torch
torch.manual_seed(0)
model, state = torch.nn.LSTM(3, 4, num_layers=2, dropout=0.5), None
optimizer, batches = torch.optim.SGD(model.parameters(), 0.1), torch.randn(3, 5, 2, 3)
torch.rand(int(sys.prefix.endswith("new")))
for x in batches:
    output, state = model(x, state and tuple(each.detach() for each in state))
    output.square().sum().backward()
    optimizer.step()
"""


@pytest.mark.thorough
def test_state_that_the_model_carries_to_the_next_step_is_no_data(sides):
    sides.write("recurrent.py", RECURRENT)
    done = sides.compare("python", "recurrent.py")
    assert (done.found, "may hide" in done.stderr) == ([("randomness", 0)], False)
