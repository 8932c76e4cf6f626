"""A model from `vgroup train`, which finds lines in place of the shipped network."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grouping.core.errors import InputError
from grouping.core.images import checked_image, resized_to, unit_range, zoomed
from grouping.lift.layer import Layer
from grouping.lift.lines import line_fragments
from grouping.lift.network import Network
from grouping.lift.pyramid import find_strands
from grouping.lift.skeleton import padded_depth
from grouping.lift.unseen import without_unseen

WIDE_PX = 12.0  # a picture is halved for `probabilities` until nine lines in ten are thinner
DEEP_PX = 2.1  # from the edge of a line in the halved picture; deeper ones are seen better there


class Model(ABC):
    """A detector of lines, from `grouping.learn.train` or `grouping.io.models.read_model`."""

    lateral: str  # "none", "recurrent" or "kernel"
    training: Mapping[str, Any]  # how it was made, for the record

    def probabilities(self, image: ArrayLike, *, zoom: float | None = None) -> np.ndarray:
        """The chance that each pixel is on a line.

        Parameters
        ----------
        image : (H, W) or (H, W, 3) array_like
        zoom : float, optional
            The network sees the image enlarged by this, above 0 and at most 4. By default it is
            read off the widths of the lines.

        Returns
        -------
        (H, W) float32 array

        Examples
        --------
        >>> from grouping.lift.network import shipped_network
        >>> model = LineModel(shipped_network(), "none")
        >>> model.probabilities(np.zeros((20, 30))).shape
        (20, 30)
        """
        if zoom is not None and not 0 < zoom <= 4:
            raise InputError(f"zoom must be above 0 and at most 4, not {zoom}")
        pixels = checked_image(image)
        chances = resized_to(self._chances(pixels, zoom), pixels.shape)
        return chances.clip(0, 1, out=chances)

    @abstractmethod
    def lift(self, image: np.ndarray, region: np.ndarray | None) -> Layer:
        """The lines of a checked image inside `region`."""

    @abstractmethod
    def _chances(self, image: np.ndarray, zoom: float | None) -> np.ndarray:
        """The probabilities, at the size that they were found at."""


@dataclass(frozen=True, eq=False)
class LineModel(Model):
    """The shipped network, trained further."""

    network: Network
    lateral: str
    training: Mapping[str, Any] = field(default_factory=dict)

    def lift(self, image: np.ndarray, region: np.ndarray | None) -> Layer:
        tones = unit_range(image)
        strands = find_strands(self.network, tones, region, resizing=False)
        return Layer("model", "learned", line_fragments(strands, tones, region))

    def _chances(self, image: np.ndarray, zoom: float | None) -> np.ndarray:
        tones = unit_range(without_unseen(image, None)[0])
        if zoom is not None:
            return self.network.cover(zoomed(tones, zoom))
        points = find_strands(self.network, tones, None, resizing=False).resampled().points
        zoom = zoom_for(points.width, points.strength**2)
        # The widths of wide lines come out low, so the next halving has a say.
        fine, coarse = (self.network.cover(zoomed(tones, z)) for z in (zoom, zoom / 2))
        depth = padded_depth(coarse > 0.5)
        if zoom < 1 or (depth.any() and np.quantile(depth[depth > 0], 0.9) > DEEP_PX):
            return np.maximum(fine, resized_to(coarse, fine.shape))
        return fine


def zoom_for(widths: np.ndarray, weights: np.ndarray) -> float:
    """The power of two, 1 at most, at which lines of these widths suit the network."""
    if not len(widths):
        return 1.0
    wide = np.quantile(widths, 0.9, weights=weights, method="inverted_cdf")
    return float(2 ** min(np.floor(np.log2(WIDE_PX / wide)), 0))


def checked_model(model: object) -> Model:
    if not isinstance(model, Model):
        raise InputError(
            "model must come from grouping.learn.train or grouping.io.models.read_model, "
            f"and not be a {type(model).__name__}"
        )
    return model
