"""The field of view, the optic disc and the fovea, as a network sees them in a thumbnail."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from grouping.core.arrays import places_in
from grouping.core.images import between
from grouping.lift.network import shipped_network
from grouping.retina.contrast import overview_contrast
from grouping.retina.disc import Disc
from grouping.retina.field import box_of, diameter_of, in_field, rescaled, scaled_shape, tones_at

SIDE = 160  # px, of the thumbnail
MARGIN = 0.04  # diameters round the field, in the second look
CLOSER = 0.65  # of that look's side, in a third one at the disc
LOOKS = 0.4, 0.6  # the weights of the two in the disc's place and size
LARGEST, FARTHER = 0.11, 1.4  # radius of a disc over the side of a look, and the step back if over
FINER = 3  # the field's rim is placed on a grid this many times as fine as the thumbnail's
FRAMED = 0.93  # a field that fills this share of the picture has no rim, as a scan or a crop
NOTCH = 0.4  # of the field's radius. What curves more tightly on the rim is text or a notch.
LIKELY = 0.5  # the confidence at which a landmark counts as seen
# Where a fovea lies from the disc, as mean and deviation: in its radii, and in radians below level.
AWAY, BELOW = (4.8, 0.5), (0.12, 0.14)
TURNED = 0.02  # the odds of any other direction, since a picture may be turned
HIDDEN = 0.15  # added to the network's chance of a fovea, since disease may hide it


@dataclass(frozen=True)
class Overview:
    """In the input's pixels. None is what is not in view."""

    field: np.ndarray
    disc: Disc | None
    fovea: complex | None
    diameter: float  # of the field; of a crop round the disc, that of a narrow camera's whole field


def survey(photo: np.ndarray, field: np.ndarray | None = None) -> Overview:
    """Find the field in the whole picture, unless it is given; then look again at it alone."""
    rough = _field_in(_logits(photo)[0], photo.shape) if field is None else field
    box = box_of(rough, MARGIN * diameter_of(rough))
    part, corner = photo[box], complex(box[1].start, box[0].start)
    logits, shape = _logits(part), part.shape
    if field is None:
        field = np.zeros(photo.shape[:2], bool)
        field[box] = _field_in(logits[0], shape)

    span, disc = float(max(shape)), None
    centre, area, confidence = _spot(expit(logits[1]))
    # A crop shows the disc larger than the network knows it, so it is seen from farther off.
    while field.all() and confidence > LIKELY and np.sqrt(area / np.pi) > LARGEST * SIDE:
        logits = _logits(part, span := FARTHER * span)
        centre, area, confidence = _spot(expit(logits[1]))
    grid, diameter = logits.shape[1:], diameter_of(field) * span / max(shape)
    radius, pit = np.sqrt(area / np.pi), expit(logits[2]) * (logits[0] > 0)
    if confidence > LIKELY:
        z, pixel = rescaled(centre, grid, shape) + corner, span / SIDE
        looks = [(z.real, z.imag, radius * pixel), _disc_near(photo, z, CLOSER * span)]
        x, y, mean = np.average(looks, 0, LOOKS).tolist()
        disc = Disc(x, y, mean, "photograph", confidence)
    centre, confidence = _spot(pit)[::2] if disc is None else _fovea_by(centre, radius, pit)
    fovea = rescaled(centre, grid, shape) + corner
    seen = confidence > LIKELY and in_field(field, np.array(fovea))
    return Overview(field, disc, fovea if seen else None, diameter)


def _disc_near(photo: np.ndarray, z: complex, side: float) -> tuple[float, float, float]:
    """The disc's x, y and radius in the square round `z`, where its edge is twice as steady."""
    top, left = (max(round(v - side / 2), 0) for v in (z.imag, z.real))
    part = photo[top : round(z.imag + side / 2) + 1, left : round(z.real + side / 2) + 1]
    chance = expit(_logits(part, side if side > max(photo.shape) else None)[1])
    centre, area, _ = _spot(chance)
    z = rescaled(centre, chance.shape, part.shape) + complex(left, top)
    radius = np.sqrt(area / np.pi) * max(part.shape[:2]) / max(chance.shape)
    return z.real, z.imag, float(radius)


