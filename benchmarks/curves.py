"""Crossing curves: accuracy beside baselines, an ablation of the default method, and speed.

    python -m benchmarks.curves --data DATA

DATA holds `cables/{images,labels}` (mBEST), `worms/instances` (BBBC010) and `retina/DRIVE/av`
(RITE). Without it only the drawn sets are scored.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

import grouping
from benchmarks import baselines
from benchmarks.curve_sets import Case, data_sets, mean_dice
from grouping.core.runs import components
from grouping.curves.chains import string_curves
from grouping.curves.labels import painted, pixels_of_curves
from grouping.curves.units import measure_units, rank_units
from grouping.graph.linking import connect
from grouping.graph.tuning import TUNINGS
from grouping.lift.layer import Layer
from grouping.spectral.units import decompose, thread

THRESHOLDS = (0, 1, 2, 3, 4, 5, 6, 7)  # link scores; each set is given its best
IMPORTS = (
    "import click, PIL.Image, scipy.ndimage, scipy.sparse.linalg, scipy.spatial, skimage.morphology"
)


def thresholded(layer: Layer, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
    """Labels from the kernel's links above each threshold, as connected components."""
    fragments = layer.fragments
    graph = decompose(connect(fragments, replace(TUNINGS[layer.style], context=0.0)))
    curves = string_curves(replace(graph, won=np.zeros_like(graph.won)))
    pixels, curve = pixels_of_curves(fragments, curves, shape)
    fragment = np.argsort(curves.of_fragment)[curve]
    for threshold in THRESHOLDS:
        kept = graph.links[graph.links.score > threshold]
        yield painted(
            shape, pixels, components(len(fragments), kept.a // 2, kept.b // 2)[fragment] + 1
        )


def greedy(result: grouping.Result) -> np.ndarray:
    """Labels from the same beliefs without eigenvectors, taking links from the likeliest down."""
    graph, shape = result.graphs[-1], result.labels.shape
    won = thread(graph, np.zeros(len(graph.fragments)), np.ones(len(graph.links), bool))
    found = measure_units(replace(graph, won=won), shape)
    return rank_units(found, found.kept, shape, None, None)[0]


def calibration(cases: Sequence[Case]) -> np.ndarray:
    """Rows of the units' confidence, the share of each that is right, and their lengths.

    That share is the one that the confidence estimates: of a unit's pairs of points, those on one
    true curve, times the part of their curve that lies in the unit.
    """
    rows = []
    for case in cases:
        result = grouping.segment(case.image)
        common = np.array(
            [
                np.bincount(result.labels[one], minlength=len(result.units) + 1)
                for one in case.objects
            ]
        )[:, 1:]
        common = common + 1e-9
        own, whole = common / common.sum(0), common / common.sum(1, keepdims=True)
        right = (own**2).sum(0) * (own * whole).sum(0)
        rows += [
            (u.confidence, r, u.length)
            for u, r, n in zip(result.units, right, common.sum(0))
            if n > u.length
        ]
    return np.array(rows).T


def ablation(cases: Sequence[Case]) -> dict[str, float]:
    results = [grouping.segment(case.image) for case in cases]
    lifted = [(result.layers[0], result.labels.shape) for result in results]
    by_threshold = zip(*(thresholded(*one) for one in lifted))
    return {
        "thresholded": max(mean_dice(cases, labels) for labels in by_threshold),
        "greedy": mean_dice(cases, list(map(greedy, results))),
        "default": mean_dice(cases, [result.labels for result in results]),
    }


def seconds_each(function: Callable[[np.ndarray], object], inputs: Sequence[np.ndarray]) -> float:
    """CPU time a call on one thread, after one call to warm up."""
    with threadpool_limits(1):
        function(inputs[-1][: len(inputs[-1]) // 2])
        start = time.process_time()
        for one in inputs:
            function(one)
    return (time.process_time() - start) / len(inputs)


def cold_run_over_imports(mask: np.ndarray) -> float:
    import resource  # not on Windows, where the rest still runs

    def seconds(*command: str) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, check=True, capture_output=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    with tempfile.TemporaryDirectory() as folder:
        Image.fromarray(mask).save(path := f"{folder}/mask.png")
        vgroup = str(Path(sys.executable).with_name("vgroup"))
        cold = min(seconds(vgroup, "segment", path, "-o", f"{folder}/{k}") for k in range(3))
    return cold / min(seconds(sys.executable, "-c", IMPORTS) for _ in range(3))


def speed(vessels: Sequence[np.ndarray], cables: Sequence[np.ndarray]) -> dict[str, float]:
    ours, ours_on_cables = (seconds_each(grouping.segment, one) for one in (vessels, cables))
    side = int(np.sqrt(len(vessels)))
    mosaic = np.block([list(vessels[row * side : row * side + side]) for row in range(side)])
    skeleton = seconds_each(baselines.skeleton_and_widths, cables)
    return {
        "ms a vessel mask": 1000 * ours,
        "times flat spectral clustering": seconds_each(baselines.flat_spectral, vessels[:8]) / ours,
        "ms a cable mask": 1000 * ours_on_cables,
        "times skeleton and widths": skeleton / ours_on_cables,
        f"cost a tile, of {side**2}": seconds_each(grouping.segment, [mosaic]) / side**2 / ours,
        "cold run over bare imports": cold_run_over_imports(vessels[0]),
    }


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--count", default=64, show_default=True, help="Images in each drawn set.")
def main(data: Path | None, count: int) -> None:
    sets = data_sets(data, count)
    for name, cases in sets.items():
        scores = ablation(cases)
        if cases[0].image.dtype == bool:
            flat = [baselines.flat_spectral(case.image, len(case.objects)) for case in cases]
            scores["flat spectral, told the count"] = mean_dice(cases, flat)
        click.echo(f"{name}: " + ", ".join(f"{key} {value:.3f}" for key, value in scores.items()))
    confidence, right, length = calibration(
        sets["broken curves in noise"] + sets["the same in clutter"]
    )
    for low, high in ((0, 0.7), (0.7, 0.9), (0.9, 1.01)):
        if (part := (confidence >= low) & (confidence < high)).any():
            stated, found = (np.average(v[part], weights=length[part]) for v in (confidence, right))
            click.echo(f"{part.sum()} units of confidence {stated:.2f}: {found:.2f} right")
    vessels = cables = [case.objects.any(0) for case in sets["broken curves in noise"][:16]]
    if data is not None:
        maps = sorted((data / "retina/DRIVE/av").iterdir())[:16]
        vessels = [np.array(Image.open(path).convert("RGB")).max(-1) > 127 for path in maps]
        cables = [case.image for case in sets["cable masks"][-16:]]
    for name, value in speed(vessels, cables).items():
        click.echo(f"{name}: {value:.2f}")


if __name__ == "__main__":
    main()
