"""Accuracy, ablation and speed of `vgroup vessels` on public fundus images.

DIR/retina/SET has `images` and any of `av`, `vessels`, `predicted` (a network's maps) and
`junctions`, with one stem for each eye. The first set with `predicted`, or else with `av`,
is used for the ablation.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import click
import numpy as np
from scipy.io import loadmat
from scipy.ndimage import binary_erosion
from skimage.filters import sato

from benchmarks import retina_truth as rt
from benchmarks.curves import seconds_each
from benchmarks.vessel_costs import command_seconds, peak_mib, ridge_skeleton
from grouping.core.images import at
from grouping.core.runs import components
from grouping.io import read_image
from grouping.retina import Method, Retina, analyse
from grouping.retina.detect import look_at
from grouping.retina.field import diameter_of
from grouping.retina.kinds import evidence_in_photo
from grouping.retina.records import ARTERY, VEIN

Figures = Iterator[tuple[str, dict[str, float]]]
VARIANTS = {
    "default": Method(),
    "sub-Riemannian kernel": Method(kernel="sub-riemannian"),
    "isotropic kernel": Method(kernel="isotropic"),
    "no anatomy": Method(passes=0),
}


@dataclass(frozen=True)
class Eye:
    folder: Path
    stem: str

    def path(self, part: str) -> Path:
        return next((self.folder / part).glob(f"{self.stem}.*"))

    def read(self, part: str) -> np.ndarray:
        return read_image(self.path(part))

    def mask(self, *parts: str) -> np.ndarray:
        """From the first of these parts that the set has."""
        image = self.read(next(part for part in parts if (self.folder / part).exists()))
        return np.atleast_3d(image).max(2) > image.max() / 2

    @property
    def truth(self) -> rt.Truth:
        return _truth(self.path("av"))


_truth = cache(rt.read_truth)


def sets_with(data: Path, *parts: str) -> dict[str, list[Eye]]:
    folders = [path.parent for path in sorted(data.glob("retina/*/images"))]
    return {
        folder.name: [Eye(folder, path.stem) for path in sorted((folder / "images").iterdir())]
        for folder in folders
        if any((folder / part).exists() for part in parts)
    }


def scores(eyes: list[Eye], run: Callable[[Eye], Retina]) -> dict[str, float]:
    counts = []
    for eye in eyes:
        retina, truth = run(eye), eye.truth
        labels, trees = rt.spread(retina.labels), rt.spread(retina.trees)
        counts.append(
            {
                "crossings": rt.crossings_resolved(truth, labels),
                "forks passed": rt.forks_passed(truth, labels),
                "vessel purity": rt.purity(truth, labels),
                "forks in a tree": rt.forks_kept(truth, trees),
                "tree purity": rt.purity(truth, trees),
                "artery/vein": rt.kinds_right(
                    truth, rt.spread(retina.kinds * (retina.kinds <= VEIN))
                ),
                "artery/vein of the found": _kinds_of_found(eye, retina),
            }
        )
    return {name: rt.share(count[name] for count in counts) for name in counts[0]}


def _kinds_of_found(eye: Eye, retina: Retina) -> rt.Count:
    """The usual published accuracy: over the reference's pixels that were given one kind."""
    red, _, blue = np.moveaxis(eye.read("av") > 127, -1, 0)
    found = retina.kinds[red ^ blue]
    right = found == np.where(red[red ^ blue], ARTERY, VEIN)
    return int(right.sum()), int(np.isin(found, (ARTERY, VEIN)).sum())


def with_mask(eye: Eye, method: Method = VARIANTS["default"]) -> Retina:
    return analyse(eye.read("images"), eye.mask("av"), method=method)


@lru_cache(maxsize=64)
def alone(eye: Eye) -> Retina:
    return analyse(eye.read("images"))


def grouping(data: Path) -> Figures:
    for name, eyes in sets_with(data, "av").items():
        yield f"{name}, mask and photograph", scores(eyes, with_mask)
        yield f"{name}, mask", scores(eyes, lambda eye: analyse(mask=eye.mask("av")))
        yield f"{name}, photograph", scores(eyes, alone)
    for name, eyes in sets_with(data, "predicted").items():
        yield (
            f"{name}, network's map",
            scores(eyes, lambda eye: analyse(mask=eye.read("predicted"))),
        )


