"""Whites as editors and cameras handle them: Adobe's temperature and tint (Robertson), and adaptation."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.science import colour

SRGB = colour.RGB_COLOURSPACES["sRGB"]
TINT_PER_DUV = 3000  # positive for a greenish light
LOWEST_K = 1667  # where Robertson's table ends


def temperature_and_tint(xy: ArrayLike) -> tuple[float, float]:
    temperature_k, duv = colour.temperature.uv_to_CCT_Robertson1968(colour.xy_to_UCS_uv(xy))
    return float(temperature_k), float(TINT_PER_DUV * duv)


def xy_at(temperature_k: float, tint: float = 0) -> Floats:
    uv = colour.temperature.CCT_to_uv_Robertson1968(np.array([temperature_k, tint / TINT_PER_DUV]))
    return colour.UCS_uv_to_xy(uv)


def adaptation(from_xy: ArrayLike, to_xy: ArrayLike) -> Floats:
    """The XYZ matrix that turns one white into another (Bradford)."""
    return colour.adaptation.matrix_chromatic_adaptation_VonKries(
        colour.xy_to_XYZ(from_xy), colour.xy_to_XYZ(to_xy), "Bradford"
    )
