"""Estimate the white noise in a picture (after Ponomarenko and others)."""

import numpy as np

_SIDE = 8  # px, of a patch
_PATCHES = 4000  # sampled from the picture
_FLATTEST = 0.08  # share of them that is measured: more is steadier, but takes texture for noise
_GRAINY = 0.3  # share of them that must show any grain; with fewer it is a drawing, without noise
_UNCLIPPED = 0.2  # share of those that is kept at least, where clipping has cut the noise short


def estimate_noise(image: np.ndarray) -> float:
    """The noise's standard deviation in a grey or colour image; 0 if that is too small to tell.

    Patches are chosen for having little at low frequencies and measured at high ones. White noise
    is independent between the two, so the choice avoids texture without favouring quiet noise.
    """
    planes = np.atleast_3d(image)
    if min(planes.shape[:2]) < _SIDE:
        return 0.0
    windows = np.lib.stride_tricks.sliding_window_view(planes, (_SIDE, _SIDE), axis=(0, 1))
    places = np.random.default_rng(0).integers(windows.shape[:3], size=(_PATCHES, 3))
    patches = windows[tuple(places.T)].reshape(_PATCHES, -1)

    grainy = np.count_nonzero(patches[:, 1:] != patches[:, :-1], axis=1) > 0.6 * _SIDE**2
    if grainy.mean() < _GRAINY:
        return 0.0
    patches = patches[grainy]
    clipped = np.count_nonzero((patches == patches.min()) | (patches == patches.max()), axis=1)
    patches = patches[clipped <= np.quantile(clipped, _UNCLIPPED)]

    steps = np.arange(_SIDE)
    cosines = np.cos(np.pi * steps[:, None] * (steps + 0.5) / _SIDE)
    cosines /= np.linalg.norm(cosines, axis=1, keepdims=True)
    power = np.subtract(patches, patches[:, :1], dtype=float) @ np.kron(cosines, cosines).T
    power *= power
    frequency = np.add.outer(steps, steps).ravel()
    texture = power @ ((frequency > 0) & (frequency < _SIDE))
    flattest = np.argsort(texture)[: round(_FLATTEST * len(patches))]
    return float(np.sqrt(np.median(power[flattest][:, frequency >= _SIDE].mean(axis=0))))
