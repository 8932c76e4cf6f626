"""What changes a photograph and leaves its vessels as they are: disease, haze, light, cameras."""

import cv2
import numpy as np

from grouping.core.images import disc, similarity
from training.pictures.chance import Chance, blur, over, step

# Optical depths in red, green and blue.
LESIONS = {
    "haemorrhage": (0.4, 1, 0.6),
    "pigment": (1, 0.9, 0.5),
    "exudate": (-0.5, -1.4, -0.6),
    "cotton wool": (-0.3, -0.8, -1.2),
}


def smooth_field(rng: Chance, shape: tuple[int, ...], knots: int) -> np.ndarray:
    """(H, W, 1), with `knots` independent values across."""
    coarse = cv2.resize(
        rng.standard_normal((knots,) * 2, np.float32), (8 * knots,) * 2, None, 0, 0, 2
    )
    return cv2.resize(coarse, shape[1::-1])[..., None]


def diseased(rng: Chance, tones: np.ndarray, cover: np.ndarray, diameter: float) -> np.ndarray:
    """With dots, blots and flames of blood, pigment or exudate, which wide vessels lie over."""
    side = len(tones)
    for _ in range(rng.integers(1, 3)):
        depth = LESIONS[rng.choice(list(LESIONS), p=(0.5, 0.1, 0.25, 0.15))]
        size, length = diameter * rng.scale(0.003, 0.03), rng.choice([1.3, 2, 4])
        spots, centre = np.zeros((side, side), np.float32), rng.uniform(0, side, 2)
        for _ in range(int(rng.scale(3, 5 + 0.6 * diameter / size))):
            own = size * rng.scale(0.5, 1.8)
            box = (
                rng.normal(centre, side / 3),
                (own * rng.scale(1, length), own),
                rng.uniform(0, 180),
            )
            cv2.ellipse(spots, box, rng.uniform(0.5, 1), -1)  # type: ignore[call-overload]
        ragged = smooth_field(rng, spots.shape, int(np.clip(side / size * rng.scale(1, 3), 8, 90)))
        spots = blur(spots, min(size / 4, 4))[..., None]
        spots = step(spots * (1 + 0.35 * ragged) - 0.35, rng.uniform(0.25, 0.7))
        depths = np.array(depth, np.float32) * np.float32(rng.scale(0.1, 0.5))
        tones = tones * np.exp(-spots * (1 - 0.8 * cover[..., None]) * depths)
    return tones


def tessellated(rng: Chance, tones: np.ndarray, diameter: float) -> np.ndarray:
    """With the choroid's vessels showing through: pale between pigment, or red on the sclera."""
    half, grain = len(tones) // 2, diameter * rng.scale(0.008, 0.03)
    level = rng.field(grain, stretch=rng.scale(2, 7), side=half)
    sway = rng.field(3 * grain, channels=2, side=half) * np.float32(0.4 * grain)
    grid = np.dstack(np.meshgrid(*[np.arange(half, dtype=np.float32)] * 2))
    level = cv2.remap(level, grid + sway, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)  # type: ignore[call-overload]
    bands = blur(
        np.exp(-((level / np.float32(rng.uniform(0.35, 0.8))) ** 2)), rng.uniform(0.7, 1.5)
    )
    where = step(smooth_field(rng, tones.shape, 3) + 0.5, 1.5)
    bands = (cv2.resize(bands, tones.shape[1::-1])[..., None] - 0.5) * where
    depth = (
        (1, rng.uniform(0.4, 1.2), 0.3) if rng.maybe(0.6) else (rng.uniform(-0.2, 0.2), -1, -0.7)
    )
    return tones * np.exp(bands * np.array(depth, np.float32) * np.float32(rng.scale(0.06, 0.35)))


