"""Whatever a command does to the files of its folder, they are as before once it has run."""

import os
import resource
import sys
from pathlib import Path

import pytest

from torchrepro.environments.environment import inspect
from torchrepro.errors import MachineFault
from torchrepro.runner.commands import Command
from torchrepro.runner.settings import Limits
from torchrepro.runner.written_files import WrittenFiles

# A writer that raises no audit event, as those of torch and safetensors do not.
COMPILED = "import os\ndef save_file(tensors, filename): os.system(f'echo new > {filename}')"
DEEDS = {
    "atomic save": "write('model.tmp'); os.replace('model.tmp', 'model.pt'); write('a'); os.rename('a', 'b')",
    "move in": "shutil.move('../raw.csv', 'raw.csv')",
    "move out and in": "os.rename('out', 'old'); os.mkdir('out'); write('out/m.pt')",
    "remove a tree with a pipe": "os.system('mkfifo out/pipe'); shutil.rmtree('out')",
    "append and truncate": "open('model.pt', 'a').write('x'); os.truncate('last.pt', 1)",
    "compiled writer": "from safetensors.torch import save_file; save_file({}, 'last.pt'); save_file({}, filename='n')",
    "two ranks": "child = os.fork(); write('big.bin'); child and os.wait()",
    "threads": "[threading.Thread(target=write, args=[name]).start() for name in ('big.bin', 'model.pt')]",
}


@pytest.fixture
def project(tmp_path, monkeypatch):
    files = {"raw.csv": "raw", "project/model.pt": "mine", "project/out/m.pt": "m", "project/big.bin": "0" * 2**25}
    for name, text in (
        files | {"project/safetensors/torch.py": COMPILED, "project/safetensors/__init__.py": ""}
    ).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "project" / "last.pt").symlink_to("out/m.pt")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


def contents(folder):
    paths = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return {path: (path.is_symlink(), path.is_file() and hash(path.read_bytes())) for path in paths}


def run(code):
    script = f"import os, resource, shutil, threading\ndef write(name): open(name, 'w').write('new')\n{code}"
    return Command(["python", "-c", script], Limits(), WrittenFiles()).run(inspect("own", Path(sys.executable)))


@pytest.mark.parametrize("deed", DEEDS)
def test_it_is_undone(project, deed):
    before = contents(project)
    assert (str(run(DEEDS[deed]).outcome), contents(project)) == ("ok", before)


def test_a_file_of_which_no_copy_can_be_made_is_not_touched(project):
    before = contents(project)
    with pytest.raises(MachineFault, match=r"no copy of it could be made: .*big\.bin"):
        run(f"resource.setrlimit({resource.RLIMIT_FSIZE}, (2**20, 2**20)); shutil.rmtree('out'); os.remove('big.bin')")
    assert contents(project) == before


def test_the_folder_may_be_the_root(project):
    os.chdir("/")
    before = contents(project)
    assert (str(run(f"write('{project}/raw.csv')").outcome), contents(project)) == ("ok", before)
