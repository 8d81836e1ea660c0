"""CIE daylight, carried into the infrared that the chips see."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.spectra.grid import WAVELENGTHS_NM, Floats
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import WATER_VAPOUR_DEPTH, blackbody, tilt

SUN_K = 5800
# The last wavelength of the CIE tables that no absorption band touches.
_WINDOW = int(np.searchsorted(WAVELENGTHS_NM, 780))
_GREEN = int(np.searchsorted(WAVELENGTHS_NM, 560))


def cie_daylight(cct_k: ArrayLike) -> Floats:
    """Daylight at each temperature (4000 to 25,000 K), 1 at 560 nm."""
    x, y = np.moveaxis(colour.temperature.CCT_to_xy_CIE_D(np.asarray(cct_k, float)), -1, 0)
    scale = 0.0241 + 0.2562 * x - 0.7341 * y
    first = (-1.3515 - 1.7703 * x + 5.9114 * y) / scale
    second = (0.03 - 31.4424 * x + 30.0717 * y) / scale
    basis = [
        np.interp(WAVELENGTHS_NM, curve.wavelengths, curve.values)
        for curve in colour.colorimetry.SDS_BASIS_FUNCTIONS_CIE_ILLUMINANT_D_SERIES.values()
    ]
    visible = np.stack([np.ones_like(x), first, second], -1) @ basis / 100
    # Scattering tilts sunlight by a power law, and that tilt goes on past the tables.
    sun = blackbody(SUN_K)
    ratio = visible[..., [_WINDOW]] / visible[..., [_GREEN]] / sun[_WINDOW]
    infrared = sun * tilt(np.log(ratio) / np.log(780 / 560)) * np.exp(-WATER_VAPOUR_DEPTH)
    return np.where(WAVELENGTHS_NM > 780, infrared, visible)
