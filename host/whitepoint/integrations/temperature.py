"""Whites as editors give them: Adobe's temperature and tint."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.formats.quantities import TINT_PER_DUV
from whitepoint.spectra.adaptation import adaptation, xyz_at
from whitepoint.spectra.observer import planckian_uv
from whitepoint.spectra.temperature import mired_duv

__all__ = ["LOWEST_K", "TINT_PER_DUV", "adaptation", "temperature_and_tint", "xy_at"]

LOWEST_K = 1667  # where the table in Adobe's DNG SDK ends


def temperature_and_tint(xy: ArrayLike) -> tuple[float, float]:
    """Adobe's sliders for a chromaticity: Robertson's CCT in kelvin, and 3000 × Duv.

    Both are NaN for a colour that is bluer or redder than any blackbody.
    """
    mireds, duv = mired_duv(xyz_at(xy))
    return float(1e6 / mireds), float(TINT_PER_DUV * duv)


def xy_at(temperature_k: float, tint: float = 0) -> Floats:
    """The chromaticity at a setting of those sliders."""
    cooler, locus, warmer = planckian_uv(1e6 / (1e6 / temperature_k + np.array([-0.5, 0, 0.5])))
    along = (warmer - cooler) / np.linalg.norm(warmer - cooler)
    u, v = locus + tint / TINT_PER_DUV * np.array([-along[1], along[0]])
    return np.array([3 * u, 2 * v]) / (2 * u - 8 * v + 4)