def _fovea_by(disc: complex, radius: float, chance: np.ndarray) -> tuple[complex, float]:
    """The likeliest place, given the disc and the network's `chance`; and how far it leads."""
    away, angle = np.mgrid[3:8:0.15, -np.pi : np.pi : 0.03]
    z = disc + radius * away * np.exp(1j * angle)
    prior = np.exp(-(((np.arcsin(np.sin(angle)) - BELOW[0]) / BELOW[1]) ** 2) / 2) + TURNED
    prior *= np.exp(-(((away - AWAY[0]) / AWAY[1]) ** 2) / 2)
    seen = between(np.pad(chance, 1), z + 1 + 1j)
    odds = prior * (seen + HIDDEN) ** 4
    near = np.abs(z - z.flat[odds.argmax()]) < 2 * radius
    lead = 1 - odds[~near].max() / odds.max()
    return complex(np.average(z[near], weights=odds[near] ** 2)), float(lead)


def _logits(photo: np.ndarray, span: float | None = None) -> np.ndarray:
    """Of field, disc and fovea in a thumbnail of `span` px. Left and right eyes are seen alike."""
    step = max(max(photo.shape) // (4 * SIDE), 1)  # plenty is left to average the noise away
    rows, columns = scaled_shape(photo.shape, SIDE / (span or max(photo.shape)))
    tones = tones_at(
        np.ascontiguousarray(
            photo[step // 2 :: step, step // 2 :: step] if min(photo.shape[:2]) > step else photo
        ),
        (rows, columns),
    )
    top, left = (SIDE - rows) // 2, (SIDE - columns) // 2
    canvas, frame = (
        np.zeros((4, SIDE, SIDE), np.float32),
        np.s_[:, top : top + rows, left : left + columns],
    )
    views = []
    for way in (1, -1):
        canvas[frame] = overview_contrast(np.ascontiguousarray(tones[:, ::way]))
        maps = shipped_network("retina/overview").maps(lambda _: canvas, (SIDE, SIDE), 3)
        views.append(maps[frame][..., ::way])
    return np.mean(views, axis=0)


def _field_in(logits: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """The convex hull of the largest piece, at the size of the picture."""
    inside = (cv2.resize(logits, None, fx=FINER, fy=FINER) > 0).view(np.uint8)
    # An opening by a large disc, which costs the same at any radius when done with distances.
    depth = cv2.distanceTransform(inside, cv2.DIST_L2, 5)
    radius = NOTCH * min(float(depth.max()), min(inside.shape) / 2)
    inside &= cv2.distanceTransform((depth <= radius).view(np.uint8), cv2.DIST_L2, 5) < radius + 2
    outlines, _ = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines or inside.mean() > FRAMED:
        return np.ones(shape[:2], bool)
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    corners = hull * (np.array(shape[1::-1]) - 1) / np.maximum(np.array(inside.shape[::-1]) - 1, 1)
    field = np.zeros(shape[:2], np.uint8)
    cv2.fillConvexPoly(field, np.rint(16 * corners).astype(np.int32), 1, shift=4)
    return field.view(bool)


def _spot(chance: np.ndarray) -> tuple[complex, float, float]:
    """The centre and area of the likeliest spot; and its peak, times its share of all spots."""
    _, piece = cv2.connectedComponents((chance >= 0.1 * chance.max()).view(np.uint8))
    weight = np.bincount(piece.ravel(), chance.ravel() ** 2)
    own = chance * (piece == 1 + weight[1:].argmax()) + 1e-12
    centre = np.average(places_in(chance.shape), weights=own**2)
    return (
        complex(centre),
        float(own.sum()),
        float(own.max() * weight[1:].max() / (weight[1:].sum() + 1e-12)),
    )
