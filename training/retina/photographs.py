"""The openly licensed photographs, and our own labels of their arteries, veins and widths."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from grouping.core.images import at
from grouping.io import read_image
from grouping.lift.network import Network
from grouping.retina import Disc, Method
from grouping.retina.contrast import vessel_contrast
from grouping.retina.disc import disc_of_mask
from grouping.retina.field import convex_hull, diameter_of
from grouping.retina.kinds import length_share
from grouping.retina.lines import vessel_lines
from grouping.retina.network import link_vessels, part_at_disc, trace_vessels
from grouping.retina.trees import assemble_trees
from training.retina.colours import evidence_in_colours
from training.retina.records import Eye, nearest_labels

# The eyes with vessel masks that are learned from, and their model-labelled discs. The other
# eyes of HRF are left for the benchmarks.
DISCS = Path(__file__).with_name("discs.csv")
RADIUS = 0.2  # of the disc in IDRiD, over its distance from the fovea
DOUBTFUL = 0.45  # a kind of less certainty, from 0 to 1, is not taught


def masked_eyes(folder: Path) -> Iterator[Eye]:
    """Those of `DISCS` that are in the folder, as SET/images/NAME and SET/vessels/NAME."""
    for row in _rows(DISCS):
        for path in folder.glob(f"{row['set']}/vessels/{row['name']}.*"):
            photo = read_image(next(folder.glob(f"{row['set']}/images/{row['name']}.*")))
            disc = Disc(float(row["x"]), float(row["y"]), float(row["radius"]), "given")
            cover = (read_image(path) > 0) * np.uint8(255)
            yield Eye(photo, _field_of(photo), disc, 0.08, cover=cover)


def landmarked_eyes(folder: Path) -> Iterator[Eye]:
    """IDRiD, with the outline of each disc, or its centre and the fovea, or both."""
    marks = {row["name"]: row for row in _rows(folder / "IDRiD/landmarks.csv")}
    twins = {row["same_as"]: row["name"] for row in _rows(folder / "IDRiD/repeats.csv")}
    for path in sorted(folder.glob("IDRiD/images/*")):
        if path.stem in twins.values():
            continue
        photo, row, fovea = (
            read_image(path),
            marks.get(path.stem) or marks.get(twins.get(path.stem, "")),
            None,
        )
        disc, slack = None, 0.0
        if row:
            centre, fovea = (
                complex(float(row[f"{k}_x"]), float(row[f"{k}_y"])) for k in ("disc", "fovea")
            )
            disc, slack = (
                Disc(centre.real, centre.imag, RADIUS * abs(fovea - centre), "given"),
                0.22,
            )
        for outline in folder.glob(f"IDRiD/disc/{path.stem}.*"):
            disc, slack = disc_of_mask(read_image(outline) > 0), 0.03
        if disc is not None:
            yield Eye(photo, _field_of(photo), disc, slack, fovea)


def labelled(eye: Eye, network: Network | None = None) -> Eye:
    """With the kinds that the signed graph settles on, and widths.

    Without a `network` the vessels are those of the eye's mask. With one, all is what it sees in
    the photograph as it is, which it must then also see in changed copies.
    """
    diameter, cover = diameter_of(eye.field), eye.cover
    if network is not None:
        contrast = vessel_contrast(eye.photo / np.float32(255), eye.field, diameter)
        logits, artery, log_width = network.maps(
            lambda part: contrast[:, *part], eye.field.shape, 3
        )
        cover = np.rint(255 * expit(1.5 * logits - 0.5) * eye.field).astype(np.uint8)
    assert cover is not None
    fragments = trace_vessels(cover > 127)
    if not len(fragments):
        return replace(eye, cover=cover, nearest=np.full((*cover.shape, 2), (128, 0), np.uint8))
    fragments = part_at_disc(fragments, eye.disc)
    evidence = evidence_in_colours(fragments, eye)
    if network is not None:
        odds, length = fragments.runs.mean(at(artery, fragments.points.z)), fragments.mass
        share = length_share(fragments, diameter)
        evidence += 0.7 * (odds - np.average(odds, weights=length)) * np.sqrt(share)
    linked = link_vessels(fragments, evidence, eye.disc, diameter, method=Method())
    lines = vessel_lines(linked, eye.disc)[0]
    lines = assemble_trees(lines, eye.disc, linked.unit, kinds_known=True)[0]
    runs, kind = lines.runs, np.tanh(0.5 * lines.artery)
    width = lines.width if network is None else np.exp(at(log_width, lines.z))
    width = runs.smooth(width * lines.clear, 12) / np.maximum(runs.smooth(lines.clear, 12), 1e-3)
    kind = (kind * (np.abs(kind) > DOUBTFUL))[runs.owner]
    return replace(
        eye, cover=cover, nearest=nearest_labels(cover.shape, lines.z, kind, width * lines.clear)
    )


def _field_of(photo: np.ndarray) -> np.ndarray:
    """These photographs lie on black. The camera's notch is left out."""
    small = cv2.resize(photo.max(2), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    lit = (small > max(0.2 * np.quantile(small, 0.6), np.quantile(small, 0.02) + 3)).view(np.uint8)
    round_ = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (41, 41))
    hull = convex_hull(cv2.morphologyEx(np.pad(lit, 1), cv2.MORPH_OPEN, round_)) * np.uint8(255)
    return cv2.resize(cv2.blur(hull, (3, 3))[1:-1, 1:-1], photo.shape[1::-1]) > 200


def _rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []
