"""`record` and `compare` around real commands: launchers, files, limits and faults."""

import json
import signal
import subprocess
import sys

import pytest
from conftest import eventually
from sides import Sides

pytestmark = pytest.mark.torch
RANKS = ["python", "-m", "torch.distributed.run", "--standalone", "--nproc_per_node=2"]
LOOP = """
import os, sys, time, torch
torch.manual_seed(0)
model = torch.nn.Linear(2, 1)
optimizer = torch.optim.SGD(model.parameters(), 0.1)

def train(steps):
    for _ in range(steps):
        model(torch.ones(2)).square().sum().backward()
        optimizer.step()
        optimizer.zero_grad()
"""
SAME_WEIGHTS = """
import sys, torch
plain, recorded = (torch.load(name) for name in sys.argv[1:])
assert len(plain) > 2 and all(torch.equal(plain[name], recorded[name]) for name in plain)
"""


@pytest.fixture
def sides(scratch):
    return Sides(scratch, "2023-04")


def recording(sides):
    return json.loads((sides.root / "run.json").read_text())


def assert_same_weights(sides, *words):
    subprocess.run([sides.python, *words], cwd=sides.root, env=sides.scratch.variables, check=True)
    (sides.root / "weights.pt").rename(sides.root / "plain.pt")
    done = sides.record(sides.old, "python", *words)
    assert done.returncode == 0, done.text
    subprocess.run([sides.python, "-c", SAME_WEIGHTS, "plain.pt", "weights.pt"], cwd=sides.root, check=True)


def test_a_recorded_run_ends_with_the_same_weights_bit_for_bit(sides):
    assert_same_weights(
        sides, "training.py", *["save", "dropout", "shuffle", "norm", "clip", "schedule", "autocast", "workers"]
    )
    assert len(recording(sides)["processes"][0]["steps"]) == 8


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("environment", "form"),
    [
        (environment, form)
        for environment in ("2023-09", "2024-12", "latest")
        for form in ("model", "in_place", "broken_graph", "whole_step", "script")
        if (environment, form) != ("latest", "script")  # torch.jit.script is gone there.
    ],
)
def test_compiled_code_is_recorded_and_not_changed(scratch, environment, form):
    sides = Sides(scratch, environment)
    sides.write(
        "compiled.py",
        f"""
import torch
from torch import nn
form, options = {form!r}, {{"backend": "aot_eager"}}

class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.drop, self.head = nn.Linear(4, 8), nn.Dropout(), nn.Linear(8, 2)

    def forward(self, x, y):
        return nn.functional.cross_entropy(self.head(self.drop(self.first(x))), y)

torch.manual_seed(0)
model = net = Net()
optimizer = torch.optim.Adam(net.parameters())

def step(x, y):
    model(x, y).backward()
    optimizer.step()
    optimizer.zero_grad()

if form == "broken_graph":
    net.drop.forward = lambda x: print(end="") or nn.functional.dropout(x)
if form == "in_place" and hasattr(net, "compile"):
    net.compile(fullgraph=True, **options)
elif form == "whole_step":
    step = torch.compile(step, **options)
else:
    model = torch.jit.script(net) if form == "script" else torch.compile(net, fullgraph=form == "model", **options)
for _ in range(4):
    step(torch.randn(3, 4), torch.randint(2, (3,)))
torch.save(net.state_dict(), "weights.pt")
""",
    )
    assert_same_weights(sides, "compiled.py")
    watched = sides.cli("diagnose", "--python", sides.old, "--", "python", "compiled.py")
    assert (watched.returncode, "No finding in 4 steps" in watched.stdout) == (0, True), watched.text
    steps = recording(sides)["processes"][0]["steps"]
    assert [sorted(step["gradients"]) for step in steps] == [
        ["first.bias", "first.weight", "head.bias", "head.weight"]
    ] * 4


def test_a_recording_holds_no_data_and_no_weights(sides):
    sides.write("big.py", LOOP.replace("2, 1", "300, 300").replace("ones(2)", "arange(300.0).div(1e3)") + "train(2)")
    assert sides.record(sides.old, "python", "big.py").returncode == 0
    assert (sides.root / "run.json").stat().st_size < 8000  # The weights alone are 360,000 bytes.
    assert str(sides.root.parent) not in (sides.root / "run.json").read_text()


def test_it_follows_a_shell_script_and_keeps_the_users_sitecustomize(sides):
    (sides.root / "own").mkdir()
    sides.write("own/sitecustomize.py", "import builtins; builtins.STEPS = 3")
    sides.write("loop.py", LOOP + "train(STEPS)")
    sides.write("go.sh", "PYTHONPATH=own python -m loop")
    done = sides.record(sides.old, "sh", "go.sh")
    assert (done.returncode, len(recording(sides)["processes"][0]["steps"])) == (0, 3), done.text


def test_a_long_run_on_two_ranks_is_stopped_and_leaves_no_process(sides):
    sides.write(
        "long.py", LOOP + 'torch.distributed.init_process_group("gloo")\nos.system("sleep 999 &")\ntrain(10**9)'
    )
    done = sides.record(sides.old, *RANKS, "long.py", options=["--steps", 3])
    ours = [name for name in sides.scratch.leftovers if not name.startswith("torchelastic")]
    assert (done.returncode, sides.scratch.processes, ours) == (0, [], []), done.text
    assert [(each["rank"], len(each["steps"])) for each in recording(sides)["processes"]] == [(0, 3), (1, 3)]


