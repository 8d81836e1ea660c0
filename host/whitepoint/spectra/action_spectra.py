"""What a light does for plants (PPFD) and for the body clock (melanopic EDI)."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import JOULE_NM_PER_UMOL, LUMENS_PER_WATT, VISIBLE_NM
from whitepoint.spectra.observer import observer

# The melanopic action spectrum of CIE S 026:2018, from 380 nm in steps of 5; it is nil past 660 nm.
_MELANOPIC = (
    0.0009, 0.0017, 0.0031, 0.0059, 0.0114, 0.0228, 0.0462, 0.0795, 0.1372, 0.1871, 0.2539, 0.3207,
    0.4016, 0.4740, 0.5537, 0.6297, 0.7080, 0.7852, 0.8603, 0.9177, 0.9656, 0.9906, 1.0000, 0.9920,
    0.9659, 0.9223, 0.8629, 0.7852, 0.6996, 0.6094, 0.5193, 0.4325, 0.3517, 0.2791, 0.2157, 0.1621,
    0.1185, 0.0843, 0.0587, 0.0400, 0.0269, 0.0179, 0.0118, 0.0077, 0.0051, 0.0033, 0.0022, 0.0014,
    0.0009, 0.0006, 0.0004, 0.0003, 0.0002, 0.0001, 0.0001, 0.0001, 0.0000,
)  # fmt: skip
_D65_MELANOPIC_W_PER_LUMEN = 1.3262e-3


def per_lux(spectra: Floats) -> Floats:
    """PPFD in µmol/m²/s and melanopic EDI in lux, for one lux of each visible spectrum; shape (..., 2)."""
    sums = spectra @ _weights().T
    return sums[..., :2] / sums[..., 2:]


@cache
def _weights() -> Floats:
    # The bands at 400 and 700 nm lie half within the photosynthetic range.
    photons = np.interp(VISIBLE_NM, [395, 405, 695, 705], [0, 1, 1, 0]) * VISIBLE_NM / JOULE_NM_PER_UMOL
    melanopic = np.pad(_MELANOPIC, (0, len(VISIBLE_NM) - len(_MELANOPIC))) / _D65_MELANOPIC_W_PER_LUMEN
    return np.array([photons, melanopic, LUMENS_PER_WATT * observer()[1]])
