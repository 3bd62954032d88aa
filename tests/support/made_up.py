"""Results files and recordings for tests of the reports. The tool's own models write them, from made-up values."""

from torchrepro.compare.recording import Recording
from torchrepro.corpus.cases import Corpus
from torchrepro.corpus.outcomes import Kind, Outcome
from torchrepro.results.runs import Result, Run, RunInfo

AWKWARD = "<script>window.hacked=1</script> a|b \\| `tick` ``` \x1b[31mred\x00\x07 @someone [x](http://example.com)"
BOOM, OK = Outcome(Kind.RAISES, "ZeroDivisionError: division by zero"), Outcome(Kind.OK)


def write_run(scratch, name, outcomes=(), packages=(), date="2020-01-01", **about):
    """Every `broken` reproduces and every fix works, except as `outcomes` says by CASE:VARIANT.

    `about` are more facts of the environment."""
    setting = RunInfo(name=name, python="3.11.0", packages=dict(packages), date=date, **about)
    results = [
        Result.of(cell, setting.versions, dict(outcomes).get(cell.id, BOOM if cell.name == "broken" else OK))
        for cell in Corpus(scratch.root).select()
    ]
    path = scratch.root / f"{name}.json"
    path.write_text(Run(environment=setting, results=results).to_json())
    return path


def write_recording(path, layer="head", trains=True, train_mode=True, rate=0.1, packages=(), libraries=()):
    """Three steps of a model with one weight."""
    name, ones = f"{layer}.weight", [1.0, 1.0]
    weight = {"model": "", "shape": [4], "dtype": "float32", "trainable": trains, "initial": ones, "step": 0}
    weight |= dict.fromkeys(("is_buffer", "is_late", "is_set"), False)
    forward = {"name": "", "inputs": {}, "counts": {}, "modules": {layer: train_mode}, "layers": [(layer, 4, ones, 0)]}
    step = {"random": 0, "moved": {}, "switched": [], "batches": [], "passes": {"#0": forward}, "optimizer": "SGD"}
    step |= {"gradients": {name: ones} if trains else {}, "groups": [{"weights": [name], "settings": {"lr": rate}}]}
    step |= {"updates": {}, "is_iterative": False, "on_track": False}
    steps = [step | {"losses": [(3.0 - number, 0)]} for number in range(3)]
    process = {"number": 0, "rank": 0, "libraries": list(libraries), "weights": {name: weight}, "steps": steps}
    facts = {"python": "3.11.0", "packages": {"torch": "2.5.1", **dict(packages)}, "step_limit": 20}
    recording = Recording(recorded=facts | {"outcome": Kind.OK, "message": ""}, processes=[process])
    path.write_text(recording.to_json())
