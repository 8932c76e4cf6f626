"""Data flows one way: the rule of docs/architecture.md, read off the imports."""

import ast
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "grouping"
NUMERICAL = ("lift", "kernels", "graph", "spectral", "curves", "cortex", "stimuli", "learn")
OUTSIDE = {"io", "batch", "cli", "demos", "click", "pathlib"}


def imported_by(layer):
    """The package's own parts, and the libraries, that the modules of a layer import."""
    names = set()
    for path in (PACKAGE / layer).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                home = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                names |= {home + alias.name for alias in node.names}
    return {name.removeprefix("grouping.").split(".")[0] for name in names}


@pytest.mark.parametrize("layer", [*NUMERICAL, "retina"])
def test_a_numerical_stage_knows_nothing_of_files_or_commands(layer):
    imported = imported_by(layer)
    assert "numpy" in imported
    assert not imported & (OUTSIDE | {"retina"} - {layer})
