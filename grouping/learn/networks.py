"""The detector, which finds lines over (x, y, θ), and the classifier of the textbooks."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from grouping.learn.lateral import STEPS, LateralLayer
from grouping.lift.evidence import CELL, ORIENTATIONS

SIDE = 6  # px, of the simple cells' filters
PLANES = (24, 40, 64, 96)  # at each halving of the size. Multiples of 8 fill a CPU's vectors.
WIDER = 8  # planes that the last layer reads, beyond those of the first
RARE = -4.0  # the logit that the evidence starts from, since few cells are on a line


class Detector(nn.Module):
    """A small U-Net behind a bank of simple cells.

    It takes local contrast of shape (picture, `inputs`, H, W). As the learned lift, it gives for
    each cell of `CELL` px the logit of a centre line at each orientation, the log of each one's
    width, and the logit that each of the cell's pixels is covered. With `maps`, it gives that many
    values for each of those pixels instead.
    """

    def __init__(
        self,
        lateral: str = "none",
        steps: int = STEPS,
        *,
        inputs: int = 3,
        planes: tuple[int, ...] = PLANES,
        maps: int = 0,
    ) -> None:
        super().__init__()
        self.cells = LateralLayer(inputs, planes[0], SIDE, lateral, steps, CELL)
        self.down = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(fine, coarse, 3, stride=2, padding=1),
                nn.ReLU(inplace=True),
                *(_Residual(coarse) for _ in range(1 + (coarse == planes[-1]))),
            )
            for fine, coarse in pairwise(planes)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(planes))
        last = planes[0] + WIDER
        finest = nn.Sequential(nn.Conv2d(planes[0], last, 3, padding=1), nn.ReLU(inplace=True))
        self.up = nn.ModuleList([finest, *map(_Residual, planes[1:-1])])
        self.last = nn.Conv2d(last, maps * CELL**2 or 2 * ORIENTATIONS + CELL**2, 1)
        if not maps:
            with torch.no_grad():
                self.last.bias[:ORIENTATIONS], self.last.bias[ORIENTATIONS:] = RARE, 0

    def forward(self, contrast: Tensor) -> Tensor:
        levels = [self.cells(contrast)]
        for down in self.down:
            levels.append(down(levels[-1]))
        activity = levels.pop()
        for narrow, up in zip(reversed(self.narrow), reversed(self.up)):
            context = functional.interpolate(narrow(activity), scale_factor=2)
            activity = up(functional.relu(levels.pop() + context, inplace=True))
        return self.last(activity)


class _Residual(nn.Conv2d):
    def __init__(self, planes: int) -> None:
        super().__init__(planes, planes, 3, padding=1)

    def forward(self, activity: Tensor) -> Tensor:
        return functional.relu(super().forward(activity) + activity, inplace=True)


class Classifier(nn.Sequential):
    """Twice convolution and pooling, then a softmax: grey squares to log-probabilities."""

    def __init__(self, lateral: str, side: int, classes: int, steps: int = STEPS) -> None:
        super().__init__(
            LateralLayer(1, 16, 5, lateral, steps),
            nn.MaxPool2d(2),
            LateralLayer(16, 16, 3, lateral, steps),
            nn.MaxPool2d(2),
            nn.Flatten(),
            nn.Linear(16 * (side // 4) ** 2, classes),
            nn.LogSoftmax(dim=1),
        )
