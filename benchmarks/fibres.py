"""Stacks, channels and frames of drawn fibres; lateral roots; and what the measures cost.

    python -m benchmarks.fibres [--data DATA]

DATA holds `roots`, as for `benchmarks.lines`.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import click
import numpy as np
from scipy import ndimage

import grouping
from benchmarks.line_sets import Picture, curves_of, f_score, tally
from grouping.io import read_image

Figures = Iterator[tuple[str, float]]
VOXEL = 0.2, 0.2, 2.0  # µm


def fibres(rng: np.random.Generator, count: int = 6) -> list[np.ndarray]:
    """Rows of x, y and slice, which cross near the middle of 256 x 256 x 24 voxels."""
    bends = ndimage.gaussian_filter1d(rng.normal(0, 0.08, (count, 160)), 15)
    z = np.cumsum(np.exp(1j * (np.cumsum(bends, 1) + rng.uniform(0, np.pi, (count, 1)))), 1)
    z += 256 * rng.uniform(0.38, 0.62, (count, 1, 2)) @ (1, 1j) - z[:, 80:81]
    depth = np.linspace(*rng.uniform(3, 21, (2, count)), 160).T
    return list(np.dstack([z.real, z.imag, depth]))


def imaged(curves: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    voxels = np.zeros((24, 256, 256))
    np.add.at(voxels, tuple(np.rint(np.vstack(curves)).astype(int).T[::-1]), 1)
    return rng.poisson(100 + 3000 * ndimage.gaussian_filter(voxels, (1, 1.3, 1.3))).astype("u2")


def stacks(trials: int) -> Figures:
    tallies, errors = {"depth": [], "channels": [], "one frame": []}, []
    for seed in range(trials):
        curves = fibres(rng := np.random.default_rng([7, seed]))
        voxels = imaged(curves, rng)
        channels = [imaged(curves[k::3], rng).max(0) for k in range(3)]
        given = grouping.Stack.of(voxels, "ZYX"), grouping.Stack.of(channels, "CYX"), voxels.max(0)
        results = [
            grouping.segment(one, pixel_size_um=VOXEL[0], slice_um=VOXEL[2]) for one in given
        ]
        truth = Picture(voxels[0], [curve[:, :2] for curve in curves], 3, True, False)
        for own, result in zip(tallies.values(), results):
            own.append(tally(truth, curves_of(result)))
        length = np.linalg.norm(np.diff(np.multiply(curves, VOXEL), axis=1), axis=2).sum()
        errors.append(abs(results[0].summary["total_length_um"] / length - 1))
    yield from ((f"F1, {name}", f_score(own)) for name, own in tallies.items())
    yield "error of the length in space", float(np.mean(errors))


def laterals(folder: Path) -> Figures:
    """A lateral is a unit that has a parent, and in the RSML a root within another."""
    for path in sorted(folder.glob("images/*")):
        drawn = ElementTree.parse(folder / f"rsml/{path.stem}.rsml").findall(".//root/root")
        image, start = read_image(path), time.process_time()
        result, traced = grouping.segment(image), time.process_time()
        found = sum(row["parent"] is not None for row in result.table if result.summary)
        yield f"{path.stem}: laterals drawn", len(drawn)
        yield f"{path.stem}: laterals found", found
        yield (
            f"{path.stem}: measuring over tracing",
            (time.process_time() - traced) / (traced - start),
        )


@click.command(help=__doc__)
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--trials", default=30, show_default=True)
def main(data: Path | None, trials: int) -> None:
    for name, value in (*stacks(trials), *(laterals(data / "roots") if data else ())):
        click.echo(f"{name:44}{value:8.3f}")


if __name__ == "__main__":
    main()
