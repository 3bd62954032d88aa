"""Commands that take the user's own command after `--`."""

from typing import Any

import typer
from typer.core import TyperCommand

from torchrepro.errors import BadInput

_KEY = "torchrepro.command"


class WithCommand(TyperCommand):
    """The parser would drop the `--`, and with it the difference between a target and a command."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "--" in args:
            args, ctx.meta[_KEY] = args[: args.index("--")], args[args.index("--") + 1 :]
        ctx.allow_extra_args = True
        rest = super().parse_args(ctx, args)
        if ctx.args and not ctx.resilient_parsing:
            raise BadInput(f"{ctx.args[0]!r} is no option. Put your command after '--': ... -- python train.py")
        return rest

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]


def words_of(context: typer.Context) -> list[str] | None:
    words: list[str] | None = context.meta.get(_KEY)
    if words is not None and not any(words[:1]):
        raise BadInput("There is no command after '--'.")
    return words
