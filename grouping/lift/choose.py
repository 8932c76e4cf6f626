"""Read off an image which lift fits it, and apply that lift."""

from dataclasses import replace

import numpy as np

from grouping.core.errors import InputError
from grouping.core.images import grey_of, two_tone, unit_range
from grouping.lift.drawing import Drawing, find_ink, has_plain_ground
from grouping.lift.edges import gabor_edges, photograph_edges
from grouping.lift.gradients import gradient_fragments
from grouping.lift.layer import Layer
from grouping.lift.lines import line_fragments
from grouping.lift.masks import fill_pinholes, traceable_borders
from grouping.lift.model import Model
from grouping.lift.network import shipped_network
from grouping.lift.outlines import trace_outlines
from grouping.lift.patches import find_patches, is_field
from grouping.lift.pyramid import find_strands
from grouping.lift.scenes import odds_of_lines
from grouping.lift.shapes import part_shapes
from grouping.lift.strokes import drawn_lines
from grouping.lift.unseen import without_unseen

SIGNS = {"lines": 0, "dark-lines": -1, "bright-lines": 1}
BULKY = 0.04  # of the image's side: a line of this radius is tested for shading as shapes are
CLOSE_CALL = 1.5  # odds of lines against a scene, either way, within which the choice is flagged


def lift(
    image: np.ndarray,
    *,
    features: str = "auto",
    region: np.ndarray | None = None,
    model: Model | None = None,
) -> list[Layer]:
    """Lift an image to fragments of contour.

    Parameters
    ----------
    image : (H, W) or (H, W, 3) array
        Of finite numbers.
    features : str
        "auto" traces a mask or a drawing exactly, a scene by its edges, and all else by the
        network. `segment` lists the others.
    region : (H, W) bool array, optional
        Where to look.
    model : Model, optional
        Finds the lines in place of `features`.

    Returns
    -------
    list of Layer
        One for each kind of contour, with its `fragments` in px.

    Examples
    --------
    >>> [layer.name for layer in lift(np.eye(40, dtype=bool))]
    ['mask']
    """
    if region is not None and not region.any():
        return []
    image, seen, flags = without_unseen(image, region)
    first, *rest = [model.lift(image, seen)] if model else _layers(image, features, seen)
    left_out = 0 if seen is None or seen is region else int(np.count_nonzero(~seen))
    return [replace(first, flags=first.flags + flags, left_out=left_out), *rest]


def _layers(image: np.ndarray, features: str, region: np.ndarray | None) -> list[Layer]:
    forced, inked = features == "mask", features in ("auto", "mask")
    binary = two_tone(image, region) if inked else None
    if binary and (layers := _drawing(image, Drawing(*binary), region, forced=forced)):
        return layers
    tones = unit_range(image)
    plain = inked and not binary and (forced or has_plain_ground(tones, region))
    if plain and (layers := _drawing(tones, find_ink(tones, region), region, forced=forced)):
        return layers
    if features == "auto" or features in SIGNS:
        return [_lines_or_scene(tones, features, region)]
    if features == "edges":
        return [Layer("edges", "edges", photograph_edges(tones, region))]
    if features == "patches":
        return [Layer("patches", "patches", find_patches(grey_of(tones), region))]
    if features == "gabor":
        return [Layer("gabor", "edges", gabor_edges(grey_of(tones), region))]
    if features == "gradients":
        return [Layer("gradients", "edges", gradient_fragments(grey_of(tones), region))]
    raise InputError(
        f"the image holds too much texture to trace as {features}: "
        "limit the region, or take its edges as features"
    )


def _lines_or_scene(tones: np.ndarray, features: str, region: np.ndarray | None) -> Layer:
    sign = SIGNS.get(features, 0)
    # Where lines and the gaps between them look alike, the network takes the bright ones.
    strands = find_strands(shipped_network(), 1 - tones if sign < 0 else tones, region)
    odds = odds_of_lines(strands, tones, region) if features == "auto" else np.inf
    close = 1 / CLOSE_CALL < odds < CLOSE_CALL
    if odds < 1:
        flags = ("taken for a scene, though it has lines: try --features lines",) * close
        return Layer("edges", "edges", photograph_edges(tones, region), flags)
    flags = (
        "taken for a picture of lines, though it may be a scene: try --features edges",
    ) * close
    name = features if sign else "lines"
    return Layer(name, "learned", line_fragments(strands, tones, region, sign), flags)


def _drawing(
    image: np.ndarray, drawing: Drawing, region: np.ndarray | None, *, forced: bool
) -> list[Layer]:
    """The layers of ink on a plain ground; none if the image turns out to be something else."""
    drawing = drawing.within(region)
    faded = not forced and not drawing.bold and drawing.rough
    if faded or (borders := traceable_borders(drawing.ink)) is None:
        return []
    if not forced and is_field(borders):
        return [Layer("patches", "patches", find_patches(grey_of(unit_range(image)), region))]
    shapes, lines, depth = part_shapes(fill_pinholes(drawing.ink, borders), borders)
    if not (forced or _is_drawn(drawing, shapes, lines, float(depth.max()))):
        return []
    layers = [
        Layer("mask", "mask", drawn_lines(lines, depth, drawing), exact=drawing.tones is None)
    ]
    if shapes is not None:
        layers.append(Layer("outlines", "outlines", trace_outlines(shapes, drawing), exact=True))
    return layers


def _is_drawn(
    drawing: Drawing, shapes: np.ndarray | None, lines: np.ndarray, thickest: float
) -> bool:
    """Whether ink is paint on paper. Bold shapes may stand on a rough ground, and lines may not."""
    bulky = drawing.ink if thickest > BULKY * min(lines.shape) else shapes
    if bulky is not None and not drawing.is_paint(bulky):
        return False
    filled = shapes is not None and np.count_nonzero(shapes) > np.count_nonzero(lines)
    return bool(filled) or not drawing.rough
