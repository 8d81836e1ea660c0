"""The CIE 1931 observer, the default camera and the Planckian locus, on the visible grid."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.spectra.standard_tables import LOCUS_MIREDS, standard_table


def observer() -> Floats:
    """The CIE 1931 2° colour-matching functions, shape (3, 81)."""
    return standard_table("observer")


def default_sensitivities() -> Floats:
    """The Nikon 5100's sensitivities as the NPL measured them, shape (3, 81). It stands for any camera."""
    return standard_table("default_camera")


def planckian_uv(cct_k: ArrayLike) -> Floats:
    """CIE 1960 uv of blackbodies from 835 K up, along a last axis."""
    mireds = 1e6 / np.asarray(cct_k, float)
    return np.stack([np.interp(mireds, LOCUS_MIREDS, axis) for axis in standard_table("planckian_uv").T], -1)
