"""Score `torchrepro diagnose -- COMMAND` on runs whose answer is known.

Each silent case of the kind `mistake` runs as a plain script whose checks do nothing, and so does each of its fixes.
A mistake is found if a certain finding names its case. A fix, and a script of healthy/, must get none of any sort.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from torchrepro.corpus.cases import Cell, Corpus
from torchrepro.corpus.outcomes import Device, Kind
from torchrepro.corpus.verdicts import expectations
from torchrepro.corpus.versions import unmet
from torchrepro.environments.resolve.matrix_file import MatrixFile

_HEALTHY = Path(__file__).parent / "healthy"
_ENVIRONMENTS = ("latest", "2024-12", "2023-04")
_TWO_RANKS = ("-m", "torch.distributed.run", "--standalone", "--nproc_per_node=2")
_SHARE_TO_FIND = 0.6
_WITHOUT_CHECKS = """\
import sys

sys.path.append({root!r})
import fixtures.evidence

fixtures.evidence.check = lambda function: lambda *args, **kwargs: None
from {module} import {variant}

{variant}()
"""


@dataclass(frozen=True)
class Run:
    name: str
    environment: str
    code: str
    mistake: str | None = None
    launcher: tuple[str, ...] = ()


def runs_of(corpus: Corpus) -> list[Run]:
    versions = {name: MatrixFile(corpus).lock(name).versions for name in _ENVIRONMENTS}

    def giving(kind: Kind, cell: Cell) -> list[str]:
        able = (name for name in versions if not unmet(cell.needs, versions[name]))
        expected = ((name, *expectations(cell.variant, versions[name], Device.CPU)) for name in able)
        return [name for name, certain, possible in expected if all(e.kind == kind for e in (*certain, *possible))]

    def run(cell: Cell, environment: str) -> Run:
        code = _WITHOUT_CHECKS.format(root=str(corpus.root), module=cell.case.module, variant=cell.name)
        return Run(cell.id, environment, code, cell.case.id if cell.name == "broken" else None)

    runs = []
    for case in (each for each in corpus.cases.values() if each.silent and each.file.kind == "mistake"):
        where = next(iter(giving(Kind.WRONG, case.broken)), "latest")
        runs.append(run(case.broken, where))
        for fix in (each for each in case.cells if each.variant.role == "fix"):
            if working := giving(Kind.OK, fix):
                runs.append(run(fix, where if where in working else working[0]))
            else:
                print(f"skipped  {fix.id}: it works on no torch that can be watched")
    for path in sorted(_HEALTHY.glob("*.py")):
        launcher = _TWO_RANKS * path.stem.endswith("_two_ranks")
        runs.append(Run(f"healthy:{path.stem}", "latest", path.read_text(), launcher=launcher))
    return runs


def diagnose(run: Run, out: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, (out / f"{run.name.replace(':', '-')}.log").open("w") as log:
        Path(folder, "train.py").write_text(run.code)
        command = [sys.executable, "-m", "torchrepro", "diagnose", f"--env={run.environment}", "--json=-", "--"]
        variables = os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": ""}
        command += ["python", *run.launcher, "train.py"]
        done = subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=log)
    return dict(json.loads(done.stdout)) if done.stdout else {"outcome": "error", "findings": [], "may_be_meant": []}


def verdict(run: Run, report: dict[str, Any]) -> str:
    def names_it(key: str) -> bool:
        return any(case["case"] == run.mistake for finding in report[key] for case in finding["cases"])

    if run.mistake and report["outcome"] == "raises":
        return "raises"
    if report["outcome"] != "ok" or (run.name.startswith("healthy:") and not report["steps"]):
        return "FAILED"
    if run.mistake:
        return "found" if names_it("findings") else "hinted" if names_it("may_be_meant") else "missed"
    return "ALARM" if report["findings"] or report["may_be_meant"] else "clean"


def score(run: Run, out: Path) -> str:
    report = diagnose(run, out)
    told = [each["symptom"] for each in report["findings"]] + [f"{each['symptom']}?" for each in report["may_be_meant"]]
    print(f"{verdict(run, report):7}  {run.name} on {run.environment}  {' '.join(told)}", flush=True)
    return verdict(run, report)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="healthy, a case, or CASE:VARIANT. All, if none is named.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("torchrepro-results/runs"), help="For the reports.")
    asked, known = parser.parse_args(), runs_of(Corpus())
    if unknown := set(asked.names) - {name for run in known for name in (run.name, run.name.partition(":")[0])}:
        parser.error(f"there is no {', '.join(sorted(unknown))}")
    runs = [run for run in known if not asked.names or {run.name, run.name.partition(":")[0]} & set(asked.names)]
    asked.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(asked.jobs) as pool:
        verdicts = list(pool.map(lambda run: score(run, asked.out), runs))
    mistakes, found = sum(bool(run.mistake) for run in runs), verdicts.count("found")
    print(f"{found} of {mistakes} mistakes are found, and {verdicts.count('hinted')} more may be meant.")
    print(f"{verdicts.count('clean')} of {len(runs) - mistakes} fixes and healthy runs get no finding.")
    is_enough = asked.names or found >= _SHARE_TO_FIND * mistakes
    return int(not is_enough or "ALARM" in verdicts or "FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
