"""An animation of cortical activity that grows from noise into the leading eigenvector."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from PIL import Image

from grouping.core.records import Points, as_xy
from grouping.plot.colours import BLUE, VERMILION, css
from grouping.plot.explain import SIGNED
from grouping.plot.explain_scene import Scene, draw_shaded
from grouping.plot.explain_sheet import Sheet
from grouping.plot.panels import Panel

FRAME_MS, LAST_FRAME_MS = 100, 2000
FAINTEST = 0.003  # activity; less is not magnified further, so that a dying pattern fades


def likeness(activity: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """The absolute cosine between each frame of activity and a unit vector."""
    return np.abs(activity @ vector) / np.maximum(np.linalg.norm(activity, axis=1), 1e-300)


def draw_mean_field(
    image: np.ndarray,
    points: Points,
    activity: np.ndarray,
    times: np.ndarray,
    vector: np.ndarray,
    title: str,
    path: Path,
) -> list[Panel]:
    """Write a GIF of `activity` (frame, point) by the eigenvector, and its last frame as PNG."""
    scene, sheet = Scene.of(image, points), Sheet(2, 2, title)
    dashes = scene.dashes(points, 14)
    scene.frame(sheet.panel(0, 0, "Stimulus", "One oriented point a patch"), scene.picture)
    live = sheet.panel(
        0, 1, "Activity", f"From noise; a frame is scaled to its peak, if over {FAINTEST}"
    )
    scene.frame(live)
    bars = LineCollection(list(as_xy(dashes).reshape(-1, 2, 2)), cmap=SIGNED, clim=(-1, 1))
    bars.set(linewidth=3, capstyle="round", animated=True)
    live.add_collection(bars, autolim=False)
    still = sheet.panel(1, 1, "Leading eigenvector", "Of the point affinity; its sign is arbitrary")
    scene.frame(still)
    signed = vector * (1 if activity[-1] @ vector >= 0 else -1)
    draw_shaded(still, dashes, signed / np.abs(vector).max(), SIGNED, 3, lowest=-1)

    peak = np.abs(activity).max(1)
    course = sheet.plot(1, 0, "Symmetry breaking", "da/dt = −a + tanh(μ A a)", "time constants", "")
    course.plot(times, likeness(activity, vector), color=css(VERMILION), lw=2.5)
    course.plot(times, peak, color=css(BLUE), lw=2.5)
    names = ["cosine with the eigenvector", "peak activity"]
    course.legend(names, loc="upper right", bbox_to_anchor=(1, 0.9), frameon=False, fontsize=12)
    course.set(xlim=(0, times[-1]), ylim=(0, 1.02))
    now = course.axvline(0, color="0.3", animated=True)

    canvas = FigureCanvasAgg(sheet.figure)
    canvas.draw()
    ground, frames = canvas.copy_from_bbox(sheet.figure.bbox), []
    for time, values in zip(times, activity / np.maximum(peak, FAINTEST)[:, None]):
        canvas.restore_region(ground)
        bars.set_array(values)
        now.set_xdata([time, time])
        live.draw_artist(bars)
        course.draw_artist(now)
        frames.append(Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB"))
    frames[-1].save(path.with_suffix(".png"), compress_level=3)
    frames = _write_gif(path, frames)
    last, across = path.with_suffix(".png").name, frames[0].width
    given, moving, leading, plot = (
        replace(p, file=last, across=across) for p in sheet.figure.panels
    )
    return [given, _strip(moving, frames, path), _strip(plot, frames, path), leading]


def _strip(panel: Panel, frames: list[Image.Image], path: Path) -> Panel:
    """A panel's frames in one picture, which a page can pause as it cannot a GIF."""
    left, top, width, height = panel.box
    rows = [np.asarray(frame)[top : top + height, left : left + width] for frame in frames]
    strip, name = (
        Image.fromarray(np.vstack(rows)),
        f"{path.stem}-{panel.title.split()[0].lower()}.png",
    )
    strip.putpalette(frames[0].getpalette() or [])
    strip.save(path.with_name(name), compress_level=1)
    return replace(panel, box=(0, 0, width, height), file=name, across=width, frames=len(frames))


def _write_gif(path: Path, frames: list[Image.Image]) -> list[Image.Image]:
    """With one palette for all frames, so that what stands still is stored once."""
    both = Image.fromarray(np.vstack([np.asarray(frames[k]) for k in (0, -1)])[::3, ::3])
    palette = both.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    # Pillow looks colours up by their leading bits, which tints the paper.
    colours = np.reshape(np.array(first.getpalette(), np.uint8), (-1, 3))
    colours[np.asarray(first)[0, 0]] = 255
    for frame in (first, *rest):
        frame.putpalette(colours.tobytes())
    durations = [FRAME_MS] * len(rest) + [LAST_FRAME_MS]
    first.save(path, save_all=True, append_images=rest, duration=durations, loop=0, optimize=False)
    return [first, *rest]
