"""The demos, in the gallery's order. Free of heavy imports, so that listing them is quick."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from inspect import signature
from typing import Any


@dataclass(frozen=True)
class Demo:
    name: str
    title: str
    story: str
    source: str  # the function whose keywords are its parameters: a display, or its own writer
    example: str = ""  # options worth trying
    preset: Mapping[str, Any] = field(default_factory=dict)
    top: int | None = None  # units to show, where the rest would hide them

    @property
    def is_display(self) -> bool:
        return self.source.startswith("stimuli.")

    @property
    def function(self) -> Callable[..., Any]:
        module, name = self.source.rsplit(".", 1)
        return getattr(import_module(f"grouping.{module}"), name)

    @property
    def defaults(self) -> dict[str, Any]:
        keywords = signature(self.function).parameters.values()
        return {p.name: p.default for p in keywords if p.kind == p.KEYWORD_ONLY} | {**self.preset}


_DEMOS = (
    Demo(
        "kanizsa-triangle",
        "Kanizsa triangle",
        "People see a triangle that lies on three discs, though most of its outline is not drawn.",
        "stimuli.kanizsa",
        "--outline --support 0.45",
        {"support": 0.45},
    ),
    Demo(
        "kanizsa-square",
        "Kanizsa square",
        "People see a square on four discs, also with curved sides or discs of both contrasts.",
        "stimuli.kanizsa",
        "--mixed --alternation 10",
        {"sides": 4},
    ),
    Demo(
        "kanizsa-control",
        "Kanizsa control",
        "With the same inducers turned away, people see four notched discs and no square.",
        "stimuli.kanizsa",
        "--sides 3",
        {"sides": 4, "control": True},
    ),
    Demo(
        "kanizsa-crowd",
        "Kanizsa figure in a crowd",
        "Among inducers that face at random, people see the one square that four of them bound.",
        "stimuli.kanizsa",
        "--sides 3 --seed 2",
        {"sides": 4, "crowd": 40, "turn": 20.0},
        top=5,
    ),
    Demo(
        "varin",
        "Varin figure",
        "People see a square in front of four sets of rings, though only line ends bound it.",
        "stimuli.kanizsa",
        "--sides 3 --arcs 7",
        {"sides": 4, "arcs": 5, "support": 0.6},
    ),
    Demo(
        "ehrenstein",
        "Ehrenstein disc",
        "People see a disc that covers the hub. Its rim runs across the ends of the lines.",
        "stimuli.ehrenstein",
        "--lines 24",
        {"lines": 12},
    ),
    Demo(
        "abutting-grating",
        "Abutting gratings",
        "People see a border where two gratings meet, though neither side is brighter.",
        "stimuli.abutting_grating",
        "--border disc --period 16",
        top=1,
    ),
    Demo(
        "gabor-path",
        "Path of Gabor patches",
        "Twelve aligned patches stand out among 244 others (Field, Hayes and Hess 1993).",
        "stimuli.gabor_path",
        "--bend 30 --seed 2",
        top=3,
    ),
    Demo(
        "dash-path",
        "Path of dashes",
        "A path also stands out when its elements are short dashes.",
        "stimuli.dash_path",
        "--foil",
        {"bend": 25.0, "seed": 1},
        top=3,
    ),
    Demo(
        "crossing",
        "Crossing curves",
        "People follow each curve through its crossings and across its gaps.",
        "stimuli.tangle",
        "--clutter 100 --noise 15",
        {"seed": 4},
    ),
    Demo(
        "published",
        "The published experiments",
        "Eigenvectors of all points pick out a Kanizsa figure's edges, and part crossing vessels.",
        "demos.writers.published",
    ),
    Demo(
        "kernels",
        "The kernels",
        "How likely one oriented point is to continue another, under each model of the cortex.",
        "demos.writers.kernels",
        "--spread 35",
    ),
    Demo(
        "mean-field",
        "Mean field",
        "Past a critical gain, activity grows from noise into the affinity's leading eigenvector.",
        "demos.writers.mean_field",
        "--gain 0.9",
    ),
    Demo(
        "psychophysics",
        "Psychophysics",
        "For people, figures strengthen with support and weaken with misalignment, and paths "
        "vanish as they bend.",
        "demos.writers.psychophysics",
        "--trials 100",
    ),
    Demo(
        "retina",
        "Retinal vessels",
        "The same grouping follows vessels through their crossings in a fundus photograph.",
        "demos.writers.retina",
    ),
)
DEMOS = {demo.name: demo for demo in _DEMOS}
