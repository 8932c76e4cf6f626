"""Kanizsa figures as people have them: on slides, in panels and crowds, as prints, and tiny.

Each setting takes a generator and the keywords of a display. It gives the picture, and the
outline of the figure in it.
"""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from skimage import data

from grouping import stimuli

Shown = tuple[np.ndarray, np.ndarray]


def _drawn(display: dict[str, Any], **changes: Any) -> Shown:
    shown = stimuli.kanizsa(**display | changes)
    return shown.image, (*shown.truth.curves, shown.truth.points)[0]


def on_a_slide(rng: np.random.Generator, display: dict[str, Any]) -> Shown:
    image, outline = _drawn(display)
    page = np.empty((len(image) + 170, len(image) + 400, 3), np.uint8)
    page[:], page[:80] = rng.integers(170, 256, 3), rng.integers(0, 140, 3)
    page[120:-50, 360:-40] = image[..., None]
    cv2.putText(page, "Illusory contours", (20, 52), 2, 1.2, (255, 255, 255), 2, cv2.LINE_AA)
    for row in range(150, 300, 36):
        cv2.putText(page, "Modal completion fills in", (20, row), 0, 0.7, (0, 0, 0), 1, cv2.LINE_AA)
    return page, outline + (360, 120)


def beside_its_negative(rng: np.random.Generator, display: dict[str, Any]) -> Shown:
    image, outline = _drawn(display)
    negative = (rng.uniform(0, 60) + rng.uniform(0.5, 0.75) * (255 - image)).astype(np.uint8)
    return np.hstack([negative, image]), outline + (len(image), 0)


def _photographed(rng: np.random.Generator, display: dict[str, Any], desk: np.ndarray) -> Shown:
    image, outline = _drawn(display, noise=0)
    frame = np.float32([(0, 0), (1, 0), (1, 1), (0, 1)])
    corners = np.float32(frame * 440 + (230, 130) + rng.uniform(-30, 30, (4, 2)))
    slant, size = cv2.getPerspectiveTransform(frame * len(image), corners), (900, 700)
    sheet = cv2.warpPerspective(np.ones(image.shape), slant, size)[..., None]
    print_ = cv2.warpPerspective(image, slant, size, borderMode=cv2.BORDER_REPLICATE)[..., None]
    scene = cv2.resize(np.atleast_3d(desk) * np.ones(3), size) * (1 - sheet) + print_ * sheet
    light = cv2.resize(rng.uniform(0.6, 1, (4, 4)), size, interpolation=cv2.INTER_CUBIC)[..., None]
    seen = cv2.GaussianBlur(scene * light, (0, 0), 1) + rng.normal(0, 3, scene.shape)
    file = cv2.imencode(".jpg", seen.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 80])
    return cv2.imdecode(file[1], cv2.IMREAD_COLOR), cv2.perspectiveTransform(outline[None], slant)[
        0
    ]


def in_a_scene(rng: np.random.Generator, display: dict[str, Any]) -> Shown:
    desk = (data.coffee, data.chelsea, data.astronaut, data.brick)[rng.integers(4)]()
    return _photographed(rng, display, desk)


SETTINGS: dict[str, Callable[[np.random.Generator, dict[str, Any]], Shown]] = {
    "on a slide": on_a_slide,
    "beside its negative": beside_its_negative,
    "in a crowd": lambda _, display: _drawn(display, crowd=40, size=2 * display["size"]),
    "as a print in a photograph": in_a_scene,
    "of 4 to 7 arcs": lambda rng, d: _drawn(d, arcs=int(rng.integers(4, 8)), size=d["size"] + 200),
    "in 64 to 100 px": lambda rng, display: _drawn(display, size=int(rng.integers(64, 100))),
    "with sides bent by 20°": lambda rng, display: _drawn(display, bulge=rng.choice([-20, 20])),
}
