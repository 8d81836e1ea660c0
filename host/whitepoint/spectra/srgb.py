"""The sRGB transfer function (IEC 61966-2-1). Both sides run from 0 to 1."""

import numpy as np

from whitepoint.arrays import Floats


def encode_srgb(linear: Floats) -> Floats:
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * np.abs(linear) ** (1 / 2.4) - 0.055)


def decode_srgb(encoded: Floats) -> Floats:
    return np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