def blond(rng: Chance, tones: np.ndarray, cover: np.ndarray, diameter: float) -> np.ndarray:
    """With no pigment: the sclera shines through a mesh of choroid as dark as the vessels."""
    side, soft = len(tones), diameter * rng.uniform(0.0013, 0.003)

    def vessels(zoom: float) -> np.ndarray:
        matrix = similarity(zoom * rng.direction(), complex(*rng.uniform(0, side, 2)))
        return cv2.warpAffine(cover, matrix, (side, side), borderMode=cv2.BORDER_REFLECT)

    level = rng.field(diameter * rng.scale(0.003, 0.009), stretch=rng.scale(2, 5), side=side // 2)
    bands = np.exp(-((cv2.resize(level, (side, side)) / np.float32(rng.uniform(0.25, 0.6))) ** 2))
    mesh = sum(vessels(rng.uniform(0.5, 1)) for _ in range(5)) + np.float32(rng.random()) * bands
    depth = np.maximum(
        blur(np.minimum(mesh, 1), soft), blur(vessels(rng.uniform(1.5, 2.5)), 2 * soft)
    )
    sclera = (1 - depth[..., None]) * (1 - 0.6 * cover[..., None])
    sclera *= step(smooth_field(rng, tones.shape, 4) + 0.6, 1.5)
    light = np.array([rng.uniform(0, 0.5), 1, rng.uniform(0.3, 1)], np.float32)
    return tones * np.exp(sclera * light * np.float32(rng.scale(0.12, 0.5)))


def glossy(rng: Chance, tones: np.ndarray, cover: np.ndarray) -> np.ndarray:
    """With the sheen of a young eye: streaks of nerve fibres, and light beside the vessels."""
    streaks = rng.field(rng.scale(1, 3), stretch=rng.scale(2, 15), side=len(tones) // 2)
    streaks = cv2.resize(streaks, tones.shape[1::-1])[..., None]
    beside = blur(cover, rng.uniform(2, 6))[..., None] * (1 + 0.5 * streaks)
    sheen = (rng.uniform(0, 1) * beside + rng.uniform(0, 0.06) * streaks) * (1 - cover[..., None])
    sheen *= smooth_field(rng, tones.shape, 12).clip(0) * tones[..., 1].mean()
    return tones + sheen.clip(-0.01) * np.float32(rng.uniform(0.3, 1))


def defocused(rng: Chance, tones: np.ndarray, diameter: float) -> np.ndarray:
    """Far out of focus, where each point becomes a disc; and through media that scatter."""
    circle = disc(diameter * rng.uniform(0.002, 0.008)).astype(np.float32)
    tones = cv2.filter2D(tones, -1, circle / circle.sum())
    return over(tones, blur(tones, diameter * 0.005), np.array(rng.uniform(0, 0.5)))


def relit(rng: Chance, tones: np.ndarray, usual: np.ndarray) -> np.ndarray:
    """Through other media and light, in another camera's colours. `usual` is the retina's."""
    if rng.maybe(0.45):  # cataract, or glare from one side
        veil = rng.uniform(0, 0.5) + rng.uniform(0, 0.2) * smooth_field(rng, tones.shape, 3)
        glare = over(usual, usual.max(), np.array(rng.random() ** 2)).astype(np.float32)
        tones = over(tones, glare, veil.clip(0, 0.75))
    if rng.maybe(0.4):
        tones = tones * np.exp(rng.uniform(0, 0.4) * smooth_field(rng, tones.shape, 3))
    mixing = np.eye(3) + rng.choice([0, 0.05, 0.12]) * rng.normal(0.3, 1, (3, 3))
    mixing *= np.exp(rng.normal(0, (0.1, 0.17, 0.35)))[:, None]
    if rng.maybe(0.1):
        mixing = np.tile(rng.choice([(0, 1, 0), (0.3, 0.59, 0.11), (0.7, 0.3, 0)]), (3, 1))
    exposure = rng.scale(0.25, 0.8) if rng.maybe(0.6) else rng.uniform(0.7, 1.1)
    tones = cv2.transform(tones, mixing * exposure / (mixing @ usual).max())
    gammas = rng.scale(0.75, 1.35) * np.exp(rng.normal(0, 0.2 * (np.ptp(mixing[:, 0]) > 0), 3))
    return cv2.merge([cv2.pow(plane, g) for plane, g in zip(cv2.split(tones.clip(0, 1)), gammas)])


def recorded(rng: Chance, tones: np.ndarray, coarsest: float) -> np.ndarray:
    """Out of focus, on a sensor up to `coarsest` times as coarse, in a file, and enlarged again."""
    size = tones.shape[1::-1]
    if rng.maybe(0.55):
        tones = blur(tones, rng.uniform(0.3, 1.6 * coarsest))
    if rng.maybe(0.5):
        small = (round(size[0] / rng.uniform(1, coarsest)),) * 2
        tones = cv2.resize(tones, small, interpolation=cv2.INTER_AREA)
    grey = np.array_equal(tones[..., 0], tones[..., 1])
    if rng.maybe(0.7):
        noise = rng.standard_normal(
            (*tones.shape[:2], 1 if grey or rng.maybe(0.6) else 3), np.float32
        )
        noise = blur(noise, 0.7) * 2 if rng.maybe(0.5) else noise
        tones = tones + noise * np.float32(rng.scale(0.004, 0.03) * tones[..., 1].mean())
    if rng.maybe(0.15):
        tones = tones + rng.uniform(0.3, 1.2) * (tones - blur(tones, rng.uniform(1, 2)))
    levels = cv2.convertScaleAbs(tones.clip(0), alpha=255)
    if rng.maybe(0.45):
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(72, 98))]
        file = cv2.imencode(".jpg", levels[..., ::-1], quality)[1]
        levels = cv2.imdecode(file, cv2.IMREAD_COLOR_RGB)
    return cv2.resize(levels / np.float32(255), size, interpolation=cv2.INTER_CUBIC).clip(0)
