"""Install torchrepro as a user would, and use it from another folder: `check_wheel.py [SOURCE] [MATRIX ARGUMENT...]`.

Without a SOURCE such as git+file:///path, a wheel is built from this checkout.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from uv import find_uv_bin

ROOT = Path(__file__).resolve().parents[1]
UV = find_uv_bin()


def main(folder: Path, source: str | None, matrix: list[str]) -> None:
    def run(*command: str | Path) -> str:
        return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout

    if source is None:
        run(UV, "build", "--quiet", "--out-dir", folder, ROOT)
        source = str(next(folder.glob("*.whl")))
    run(UV, "venv", "--quiet", "--python", sys.executable, "venv")
    run(UV, "pip", "install", "--quiet", "--python", "venv/bin/python", source)
    (folder / "old.py").write_text("from packaging.version import LegacyVersion\n")
    torchrepro = folder / "venv/bin/torchrepro"
    shown = {
        "def input_grads": run(torchrepro, "show", "checkpoint_before_lora"),
        "reproduces": run(torchrepro, "matrix", *(matrix or ["backward_nonscalar_loss"]), "--env", "latest"),
        "packaging 22.0 changed": run(
            torchrepro, "bisect", "old.py", "--package=packaging", "--from=21.2", "--to=23.0"
        ),
        "assert error <= 0.001": run(torchrepro, "export", "unfreeze_after_forward"),
        "def law(": run(torchrepro, "show", "merged_adapter_equals_unmerged"),
        "transformers 4.50.0 removed": run(torchrepro, "diagnose", "cannot import name 'AdamW' from 'transformers'"),
        "<table": run(torchrepro, "report") + (folder / "torchrepro-site/index.html").read_text(),
    }
    problems = [f"{expected!r} is not in:\n{text[:2000]}" for expected, text in shown.items() if expected not in text]
    problems += [
        f"{path} is installed" for name in ("cases", "fixtures", "laws") for path in folder.glob(f"venv/lib/*/*/{name}")
    ]
    if problems:
        sys.exit("\n".join(problems))
    print(f"{source} works.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1] if sys.argv[1:] else None, sys.argv[2:])
