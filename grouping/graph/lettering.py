"""Tell the strokes of text, whose ends stop where they are drawn to, from those of figures."""

import numpy as np

from grouping.core.records import as_xy
from grouping.core.runs import components, neighbour_tree
from grouping.lift.fragments import Fragments

LARGEST = 22.0  # widths across a letter, or two that touch
CROOKED = 1.25  # the length of its strokes over its size; a dash or a piece of a curve has 1
NESTED, BESIDE = 0.25, 1.6  # sizes between the middles of two letters of a word
FEWEST, SHARE = 3, 0.4  # crooked marks in a word, and their share of all its marks
NEIGHBOURS = 4


def lettering(fragments: Fragments) -> np.ndarray:
    """Whether each fragment is part of a row of small marks, many of which are crooked."""
    runs, z, count = fragments.runs, fragments.points.z, len(fragments)
    short = fragments.mass < 3 * LARGEST * (runs.mean(fragments.points.width) + 0.5)
    if np.count_nonzero(short & ~fragments.held.all(1)) < 2 * FEWEST:
        return np.zeros(count, bool)
    held = np.flatnonzero(fragments.junction >= 0)
    mark = components(count + len(fragments.centre), held // 2, count + fragments.junction[held])
    mark = np.unique(mark[:count], return_inverse=True)[1]
    low, high = np.full((2, 2, mark.max() + 1), np.inf) * [[[1]], [[-1]]]
    for axis, values in enumerate((z.real, z.imag)):
        np.minimum.at(low[axis], mark, runs.min(values))
        np.maximum.at(high[axis], mark, runs.max(values))
    length = np.bincount(mark, runs.sum(fragments.points.arc))
    width = np.bincount(mark, runs.sum(fragments.points.arc * fragments.points.width)) / length
    span, size = np.hypot(*(high - low)), (high - low).max(0) + width
    crooked = (length > CROOKED * span + 1) | (np.bincount(mark) > 1)
    small = np.flatnonzero(size < LARGEST * (width + 0.5))
    if np.count_nonzero(crooked[small]) < FEWEST:
        return np.zeros(count, bool)

    middle = ((1, 1j) @ (low + high) / 2)[small]
    ranks = range(2, min(NEIGHBOURS + 1, len(small)) + 1)
    near = neighbour_tree(as_xy(middle)).query(as_xy(middle), ranks)[1]
    apart = np.abs(middle[near] - middle[:, None])
    larger = np.maximum(size[small, None], size[small][near])
    nested = apart < NESTED * larger
    beside = ~nested & (apart < BESIDE * larger)
    crooked[small] &= ~(nested & crooked[small][near]).any(1)  # arcs within arcs are no letters
    one, rank = np.nonzero(beside)
    word = components(len(small), one, near[one, rank])
    letters = np.bincount(word, crooked[small])
    text = np.zeros(len(size), bool)
    text[small] = ((letters >= FEWEST) & (letters > SHARE * np.bincount(word)))[word]
    # Where most marks are letters, a crooked one of their size is one too, with its scraps.
    if 2 * text.sum() > len(text):
        text |= crooked & (size <= size[text].max())
        text[small] |= (beside & text[small][near]).any(1)
    return text[mark]
