"""Units as a set of ImageJ's regions of interest."""

from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import numpy as np
from roifile import ROI_OPTIONS, ROI_TYPE, ImagejRoi

from grouping.core.records import Unit

STRIDE = 2  # points; fewer make a lighter file, and cut corners


def write_rois(path: Path, units: Sequence[Unit]) -> None:
    """A segmented line a unit, or a polygon if it is closed."""
    with ZipFile(path, "w") as archive:
        for unit in units:
            # ImageJ counts lines from the middle of the first pixel, and areas from its corner.
            points = np.concatenate([unit.points[:-1:STRIDE], unit.points[-1:]]) + 0.5 * unit.closed
            whole = (points + 0.5).astype(np.int32)
            (left, top), (right, bottom) = whole.min(0).tolist(), (whole.max(0) + 1).tolist()
            roi = ImagejRoi(
                roitype=ROI_TYPE.POLYGON if unit.closed else ROI_TYPE.POLYLINE,
                options=ROI_OPTIONS.SUB_PIXEL_RESOLUTION,
                name=f"unit-{unit.id}",
                left=left,
                top=top,
                right=right,
                bottom=bottom,
                n_coordinates=len(points),
                integer_coordinates=whole - (left, top),
                subpixel_coordinates=points,
            )
            archive.writestr(ZipInfo(f"{roi.name}.roi"), roi.tobytes())  # with no date