def ceiling(data: Path) -> Figures:
    """Crossings resolved when the reference's arteries and veins are grouped apart."""
    for name, eyes in sets_with(data, "av").items():
        counts = []
        for eye in eyes:
            red, green, blue = np.moveaxis(eye.read("av") > 127, -1, 0)
            artery, vein = (analyse(mask=own ^ green).labels for own in (red, blue))
            labels = np.where(red & ~green, artery, (vein + artery.max()) * (vein > 0))
            counts.append(rt.crossings_resolved(eye.truth, labels))
        yield f"{name}, kinds apart", {"crossings": rt.share(counts)}


def junctions(data: Path) -> Figures:
    for name, eyes in sets_with(data, "junctions").items():
        counts: dict[str, list[rt.Count]] = {"crossing": [], "bifurcation": []}
        for eye in eyes:
            marked, rows = (
                loadmat(eye.path("junctions")),
                analyse(mask=eye.mask("vessels")).junctions,
            )
            for kind, key in (("crossing", "CrossPos"), ("bifurcation", "BiffPos")):
                found = [(row["y"] + 1, row["x"] + 1) for row in rows if row["kind"] == kind]
                counts[kind].append(rt.places_matched(marked[key], np.reshape(found, (-1, 2))))
        yield name, {f"{kind} F1": rt.share(count) for kind, count in counts.items()}


def shapes(data: Path, count: int = 60) -> Figures:
    """The worst relative errors on bars, quarter circles and half circles at random angles."""
    rng, errors = np.random.default_rng(0), []
    for k in range(count):
        sweep, width = k % 3 * np.pi / 2, rng.uniform(4, 14)
        z = rt.arc(0, rng.uniform(0, 2 * np.pi), 360, sweep)
        row = analyse(mask=rt.stroke(z - z.mean() + 240 + 240j, width)).vessels[0]
        true = {"length_px": 360, "tortuosity": 1 / np.sinc(sweep / 2 / np.pi), "width_px": width}
        errors.append([abs(row[name] / value - 1) for name, value in true.items()])
    yield f"{count} arcs", dict(zip(true, np.max(errors, axis=0)))


def dice(a: np.ndarray, b: np.ndarray) -> float:
    return 2 * np.count_nonzero(a & b) / (np.count_nonzero(a) + np.count_nonzero(b))


def detection(data: Path) -> Figures:
    """The Dice of the mask from the photograph."""
    for name, eyes in sets_with(data, "av", "vessels").items():
        found = [dice(alone(eye).mask, eye.mask("vessels", "av")) for eye in eyes]
        yield name, {"Dice": float(np.mean(found))}
    for name, eyes in sets_with(data, "vessels").items():
        if name == "DRIVE":
            yield f"{name}, Sato filter at its best threshold", {"Dice": _filtered(eyes)}


def _filtered(eyes: list[Eye]) -> float:
    scores = []
    for eye in eyes:
        field, truth = binary_erosion(alone(eye).field, iterations=6), eye.mask("vessels")
        ridges = sato(eye.read("images")[..., 1] / 255, (1, 1.5, 2, 3)) * field
        bars = np.quantile(ridges[field], np.linspace(0.8, 0.94, 8))
        scores.append([dice(ridges > bar, truth) for bar in bars])
    return float(np.mean(scores, axis=0).max())


def confidence(data: Path) -> Figures:
    """How many vessels are of the right kind, by the confidence that they were given."""
    found = []
    for eye in (eye for eyes in sets_with(data, "av").values() for eye in eyes):
        retina, colours = alone(eye), eye.read("av").astype(np.int16)
        for unit, row in zip(retina.units, retina.vessels):
            red, _, blue = at(colours, unit.points @ [1, 1j]).mean(0)
            if abs(red - blue) > 64 and row["kind_confidence"]:
                found.append((row["kind_confidence"], (red > blue) == (row["kind"] == "artery")))
    said, right = np.array(found).T
    for low, high in ((0.5, 0.7), (0.7, 0.9), (0.9, 1.0)):
        if (chosen := (said >= low) & (said <= high)).any():
            means = {"said": said[chosen].mean(), "right": right[chosen].mean()}
            yield f"{low} to {high}", {"vessels": int(chosen.sum())} | means


