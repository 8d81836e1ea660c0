"""Apply a balance to every pixel of a frame, with OpenCV."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.integrations.live_balance import Balance

try:
    import cv2
except ImportError as error:
    raise InputError("balancing video needs OpenCV: install whitepoint[video]") from error

Frame = NDArray[Any]

_LINEAR_WHITE = 2**13 - 1  # fine enough for every 8-bit level, and its table stays in the processor's cache
_STRIP_ROWS = 24  # so do this many rows, between the passes over them
_THUMBNAIL_SIZE = (64, 64)
_CLIPPED_SAMPLES = 4
_LOWEST_WHITE_LEVEL = 0.9  # of a power of two, once the black level is subtracted

# The sRGB transfer function (IEC 61966-2-1), as tables.
_LEVELS = np.arange(256) / 255
_LINEAR = np.where(_LEVELS <= 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
_DECODE = np.rint(_LINEAR * _LINEAR_WHITE).astype(np.uint16)
_ENCODE = np.rint(np.interp(np.arange(2**16) / _LINEAR_WHITE, _LINEAR, np.arange(256))).astype(np.uint8)


def linear_thumbnail(bgr: Frame) -> Floats:
    """An 8-bit BGR frame, small, in linear sRGB."""
    return _LINEAR[cv2.resize(bgr, _THUMBNAIL_SIZE)[..., ::-1]]


def transform_bgr(bgr: Frame, matrix: Floats) -> Frame:
    """An 8-bit BGR frame, through a 3 × 3 matrix in linear sRGB."""
    flipped, result = np.ascontiguousarray(matrix[::-1, ::-1]), np.empty(bgr.shape, np.uint8)
    for top in range(0, len(bgr), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        cv2.LUT(cv2.transform(cv2.LUT(bgr[rows], _DECODE), flipped), _ENCODE, result[rows])
    return result


def balance_raw(raw_rgb: Frame, balance: Balance) -> Frame:
    """A linear raw frame as linear sRGB, on its own scale and of its own type."""
    samples = raw_rgb[::16, ::16, 1]
    peak = float(samples.max())
    at_full_scale = 0 < peak < np.inf and peak >= _LOWEST_WHITE_LEVEL * 2 ** np.ceil(np.log2(peak))
    if at_full_scale and np.count_nonzero(samples == peak) >= _CLIPPED_SAMPLES:
        # Green has run into the white level. Unless red and blue stop with it, highlights turn pink.
        raw_rgb = cv2.min(raw_rgb, (*peak * balance.gains.min() / balance.gains, 0))  # type: ignore[call-overload]
    return cv2.transform(raw_rgb, balance.matrix * balance.gains)
