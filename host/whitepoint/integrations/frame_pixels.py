"""Apply a balance to every pixel of a frame, with OpenCV."""

from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.integrations.live_balance import Balance
from whitepoint.spectra.srgb import decode_srgb, encode_srgb

try:
    import cv2
except ImportError as error:
    raise InputError("balancing video needs OpenCV: install whitepoint[video]") from error

Frame = NDArray[Any]

_LINEAR_WHITE = 2**13 - 1  # fine enough for every 8-bit level, and its table stays in the processor's cache
_STRIP_ROWS = 24  # so do this many rows, between the passes over them
_THUMBNAIL_SIZE = (64, 64)
_WHITE_ENOUGH = 0.95  # linear; about 249 of 255
_CLIPPED_SAMPLES = 4
_LOWEST_WHITE_LEVEL = 0.9  # of a power of two, once the black level is subtracted

_DECODE = np.rint(decode_srgb(np.arange(256) / 255) * _LINEAR_WHITE).astype(np.uint16)
_ENCODE = np.rint(255 * encode_srgb(np.arange(2**16) / _LINEAR_WHITE).clip(0, 1)).astype(np.uint8)


def linear_thumbnail(bgr: Frame) -> Floats:
    """An 8-bit BGR frame, small, in linear sRGB."""
    return decode_srgb(cv2.resize(bgr, _THUMBNAIL_SIZE)[..., ::-1] / 255)


def transform_bgr(bgr: Frame, to_balanced: Floats, to_srgb: Floats) -> Frame:
    """An 8-bit BGR frame through two 3 × 3 matrices in linear RGB, the second of which keeps white."""
    matrices: list[Floats] = [to_srgb @ to_balanced]
    if matrices[0].sum(1).min() < _WHITE_ENOUGH:
        # Blown highlights would take a tint. Clip at white between the two, by running into the 16-bit limit.
        headroom = (2**16 - 1) / _LINEAR_WHITE
        matrices = [to_balanced * headroom, to_srgb / headroom]
    flipped = [np.ascontiguousarray(matrix[::-1, ::-1]) for matrix in matrices]
    result = np.empty(bgr.shape, np.uint8)
    for top in range(0, len(bgr), _STRIP_ROWS):
        rows = slice(top, top + _STRIP_ROWS)
        cv2.LUT(reduce(cv2.transform, flipped, cv2.LUT(bgr[rows], _DECODE)), _ENCODE, result[rows])
    return result


def balance_raw(raw_rgb: Frame, balance: Balance) -> Frame:
    """A linear raw frame as linear sRGB, on its own scale and of its own type."""
    samples = raw_rgb[::16, ::16, 1]
    peak = float(samples.max())
    at_full_scale = 0 < peak < np.inf and peak >= _LOWEST_WHITE_LEVEL * 2 ** np.ceil(np.log2(peak))
    if at_full_scale and np.count_nonzero(samples == peak) >= _CLIPPED_SAMPLES:
        # Green has run into the white level. Unless red and blue stop with it, highlights turn pink.
        limits: Any = (*peak * balance.gains.min() / balance.gains, 0)  # a scalar, which its stubs omit
        raw_rgb = cv2.min(raw_rgb, limits)
    return cv2.transform(raw_rgb, balance.matrix * balance.gains)
