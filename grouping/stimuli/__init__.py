"""Displays that come with their truth. Lengths are in pixels and angles in degrees.

>>> display = kanizsa(sides=4, support=0.6)
>>> display.image.shape, display.truth.points.shape
((512, 512), (4, 2))
"""

from grouping.stimuli.curves import bars, tangle
from grouping.stimuli.line_ends import abutting_grating, ehrenstein
from grouping.stimuli.paths import dash_path, gabor_path
from grouping.stimuli.polygons import kanizsa
from grouping.stimuli.records import Stimulus, Truth

__all__ = [
    "Stimulus",
    "Truth",
    "abutting_grating",
    "bars",
    "dash_path",
    "ehrenstein",
    "gabor_path",
    "kanizsa",
    "tangle",
]
