"""The typical camera, which takes the studio's pictures and stands for any webcam."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.catalogue import one_lux_of
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.colour_matrix import colour_matrix
from whitepoint.estimation.white_points import white_points
from whitepoint.spectra.grid import VISIBLE

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])  # of linear sRGB


def camera_white(visible_spectrum: Floats) -> Floats:
    """(r, 1, b) in its raw space."""
    return white_points(visible_spectrum, TYPICAL_CAMERA)


@cache
def daylight_white() -> Floats:
    return camera_white(one_lux_of("D65")[VISIBLE])


@cache
def daylight_matrix() -> Floats:
    """From balanced raw to linear sRGB, as fitted for D65."""
    return colour_matrix(one_lux_of("D65")[VISIBLE], TYPICAL_CAMERA)
