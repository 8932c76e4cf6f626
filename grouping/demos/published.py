"""The two experiments of the published model, repeated with its own methods on all points."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import grouping
from grouping import stimuli
from grouping.core.images import checked_image
from grouping.core.records import Points
from grouping.core.runs import neighbour_tree
from grouping.io.images import read_image
from grouping.kernels import make_kernel
from grouping.lift.choose import lift
from grouping.plot import style
from grouping.plot.colours import colour_of, css

SIDE, SUPPORT = 256, 0.7  # px of the Kanizsa display, and the share of its sides that is drawn
REACH_PX, SPREAD = 60.0, 0.05  # a long and narrow kernel, which favours straight edges in line
PATCH = np.s_[425:530, 470:580]  # of scikit-image's fundus photograph, where vessels cross
VESSELS, VESSEL_REACH_PX = 3, 25.0
ON_FIGURE_PX = 3.0


def published_figure() -> tuple[Figure, str]:
    """Write the figure, and say what the eigenvectors gave."""
    figure, (top, bottom) = style.panels(
        2, 4, "The published methods, on the affinity of all points"
    )
    finding = f"{_kanizsa(top)}; {_vessels(bottom)}."
    return figure, finding


def _kanizsa(panels: np.ndarray) -> str:
    display = stimuli.kanizsa(size=SIDE, support=SUPPORT)
    points = grouping.lift_gradients(display.image)
    kernel = make_kernel("fokker-planck", spread=SPREAD, position_blur=0.03, angle_blur=0.05)
    spectrum = grouping.leading_eigenpairs(
        grouping.point_affinity(points, kernel, reach=REACH_PX), 6
    )
    _lifted(panels, display.image, points, "Kanizsa triangle", "Lifted gradients")
    _weights(panels[2], display.image, points, spectrum.vectors[:, 0] ** 2, "Eigenvector 1")
    energy = np.square(spectrum.vectors).mean(1)
    _weights(panels[3], display.image, points, energy, "Eigenvectors 1 to 6: no gap is filled")
    on_figure = neighbour_tree(display.truth.curves[0]).query(points.xy)[0] < ON_FIGURE_PX
    return (
        f"{energy[on_figure].sum():.0%} of the first six eigenvectors lies on the triangle's "
        "drawn edges, and nothing closes it"
    )


def _vessels(panels: np.ndarray) -> str:
    patch = read_image(Path(str(files("skimage.data") / "retina.jpg")))[PATCH]
    points = lift(checked_image(patch), features="dark-lines")[0].fragments.points
    affinity = grouping.point_affinity(points, reach=VESSEL_REACH_PX)
    _lifted(panels, patch[..., 1], points, "Crossing vessels", "Lifted lines")
    vector = grouping.leading_eigenpairs(affinity, 1).vectors[:, 0]
    _weights(panels[2], patch[..., 1], points, vector**2, "Eigenvector 1")
    vectors = grouping.leading_eigenpairs(affinity, VESSELS, normalised=True).vectors
    clusters = grouping.cluster_points(vectors)
    colours = [css(colour_of(k + 1)) for k in clusters]
    _faded(panels[3], patch[..., 1], f"Spectral clustering into {VESSELS}")
    panels[3].scatter(*points.xy.T, c=colours, s=7)
    sizes = ", ".join(map(str, np.sort(np.bincount(clusters))[::-1]))
    return f"asked for {VESSELS} vessels, clustering gives groups of {sizes} points"


def _lifted(panels: np.ndarray, image: np.ndarray, points: Points, *titles: str) -> None:
    style.show(panels[0], image, titles[0])
    _faded(panels[1], image, f"{titles[1]}, with θ as the hue")
    panels[1].scatter(*points.xy.T, c=0.85 * style.orientation_colours(points.theta), s=5)


def _weights(axes: Axes, image: np.ndarray, points: Points, energy: np.ndarray, title: str) -> None:
    _faded(axes, image, title)
    order = np.argsort(energy)
    axes.scatter(
        points.xy[order, 0], points.xy[order, 1], c=np.sqrt(energy[order]), cmap="OrRd", vmin=0, s=7
    )


def _faded(axes: Axes, image: np.ndarray, title: str) -> None:
    style.show(axes, image, title, alpha=0.25)
    axes.autoscale(False)
