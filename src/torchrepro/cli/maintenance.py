"""Commands that look after the corpus, the locks and the cache."""

from pathlib import Path
from typing import Annotated

import typer
from packaging.utils import canonicalize_name
from typer import Argument, Option

from torchrepro.cli import options
from torchrepro.corpus.libraries import INDEXED, LIBRARIES
from torchrepro.environments.arguments import read_requirements, read_spec
from torchrepro.errors import BadInput, Exit, suggest
from torchrepro.system.console import printable, tell
from torchrepro.system.subprocesses import require_runner


def lock(env: options.Envs = None, corpus: options.CorpusFolder = None) -> None:
    """Rewrite ci/locks/ from ci/matrix.toml."""
    from torchrepro.environments.resolve.matrix_file import MatrixFile

    for path in MatrixFile(options.open_corpus(corpus)).rewrite_locks(env or ()):
        tell(f"Wrote {path}")


def index(
    libraries: Annotated[list[str] | None, Argument(metavar="[LIBRARY]...", help="All, if none is named.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The index to extend. Default: the built-in one.")] = None,
) -> None:
    """Read the wheels of the releases that the API index lacks, and add them to it."""
    from torchrepro.upgrade.index.extend import extend
    from torchrepro.upgrade.index.history import FOLDER

    known = list(dict.fromkeys(INDEXED.values()))
    for name in set(map(canonicalize_name, libraries or ())) - set(known):
        raise BadInput(f"The API index does not cover {name!r}. {suggest(name, known)}")
    for name in map(canonicalize_name, libraries or known):
        added = extend(name, out or FOLDER)
        print(f"{name}: {'added ' + ', '.join(added) if added else 'no new release'}", flush=True)


def python(env: Annotated[str, Argument(metavar="ENV")], corpus: options.CorpusFolder = None) -> None:
    """Print the path of an environment's interpreter, building it if need be.

    \b
    $(torchrepro python 2023-04) my_script.py
    """
    from torchrepro.environments.choose import open_environment

    with open_environment(read_spec(env), options.open_corpus(corpus)) as environment:
        print(environment.executable)


def audit(
    cases: options.Cases = None,
    env: Annotated[str, Option(metavar="NAME", help="An environment of ci/matrix.toml, or 'own'.")] = "latest",
    part: Annotated[
        list[str] | None,
        Option(
            metavar="NAME", help="shuffled, sabotage, export or fresh; for laws also faults, vacuous or reproducers."
        ),
    ] = None,
    corpus: options.CorpusFolder = None,
) -> None:
    """Check that outcomes are steady, that no fix passes without training, and that every law can fail."""
    from torchrepro.maintenance import audit as checks
    from torchrepro.matrix.plan import Plan

    plan, findings = Plan.of(options.open_corpus(corpus), cases or (), matrix_laws=True), 0
    for finding in checks.audit(plan, read_spec(env), part or ()):
        findings += 1
        print(printable(finding), flush=True)
    tell(f"{findings} findings." if findings else "The audit found nothing.")
    raise typer.Exit(Exit.CHANGED if findings else Exit.AS_EXPECTED)


def cache(clear: Annotated[bool, Option("--clear", help="Remove all that no run is using.")] = False) -> None:
    """Show the cache. TORCHREPRO_CACHE moves it, and TORCHREPRO_CACHE_LIMIT (40GB) limits it."""
    from torchrepro.environments.cache import eviction
    from torchrepro.report.cache import describe_cache

    if clear and (busy := eviction.clear()):
        tell(f"Kept {busy} environment(s) that another run is using.")
    print(printable("\n".join(describe_cache())))


def boundaries(cases: options.Cases = None, corpus: options.CorpusFolder = None) -> None:
    """Build both sides of every boundary in ci/boundaries/ again, and check them against the case files."""
    from torchrepro.maintenance.boundaries import check_boundary, proofs_of

    require_runner()
    opened, codes = options.open_corpus(corpus), []
    for cell, proof in proofs_of(opened, opened.select(cases or ())):
        findings = list(check_boundary(opened, cell, proof))
        codes.append(max((code for code, _ in findings), default=Exit.AS_EXPECTED))
        for _, text in findings:
            print(printable(text), flush=True)
    print(f"{codes.count(Exit.AS_EXPECTED)} of {len(codes)} boundaries hold.")
    raise typer.Exit(max(codes))


def nightly(
    cases: options.Cases = None,
    specs: options.Specs = None,
    baseline_with: Annotated[list[str] | None, Option(metavar="SPEC", help="Compare with a run that has it.")] = None,
    branch: Annotated[list[str] | None, Option(metavar="GIT_URL", help="Build its default branch. Repeats.")] = None,
    upstream: Annotated[bool, Option("--upstream", help="Do that for each pure-Python library that we know.")] = False,
    bisections: Annotated[int, Option(min=0, metavar="N", help="Bisect at most this many cases.")] = 20,
    out: options.OutFolder = options.RESULTS_FOLDER,
    corpus: options.CorpusFolder = None,
) -> None:
    """Run today's newest releases, compare them with latest's record, and bisect what changed.

    \b
    torchrepro nightly
    torchrepro nightly --with transformers==4.57.6 --baseline-with peft==0.21.3
    """
    from torchrepro.maintenance.nightly import Nightly
    from torchrepro.matrix.plan import Plan

    plan = Plan.of(options.open_corpus(corpus), cases or (), matrix_laws=True)
    known = [f"https://github.com/{library.repository}" for library in LIBRARIES if upstream and library.follow_main]
    added, baseline = read_requirements(specs or ()), read_requirements(baseline_with or (), "--baseline-with")
    text, code = Nightly(plan, out, added, baseline, (*(branch or ()), *known), bisections).run()
    print(text)
    raise typer.Exit(code)
