"""Gradient descent on the detector, an epoch at a time."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import cv2
import numpy as np
import torch
from scipy.special import expit
from torch import Tensor
from torch.nn import functional

from grouping.learn.detect import logits_of
from grouping.learn.examples import PATCH, Example, random_patches
from grouping.learn.networks import Detector
from grouping.learn.scale import certainty

BATCH = 8  # patches. On a CPU many small steps get further than few large ones.
# An epoch shows as many pixels as the images have, within these numbers of steps. The upper one
# bounds the time, however large the images are.
FEWEST_STEPS, MOST_STEPS = 20, 120
RATE, DECAY = 5e-3, 0.05  # AdamW's, at the peak
# The extra weight of the thinnest lines and gaps, which decide what is joined to what. More finds
# more of them, and draws them too wide.
FINE = 4.0
WARM_UP = 20  # steps
AVERAGED = 0.05  # the weights that are kept are a running mean over this share of the steps so far


class Pass(NamedTuple):
    weights: dict[str, np.ndarray]
    training_loss: float
    loss: float  # this and the rest are on the tiles that validate
    dice: float
    certainty: float


def descend(
    examples: list[Example],
    tiles: list[Example],
    lateral: str,
    epochs: int,
    rng: np.random.Generator,
) -> Iterator[Pass]:
    """Train on patches of the `examples`, and validate on the `tiles` after each epoch."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(int(rng.integers(2**63)))
        network = Detector(lateral).to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    mean = deepcopy(network).eval()
    pairs = zip(mean.state_dict().values(), network.state_dict().values())
    averaged = [(kept, moving) for kept, moving in pairs if kept.is_floating_point()]
    optimiser = torch.optim.AdamW(network.parameters(), RATE, weight_decay=DECAY, fused=True)
    pixels = sum(example.cover.size for example in examples)
    steps = int(np.clip(pixels // (BATCH * PATCH**2), FEWEST_STEPS, MOST_STEPS))

    for epoch in range(epochs):
        total = 0.0
        for step in range(epoch * steps, (epoch + 1) * steps):
            cooling = (1 + np.cos(np.pi * step / (epochs * steps))) / 2
            optimiser.param_groups[0]["lr"] = float(RATE * min((step + 1) / WARM_UP, cooling))
            total += _step(network, optimiser, *random_patches(examples, BATCH, rng))
            for kept, moving in averaged:
                kept.lerp_(moving, 1 / (1 + AVERAGED * step))
        weights = {name: values.numpy().copy() for name, values in mean.state_dict().items()}
        yield Pass(weights, total / steps, *_validate(mean, tiles))


def loss_of(logits: Tensor, covers: Sequence[np.ndarray]) -> Tensor:
    """Cross-entropy, plus one less the soft Dice, which keeps rare lines from being ignored.

    The `logits` are those of all the covers' pixels in one row.
    """
    cover, around = (
        torch.from_numpy(np.concatenate([part.ravel() for part in parts]))
        for parts in (covers, [cv2.blur(cover, (5, 5)) for cover in covers])
    )
    # A line of 1 px differs from its surround by 0.8, and the edge of a wide one by 0.4.
    fine = ((cover - around).abs() / 0.4 - 1).clamp(min=0)
    entropy = functional.binary_cross_entropy_with_logits(logits, cover, 1 + FINE * fine)
    chance = logits.sigmoid()
    return entropy + 1 - (2 * (chance * cover).sum() + 1) / (chance.sum() + cover.sum() + 1)


def _step(
    network: Detector, optimiser: torch.optim.Optimizer, contrast: np.ndarray, cover: np.ndarray
) -> float:
    with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
        logits = network(torch.from_numpy(contrast).permute(0, 3, 1, 2))
    loss = loss_of(logits.float().ravel(), list(cover))
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()
    return loss.item()


def _has_bfloat16() -> bool:
    """With instructions for it a step takes a third less time; emulated, it takes far more."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _validate(network: Detector, tiles: list[Example]) -> tuple[float, float, float]:
    logits = np.concatenate([logits_of(network, tile.contrast).ravel() for tile in tiles])
    cover = np.concatenate([tile.cover.ravel() for tile in tiles])
    found, drawn = logits > 0, cover > 0.5
    dice = 2 * np.count_nonzero(found & drawn) / max(found.sum() + drawn.sum(), 1)
    loss = loss_of(torch.from_numpy(logits), [tile.cover for tile in tiles]).item()
    return loss, float(dice), certainty(expit(logits))
