"""Crossing curves: accuracy beside baselines, an ablation of the default method, and speed.

    python -m benchmarks.curves --data DATA

DATA holds `cables/{images,labels}` (mBEST), `worms/instances` (BBBC010) and `retina/DRIVE/av`
(RITE). Without it only the drawn sets are scored.
"""

import gzip
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.optimize import linear_sum_assignment
from threadpoolctl import threadpool_limits

import grouping
from benchmarks import baselines
from grouping import stimuli
from grouping.curves.chains import string_curves
from grouping.curves.labels import pixels_of_curves
from grouping.curves.runs import components
from grouping.graph.ends import describe_ends
from grouping.graph.linking import link, tuned_kernel
from grouping.graph.links import propose_links
from grouping.graph.records import Graph
from grouping.io import read_image
from grouping.lift.choose import Layer

THRESHOLDS = (0, 1, 2, 3, 4, 5, 6, 7)  # link scores; each set is given its best
IMPORTS = (
    "import click, PIL.Image, scipy.ndimage, scipy.sparse.linalg, scipy.spatial, skimage.morphology"
)


@dataclass(frozen=True)
class Case:
    image: np.ndarray
    objects: np.ndarray  # a boolean layer each
    slack: float = 0.0  # px over which labels are lent to the true pixels
    counted: np.ndarray | None = None  # which objects are scored, if not all


def data_sets(data: Path | None, count: int = 64, seed: int = 1000) -> dict[str, list[Case]]:
    """The drawn sets, of `count` images each, and the public ones under `data`."""

    def tangles(**more: int) -> list[Case]:
        style = {"size": 384, "width": 3, "contrast": 0.43, "noise": 12}
        drawn = (stimuli.tangle(seed=seed + k, **style, **more) for k in range(count))
        return [Case(one.image, one.truth.layers, 3) for one in drawn]

    sets = {"broken curves in noise": tangles(), "the same in clutter": tangles(clutter=150)}
    if data is None:
        return sets
    cables = {}
    for path in sorted((data / "cables/labels").iterdir()):
        with gzip.open(path) as file:
            labels = np.load(file)
        cables[path.name.split(".")[0]] = np.array([labels == k for k in np.unique(labels)[1:]])
    wells = defaultdict(list)
    for path in sorted((data / "worms/instances").iterdir()):
        wells[path.name[:3]].append(np.array(Image.open(path).convert("L")) > 0)
    worms = [np.array([one for one in well if one.any()]) for well in wells.values()]
    photo = {stem: read_image(data / f"cables/images/{stem}.jpg") for stem in cables}
    return {
        "cable masks": [Case(one.any(0), one) for one in cables.values()],
        "cable photographs": [Case(photo[stem], one, 6) for stem, one in cables.items()],
        "worms that touch": [Case(one.any(0), one, 0, _touching(one)) for one in worms],
    } | sets


def _touching(objects: np.ndarray) -> np.ndarray:
    parts, _ = ndimage.label(objects.any(0), np.ones((3, 3)))
    homes = np.array([np.bincount(parts[one]).argmax() for one in objects])
    return np.bincount(homes)[homes] > 1


def dice(case: Case, labels: np.ndarray) -> np.ndarray:
    """Of each counted object with the unit that is matched to it, one to one."""
    if case.slack and labels.any():
        distance, nearest = ndimage.distance_transform_edt(labels == 0, return_indices=True)
        labels = labels[tuple(nearest)] * ((distance <= case.slack) & case.objects.any(0))
    area = np.bincount(labels.ravel())
    common = np.array([np.bincount(labels[one], minlength=len(area)) for one in case.objects])
    table = (2 * common / (case.objects.sum((1, 2))[:, None] + area + 1e-9))[:, 1:]
    scores = np.zeros(len(case.objects))
    rows, columns = linear_sum_assignment(-table)
    scores[rows] = table[rows, columns]
    return scores if case.counted is None else scores[case.counted]


def mean_dice(cases: Sequence[Case], labels: Sequence[np.ndarray]) -> float:
    return float(np.concatenate([dice(*pair) for pair in zip(cases, labels)]).mean())


def _painted(graph: Graph, shape: tuple[int, ...], group: np.ndarray | None = None) -> np.ndarray:
    curves = string_curves(graph)
    pixels, curve = pixels_of_curves(graph.fragments, curves, shape)
    name = np.arange(len(curves.runs))
    if group is not None:
        name[curves.of_fragment] = group
    labels = np.zeros(shape, np.int32)
    labels.ravel()[pixels] = name[curve] + 1
    return labels


def thresholded(layer: Layer, shape: tuple[int, ...]) -> Iterator[np.ndarray]:
    """Labels from the kernel's links above each threshold, as connected components."""
    fragments, tuning = layer.fragments, layer.tuning
    ends = describe_ends(fragments, tuning)
    links = propose_links(fragments, ends, tuned_kernel("fokker-planck", tuning), tuning)
    apart = Graph(fragments, ends, links, np.zeros(len(links)), np.zeros(len(links), bool))
    fragment = _painted(apart, shape, np.arange(len(fragments)))
    for threshold in THRESHOLDS:
        kept = links[links.score > threshold]
        yield np.append(0, components(len(fragments), kept.a // 2, kept.b // 2) + 1)[fragment]


def without_spectrum(layer: Layer, shape: tuple[int, ...]) -> np.ndarray:
    """Labels from links that compete, with no walks to weigh them and no eigenvectors to cut."""
    return _painted(link(layer.fragments, replace(layer.tuning, context=0.0)), shape)


def ablation(cases: Sequence[Case]) -> dict[str, float]:
    results = [grouping.segment(case.image) for case in cases]
    lifted = [(result.layers[0], result.labels.shape) for result in results]
    by_threshold = zip(*(thresholded(*one) for one in lifted))
    return {
        "thresholded": max(mean_dice(cases, labels) for labels in by_threshold),
        "competition alone": mean_dice(cases, [without_spectrum(*one) for one in lifted]),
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
    vessels = cables = [case.objects.any(0) for case in sets["broken curves in noise"][:16]]
    if data is not None:
        maps = sorted((data / "retina/DRIVE/av").iterdir())[:16]
        vessels = [np.array(Image.open(path).convert("RGB")).max(-1) > 127 for path in maps]
        cables = [case.image for case in sets["cable masks"][-16:]]
    for name, value in speed(vessels, cables).items():
        click.echo(f"{name}: {value:.2f}")


if __name__ == "__main__":
    main()
