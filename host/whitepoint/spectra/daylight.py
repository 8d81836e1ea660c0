"""CIE daylight, carried into the infrared that the chips see."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.shapes import WATER_VAPOUR_DEPTH, blackbody, tilt
from whitepoint.spectra.standard_tables import DAYLIGHT_MIREDS, standard_table

SUN_K = 5800
# The last wavelength of the CIE tables that no absorption band touches.
_WINDOW = int(np.searchsorted(WAVELENGTHS_NM, 780))
_GREEN = int(np.searchsorted(WAVELENGTHS_NM, 560))


def cie_daylight(cct_k: ArrayLike) -> Floats:
    """Daylight at each temperature (4000 to 25,000 K), 1 at 560 nm."""
    table = standard_table("daylights")
    row = np.interp(1e6 / np.asarray(cct_k, float), DAYLIGHT_MIREDS, np.arange(len(table)))
    below = np.minimum(np.asarray(row, int), len(table) - 2)
    visible = table[below] + (table[below + 1] - table[below]) * np.asarray(row - below)[..., None]
    # Scattering tilts sunlight by a power law, and that tilt goes on past the tables.
    sun = blackbody(SUN_K)
    ratio = visible[..., [_WINDOW]] / visible[..., [_GREEN]] / sun[_WINDOW]
    infrared = sun * tilt(np.log(ratio) / np.log(780 / 560)) * np.exp(-WATER_VAPOUR_DEPTH)
    return np.where(WAVELENGTHS_NM > 780, infrared, visible)
