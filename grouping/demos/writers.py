"""What each demo does. Plotting is imported late, so that `--help` need not wait for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import grouping
from grouping import stimuli
from grouping.demos.catalogue import Demo
from grouping.stimuli.records import checked

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from grouping.curves.result import Result
    from grouping.plot.panels import Panel

FRAMES = 30
GROWTH = 11.0  # e-foldings of the leading mode in the animation: from the noise to saturation


@dataclass(frozen=True)
class Shown:
    picture: Path
    finding: str = ""  # what the model did, in a sentence
    panels: Sequence[Panel] = ()


def _shown(figure: Figure, path: Path, finding: str = "") -> Shown:
    from grouping.plot.panels import save_panels

    return Shown(path, finding, save_panels(figure, path))


def display(
    demo: Demo,
    out: Path,
    *,
    kernel: str = "fokker-planck",
    method: str = "two-level",
    top: int | None = None,
    **parameters: Any,
) -> Shown:
    """Draw a stimulus, group its pixels, and write both it and the figure."""
    from grouping.io.rasters import write_png
    from grouping.plot.explain import explanation

    image = demo.function(**parameters).image
    result = grouping.segment(image, kernel=kernel, method=method, top=top or demo.top)
    figure = explanation(image, result, lecture=demo.title)
    shown = _shown(figure, out / f"{demo.name}.png", _percept(result))
    write_png(out / f"{demo.name}-stimulus.png", image)
    return shown


def _percept(result: Result) -> str:
    if not result.units:
        return "no units."
    first, count = result.units[0], len(result.units)
    kept = result.options and result.options.top == count
    shape = "a closed curve" if first.closed else "an open curve"
    shape = "an illusory figure" if first.illusory else shape
    among = "" if kept or count == 1 else f" of {count}"
    return (
        f"the most salient unit{among} is {shape}, {first.length:.0f} px long and "
        f"{1 - first.seen.mean():.0%} completed."
    )


def published(out: Path) -> Shown:
    from grouping.demos.published import published_figure

    figure, finding = published_figure()
    return _shown(figure, out / "published.png", finding)


def kernels(out: Path, *, spread: float = 20.0) -> Shown:
    from grouping.plot.demo_kernels import kernels_figure

    return _shown(kernels_figure(spread), out / "kernels.png")


def mean_field(
    out: Path,
    *,
    gain: float = 1.1,
    reach: float = 128.0,
    spread: float = 30.0,
    bend: float = 15.0,
    seed: int = 0,
) -> Shown:
    """Activity on the lifted points of a Gabor path, at `gain` times the critical gain.

    The reach spans several patches: with less, one close pair outweighs the whole path.
    """
    from grouping.graph.affinity import point_affinity
    from grouping.kernels import make_kernel
    from grouping.lift.choose import lift
    from grouping.plot.demo_mean_field import draw_mean_field, likeness
    from grouping.spectral import mean_field as equation
    from grouping.spectral.solvers import leading_eigenpairs

    checked({"gain": gain})
    image = stimuli.gabor_path(bend=bend, seed=seed).image
    points = lift(image)[0].fragments.points
    kernel = make_kernel("fokker-planck", spread=np.radians(spread), angle_blur=0.08)
    affinity = point_affinity(points, kernel, reach=reach)
    vector = leading_eigenpairs(affinity, 1).vectors[:, 0]
    duration = GROWTH / max(abs(gain - 1), 0.01)
    activity = equation.mean_field(
        affinity, gain=gain, duration=duration, frames=(FRAMES - 1) ** 2 + 1, seed=seed
    )
    shown = np.arange(FRAMES) ** 2  # slow at first, while the pattern forms
    activity, times = activity[shown], duration * shown / shown[-1]

    out.mkdir(parents=True, exist_ok=True)
    path = out / "mean-field.gif"
    title = f"Mean field at {gain:g} times the critical gain"
    panels = draw_mean_field(image, points, activity, times, vector, title, path)
    peak, cosine = np.abs(activity[-1]).max(), likeness(activity, vector)[-1]
    return Shown(
        path,
        f"activity ends at a peak of {peak:.2f}, at a cosine of {cosine:.2f} to the eigenvector.",
        panels,
    )


def psychophysics(out: Path, *, trials: int = 40, seed: int = 0) -> Shown:
    """The three curves as a figure, and their means as a table."""
    from grouping.demos import psychophysics as tasks
    from grouping.io.text import write_csv
    from grouping.plot.psychophysics import psychophysics_figure

    checked({"trials": trials, "seed": seed})
    turns = -(-trials // tasks.TRIALS_A_FIGURE)
    curves = {
        "support": tasks.strength_curve("support", tasks.SUPPORTS, trials=turns, seed=seed),
        "misalignment_deg": tasks.strength_curve(
            "misalignment", tasks.MISALIGNMENTS, trials=turns, seed=seed
        ),
        "bend_deg": tasks.detection_curve(tasks.BENDS, trials=trials, seed=seed),
    }
    support, misalignment, paths = curves.values()
    out.mkdir(parents=True, exist_ok=True)
    figure = psychophysics_figure(support, misalignment, paths, tasks.PEOPLE)
    people = {("bend_deg", bend): score for bend, score in zip(tasks.BENDS, tasks.PEOPLE)}
    rows = [
        (name, level, len(scores), scores.mean(), people.get((name, level)))
        for name, curve in curves.items()
        for level, scores in zip(*curve)
    ]
    columns = ("varied", "level", "trials", "model", "people")
    write_csv(out / "psychophysics.csv", columns, (dict(zip(columns, row)) for row in rows))
    found = ", ".join(f"{s.mean():.0%} at {bend}°" for bend, s in zip(*paths))
    return _shown(
        figure, out / "psychophysics.png", f"the path was chosen {found}, in {trials} trials each."
    )


def retina(out: Path) -> Shown:
    from grouping.demos.retina import retina_figure

    return _shown(retina_figure(), out / "retina.png")
