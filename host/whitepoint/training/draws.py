"""Random draws shaped (n, 1), which broadcast against the wavelength grid."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM
from whitepoint.spectra.shapes import bell


def share_of(count: int, share: float) -> int:
    """At least one, so that no kind is missing from a small draw."""
    return max(1, round(count * share))


@dataclass(frozen=True)
class Draws:
    rng: Generator
    count: int

    def uniform(self, low: float, high: float) -> Floats:
        return self.rng.uniform(low, high, (self.count, 1))

    def log_uniform(self, low: float, high: float) -> Floats:
        return np.exp(self.uniform(np.log(low), np.log(high)))

    def normal(self, mean: float, deviation: float) -> Floats:
        return self.rng.normal(mean, deviation, (self.count, 1))

    def factor(self, log_deviation: float) -> Floats:
        return np.exp(self.normal(0, log_deviation))

    def chance(self, probability: float) -> Floats:
        """1 or 0."""
        return (self.uniform(0, 1) < probability).astype(float)

    def either(self, *options: tuple[float, Floats]) -> Floats:
        """Each row from one of the (weight, rows) options."""
        weights = np.array([weight for weight, _ in options])
        chosen = self.rng.choice(len(options), self.count, p=weights / weights.sum())
        return np.stack(np.broadcast_arrays(*(rows for _, rows in options)))[chosen, np.arange(self.count)]

    def rows(self, table: Floats) -> Floats:
        return table[self.rng.integers(len(table), size=self.count)]

    def ripple(self, log_deviation: float | Floats, length_nm: float) -> Floats:
        """A smooth random factor near 1."""
        bumps = bell(np.arange(300.0, 1100, length_nm / 2)[:, None], length_nm)
        bumps /= np.sqrt((bumps**2).sum(0).mean())
        return np.exp(log_deviation * (self.rng.normal(size=(self.count, len(bumps))) @ bumps))

    def shifted(self, spectra: Floats, deviation_nm: float) -> Floats:
        last = len(WAVELENGTHS_NM) - 1
        position = (np.arange(last + 1) + self.normal(0, deviation_nm / STEP_NM)).clip(0, last - 1e-6)
        below, above = (np.take_along_axis(spectra, position.astype(int) + step, 1) for step in (0, 1))
        return below + (above - below) * (position % 1)
