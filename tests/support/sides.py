"""Two virtualenvs, `old` and `new`, that share the torch of one of our environments."""

import json
import shutil
import subprocess
from pathlib import Path

TRAINING = Path(__file__).parents[1] / "compare" / "training.py"


class Sides:
    def __init__(self, scratch, environment):
        scratch.use_real_cache()
        scratch.variables |= {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": "lo", "COLUMNS": "400"}
        self.scratch, self.root = scratch, scratch.root
        self.python = Path(scratch.cli("python", environment, corpus=False).stdout.strip())
        [packages] = self.python.parents[1].glob("lib/*/site-packages")
        self.old, self.new = (scratch.root.parent / name for name in ("old", "new"))
        for folder in (self.old, self.new):
            subprocess.run([self.python, "-m", "venv", "--without-pip", folder], check=True)
            (next(folder.glob("lib/*/site-packages")) / "shared.pth").write_text(str(packages))
        shutil.copy(TRAINING, self.root)

    def write(self, name, text):
        (self.root / name).write_text(text)

    def cli(self, *arguments, **variables):
        return self.scratch.cli(*arguments, corpus=False, **variables)

    def compare(self, *command, options=(), old=None, new=None):
        sides = ["--old", old or self.old, "--new", new or self.new]
        done = self.cli("compare", *sides, "--json", "-", *options, *["--", *command] * bool(command))
        assert done.stdout, done.stderr
        done.document = json.loads(done.stdout)
        done.differences = done.document["differences"]
        done.found = [(each["kind"], each["step"]) for each in done.differences]
        return done

    def record(self, side, *command, out="run.json", options=()):
        return self.cli("record", "--python", side, "--out", out, *options, "--", *command)
