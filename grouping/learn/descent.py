"""Gradient descent on the detector, for the shipped weights and for a user's own."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from grouping.learn.muon import Muon
from grouping.learn.networks import Detector
from grouping.learn.targets import Example
from grouping.lift.evidence import CELL, ORIENTATIONS

# The weights of the other losses, against that of the evidence.
WIDTH, COVER, OVERLAP = 0.6, 0.08, 0.02
USUAL = 0.02  # mean evidence. A picture with more counts less for each cell.
FEW = 40.0  # cells of evidence, below which the Dice hardly counts
ADAM = 0.15  # the rate of biases, lateral weights and the last layer, over that of the rest
DECAY = 0.03
WARM_UP = 30  # steps
COOLING = 0.6  # the share of the steps over which the rate falls to 0
AVERAGED = 0.02  # the weights that are kept are a running mean over this share of the steps so far


class Descent:
    """`steps` of descent from `network`, at a peak `rate`. `mean` holds the weights to keep.

    An example is a record of arrays: the network's input, and then what `loss` takes after the
    answers. By default that is the loss of the learned lift. `bfloat16` is nearly twice as fast on
    processors that have it, and slower on the rest.
    """

    def __init__(
        self,
        network: Detector,
        steps: int,
        rate: float,
        loss: Callable[..., Tensor] | None = None,
        *,
        bfloat16: bool = False,
    ) -> None:
        self.loss, self.bfloat16 = loss or loss_of, bfloat16
        self.network = network.to(memory_format=torch.channels_last)
        self.mean = deepcopy(self.network)
        self.steps, self.rate, self.done = steps, rate, 0
        hidden = [
            w
            for name, w in network.named_parameters()
            if w.ndim > 1 and not name.startswith(("last", "cells.sideways"))
        ]
        rest = [w for w in network.parameters() if not any(w is other for other in hidden)]
        self.optimisers = Muon(hidden, rate, DECAY), torch.optim.Adam(rest, fused=True)

    def step(self, examples: Sequence[Any]) -> float:
        """Learn from one batch, and return its loss."""
        left = 1 - self.done / self.steps
        rate = self.rate * min((self.done + 1) / WARM_UP, left / COOLING, 1)
        contrast, *targets = _stacked(examples)
        with torch.autocast("cpu", enabled=self.bfloat16):
            answers = self.network(contrast)
        loss = self.loss(answers.float(), *targets) + self.network.cells.penalty()
        self.network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        for optimiser, share in zip(self.optimisers, (1, ADAM)):
            optimiser.param_groups[0]["lr"] = share * rate
            optimiser.step()
        with torch.no_grad():
            for kept, moving in zip(self.mean.parameters(), self.network.parameters()):
                kept.lerp_(moving, 1 / (1 + AVERAGED * self.done))
        self.done += 1
        return loss.item()

    def state(self) -> dict:
        """All that is needed to carry on."""
        parts = self.network, self.mean, *self.optimisers
        return {"done": self.done, "parts": [part.state_dict() for part in parts]}

    def restore(self, state: dict) -> None:
        self.done = state["done"]
        for part, saved in zip((self.network, self.mean, *self.optimisers), state["parts"]):
            part.load_state_dict(saved)


def loss_of(answers: Tensor, evidence: Tensor, log_width: Tensor, cover: Tensor) -> Tensor:
    """Cross-entropy of evidence and cover, the error of the log widths, and one less a soft Dice.

    The Dice is taken picture by picture, so that sparse lines count as much as a mat.
    """
    logits, widths, covered = answers.split([ORIENTATIONS, ORIENTATIONS, CELL**2], 1)
    entropy, chance = functional.binary_cross_entropy_with_logits, logits.sigmoid()
    missed, total = ((chance - evidence) ** 2, chance**2 + evidence**2)
    each = (1, 2, 3)
    weight = (evidence.mean(each, keepdim=True) / USUAL + 0.5) ** -0.5
    return (
        entropy(logits, evidence, weight)
        + WIDTH * (weight * evidence * (widths - log_width).abs()).mean()
        + COVER * entropy(covered, functional.pixel_unshuffle(cover, CELL), weight)
        + OVERLAP * (missed.sum(each) / (total.sum(each) + FEW)).mean()
    )


@torch.no_grad()
def validate(network: Detector, examples: Sequence[Example]) -> tuple[float, float]:
    """The mean loss, and the Dice of the pixels that are covered."""
    losses, common, total = [], 0, 0
    for example in examples:
        contrast, evidence, log_width, cover = _stacked([example])
        answers = network(contrast)
        losses.append(loss_of(answers, evidence, log_width, cover).item())
        found, drawn = functional.pixel_shuffle(answers[:, -(CELL**2) :], CELL) > 0, cover > 0.5
        common, total = common + int((found & drawn).sum()), total + int(found.sum() + drawn.sum())
    return float(np.mean(losses)), 2 * common / max(total, 1)


def _stacked(examples: Sequence[Any]) -> list[Tensor]:
    return [
        torch.from_numpy(np.stack(planes)).float().contiguous(memory_format=torch.channels_last)
        for planes in zip(*(vars(example).values() for example in examples))
    ]
