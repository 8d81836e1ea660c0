"""The wavelength grid that every spectrum and response in the package shares."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats

LUMENS_PER_WATT = 683.0
JOULE_NM_PER_UMOL = 119.627  # Avogadro's number × h × c
STEP_NM = 5.0
WAVELENGTHS_NM = np.arange(350.0, 1051.0, STEP_NM)
# Estimates, observers and cameras cover this part; the chips see all of it.
VISIBLE = slice(6, 87)
VISIBLE_NM = WAVELENGTHS_NM[VISIBLE]


def resample(wavelengths_nm: ArrayLike, values: ArrayLike, grid_nm: Floats = WAVELENGTHS_NM) -> Floats:
    """Put one curve (rising wavelengths) on the grid, with NaN outside its range.

    Finer data are averaged over each band: point samples would miss or inflate a mercury line.
    """
    nm, values = np.asarray(wavelengths_nm, float), np.asarray(values, float)
    if np.median(np.diff(nm)) >= STEP_NM:
        return np.interp(grid_nm, nm, values, left=np.nan, right=np.nan)
    edges = np.append(grid_nm - STEP_NM / 2, grid_nm[-1] + STEP_NM / 2).clip(nm[0], nm[-1])
    knots = np.union1d(nm, edges)
    heights = np.interp(knots, nm, values)
    area = np.append(0, np.cumsum(np.diff(knots) * (heights[1:] + heights[:-1]) / 2))
    widths = np.diff(edges)
    return np.diff(np.interp(edges, knots, area)) / np.where(widths > 0, widths, np.nan)


def angle_deg(a: ArrayLike, b: ArrayLike) -> Floats:
    """The angle between colours along the last axis: the error measure of colour constancy."""
    a, b = np.asarray(a, float), np.asarray(b, float)
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=-1), (a * b).sum(-1)))
