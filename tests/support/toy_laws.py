"""A team's corpus with laws that need no torch. Each subject is a function that should double a number."""

import json
import sys
import textwrap

SUBJECTS = """\
import os

from fixtures.evidence import require
from fixtures.subjects import subjects


def unbuilt(x):
    require(False, "it cannot be built")


def refusing(x):
    raise NotImplementedError("doubling is not supported")


@subjects({mark})
def doubler():
    return {{{entries}}}
"""
LAW = """\
from fixtures.evidence import check, require


@check
def check_value(value, expected):
    require(value is not None, "there is nothing to check")
    return None if value == expected else f"{{value}}, not {{expected}}"


def law(subject):
{body}
"""


def write(scratch, name, text):
    path = scratch.root / "laws" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text))
    return path


def offer(scratch, mark="", file="doublers", **subjects):
    entries = ", ".join(f"{name!r}: {code}" for name, code in subjects.items())
    return write(scratch, f"subjects/{file}.py", SUBJECTS.format(mark=mark, entries=entries))


def add_law(scratch, name="doubles", body="check_value(subject(3), 6)", more=""):
    write(scratch, f"toys/{name}.py", LAW.format(body=textwrap.indent(textwrap.dedent(body).strip(), "    ")))
    head = 'title = "It doubles"\nsubjects = ["doubler"]\nexample = "doubler-sum"\n'
    return write(scratch, f"toys/{name}.toml", head + textwrap.dedent(more))


def add_defect(scratch, name="squares", reproducer='assert 3 * 3 == 6, "it squares"\n', library="toylib"):
    write(scratch, f"defects/{name}.py", reproducer)
    facts = f'library = "{library}"\nfile = "toylib.py"\nfunction = "double"\nfirst_bad = "2.0"\n'
    story = 'title = "It squares <b>"\ncause = "It multiplies by x."\nfails_with = "AssertionError: it squares"\n'
    return write(scratch, f"defects/{name}.toml", facts + story)


def exception(subjects, *lines):
    return "\n".join(["[[exceptions]]", f"subjects = [{subjects!r}]", *lines, ""])


def run_laws(scratch, *arguments, where=("--python", sys.executable)):
    done = scratch.cli("laws", *where, "--json", "-", *arguments)
    assert done.stdout, done.stderr
    done.results = {f"{each['case']}:{each['variant']}": each for each in json.loads(done.stdout)["results"]}
    done.statuses = {name: each["status"] for name, each in done.results.items()}
    return done
