"""Compile an energy to a network that descends it (Viéville and Kornprobst).

The network is dv_i/dt = −ε_i(v_i) + Σ σ_ij v_j + κ_i w_i, which is −½ ∂E/∂v_i. Here κ = PᵀΛ,
σ_ij is the least-norm weight times the mean of φ′ at i and j, and
ε_i(v) = (κP + Σ_j σ_ij) v + ψ′(v)/2.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from scipy import sparse

from grouping.core.errors import InputError
from grouping.cortex.energies import Energy
from grouping.cortex.weights import Conditions, Sheet, Weights


@dataclass(frozen=True)
class Network:
    """A sheet of cells whose activity v, an array (channel, row, column), descends an energy."""

    terms: Energy
    conditions: Conditions

    @classmethod
    def compiled(cls, energy: Energy, sheet: Sheet, *, order: int = 2) -> Network:
        """The network that descends an energy.

        Parameters
        ----------
        energy : Energy
        sheet : Sheet
        order : int
            From 2 to 6: the weights are exact on polynomials up to it.

        Returns
        -------
        Network

        References
        ----------
        Viéville and Kornprobst (2006), in the bibliography of the manual.

        Examples
        --------
        >>> network = Network.compiled(Energy(), Sheet((4, 4)))
        """
        return cls(energy, Conditions.of(sheet, order))

    @cached_property
    def weights(self) -> Weights:
        return self.conditions.weights(self.terms.metric)

    def energy(self, v: np.ndarray, w: np.ndarray) -> float:
        """The energy of a state.

        Parameters
        ----------
        v, w : (channel, row, column) array
            The state and the input.

        Returns
        -------
        float

        References
        ----------
        Viéville and Kornprobst (2006), in the bibliography of the manual.

        Examples
        --------
        >>> flat = np.ones((1, 4, 4))
        >>> abs(Network.compiled(Energy(), Sheet((4, 4))).energy(flat, flat)) < 1e-9
        True
        """
        misfit = _apply(self._observation, v) - w
        density = self.terms.trust * _dot(misfit, _apply(np.asarray(self.terms.precision), misfit))
        density += self.terms.regulariser.value(self._squared_gradient(v, self.weights(v)))
        if self.terms.potential:
            density += self.terms.potential.value(v).sum(axis=0)
        return float(density.sum(dtype=float))

    def synapses(self, v: np.ndarray) -> sparse.csr_array:
        """σ_ij in the state v, with the cells in row order."""
        links, slope = self.weights.as_matrix(), self.terms.regulariser.slope
        if not callable(slope):
            return slope * links
        half = sparse.diags_array(slope(self._squared_gradient(v, self.weights(v))).ravel() / 2)
        return half @ links + links @ half

    def rate(self, v: np.ndarray, w: np.ndarray) -> np.ndarray:
        """dv/dt, without the constraint."""
        return self._lateral(v)[0] + self._own(v, w)

    def relax(
        self, w: np.ndarray, *, start: np.ndarray | None = None, steps: int = 100
    ) -> np.ndarray:
        """Descend the energy. Each cell takes the longest step that is sure not to raise it.

        Parameters
        ----------
        w : (channel, row, column) array
            The input.
        start : (channel, row, column) array, optional
            The first state; by default what best explains the input.
        steps : int

        Returns
        -------
        (channel, row, column) array

        References
        ----------
        Viéville and Kornprobst (2006), in the bibliography of the manual.

        Examples
        --------
        >>> Network.compiled(Energy(), Sheet((4, 4))).relax(np.eye(4)[None]).shape
        (1, 4, 4)
        """
        if w.ndim != 3 or w.shape[1:] != self.conditions.shape or w.dtype.kind != "f":
            rows, columns = self.conditions.shape
            raise InputError(
                f"a map's input is floats of shape (channels, {rows}, {columns}), "
                f"not {w.dtype} of shape {w.shape}"
            )
        if start is None:
            observation = self._observation
            start = _apply(np.linalg.pinv(observation) if observation.ndim else observation, w)
        constrain = self.terms.constraint or (lambda values: values)
        v = constrain(start)
        for _ in range(steps):
            step, stiffness = self._lateral(v)
            step += self._own(v, w)
            step /= (stiffness + self._own_stiffness).astype(v.dtype, copy=False)
            step += v
            v = constrain(step)
        return v

    @property
    def _observation(self) -> np.ndarray:
        return np.asarray(1.0 if self.terms.observation is None else self.terms.observation, float)

    @cached_property
    def _kappa(self) -> np.ndarray:
        return np.dot(self._observation.T, np.asarray(self.terms.precision, float))

    @cached_property
    def _own_stiffness(self) -> np.ndarray | float:
        leak = float(np.linalg.norm(np.atleast_2d(np.dot(self._kappa, self._observation)), 2))
        curvature = self.terms.potential.curvature if self.terms.potential else 1e-20
        return self.terms.trust * leak + curvature / 2

    def _own(self, v: np.ndarray, w: np.ndarray) -> np.ndarray:
        """The part of dv/dt that needs no neighbours."""
        pull = _times(self.terms.trust, _apply(self._kappa, w - _apply(self._observation, v)))
        return pull - self.terms.potential.slope(v) / 2 if self.terms.potential else pull

    def _lateral(self, v: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Σ σ_ij (v_j − v_i), and Σ |σ_ij| or a bound on that."""
        weights, slope = self.weights, self.terms.regulariser.slope
        spread = weights(v)
        if not callable(slope):
            return _times(slope, spread), _times(slope, weights.magnitude)
        # With Δ the fixed weights and c = φ′/2 the sum is cΔv + Δ(cv) − vΔc, so the weights
        # that depend on the state are never stored.
        half = slope(self._squared_gradient(v, spread)) / 2
        flow = half * spread + weights(half * v) - weights(half) * v
        nearby = cv2.dilate(half, np.ones(weights.sigma.shape[:2], np.uint8))
        return flow, weights.magnitude * (half + nearby)

    def _squared_gradient(self, v: np.ndarray, spread: np.ndarray) -> np.ndarray:
        """|∇v|²_L = ½ Σ σ_ij |v_j − v_i|², given `spread` = Σ σ_ij (v_j − v_i)."""
        return self.weights(_dot(v, v)) / 2 - _dot(v, spread)


def _apply(matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A number, or a matrix over the channels, times each cell's value."""
    if matrix.ndim:
        return np.tensordot(matrix.astype(values.dtype), values, axes=1)
    return _times(float(matrix), values)


def _times(factor: np.ndarray | float, values: np.ndarray) -> np.ndarray:
    return values if np.ndim(factor) == 0 and factor == 1 else factor * values


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("cij,cij->ij", first, second)
