"""Score `torchrepro compare` on upgrades whose answer is known.

Each of changes/ is an ordinary training script that one release changed silently, and each of rounding/ one that its
two sides train alike. The TOML file beside it names the sides and the answer.
"""

import argparse
import datetime
import json
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from torchrepro.corpus.spec import Spec
from torchrepro.environments.resolve.by_date import resolve_by_date

HERE = Path(__file__).parent


def side(entry: dict[str, Any], key: str, folder: Path) -> str:
    """A named environment, or a file of the pins of that day."""
    if not isinstance(entry[key], datetime.date):
        return str(entry[key])
    lock = resolve_by_date(Spec(tuple(map(Requirement, ["torch==2.5.1", *entry["packages"]])), "3.11", entry[key]))
    (folder / f"{key}.txt").write_text("".join(f"{name}=={version}\n" for name, version in lock.pins.items()))
    return f"{key}.txt"


def score(path: Path, out: Path, bisect: bool) -> bool:
    entry = tomllib.loads(path.read_text())
    with tempfile.TemporaryDirectory() as name, (out / f"{path.stem}.log").open("w") as log:
        folder = Path(name)
        for script in (word for word in entry["command"] if word.endswith(".py")):
            shutil.copy(path.with_name(script), folder)
        options = ["--old", side(entry, "old", folder), "--new", side(entry, "new", folder), "--python-version=3.11"]
        options += ["--bisect", "--repeat=1"] * bisect
        command = [sys.executable, "-m", "torchrepro", "compare", *options, "--json=-", "--", *entry["command"]]
        variables = os.environ | {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(command, cwd=folder, env=variables, stdout=subprocess.PIPE, stderr=log)
    differences = json.loads(done.stdout)["differences"] if done.stdout else []
    found = [
        (each["kind"], [(c["package"], c["before"], c["after"]) for c in each.get("changes", ())])
        for each in differences
    ]
    if "kinds" in entry:
        release = entry["package"], entry["before"], entry["after"]
        # To blame another package beside the right one is wrong.
        is_right = any(
            kind in entry["kinds"] and (not bisect or (release in changes and {c[0] for c in changes} == {release[0]}))
            for kind, changes in found
        )
    else:
        is_right = done.returncode == 0
    told = "; ".join(
        " ".join([kind, *(f"{package} {after}" for package, _, after in changes)]) for kind, changes in found
    )
    print(f"{'right' if is_right else 'WRONG'}  {path.stem}: {told or f'exit {done.returncode}'}", flush=True)
    return is_right


def main() -> int:
    known = {path.stem: path for path in sorted(HERE.glob("*/*.toml"))}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="changes, rounding, or single ids. All, if none is named.")
    parser.add_argument("--no-bisect", action="store_true", help="Judge the kind alone.")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--out", type=Path, default=Path("torchrepro-results/upgrades"), help="For the reports.")
    asked = parser.parse_args()
    if unknown := set(asked.names) - {*known, "changes", "rounding"}:
        parser.error(f"there is no {', '.join(sorted(unknown))}")
    chosen = [path for path in known.values() if not asked.names or {path.stem, path.parent.name} & set(asked.names)]
    asked.out.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(asked.jobs) as pool:
        scores = list(pool.map(lambda path: score(path, asked.out, not asked.no_bisect), chosen))
    print(f"{sum(scores)} of {len(scores)} are right.")
    return int(not all(scores))


if __name__ == "__main__":
    sys.exit(main())
