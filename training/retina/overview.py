"""Train the network of field, disc and fovea: `python -m training.retina.overview EYES`."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from grouping.core.images import resized, similarity
from grouping.learn.descent import Descent
from grouping.learn.networks import Detector
from grouping.lift.evidence import CELL
from grouping.retina.contrast import overview_contrast
from grouping.retina.field import diameter_of, local_mean, rescaled, scaled_shape
from training.pictures.chance import PLACES, SIDE, Chance, blur, over, step
from training.pictures.grounds import lettering
from training.recipe import Plan, recipe
from training.retina.changes import diseased, relit, smooth_field
from training.retina.drawn import draw_eye
from training.retina.photographs import landmarked_eyes, masked_eyes
from training.retina.records import Eye, Patch

STEPS, BATCH, FRESH, RATE = 7000, 4, 2, 0.004
PLANES = (16, 24, 48, 64)
RECENT = 1000
KEPT = 200  # px across the field, at which eyes are held
DRAWN = 120  # steps for each drawn eye
PIT = 0.5  # radii of the disc: the deviation of the fovea's mark
WEIGHTS = 1, 5, 12  # of field, disc and fovea, which cover ever fewer pixels


def reduced(eye: Eye) -> Eye:
    """Small, and with its retina continued past the rim, so that any field can be cut from it."""
    large = eye.field.shape
    shape = scaled_shape(large, KEPT / diameter_of(eye.field))
    photo, field = resized(eye.photo, shape).astype(np.float32), resized(eye.field, shape)
    field = cv2.erode(field.view(np.uint8), None, borderValue=0).view(bool)  # type: ignore[call-overload]
    beyond = np.dstack([local_mean(plane, field, 5) for plane in cv2.split(photo)])
    centre, radius = rescaled(eye.disc.z, large, shape), eye.disc.radius * shape[0] / large[0]
    disc = replace(eye.disc, x=centre.real, y=centre.imag, radius=radius)
    tones = np.where(field[..., None], photo, beyond) / 255
    return Eye(tones, field, disc, eye.slack, eye.fovea and rescaled(eye.fovea, large, shape))


def picture_of(rng: Chance, eye: Eye) -> Patch:
    """Some view of the eye, through another camera's field, in a picture of any proportions."""
    middle, across = complex(*eye.field.shape[::-1]) / 2, KEPT * rng.scale(0.62, 1.03)
    view = rng.pick(whole=5.5, disc=2.5, aside=2)
    if view == "whole":
        middle += complex(*rng.normal(0, (KEPT * 1.05 - across) / 4, 2))
    elif view == "disc":
        middle = eye.disc.z + (middle - eye.disc.z) * rng.uniform(0, 0.4)
    else:  # a narrow one, which often misses the disc
        middle, across = middle + KEPT * 0.25 * rng.direction(), KEPT * rng.scale(0.35, 0.7)
    diameter = SIDE * (rng.uniform(0.88, 0.97) if rng.maybe(0.6) else rng.uniform(0.5, 1.12))
    turn = rng.direction() ** rng.choice([0.05, 1]) * diameter / across
    centre = SIDE / 2 * (1 + 1j) + complex(*rng.normal(0, abs(SIDE - diameter) / 6, 2))
    shift = centre - turn * middle
    matrix = similarity(turn, shift)
    photo = eye.photo if abs(turn) > 0.7 else blur(eye.photo, 0.4 / abs(turn))
    tones = cv2.warpAffine(photo, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
    radius, from_disc = eye.disc.radius * abs(turn), np.abs(PLACES - turn * eye.disc.z - shift)

    inside = _field(rng, PLACES - centre, diameter / 2)
    tones = _framed(rng, _lit(rng, tones, from_disc / radius, diameter), inside, PLACES - centre)
    rows = SIDE if rng.maybe(0.45) else int(rng.uniform(0.62, 1) * SIDE)
    frame = np.s_[(SIDE - rows) // 2 : (SIDE + rows) // 2]
    contrast, weights = np.zeros((4, SIDE, SIDE)), np.zeros((3, SIDE, SIDE))
    contrast[:, frame] = overview_contrast(tones[frame])
    weights[:, frame] = 1
    weights[1] *= np.abs(from_disc / radius - 1) >= eye.slack
    weights[2] *= eye.fovea is not None
    from_fovea = np.abs(PLACES - turn * (eye.fovea or 0) - shift)
    disc, fovea = step(radius - from_disc), np.exp(-((from_fovea / (PIT * radius)) ** 2) / 2)
    shown = (disc * (inside > 0))[frame].sum() > 0.25 * np.pi * radius**2
    targets = np.stack([step(inside), disc * shown, fovea * (inside > 0)])
    return Patch(*(planes.astype(np.float16) for planes in (contrast, targets, weights)))


def _field(rng: Chance, z: np.ndarray, radius: float) -> np.ndarray:
    """The distance in px within the field: a circle, often cut; or a crop, perhaps on a mat."""
    if rng.maybe(0.17):
        return rng.choice([SIDE, SIDE, radius]) - np.maximum(np.abs(z.real), np.abs(z.imag))
    return np.minimum(
        radius - np.abs(z), radius * rng.choice([1, rng.uniform(0.68, 1)]) - np.abs(z.imag)
    )


def _lit(rng: Chance, tones: np.ndarray, from_disc: np.ndarray, diameter: float) -> np.ndarray:
    usual = np.median(tones[::6, ::6], axis=(0, 1))
    if rng.maybe(0.3):  # a disc that hardly stands out
        tones = over(
            tones, tones * usual / (blur(tones, 4) + 0.01), step(1.6 - from_disc) * rng.random()
        )
    if rng.maybe(0.35):
        tones = diseased(
            rng, tones, np.zeros(from_disc.shape, np.float32), diameter * rng.scale(1, 4)
        )
    if rng.maybe(0.16):  # a laser scan, whose disc is dark; or an angiogram
        tones = tones[..., 1:2].repeat(3, 2) / (usual[1] + 0.01) * np.float32(0.4)
        if rng.maybe(0.6):
            level = tones[..., 0][from_disc < 1.5].max(initial=0.4)
            tones = over(
                tones, tones * 0.4 / level * rng.uniform(0.3, 0.9), step(1 - from_disc, 0.25)
            )
        else:
            tones = tones * (blur(tones, 2.5) / (tones + 0.01)) ** rng.uniform(2, 6)
        return (tones * np.exp(0.2 * smooth_field(rng, tones.shape, 3))).clip(0, 1)
    return relit(rng, tones, usual)


def _framed(rng: Chance, tones: np.ndarray, inside: np.ndarray, z: np.ndarray) -> np.ndarray:
    """Within its surround, with the rim's shade or glare, a notch, burnt-in text and noise."""
    rim = np.exp(-inside.clip(0) / rng.scale(1.5, 25))[..., None]
    lopsided = 1 + rng.random() * np.cos(np.angle(z * rng.direction()))[..., None]
    if rng.maybe(0.6):
        tones = tones * np.exp(-rng.uniform(0, 0.9) * rim * lopsided)
    if rng.maybe(0.3):
        tones = tones + rim * lopsided * rng.uniform(0, 0.5) * np.sort(rng.random(3))[::-1]
    level = rng.choice(
        [0, rng.scale(0.005, 0.05), rng.scale(0.04, 0.2), rng.uniform(0.3, 1), 1],
        p=(0.35, 0.3, 0.25, 0.04, 0.06),
    )
    surround = level * (1 - rng.choice([0, 0.7]) * (level < 0.3) * rng.random(3))
    surround = surround * (1 + rng.uniform(0, 0.25) * (level < 0.3) * smooth_field(rng, z.shape, 3))
    if rng.maybe(0.3):
        surround = (
            surround
            + tones
            * rng.uniform(0, 0.3)
            * np.exp(inside.clip(None, 0) / rng.scale(1, 12))[..., None]
        )
    if rng.maybe(0.25):
        surround = over(
            surround, rng.choice([0, 0, 1]), (np.abs(z.imag) > SIDE * rng.uniform(0.4, 0.5))
        )
    if rng.maybe(0.25):
        surround = over(surround, float(level < 0.3), lettering(rng)[0])
    notch = np.abs(z * rng.direction() - (np.abs(z) + inside).max()) < rng.choice(
        [0, rng.uniform(2, 5)]
    )
    tones = over(surround, tones, np.maximum(step(inside, rng.scale(1, 2)), notch))
    if np.ptp(tones[inside > 2], axis=1).max(initial=0) < 1e-4:
        tones = tones.mean(2, keepdims=True).repeat(3, 2)
    tones = tones + rng.scale(0.0005, 0.006) * rng.standard_normal((*z.shape, 1))
    return blur(tones.clip(0, 1).astype(np.float32), rng.scale(0.2, 0.7))


def loss_of(answers: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        functional.pixel_shuffle(answers, CELL),
        targets,
        weights * weights.new(WEIGHTS)[:, None, None],
    )


def batches(rng: Chance, folder: Path, steps: int) -> Iterator[list[Patch]]:
    drawn = (draw_eye(rng, 2 * KEPT)[0] for _ in range(steps // DRAWN + 1))
    eyes = [reduced(eye) for eye in chain(masked_eyes(folder), landmarked_eyes(folder), drawn)]
    odds = np.array([3 if eye.slack < 0.1 else 1 for eye in eyes])  # those with an outline
    recent = deque[Patch](maxlen=RECENT)
    while True:
        recent.extend(
            picture_of(rng, eyes[k]) for k in rng.choice(len(eyes), FRESH, p=odds / odds.sum())
        )
        chosen = [*range(-FRESH, 0), *rng.integers(len(recent), size=BATCH - FRESH)]
        yield [recent[k].turned(rng) for k in chosen]


@recipe("retina/overview", STEPS)
def main(eyes: Path, steps: int) -> Plan:
    """Learn from drawn eyes, and from the photographs, discs and foveae under EYES."""
    descent = Descent(Detector(inputs=4, planes=PLANES, maps=3), steps, RATE, loss_of)
    return descent, lambda rng: batches(rng, eyes, steps)


if __name__ == "__main__":
    main()
