"""Each symptom on a real training that has it, on the same training mended, and on healthy ones that resemble it."""

import json
import math
import os
from collections import defaultdict
from pathlib import Path
from typing import get_args

import pytest

from torchrepro.corpus.cases import BUILT_IN, Corpus
from torchrepro.corpus.symptoms import CIRCUMSTANCES, Circumstance, SymptomName
from torchrepro.diagnose.observe import observe
from torchrepro.diagnose.source_lines import code_at
from torchrepro.diagnose.symptoms.catalogue import SYMPTOMS, signs_in
from torchrepro.environments.choose import find_python
from torchrepro.environments.environment import inspect
from torchrepro.runner.commands import Command
from torchrepro.runner.settings import Limits

TRAININGS = Path(__file__).with_name("trainings.py")


def faults_in(python, folder):
    """What is misjudged, by the name of the training, and the symptoms that were rightly found."""
    words = ["env", "OMP_NUM_THREADS=1", "GLOO_SOCKET_IFNAME=lo", "python", str(TRAININGS), str(folder / "processes")]
    command = Command(words, Limits(300, cpu=10**6, memory=math.inf))
    run = observe(command, inspect("tested", find_python(python)), 1000, as_typed=False, show=len)
    assert run.outcome.kind == "ok", run.output[-3000:]
    by_pid, trainings, expectations = {each.pid: each for each in run.processes}, defaultdict(list), {}
    for note in map(json.loads, (folder / "processes").read_text().splitlines()):
        trainings[note["name"]] += [by_pid[note["pid"]]] if note["pid"] in by_pid else []
        expectations[note["name"]] = note["expected"]
    faults = {}
    for name, processes in trainings.items():
        signs, expected = signs_in(processes), expectations[name]
        if not processes or not (is_as_expected(signs, **expected) if expected else not signs):
            faults[name] = [(symptom.name, sign, code_at(sign.at.place)) for symptom, sign in signs]
    return faults, {each["symptom"] for each in expectations.values() if each}


def is_as_expected(signs, symptom, names, step, line, is_certain):
    """It is the only one: a cause is not reported again through its effects."""
    found = [(each.name, sign.at.step, sign.is_certain) for each, sign in signs]
    return found == [(symptom, step, is_certain)] and (
        set(names) <= set(signs[0][1].at.names) and (line or "") in code_at(signs[0][1].at.place)
    )


@pytest.mark.torch
@pytest.mark.parametrize(
    "environment", ["latest", *(pytest.param(name, marks=pytest.mark.thorough) for name in ("2023-04", "2024-12"))]
)
def test_each_mistake_gives_its_symptom_alone_and_nothing_healthy_gives_any(scratch, tmp_path, environment):
    scratch.use_real_cache()
    faults, found = faults_in(scratch.cli("python", environment, corpus=False).stdout.strip(), tmp_path)
    assert not faults
    assert environment == "2023-04" or found == set(get_args(SymptomName))


@pytest.mark.thorough
def test_the_same_on_a_gpu(tmp_path, monkeypatch):
    if not os.environ.get("GPU_PYTHON"):
        pytest.skip("GPU_PYTHON names no interpreter whose torch has a GPU")
    monkeypatch.setenv("TRAINING_DEVICE", "cuda")
    assert not faults_in(os.environ["GPU_PYTHON"], tmp_path)[0]


def test_the_names_of_case_files_are_those_of_the_functions_and_of_the_docs():
    names = [each.name for each in SYMPTOMS]
    assert sorted(names) == sorted(get_args(SymptomName))
    assert all(set(each.effect_of) <= set(names) for each in SYMPTOMS)
    assert set(CIRCUMSTANCES) == set(get_args(Circumstance))
    assert not [name for name in names if f"`{name}`" not in (BUILT_IN / "docs" / "watching.md").read_text()]
    assert not [name for name in CIRCUMSTANCES if f"`{name}`" not in (BUILT_IN / "docs" / "cases.md").read_text()]


def test_only_silent_cases_explain_a_symptom():
    explaining = [case for case in Corpus().cases.values() if case.file.diagnose.findings]
    assert explaining and all(case.silent for case in explaining)
