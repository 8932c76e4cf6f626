"""The `vgroup` command. Each public module here holds one subcommand, named `command`.

Those modules import the numerical code inside the command, which keeps `--help` quick.
"""

import os
import pkgutil
from importlib import import_module
from typing import Any

import click

from grouping.errors import InputError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(m.name for m in pkgutil.iter_modules(__path__) if m.name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{__name__}.{cmd_name}").command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="vgroup")
def main() -> None:
    """Group the curves in an image the way the visual cortex does.

    \b
    Example:
      vgroup segment image.png
    """
    # The matrices are small: idle BLAS threads cost more at start-up than they ever save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