def test_a_rank_that_dies_is_named(sides):
    dies = 'train(2)\ntorch.distributed.barrier()\nif os.environ["RANK"] == "1": os.kill(os.getpid(), 11)\n'
    sides.write("dies.py", f'{LOOP}torch.distributed.init_process_group("gloo")\n{dies}torch.distributed.barrier()')
    done = sides.record(sides.old, *RANKS, "dies.py")
    assert (done.returncode, sides.scratch.processes) == (3, [])
    assert "The command failed on rank 1: crashes killed by SIGSEGV" in done.stderr


def test_ctrl_c_leaves_no_process_no_tensor_and_no_file(sides):
    sides.write("slow.py", LOOP + 'train(2)\nopen("started", "w").close()\ntime.sleep(999)')
    command = ["compare", "--old", sides.old, "--new", sides.new, "--", "python", "slow.py"]
    with sides.scratch.start(*command) as process:
        assert eventually((sides.root / "started").exists)
        process.send_signal(signal.SIGINT)
        assert (process.wait(), "Traceback" in process.stderr.read()) == (130, False)
    assert (sides.scratch.processes, sides.scratch.leftovers, (sides.root / "started").exists()) == ([], [], False)


RESUMES = """
path = sys.argv[1]
if os.path.exists(path):
    model.load_state_dict(torch.load(path))
train(2)
os.makedirs(os.path.dirname(path), exist_ok=True)
torch.save(model.state_dict(), path)
open("log.txt", "a").write("trained")
"""


def test_each_run_starts_from_the_folder_as_it_was(sides):
    sides.write("resumes.py", LOOP + RESUMES)
    sides.write("log.txt", "mine")
    done = sides.compare("python", "resumes.py", "out/last.pt")
    assert (done.returncode, (sides.root / "out").exists(), (sides.root / "log.txt").read_text()) == (0, False, "mine")
    assert "undone after each run: log.txt, out." in done.stderr


def test_resuming_from_a_file_elsewhere_is_noticed_and_not_blamed(sides):
    sides.write("resumes.py", LOOP + RESUMES)
    elsewhere = sides.root.parent / "elsewhere" / "last.pt"
    command = ["compare", "--old", sides.old, "--new", sides.new, "--", "python", "resumes.py", elsewhere]
    sides.scratch.refuses(*command, code=3, says=f"read {elsewhere}, which an earlier run", corpus=False)


def test_what_cannot_be_recorded_is_refused(sides):
    def refuses(*command, **expected):
        sides.scratch.refuses(
            "record", "--python", sides.old, "--out", "run.json", "--", *command, corpus=False, **expected
        )

    refuses("pyhton", "training.py", says="'pyhton' was not found")
    refuses("training.py", says="Write: -- python training.py")
    refuses("python", "-c", "print(1)", code=3, says="No optimizer step was seen")
    refuses(sys.executable, "-c", "pass", says="and not that of")
    assert not (sides.root / "run.json").exists()
    sides.scratch.refuses(
        "record", "--env", "2020-10", "--out", "run.json", "--", "python", corpus=False, says="1.13 or later"
    )


def test_a_damaged_recording_is_refused_by_its_cause(sides):
    assert sides.record(sides.old, "python", "training.py").returncode == 0
    text = (sides.root / "run.json").read_text()
    (sides.root / "saved.json").write_text(json.dumps(json.loads(text), indent=1), "utf-16", newline="\r\n")
    assert sides.compare(old="run.json", new="saved.json").returncode == 0
    assert (
        "No difference in the first 3 steps"
        in sides.compare(old="run.json", new="saved.json", options=["--steps=3"]).stderr
    )
    damaged = {
        text[: len(text) // 2]: "is cut short",
        text.replace('"schema":1', '"schema":2'): "Upgrade torchrepro",
        text.replace('"losses"', '"lossless"'): "is not a recording file of torchrepro",
        '{"a": 1}': "is no list of packages",
    }
    for content, cause in damaged.items():
        sides.write("other.json", content)
        sides.scratch.refuses("compare", "--old", "run.json", "--new", "other.json", corpus=False, says=cause)
    sides.scratch.refuses("compare", "--old", "run.json", "--new", sides.new, corpus=False, says="needs the command")
    assert sides.compare("python", "training.py", "+rate", old="run.json").found == [("optimizer", 0)]


def test_an_error_comes_with_the_case_that_explains_it(sides):
    fails = 'train(1)\nif sys.prefix.endswith("new"): model(torch.ones(2)).detach().sum().backward()'
    sides.write("fails.py", LOOP + fails)
    done = sides.compare("python", "fails.py")
    assert (done.found, bool(done.differences[0]["cases"])) == ([("outcome", 1)], True)


def test_an_error_counts_although_a_pipe_hides_it_and_it_comes_after_the_last_step(sides):
    sides.write("fails.py", LOOP + 'train(2)\nassert sys.prefix.endswith("old"), "cannot save"\ntrain(2)')
    done = sides.compare("sh", "-c", "python fails.py 2>&1 | cat", options=["--steps", 2])
    assert (done.found, done.differences[0]["new"]) == ([("outcome", 2)], "raises AssertionError: cannot save")


@pytest.mark.thorough
def test_a_process_that_takes_no_step_does_not_hide_the_one_that_does(sides):
    sides.write("first.py", LOOP + 'sys.prefix.endswith("old") and model(torch.ones(2))')
    assert sides.compare("sh", "-c", "python first.py; python training.py +rate").found == [("optimizer", 0)]


def test_a_package_that_one_side_lacks_is_named_as_such(sides):
    (next(sides.old.glob("lib/*/site-packages")) / "only_old.py").touch()
    sides.write("needs.py", f"import only_old\n{LOOP}train(1)")
    assert sides.compare("python", "needs.py").document["remarks"][0].startswith(f"{sides.new} has no module only_old")
