"""Random numbers, colours and fields. Positions are complex numbers, x + iy."""

import cv2
import numpy as np

SIDE = 160  # px, of a picture
PLACES = (np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]).astype(np.complex64)


class Chance(np.random.Generator):
    """A seeded generator that also draws what pictures are made of."""

    def __init__(self, seed: int | list[int]) -> None:
        super().__init__(np.random.SFC64(seed))

    def maybe(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """Uniform in its logarithm."""
        return low * (high / low) ** self.random()

    def sign(self, positive: float = 0.5) -> int:
        return 1 if self.maybe(positive) else -1

    def pick(self, **weights: float) -> str:
        total = np.cumsum(list(weights.values()))
        return list(weights)[np.searchsorted(total, self.random() * total[-1])]

    def place(self, margin: float = 0.0) -> complex:
        return complex(*self.uniform(-margin, SIDE + margin, 2))

    def direction(self) -> complex:
        return complex(np.exp(2j * np.pi * self.random()))

    def colour(self, saturation: float | None = None) -> np.ndarray:
        saturation = self.random() ** 0.7 if saturation is None else saturation
        hue = self.random(3)
        hue = (hue - hue.min()) / np.ptp(hue)
        return (self.uniform(0.08, 1) * (1 - saturation * hue)).astype(np.float32)

    def wave(self, count: int, period: float) -> np.ndarray:
        """`count` smooth values of deviation near 1, which forget each other within `period`."""
        period = max(period, 1.0)
        knots = self.standard_normal((1, int(count / period) + 4), np.float32)
        smooth = cv2.resize(knots, (int(knots.size * period), 1), interpolation=cv2.INTER_CUBIC)[0]
        return smooth[self.integers(len(smooth) - count) :][:count]

    def field(
        self, grain: float, *, stretch: float = 1.0, channels: int = 1, side: int = SIDE
    ) -> np.ndarray:
        """(side, side, channels) of the same, with blobs `grain` px wide and `stretch` as long."""
        grain = max(grain, 1.0)
        knots = int(1.45 * side / grain) + 6
        noise = self.standard_normal((knots, int(knots / stretch) + 6, channels), np.float32)
        turn = self.direction()
        matrix = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]]) / grain
        matrix[0] /= stretch
        shift = np.array(noise.shape[1::-1]) / 2 - matrix.sum(1) * side / 2
        how = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        field = cv2.warpAffine(noise, np.column_stack([matrix, shift]), (side, side), flags=how)
        return np.atleast_3d(blur(field, min(grain / 5, 3)) if grain > 8 else field)

    def fractal(self, finest: float, coarsest: float, stretch: float = 1.0) -> np.ndarray:
        """A sum of three fields, with a random slope of the spectrum."""
        grains = np.geomspace(finest, coarsest, 3)
        weights = grains ** self.uniform(-0.2, 1)
        weights /= np.linalg.norm(weights)
        return np.sum(
            [float(w) * self.field(g, stretch=stretch) for g, w in zip(grains, weights)], axis=0
        )


def blur(image: np.ndarray, sigma: float) -> np.ndarray:
    return cv2.GaussianBlur(image, (0, 0), sigma).reshape(image.shape)


def over(below: np.ndarray, above: np.ndarray | float, cover: np.ndarray) -> np.ndarray:
    return below + (above - below) * np.atleast_3d(cover).astype(np.float32)


def step(distance: np.ndarray, softness: float = 1.0) -> np.ndarray:
    """From 0 to 1, over `softness` px where the distance passes 0."""
    return np.clip(distance / softness + 0.5, 0, 1)
