"""Run one job over many inputs, in parallel, and carry on after any interruption."""

from grouping.batch.inputs import find_inputs
from grouping.batch.records import Inputs, Item, Job, Outcome, Settings, Tally, Task
from grouping.batch.runner import run_batch

__all__ = [
    "Inputs",
    "Item",
    "Job",
    "Outcome",
    "Settings",
    "Tally",
    "Task",
    "find_inputs",
    "run_batch",
]
