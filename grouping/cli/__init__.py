"""The `vgroup` command. Each public module here holds one subcommand, named `command`.

Those modules import the numerical code inside the command, which keeps `--help` quick.
"""

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any

import click

from grouping.cli._groups import LazyGroup
from grouping.core.errors import InputError

_SUMMARIES = {
    "segment": "Find each curve in images, through crossings and across gaps.",
    "vessels": "Trace and measure the vessels in fundus photographs or masks.",
    "demo": "Show an illusory contour or another classic display.",
    "kernel": "Draw a kernel and its association field.",
    "cortex": "Run a model of the early visual pathway on an image.",
    "train": "Train a small network to find your own kind of lines.",
}
# New objects between sweeps for cycles. Python's own few hundred sweep what NumPy and SciPy import
# again and again, for nothing; more would keep discarded figures for longer.
_SWEEP_AFTER = 100_000


class _Commands(LazyGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # as after `| head`, which click ends quietly
            raise
        except InputError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            cause = error.strerror.lower() if error.strerror else error
            raise click.ClickException(f"{place}{cause}") from error


@click.group(
    cls=_Commands,
    summaries=_SUMMARIES,
    load=lambda name: import_module(f"{__name__}.{name}").command,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="vgroup")
def main() -> None:
    """Group the curves in an image the way the visual cortex does.

    \b
    Examples:
      vgroup segment image.png
      vgroup vessels photos/
      vgroup demo kanizsa-triangle
    """
    # The matrices are small: idle BLAS threads cost more at start-up than they ever save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")  # it logs what it then raises
    gc.set_threshold(_SWEEP_AFTER)
    atexit.register(_spare_last_sweeps)


def _spare_last_sweeps() -> None:
    """The memory is given up anyway. But PyTorch's extensions would list what is left as leaks."""
    if "torch" not in sys.modules:
        gc.freeze()
