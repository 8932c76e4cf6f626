"""Train the network of vessels, kinds and widths: `python -m training.retina.vessels EYES`."""

from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from torch import Tensor
from torch.nn import functional

from grouping.core.images import similarity, square
from grouping.learn.descent import Descent
from grouping.learn.exchange import exported
from grouping.learn.networks import Detector
from grouping.lift.evidence import CELL
from grouping.retina.contrast import vessel_contrast
from grouping.retina.field import diameter_of
from training.pictures.chance import SIDE, Chance
from training.recipe import Plan, recipe
from training.retina.changes import blond, defocused, diseased, glossy, recorded, relit, tessellated
from training.retina.drawn import draw_eye
from training.retina.photographs import labelled, landmarked_eyes, masked_eyes
from training.retina.records import Eye, Patch, kind_and_log_width

STEPS, BATCH, RATE = 48_000, 8, 0.004  # any further steps also see blond eyes
SHOT = 3 * SIDE  # px, of the part of an eye that is changed at once and then cut into patches
USES = 2.5  # of each patch, on average
RECENT = 1500
DIAMETERS = 620, 1050  # px across the field
DRAWN = 240  # steps for each drawn eye
# At these shares of the steps, the network labels one unlabelled photograph for so many steps done.
SELF_LABELLED, STEPS_AN_EYE = (0.15, 0.5), 40
KIND, WIDTH, OVERLAP = 2.0, 2.5, 0.15  # the weights of the other losses, against that of cover


def patches_of(rng: Chance, eye: Eye, *, hard: bool = False) -> list[Patch]:
    """Of a part of the eye at some turn and size, through another camera."""
    assert eye.cover is not None and eye.nearest is not None
    diameter, own = rng.scale(*DIAMETERS), diameter_of(eye.field)
    centre = complex(*rng.uniform(0.15, 0.85, 2) * eye.field.shape[::-1])
    centre += rng.choice([0, 0.75]) * (eye.disc.z - centre)  # where calibres are measured
    turn = rng.direction() * diameter / own
    shift = SHOT / 2 * (1 + 1j) - turn * centre
    matrix = similarity(turn, shift)

    def warped(image: np.ndarray, how: int = cv2.INTER_LINEAR) -> np.ndarray:
        return cv2.warpAffine(image, matrix, (SHOT, SHOT), flags=how)

    tones, cover = (
        warped(eye.photo, cv2.INTER_CUBIC) / np.float32(255),
        warped(eye.cover) / np.float32(255),
    )
    field = warped(eye.field.view(np.uint8), cv2.INTER_NEAREST)
    rim = cv2.erode if rng.maybe(0.5) else cv2.dilate  # a field is never found to the pixel
    field = rim(field, square(1), iterations=int(rng.integers(0, 6))).view(bool)
    if rng.maybe(0.15):  # a crop, or the straight edge of some cameras' fields
        field[: rng.integers(SHOT // 2)] = False
    if field.mean() < 0.1:
        return []
    usual = np.median(tones[::8, ::8][field[::8, ::8]], axis=0)
    if rng.maybe(0.22):
        tones = tessellated(rng, tones, diameter)
    if hard and rng.maybe(0.25):
        tones = blond(rng, tones, cover, diameter)
    if rng.maybe(0.25):
        tones = glossy(rng, tones, cover)
    if rng.maybe(0.35):
        tones = diseased(rng, tones, cover, diameter)
    if rng.maybe(0.15):
        tones = defocused(rng, tones, diameter)
    tones = recorded(rng, relit(rng, tones, usual), diameter / 520)
    kind, log_width = kind_and_log_width(warped(eye.nearest, cv2.INTER_NEAREST))
    known, log_width = log_width > -0.6, log_width + np.log(np.float32(abs(turn)))
    whole = (
        vessel_contrast(tones, field, diameter),
        np.stack([cover, kind > 0, log_width]),
        np.stack([field, field * cover * np.abs(kind), field * cover * known]),
    )
    corners = range(0, SHOT, SIDE)
    windows = [np.s_[y : y + SIDE, x : x + SIDE] for y in corners for x in corners]
    return [
        Patch(*(planes[:, *window].astype(np.float16) for planes in whole))
        for window in windows
        if field[window].mean() > 0.45
    ]


def loss_of(answers: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Cross-entropy of cover and kind, the error of the log widths, and one less a soft Dice."""
    logits, artery, log_width = functional.pixel_shuffle(answers, CELL).unbind(1)
    (cover, kind, width), (field, sure, known) = targets.unbind(1), weights.unbind(1)
    entropy, chance = functional.binary_cross_entropy_with_logits, logits.sigmoid() * field
    # A thin vessel has few pixels, and counts for more than those.
    thin = 1 + cover * (1.3 - width).clamp(0, 1)
    return (
        entropy(logits, cover, field * thin)
        + KIND * entropy(artery, kind, sure)
        + WIDTH
        * (known * functional.smooth_l1_loss(log_width, width, reduction="none", beta=0.05)).mean()
        + OVERLAP * (1 - 2 * (chance * cover).sum() / (chance.sum() + (cover * field).sum() + 1))
    )


def batches(rng: Chance, descent: Descent, folder: Path) -> Iterator[list[Patch]]:
    masked = [labelled(eye) for eye in masked_eyes(folder)]
    drawn = [draw_eye(rng)[0] for _ in range(descent.steps // DRAWN + 1)]
    rounds, own = [share * descent.steps for share in SELF_LABELLED], list[Eye]()
    recent, owed = deque[Patch](maxlen=RECENT), min(descent.steps, 100.0)
    while True:
        if rounds and descent.done >= rounds[0]:
            network, rounds = exported(descent.mean), [at for at in rounds if at > descent.done]
            unlabelled = islice(landmarked_eyes(folder), descent.done // STEPS_AN_EYE + 1)
            own = [labelled(eye, network) for eye in unlabelled]
        owed += BATCH / USES
        while owed > 0:
            source = rng.pick(masked=5 * bool(masked), drawn=1.5, own=3.5 * bool(own))
            eyes = {"masked": masked, "drawn": drawn, "own": own}[source]
            patches = patches_of(rng, eyes[rng.integers(len(eyes))], hard=descent.done >= STEPS)
            recent.extend(patches)
            owed -= len(patches)
        yield [recent[k].turned(rng) for k in rng.integers(len(recent), size=BATCH)]


@recipe("retina/vessels", STEPS)
def main(eyes: Path, steps: int) -> Plan:
    """Learn from drawn eyes, and from the photographs under EYES with and without masks."""
    descent = Descent(Detector(inputs=2, maps=3), steps, RATE, loss_of, bfloat16=True)
    return descent, lambda rng: batches(rng, descent, eyes)


if __name__ == "__main__":
    main()
