"""The figure of `vgroup demo retina`, on the photograph that scikit-image ships."""

from importlib.resources import files
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle

from grouping.core.images import resized
from grouping.io.images import read_image
from grouping.plot import style
from grouping.plot.colours import css
from grouping.plot.retina import JUNCTION_COLOURS, layers_of
from grouping.plot.view import Layer
from grouping.retina import Retina, analyse
from grouping.retina.regions import ZONE_B

SIDE = 800  # px; more than a panel shows, and takes longer


def retina_figure() -> Figure:
    """A fundus photograph becomes single vessels, trees, arteries and veins."""
    photo = resized(read_image(Path(str(files("skimage.data") / "retina.jpg"))), (SIDE, SIDE))
    retina = analyse(photo)
    summary, layers = retina.summary, {layer.name: layer for layer in layers_of(retina)}
    vessels, trees, kinds = (layers[name] for name in ("vessels", "trees", "kinds"))
    figure, axes = style.panels(1, 4, "From a fundus photograph to vessels, trees and kinds")
    style.show(axes[0, 0], photo, "Photograph")
    titles = (
        f"{summary['vessels']} vessels and their crossings",
        "Trees, away from the disc",
        "Arteries and veins" + (f": AVR {summary['avr']:.2f}" if summary["avr"] else ""),
    )
    for panel, layer, title in zip(axes[0, 1:], (vessels, trees, kinds), titles):
        style.show(panel, photo[..., 1], title, vmin=0, vmax=400)
        panel.autoscale(False)
        _draw_vessels(panel, retina, layer)

    crossings = [(j["x"], j["y"]) for j in retina.junctions if j["kind"] == "crossing"]
    ring = {"facecolors": "none", "edgecolors": css(JUNCTION_COLOURS["crossing"])}
    axes[0, 1].scatter(*np.reshape(crossings, (-1, 2)).T, s=22, linewidths=0.7, zorder=3, **ring)
    if disc := retina.disc:
        for panel, radii, line in ((axes[0, 2], (1,), "-"), (axes[0, 3], ZONE_B, ":")):
            for radius in np.multiply(radii, disc.radius):
                panel.add_patch(Circle((disc.x, disc.y), radius, fill=False, ec="white", ls=line))
    if retina.fovea:
        axes[0, 2].plot(*retina.fovea, "+", color="white", markersize=9)
    handles = [Line2D([], [], color=css(colour)) for colour in kinds.legend.values()]
    below = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "ncols": len(handles)}
    axes[0, 3].legend(handles, kinds.legend, fontsize=8, frameon=False, borderaxespad=0, **below)
    return figure


def _draw_vessels(panel: Axes, retina: Retina, layer: Layer) -> None:
    panel.add_collection(
        LineCollection(
            [unit.points for unit in retina.units],
            colors=[css(colour) for colour in layer.colours],
            linewidths=[0.3 * (unit.width or 1) for unit in retina.units],
        )
    )
