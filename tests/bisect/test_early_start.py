"""A script's first imports run beside the step before. `numpy` here is made up, and notes each import of itself."""

import json

import pytest
from conftest import PYTHON

from torchrepro.bisect.early_start import has_room_for_two

pytestmark = pytest.mark.skipif(not has_room_for_two(), reason="nothing starts early on one core, or beside a GPU")

BOTH_IMPORTED = "while open('log').read().count('imported') < 2: time.sleep(0.05)\n"


@pytest.fixture
def bisect(scratch, index):
    index.publish("numpy", "1.0", "2019-01-01", "print('imported', file=open('log', 'a'), flush=True)\nvalue = 1")
    for number in (1, 2, 3):
        index.publish("lib", f"{number}.0", f"2020-0{number}-01", f"version = {number}", ["numpy"])

    def run(script, *arguments):
        (scratch.root / "check.py").write_text(f"import time, numpy\nimport lib\n{script}")
        search = ["check.py", "--package", "lib", "--from", "1.0", "--to", "3.0", "--python-version", PYTHON]
        done = scratch.cli("bisect", *search, "--json", "-", *arguments)
        assert done.stdout, done.stderr
        assert scratch.leftovers == []
        return json.loads(done.stdout), (scratch.root / "log").read_text().split()

    return run


def test_the_imports_overlap_and_the_rest_never_does(bisect):
    note = "print({}, file=open('log', 'a'), flush=True)\n".format
    script = f"{note('lib.version')}{BOTH_IMPORTED}time.sleep(0.3)\n{note('lib.version')}assert lib.version < 3"
    answer, log = bisect(script, "--scan")
    assert [(each["before"], each["after"]) for each in answer["changes"]] == [("2.0", "3.0")]
    assert "".join(word for word in log if word != "imported") == "11332222332233"


def test_a_step_that_does_not_come_after_all_gets_no_further_than_its_imports(bisect):
    """The fourth run, which is the first repeat, fails once the second repeat has started."""
    script = """
print('ran', file=open('log', 'a'), flush=True)
while open('log').read().count('ran') == 4:
    assert open('log').read().count('imported') < 5, 'by chance'
    time.sleep(0.05)
assert lib.version < 2
"""
    answer, log = bisect(script)
    assert (len(answer["unreliable"]), log.count("imported"), log.count("ran")) == (1, 5, 4)


def test_a_step_starts_again_if_the_one_before_edited_a_file_that_they_share(bisect):
    script = f"""{BOTH_IMPORTED}
if lib.version == 1:
    open(numpy.__file__, 'a').write('# edited')
else:
    assert 'edited' not in open(numpy.__file__).read()
"""
    answer, log = bisect(script)
    assert (answer["changes"], answer["steps"], log.count("imported")) == ([], 2, 3)


def test_a_step_that_is_killed_beside_another_runs_again_alone(bisect):
    script = f"""import os
{BOTH_IMPORTED}
if not os.path.exists('killed'):
    open('killed', 'w')
    os.kill(os.getpid(), 9)
"""
    answer, _ = bisect(script)
    assert [step["outcome"] for step in answer["log"]] == ["ok", "ok"]
