"""The answer for readings that the network has no experience of."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE

_REFINEMENTS = 12  # more would fit the unit's errors
_FEASIBILITY_STEPS = 60
# A channel this many times off the best non-negative spectrum's count is past any unit's tolerance.
_IMPOSSIBLE_RATIO = 4.0
_NEGLIGIBLE_SHARE = 0.001  # of all counts; a channel this dim may be any number of times off


@dataclass(frozen=True)
class Fallback:
    """A least-squares matrix, then multiplicative steps that keep the spectrum non-negative."""

    response: Floats  # (channels, 141)
    matrix: Floats  # (channels, 141), from counts to the spectrum at the sensor

    def reconstruct(self, basic_counts: Floats) -> tuple[Floats, NDArray[np.bool_]]:
        """The visible spectrum at the sensor in W/m²/nm, and whether any light gives these counts."""
        linear = basic_counts @ self.matrix
        positive = np.maximum(linear, 0.01 * np.abs(linear).max(1, keepdims=True))
        spectrum = self._refine(positive, basic_counts, _REFINEMENTS)
        closest = self._refine(spectrum, basic_counts, _FEASIBILITY_STEPS) @ self.response.T
        floor = _NEGLIGIBLE_SHARE * basic_counts.sum(1, keepdims=True)
        ratios = (closest + floor) / (basic_counts + floor)
        possible = (np.maximum(ratios, 1 / ratios) < _IMPOSSIBLE_RATIO).all(1)
        return spectrum[:, VISIBLE], possible

    def _refine(self, spectrum: Floats, basic_counts: Floats, steps: int) -> Floats:
        """Richardson-Lucy iterations."""
        shapes = self.response / self.response.sum(1, keepdims=True)
        shares = shapes / (shapes.sum(0) + 1e-30)
        for _ in range(steps):
            spectrum = spectrum * (basic_counts / (spectrum @ self.response.T + 1e-30) @ shares)
        return spectrum
