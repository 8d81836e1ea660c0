"""Tables from colour-science on the visible grid: the observer, the default camera, the Planckian locus."""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.spectra.grid import VISIBLE_NM, Floats
from whitepoint.spectra.science import colour

OBSERVER = "CIE 1931 2 Degree Standard Observer"
DEFAULT_CAMERA = "Nikon 5100 (NPL)"


@cache
def observer() -> Floats:
    """The colour-matching functions, shape (3, 81)."""
    return _on_visible_grid(colour.MSDS_CMFS[OBSERVER])


@cache
def default_sensitivities() -> Floats:
    """Those of `DEFAULT_CAMERA`, shape (3, 81)."""
    return _on_visible_grid(colour.MSDS_CAMERA_SENSITIVITIES[DEFAULT_CAMERA])


def planckian_uv(cct_k: ArrayLike) -> Floats:
    """CIE 1960 uv of blackbodies, along a last axis."""
    matching = colour.MSDS_CMFS[OBSERVER]
    radiance = colour.colorimetry.planck_law(matching.wavelengths * 1e-9, np.ravel(cct_k))
    xyz = radiance.reshape(len(matching.wavelengths), -1).T @ matching.values
    return colour.UCS_to_uv(colour.XYZ_to_UCS(xyz)).reshape(*np.shape(cct_k), 2)


def _on_visible_grid(curves: colour.MultiSpectralDistributions) -> Floats:
    return np.array([np.interp(VISIBLE_NM, curves.wavelengths, column) for column in curves.values.T])
