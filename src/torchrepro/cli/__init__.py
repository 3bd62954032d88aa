"""The command line: arguments and exit codes only.

Each command imports its machinery when it runs, so that `list` and `--help` answer at once.
"""

import contextlib
import gc
import io
import os
import signal
import sys
import traceback

import typer

from torchrepro.cli import authoring, bisect, browse, compare, diagnose, maintenance, report, run, upgrade
from torchrepro.cli.command_line import WithCommand
from torchrepro.errors import Exit, TorchreproError
from torchrepro.system.console import tell

_INTERRUPTED = 130

app = typer.Typer(
    help="Real PyTorch training failures and their fixes, re-run across library versions.",
    epilog="\b\ntorchrepro compare --old before.txt --new after.txt -- python train.py\n"
    "torchrepro upgrade --old before.txt --new after.txt\n"
    "torchrepro diagnose --python .venv -- python train.py\ntorchrepro diagnose train.log\n"
    "torchrepro run checkpoint_before_lora\ntorchrepro matrix\n\n"
    "Exit codes: 0 nothing is wrong, or a search matched; 1 a change, a finding, a broken line or no match; "
    "2 bad input; 3 could not run.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("list")(browse.list_cases)
app.command()(browse.show)
app.command(cls=WithCommand)(diagnose.diagnose)
app.command()(upgrade.upgrade)
for with_command in (compare.compare, compare.record, bisect.bisect):
    app.command(cls=WithCommand)(with_command)
for command in (
    *(run.run, run.laws, run.matrix, bisect.probe, report.report, report.diff),
    *(maintenance.nightly, authoring.export, authoring.new, authoring.propose, maintenance.boundaries),
    *(maintenance.cache, maintenance.audit, maintenance.lock, maintenance.index, maintenance.python),
):
    app.command()(command)


def main() -> None:
    gc.set_threshold(100_000)  # Reading cases and results makes many small objects, and no garbage.
    try:
        _run()
    except SystemExit as stop:
        if stop.code == _INTERRUPTED:
            with contextlib.suppress(OSError):  # The terminal may be what went away.
                tell("Interrupted.")
        # git bisect would take 2 or 3 for a bad commit.
        if sys.argv[1:2] == ["probe"] and stop.code in (Exit.BAD_INPUT, Exit.COULD_NOT_RUN):
            sys.exit(bisect.UNTESTABLE)
        raise


def _run() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A message may hold what the locale lacks.
    # Unwind as for Ctrl-C, so that processes and folders are cleaned up.
    for number in filter(None, (signal.SIGTERM, getattr(signal, "SIGHUP", None))):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="torchrepro")
    except TorchreproError as error:
        tell(f"error: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        tell(f"error: {os.fsdecode(error.filename or 'torchrepro')}: {error.strerror or error}")
        sys.exit(Exit.COULD_NOT_RUN)
    except Exception:
        # Python would exit with 1, which here means that behaviour changed.
        traceback.print_exc()
        sys.exit(Exit.COULD_NOT_RUN)
