"""Ink that is known to be lines, as fragments with the image's colour and contrast."""

from dataclasses import replace

import numpy as np

from grouping.core.images import at, colours_at
from grouping.lift.drawing import Drawing
from grouping.lift.fragments import Fragments
from grouping.lift.junctions import untangle
from grouping.lift.skeleton import trace_mask


def drawn_lines(lines: np.ndarray, depth: np.ndarray, drawing: Drawing) -> Fragments:
    """The `lines` among a drawing's ink; `depth` is their `padded_depth`."""
    fragments = untangle(trace_mask(lines, depth))
    points, footprint = fragments.points, fragments.footprint
    assert footprint is not None
    points = replace(points, strength=drawing.prominence(points))
    if drawing.tones is None:
        points = replace(points, sign=np.full(len(points), float(drawing.sign)))
    else:
        # A smoothed point of a thin line can lie beside its ink; its fragment's colour serves then.
        runs, inked = fragments.runs, at(drawing.ink, points.z)[:, None]
        colour = colours_at(drawing.tones, points.z)
        usual = runs.sum(colour * inked) / np.maximum(runs.sum(1 * inked), 1)
        colour = np.where(inked, colour, usual[runs.owner])
        points = replace(points, colour=colour, sign=drawing.sign_of(colour.mean(1), points.z))
    # With its pinholes, the ink shows which line passes under another.
    footprint = replace(footprint, ink=drawing.ink.view(np.uint8), tones=drawing.tones)
    return replace(fragments, points=points, footprint=footprint)
