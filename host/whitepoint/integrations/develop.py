"""The finished pixels of one photograph under one light."""

from functools import cache

import numpy as np
import rawpy

from whitepoint.arrays import Floats
from whitepoint.estimation.light import Light
from whitepoint.integrations.developed import Pixels
from whitepoint.spectra.adaptation import D65_XY, adaptation
from whitepoint.spectra.srgb import decode_srgb, encode_srgb
from whitepoint.spectra.standard_tables import standard_table

_FULL_SCALE = 65535
_PIXELS_AT_ONCE = 16_384  # few enough to stay in the processor's cache, and for BLAS to start no threads


def develop_raw(raw: rawpy.RawPy, gains: Floats, colour_matrix: Floats, bits: int, stops: float) -> Pixels:
    """Upright sRGB pixels. Brightness is as shot and then changed by `stops`, not set by the histogram."""
    # LibRaw takes no colour matrix, so it stops at balanced raw. It clips highlights there, to white.
    balanced = raw.postprocess(
        user_wb=[*gains, gains[1]],
        # A third of the time of LibRaw's default, AHD, and within 0.3 dB of its PSNR on four photographs.
        demosaic_algorithm=rawpy.DemosaicAlgorithm.PPG,
        output_color=rawpy.ColorSpace.raw,
        gamma=(1, 1),
        output_bps=16,
        no_auto_bright=True,
    )
    return _to_srgb(balanced, colour_matrix * 2**stops, bits)


def rebalance(pixels: Pixels, shot_at: Light, light: Light, bits: int, stops: float) -> Pixels:
    """Move an 8-bit sRGB picture from the camera's white balance to the light's, in linear light."""
    # The camera took `shot_at` to white, and so the true light to this.
    cast_xyz = adaptation(np.asarray(shot_at.xy), D65_XY) @ np.asarray(light.xyz)
    to_srgb = standard_table("xyz_to_srgb")
    matrix = to_srgb @ adaptation(cast_xyz[:2] / cast_xyz.sum(), D65_XY) @ np.linalg.inv(to_srgb)
    linear = decode_srgb(np.linspace(0, 1, 256))
    return _to_srgb((_FULL_SCALE * linear).round().astype(np.uint16)[pixels], matrix * 2**stops, bits)


def _to_srgb(linear: Pixels, matrix: Floats, bits: int) -> Pixels:
    """Apply a matrix and the sRGB curve to 16-bit linear pixels, which are overwritten to save memory."""
    pixels, curve = linear.reshape(-1, 3), _srgb_curve(bits)
    result = pixels if bits == 16 else np.empty(pixels.shape, curve.dtype)
    transposed = np.ascontiguousarray(matrix.T, np.float32)
    for start in range(0, len(pixels), _PIXELS_AT_ONCE):
        part = slice(start, start + _PIXELS_AT_ONCE)
        levels = pixels[part].astype(np.float32) @ transposed
        curve.take(levels.astype(np.intp), out=result[part], mode="clip")
    return result.reshape(linear.shape)


@cache
def _srgb_curve(bits: int) -> Pixels:
    """The code value of each 16-bit linear level."""
    encoded = encode_srgb(np.linspace(0, 1, _FULL_SCALE + 1))
    return (encoded * (2**bits - 1)).round().astype(f"uint{bits}")
