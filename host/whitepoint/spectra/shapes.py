"""Curves that lamps, pigments and filters are built from. Arguments broadcast against the grid."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM

SECOND_RADIATION_CONSTANT_NM_K = 1.4388e7


def band(
    peak_nm: ArrayLike,
    below_nm: ArrayLike,
    above_nm: ArrayLike,
    steepness_below: ArrayLike = 2.0,
    steepness_above: ArrayLike = 2.0,
) -> Floats:
    """A peak of height 1 that halves `below_nm` and `above_nm` away. A steepness of 2 is Gaussian."""
    offset = WAVELENGTHS_NM - np.asarray(peak_nm)
    above = offset > 0
    distance = np.abs(offset) / np.where(above, above_nm, below_nm)
    return np.exp2(-np.minimum(distance ** np.where(above, steepness_above, steepness_below), 60))


def bell(peak_nm: ArrayLike, fwhm_nm: ArrayLike) -> Floats:
    """A Gaussian of height 1."""
    half_nm = np.asarray(fwhm_nm) / 2
    return band(peak_nm, half_nm, half_nm)


def edge(middle_nm: ArrayLike, softness_nm: ArrayLike) -> Floats:
    """A step from 0 up to 1; most of it lies within twice `softness_nm` of the middle."""
    return (1 + np.tanh((WAVELENGTHS_NM - np.asarray(middle_nm)) / (2 * np.asarray(softness_nm)))) / 2


def lines(energy_at_nm: dict[float, float]) -> Floats:
    """Emission lines, each shared between its two nearest bands so that its energy and position hold."""
    nm, energy = np.array(list(energy_at_nm.items())).T
    return energy @ (1 - np.abs(WAVELENGTHS_NM - nm[:, None]) / STEP_NM).clip(0)


def blackbody(temperature_k: ArrayLike) -> Floats:
    """Planck's law, 1 at 560 nm."""
    scale_nm = SECOND_RADIATION_CONSTANT_NM_K / np.asarray(temperature_k)
    return (560 / WAVELENGTHS_NM) ** 5 * np.expm1(scale_nm / 560) / np.expm1(scale_nm / WAVELENGTHS_NM)


def tilt(log_slope: ArrayLike) -> Floats:
    """A power law in wavelength, 1 at 560 nm."""
    return (WAVELENGTHS_NM / 560) ** np.asarray(log_slope)


# Optical depth of the atmosphere's water vapour on an average day.
WATER_VAPOUR_DEPTH = (
    0.13 * bell(723, 18)
    + 0.15 * bell(820, 22)
    + 0.28 * bell(907, 26)
    + 0.85 * band(937, 9, 24)
    + 0.08 * bell(978, 20)
)
