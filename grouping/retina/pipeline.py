"""`analyse`: the stages from a photograph or a mask to measured vessels, in order."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from grouping.core.choices import METHODS
from grouping.core.errors import InputError
from grouping.core.images import at, between, unmasked
from grouping.core.options import one_of
from grouping.core.records import with_unit
from grouping.core.threads import opencv_within_limit
from grouping.curves.labels import painted
from grouping.lift.fragments import Fragments
from grouping.lift.model import Model
from grouping.retina import faults
from grouping.retina.calibre import measure_calibres
from grouping.retina.disc import find_disc
from grouping.retina.field import diameter_of
from grouping.retina.kinds import evidence_in_map, evidence_in_photo, evidence_in_widths
from grouping.retina.lines import Lines, vessel_lines
from grouping.retina.measures import follow, measure_forks, measure_vessels
from grouping.retina.network import Method, link_vessels, part_at_disc, trace_vessels
from grouping.retina.paint import kind_image
from grouping.retina.quality import TOO_LOW, rate_quality
from grouping.retina.records import ARTERY, UNKNOWN, VEIN, Retina
from grouping.retina.regions import region_rows
from grouping.retina.remarks import flags_of, notes_of
from grouping.retina.scene import Scene, read_scene
from grouping.retina.summary import completed, summarise_landmarks, summarise_vessels
from grouping.retina.tables import as_units, junction_rows, vessel_rows
from grouping.retina.trees import assemble_trees, find_crossings, with_kinds

# The say of our mask in a width. The network's own run low; more would flatten real differences.
OF_MASK = 0.4


@opencv_within_limit()
def analyse(
    photo: ArrayLike | None = None,
    mask: ArrayLike | None = None,
    *,
    av: ArrayLike | None = None,
    disc: ArrayLike | None = None,
    fov: ArrayLike | None = None,
    model: Model | None = None,
    pixel_size_um: float | None = None,
    method: str | Method = "two-level",
    kinds: Mapping[int, str] | None = None,
) -> Retina:
    """Find, group and measure the vessels of a fundus photograph, of a vessel mask, or of both.

    Parameters
    ----------
    photo : (H, W) or (H, W, 3) array_like, optional
    mask : (H, W) array_like, optional
        Binary, or a probability map.
    av : (H, W, 3) or (H, W) array_like, optional
        Red arteries and blue veins, or the values 1 and 2.
    disc, fov : (H, W) array_like, optional
        Masks of the optic disc and of the field of view.
    model : Model, optional
        Finds the photograph's vessels in place of the shipped network.
    pixel_size_um : float, optional
        The side of a pixel, which adds columns in micrometres.
    method : {"two-level", "eigenvectors", "clustering"}
        The spectral step, as in `segment`.
    kinds : dict, optional
        Corrections: "artery", "vein" or "unknown", by a vessel's id. Its branches follow.

    Returns
    -------
    Retina
        Images of the size of the input, and the rows of the tables.

    References
    ----------
    Knudtson and others (2003), for the calibres, in the bibliography of the manual.

    Examples
    --------
    >>> mask = np.zeros((100, 100), bool)
    >>> mask[48:53, 5:95] = mask[5:95, 48:53] = True
    >>> [junction["kind"] for junction in analyse(mask=mask).junctions]
    ['crossing']
    """
    if pixel_size_um is not None and not 0 < pixel_size_um < math.inf:
        raise InputError(f"the pixel size must be a positive length, not {pixel_size_um}")
    given = {"photograph": photo, "mask": mask, "artery/vein map": av, "disc mask": disc}
    method = method if isinstance(method, Method) else Method(name=method)
    one_of("method", method.name, METHODS)
    fov = unmasked(photo) if fov is None else fov
    scene = read_scene(given | {"field mask": fov}, model)
    retina = scene.original and _analyse_scene(scene.original, method, {})
    if scene.original and retina and _is_unedited(scene, retina):
        retina = _analyse_scene(scene.original, method, kinds) if kinds else retina
    else:
        retina = _analyse_scene(scene, method, kinds or {})
    return replace(
        retina,
        vessels=[with_unit(row, pixel_size_um) for row in retina.vessels],
        regions=[with_unit(row, pixel_size_um) for row in retina.regions],
        summary=completed(retina.summary, pixel_size_um),
    )


def _is_unedited(scene: Scene, ours: Retina) -> bool:
    """Whether the user's maps are those that we saved. They then say nothing new."""
    kinds = (ours.kinds == ARTERY).view(np.int8) - (ours.kinds == VEIN).view(np.int8)
    same_kinds = scene.kinds is None or np.array_equal(scene.kinds, kinds)
    return same_kinds and np.array_equal(scene.mask, ours.mask)


