"""Run one demo, or all of them into a gallery."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from grouping.demos.catalogue import DEMOS, Demo
from grouping.demos.writers import Shown, display
from grouping.plot.gallery import Exhibit, write_gallery

# Options in the gallery, where the full run would be half the wait.
BRIEF = {"psychophysics": {"trials": 12}}


def run_demo(demo: Demo, out: Path, **options: Any) -> Shown:
    """Write the files of a demo into `out`. `options` are those of its command."""
    options = demo.defaults | options
    if demo.is_display:
        return display(demo, out, **options)
    return demo.function(out, **options)


def run_all(out: Path, report: Callable[[Shown], None]) -> Path:
    """Write every demo and the page that shows them, calling `report` as each is done."""
    exhibits = []
    for demo in DEMOS.values():
        shown = run_demo(demo, out, **BRIEF.get(demo.name, {}))
        report(shown)
        exhibits.append(
            Exhibit(
                demo.name, demo.title, demo.story, shown.finding, shown.picture.name, shown.panels
            )
        )
    write_gallery(out / "gallery.html", exhibits)
    return out / "gallery.html"