def _by_fragment(retina: Retina, values: np.ndarray) -> np.ndarray:
    fragments, image = retina.graph.fragments, np.zeros(retina.mask.shape, np.int32)
    x, y = np.rint(fragments.points.xy).astype(int).T
    image[y, x] = values[fragments.runs.owner]
    return rt.spread(image, 10) * retina.mask


def _thresholded(retina: Retina, least: float) -> Retina:
    """Every link that scores over `least` holds, with no competition."""
    links = retina.graph.links[retina.graph.links.score > least]
    piece = components(len(retina.graph.fragments), links.a // 2, links.b // 2)
    own = [{"tree": number + 1} for number in range(piece.max() + 1)]
    return replace(retina, labels=_by_fragment(retina, piece + 1), vessels=own)


def _unaided_kinds(eye: Eye) -> Retina:
    """Each fragment's kind from its own looks, with no signed graph."""
    photo, retina = eye.read("images"), with_mask(eye)
    sight = look_at(photo, retina.field, diameter := diameter_of(retina.field))
    evidence = evidence_in_photo(retina.graph.fragments, sight, diameter)
    return replace(retina, kinds=_by_fragment(retina, 1 + (evidence < 0)))


def ablation(data: Path) -> Figures:
    name, eyes = next(iter((sets_with(data, "predicted") or sets_with(data, "av")).items()))
    inputs = {"mask and photograph": with_mask}
    if (eyes[0].folder / "predicted").exists():
        inputs["network's map"] = lambda e, method: analyse(mask=e.read("predicted"), method=method)
    for given, run in inputs.items():
        for variant, method in VARIANTS.items():
            yield f"{name}, {given}, {variant}", scores(eyes, lambda e, r=run, m=method: r(e, m))
        found = {eye: run(eye, VARIANTS["default"]) for eye in eyes}
        tried = [
            scores(eyes, lambda e, f=found, t=least: _thresholded(f[e], t))
            for least in (0, 2, 4, 6)
        ]
        best = max(tried, key=lambda figures: figures["crossings"])
        yield f"{name}, {given}, no competition", dict(list(best.items())[:3])
    yield f"{name}, no signed graph", {"artery/vein": scores(eyes, _unaided_kinds)["artery/vein"]}


def speed(data: Path) -> Figures:
    """CPU seconds for each further image of the whole command, with its files written."""
    for name, eyes in sets_with(data, "av").items():
        paths = [eye.path("images") for eye in eyes[:12]]
        ours = (command_seconds(paths) - command_seconds(paths[:1])) / (len(paths) - 1)
        ridge = seconds_each(ridge_skeleton, [eyes[0].read("images")])
        yield name, {"seconds": ours, "ridge filter's seconds": ridge, "MiB": peak_mib(paths[0])}


PARTS = {
    part.__name__: part
    for part in (
        grouping,
        ceiling,
        junctions,
        shapes,
        detection,
        confidence,
        ablation,
        speed,
    )
}


def command_of(parts: dict[str, Callable[[Path], Figures]], text: str | None) -> click.Command:
    @click.command(help=text)
    @click.option(
        "--data", type=click.Path(exists=True, file_okay=False, path_type=Path), required=True
    )
    @click.argument("names", nargs=-1, type=click.Choice(list(parts)))
    def main(data: Path, names: tuple[str, ...]) -> None:
        for part in names or parts:
            for name, figures in parts[part](data):
                listed = ", ".join(f"{key} {round(value, 3):g}" for key, value in figures.items())
                click.echo(f"{part}: {name}: {listed}")

    return main


if __name__ == "__main__":
    command_of(PARTS, __doc__)()
