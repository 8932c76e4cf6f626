"""A group that loads its commands when they are asked for, and helps with a mistyped name."""

import os
import shlex
from collections.abc import Callable, Mapping
from typing import Any

import click


class LazyGroup(click.Group):
    """`summaries` has a line for each command, so that listing them loads none."""

    def __init__(
        self, *, summaries: Mapping[str, str], load: Callable[[str], click.Command], **how: Any
    ) -> None:
        super().__init__(**how)
        self.summaries = summaries
        self.load = load

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.summaries)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.load(cmd_name) if cmd_name in self.summaries else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(self.summaries.items()))

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name = args[0]
        if not (name in self.summaries or name.startswith("-") or ctx.resilient_parsing):
            meant = " or ".join(f"`{ctx.command_path} {words}`" for words in self._meant(name))
            ctx.fail(f"No such command {name!r}." + (f" Did you mean {meant}?" if meant else ""))
        return super().resolve_command(ctx, args)

    def _meant(self, name: str) -> list[str]:
        from difflib import get_close_matches

        close = [known for known in self.summaries if name and name in known]
        close = close or get_close_matches(name, self.summaries, cutoff=0.75)
        if not close and "segment" in self.summaries and os.path.exists(name):
            return [f"segment {shlex.quote(name)}"]
        return close
