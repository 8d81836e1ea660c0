"""Chromatic adaptation."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.standard_tables import standard_table

D65_XY = (0.3127, 0.3290)


def xyz_at(xy: ArrayLike) -> Floats:
    """The XYZ of a chromaticity, with Y = 1."""
    x, y = np.asarray(xy, float)
    return np.array([x, y, 1 - x - y]) / y


def adaptation(from_xy: ArrayLike, to_xy: ArrayLike) -> Floats:
    """The XYZ matrix that turns one white into another, by the Bradford transform (Lam, 1985)."""
    to_cones = standard_table("xyz_to_bradford")
    gains = to_cones @ xyz_at(to_xy) / (to_cones @ xyz_at(from_xy))
    return np.linalg.solve(to_cones, gains[:, None] * to_cones)