def _analyse_scene(scene: Scene, method: Method, kinds: Mapping[int, str]) -> Retina:
    shape, diameter = scene.mask.shape, scene.diameter
    if not 0 < np.count_nonzero(scene.mask) <= faults.DENSEST * scene.mask.size:
        return _unusable(scene, "it is too dense" if scene.mask.any() else "no vessels were found")
    fragments = trace_vessels(scene.mask)
    if not 0 < len(fragments) <= faults.MOST_FRAGMENTS:
        return _unusable(scene, "it is speckled" if len(fragments) else "no vessels were found")
    if scene.disc is None and scene.sight is None:
        scene = replace(scene, disc=find_disc(fragments.points, diameter))
    if (disc := scene.disc) is not None:
        fragments = part_at_disc(fragments, disc)

    evidence = _kind_evidence(scene, fragments)
    artery = evidence_in_widths(fragments, diameter) if evidence is None else evidence
    network = link_vessels(fragments, artery, disc, diameter, method=method)
    lines, pixels, vessel = vessel_lines(network, disc)
    if not len(lines):
        return _unusable(scene, "no vessels were found")
    signs = faults.odd_signs(scene, lines)
    if fault := faults.fault_of(scene, lines, signs):
        return _unusable(scene, fault)
    drawn = scene.mask.ravel()[pixels]  # pinholes were filled for tracing
    pixels, vessel = pixels[drawn], vessel[drawn]
    lines, trees = assemble_trees(lines, disc, network.unit, kinds_known=evidence is not None)
    kind = np.sign(lines.artery).astype(np.intp) * (evidence is not None)
    if kinds:
        lines, trees, kind = with_kinds(lines, trees, kind, kinds)
    crossings = find_crossings(lines, trees, network.unit)
    labels = painted(shape, pixels, vessel + 1)
    mask = scene.mask if scene.source == "mask" else labels > 0  # our own specks are dropped

    lines = _with_seen_widths(lines, scene)
    course, forks = follow(lines, diameter), measure_forks(lines, trees)
    quality = rate_quality(scene, lines)
    # The capillaries of an angiogram would pass for noise.
    poor = scene.source not in ("mask", "angiogram") and quality.get("quality", 1) < TOO_LOW
    calibres = measure_calibres(lines, trees, kind * (not poor), scene)
    rows = vessel_rows(lines, trees, kind, measure_vessels(lines, course) | calibres.shares)
    summary = summarise_landmarks(disc, scene.fovea) | quality
    summary |= {"field_diameter_px": diameter_of(scene.field), "vessels_from": scene.source}
    regions = []
    if not poor:
        density = np.count_nonzero(mask & scene.field) / np.count_nonzero(scene.field)
        summary |= summarise_vessels(lines, course, kind, forks["angle_deg"], diameter)
        summary |= {"density": density, "trees": int(trees.tree.max()) + 1}
        summary |= {"crossings": len(crossings.z)} | calibres.columns
        regions = region_rows(scene, lines, course, trees, kind, forks["angle_deg"], labels)
    return Retina(
        mask=mask,
        labels=labels,
        kinds=kind_image(mask, pixels, vessel, lines, kind, crossings),
        field=scene.field,
        disc=disc,
        fovea=None if scene.fovea is None else (scene.fovea.real, scene.fovea.imag),
        units=as_units(lines, rows),
        vessels=rows,
        junctions=junction_rows(lines, trees, forks, crossings),
        regions=regions,
        summary=summary,
        flags=(*flags_of(scene, lines, signs, quality if poor else None), *calibres.flags),
        notes=notes_of(scene, kinds_known=evidence is not None),
        graph=network.graph,
    )


def _kind_evidence(scene: Scene, fragments: Fragments) -> np.ndarray | None:
    if scene.kinds is not None:
        return evidence_in_map(fragments, scene.kinds)
    if scene.sight is None or scene.sight.angiogram:
        return None
    return evidence_in_photo(fragments, scene.sight, scene.diameter)


def _with_seen_widths(lines: Lines, scene: Scene) -> Lines:
    """Widths as the photograph shows them, wherever the outline is ours and not a user's."""
    sight, ours = scene.sight, lines.clear
    if sight is None or (scene.source in ("mask", "model") and scene.redrawn is None):
        return lines
    if scene.redrawn is not None:
        ours = ours & ~at(scene.redrawn, lines.z)
    width = sight.pixel * np.exp(between(sight.log_width, sight.places(lines.z)))
    width *= (lines.width / width) ** OF_MASK
    return replace(lines, width=np.where(ours, width, lines.width))


def _unusable(scene: Scene, fault: str) -> Retina:
    """No vessels and no numbers. A user's mask is kept as it is."""
    what = "vessel mask" if scene.source == "mask" else "fundus picture"
    mask = scene.mask & (scene.source == "mask")
    labels = np.zeros(mask.shape, np.int32)
    kinds, flags = mask * np.uint8(UNKNOWN), (f"not a usable {what}: {fault}",)
    images = mask, labels, kinds, scene.field
    return Retina(*images, None, None, (), [], [], [], {}, flags, (), None)
