"""Smooth a picture that was enlarged by repeating its pixels, whose steps would pass for detail."""

import cv2
import numpy as np

SMALLEST_PX = 3  # of a block; smaller ones do no harm
FEWEST = 20  # blocks in a row, each way. Fewer are the sides of shapes.
SCAN = 256  # rows or columns, at most, by which the blocks are found


def without_blocks(tones: np.ndarray) -> np.ndarray:
    """As if it had been enlarged by interpolation."""
    if (wide := _block_width(tones)) and (high := _block_width(tones.swapaxes(0, 1))):
        return cv2.blur(tones, (wide | 1, high | 1))  # an even side would shift it
    return tones


def _block_width(tones: np.ndarray) -> int:
    """0 unless the tones change only at every so many columns."""
    rows = np.atleast_3d(tones)[:: len(tones) // SCAN + 1]
    widths = np.diff(np.flatnonzero((rows[:, 1:] != rows[:, :-1]).any(0).any(1)))
    if len(widths) < FEWEST or (least := int(widths.min())) < SMALLEST_PX:
        return 0
    return least if np.count_nonzero(widths <= least + 1) >= max(FEWEST, len(widths) / 2) else 0
