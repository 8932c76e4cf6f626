"""Read off an image which lift fits it, and apply that lift."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from grouping.core.errors import InputError
from grouping.core.images import grey_of, reduced, resized, two_tone, unit_range
from grouping.lift.blocks import without_blocks
from grouping.lift.channels import merged
from grouping.lift.drawing import Drawing, find_ink, has_plain_ground
from grouping.lift.edges import gabor_edges, photograph_edges
from grouping.lift.gradients import gradient_fragments
from grouping.lift.grounds import find_grounds
from grouping.lift.layer import Layer
from grouping.lift.lines import line_fragments
from grouping.lift.masks import fill_pinholes, find_borders, traceable_borders
from grouping.lift.model import Model
from grouping.lift.network import shipped_network
from grouping.lift.outlines import trace_outlines
from grouping.lift.patches import UNIFORM, find_field, find_patches
from grouping.lift.pyramid import find_strands
from grouping.lift.scenes import odds_of_lines
from grouping.lift.shapes import part_shapes
from grouping.lift.strands import Strands
from grouping.lift.strokes import drawn_lines
from grouping.lift.unseen import without_unseen

SIGNS = {"lines": 0, "dark-lines": -1, "bright-lines": 1}
SEEN = 0.85  # of the length of soft ink
WHOLE = 0.97  # of a picture; if its grounds cover less, the rest is a scene
FIGURE = 3  # filled shapes, for which even a ground in a photograph is taken for paper
PREVIEW = 1 << 21  # pixels at which a large photograph is first searched for such a figure
CLOSE_CALL = 3.0  # odds of lines against a scene, either way, within which the choice is flagged


def lift(
    image: np.ndarray,
    *,
    features: str = "auto",
    region: np.ndarray | None = None,
    model: Model | None = None,
    planes: Sequence[np.ndarray] = (),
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
    planes : sequence of (H, W) arrays
        The channels that the image shows as colours. The network sees each alone.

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
    first, *rest = [model.lift(image, seen)] if model else _layers(image, planes, features, seen)
    left_out = (
        0
        if seen is None or seen is region
        else int(np.count_nonzero(~seen if region is None else seen ^ region))
    )
    return [replace(first, flags=first.flags + flags, left_out=left_out), *rest]


def _layers(
    image: np.ndarray, planes: Sequence[np.ndarray], features: str, region: np.ndarray | None
) -> list[Layer]:
    forced, inked = features == "mask", features in ("auto", "mask")
    binary = two_tone(image, region) if inked else None
    if binary and (layers := _drawing(image, Drawing(*binary), region, forced=forced)):
        # Only a filled shape can be the ground of others.
        if all(layer.style == "mask" for layer in layers):
            return layers
        return _on_grounds(unit_range(image), region, plain=True, forced=forced) or layers
    tones = _tones_of(image)
    learned = partial(_lines_or_scene, tones, planes, region)
    if inked and not binary and (layers := _inked(tones, region, learned, forced=forced)):
        return layers
    if features == "auto" or features in SIGNS:
        return [learned(features)]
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


def _tones_of(image: np.ndarray) -> np.ndarray:
    return without_blocks(unit_range(image))


def _lines_or_scene(
    tones: np.ndarray, planes: Sequence[np.ndarray], region: np.ndarray | None, features: str
) -> Layer:
    sign = SIGNS.get(features, 0)

    def strands_in(view: np.ndarray) -> Strands:
        # Where lines and the gaps between them look alike, the network takes the bright ones.
        return find_strands(shipped_network(), 1 - view if sign < 0 else view, region)

    alone = (strands_in(_tones_of(without_unseen(plane, region)[0])) for plane in planes)
    strands = reduce(merged, alone) if planes else strands_in(tones)
    # A microscope's channels show no scene, though nuclei or noise beside the fibres may look so.
    odds = odds_of_lines(strands, tones, region) if features == "auto" and not planes else np.inf
    close = 1 / CLOSE_CALL < odds < CLOSE_CALL
    if odds < 1:
        flags = ("taken for a scene, though it has lines: try --features lines",) * close
        return Layer("edges", "edges", photograph_edges(tones, region), flags)
    flags = (
        "taken for a picture of lines, though it may be a scene: try --features edges",
    ) * close
    name = features if sign else "lines"
    return Layer(name, "learned", line_fragments(strands, tones, region, sign), flags)


def _inked(
    tones: np.ndarray, region: np.ndarray | None, learned: Callable[[str], Layer], *, forced: bool
) -> list[Layer]:
    """The layers of a drawing in many tones; none if it is no drawing."""
    plain = forced or has_plain_ground(tones, region)
    if (layers := _on_grounds(tones, region, plain=plain, forced=forced)) or not plain:
        return layers
    layers = _drawing(tones, ink := find_ink(tones, region, None), region, forced=forced)
    soft = not forced and [layer.style for layer in layers] == ["mask"] and ink.glows
    return [_resolved(layers[0], learned("lines"))] if soft else layers


def _resolved(thinned: Layer, seen: Layer) -> Layer:
    """The network parts soft lines that thinning fuses. It must have seen what the ink shows."""
    points, runs = seen.fragments.points, seen.fragments.runs
    found = runs.sum(points.arc) @ (runs.mean(points.strength) > 0.5)
    return seen if found > SEEN * thinned.fragments.points.arc.sum() else thinned


def _on_grounds(
    tones: np.ndarray, region: np.ndarray | None, *, plain: bool, forced: bool
) -> list[Layer]:
    """The marks on several grounds, or on one that is not `plain`; and the edges between."""
    grounds = find_grounds(tones)
    if grounds is None:
        return []
    whole, several = grounds.covered.mean() > WHOLE, grounds.borders.any()
    if (plain and not several) or not (grounds.shapes >= FIGURE or (whole and grounds.quiet)):
        return []
    if not grounds.quiet and tones.shape[0] * tones.shape[1] > 2 * PREVIEW:
        small = reduced(tones, PREVIEW)[0]
        seen = None if region is None else resized(region, small.shape)
        if not _on_grounds(small, seen, plain=plain, forced=forced):
            return []
    covered, rest = grounds.regions(tones.shape)
    if region is not None:
        covered, rest = covered & region, rest & region
    if not covered.any():
        return []
    layers = _drawing(tones, find_ink(tones, covered, grounds), covered, forced=forced)
    filled = any(layer.style == "outlines" for layer in layers)
    if not layers or not (filled or grounds.quiet):
        return []
    if several or not whole:
        layers.append(Layer("edges", "edges", photograph_edges(tones, rest), exact=True))
    return layers


def _drawing(
    image: np.ndarray, drawing: Drawing, region: np.ndarray | None, *, forced: bool
) -> list[Layer]:
    """The patches, lines and shapes of the ink; none if it turns out to be something else."""
    drawing = drawing.within(region)
    faded = not forced and not drawing.bold and drawing.rough
    stripes = None if forced else drawing.stripes
    if (faded and stripes is None) or (borders := traceable_borders(drawing.ink)) is None:
        return []
    patches, pieces = [], borders if stripes is None else find_borders(stripes)
    if not forced and (field := find_field(pieces, drawing.ink.shape)) is not None:
        field = field if region is None else field & region
        marks = find_patches(grey_of(unit_range(image)), field)
        patches, others = [Layer("patches", "patches", marks)], drawing.within(~field)
        if np.count_nonzero(others.ink) < (1 - UNIFORM) * np.count_nonzero(drawing.ink):
            return patches
        drawing = others
        borders = find_borders(drawing.ink)
    if faded:
        return []
    fringed, drawing = drawing, drawing.without_fringes()
    borders = borders if drawing is fringed else find_borders(drawing.ink)
    ink = fill_pinholes(drawing.ink, borders)
    shapes, lines, depth = part_shapes(ink, borders, thorough=forced or not fringed.rough)
    if not (forced or _is_drawn(fringed, shapes, lines)):
        return []
    exact = drawing.tones is None
    layers = [Layer("mask", "mask", drawn_lines(lines, depth, drawing), exact=exact)]
    if shapes is not None:
        layers.append(Layer("outlines", "outlines", trace_outlines(shapes, drawing), exact=True))
    return layers + patches


def _is_drawn(drawing: Drawing, shapes: np.ndarray | None, lines: np.ndarray) -> bool:
    """Whether ink is paint on paper. Bold shapes may stand on a rough ground, and lines may not."""
    if shapes is not None and not drawing.is_paint(shapes):
        return False
    filled = shapes is not None and np.count_nonzero(shapes) > np.count_nonzero(lines)
    return bool(filled) or not drawing.rough
