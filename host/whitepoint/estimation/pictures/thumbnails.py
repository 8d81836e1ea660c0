"""From a raw frame of any size to the few pixels that tell the light."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.status import Status

SIDE = 64
# A sensor's white level is not given, so it is recognised: this many pixels within 0.2% of the peak.
_PLATEAU_PIXELS, _PLATEAU = 4, 0.998
_LINEAR_UP_TO = 0.97  # of the white level
_LEAST_PIXELS = 16
# Uniform: the means of 4 × 4 regions differ by less than this standard deviation, in log units.
_LEAST_CONTRAST, _REGIONS = 0.01, 4


def thumbnail(raw_rgb: ArrayLike) -> Floats:
    """A linear picture, shape (height, width, 3), as float32 of at most 64 × 64 pixels.

    Masked, clipped and non-finite pixels become zeros. It stands for the picture in every function here.
    """
    samples = _samples(raw_rgb)
    red, green, blue = np.moveaxis(samples, -1, 0)
    brightest, darkest = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    usable = (darkest > 0) & (brightest < _LINEAR_UP_TO * _white_level(samples, brightest))
    return samples.mean((0, 1)) * usable.all((0, 1))[..., None]


def is_featureless(small: Floats) -> bool:
    """Whether a thumbnail tells nothing of the light."""
    usable = (small[..., 1] > 0).astype(np.float32)
    if usable.sum() < _LEAST_PIXELS:
        return True
    down, across = (np.eye(_REGIONS, dtype=np.float32)[np.arange(n) * _REGIONS // n] for n in usable.shape)
    counts = down.T @ usable @ across
    sums = across.T @ np.tensordot(down, small, (0, 0))
    return bool(np.log(sums[counts > 0] / counts[counts > 0, None]).std(0).max() < _LEAST_CONTRAST)


def name_trouble(raw_rgb: ArrayLike) -> Status:
    """Why a picture is featureless, judged by its median pixel."""
    pixels = _samples(raw_rgb).reshape(-1, 3)
    median = np.median(pixels, 0)
    if median.max() <= 0:
        return Status.DARK
    # Raw channels are level with each other at the peak only when they have all run into it.
    blown = len(pixels) >= _LEAST_PIXELS and median.min() >= _PLATEAU * pixels.max()
    return Status.CLIPPED if blown else Status.FEATURELESS


def _white_level(samples: Floats, brightest: Floats) -> float:
    """The value at which the picture clips, or infinity."""
    peak = float(brightest.max())
    plateau = samples[brightest >= _PLATEAU * peak]
    if len(plateau) < _PLATEAU_PIXELS or peak <= 0:
        return np.inf
    # A chart's white patch is flat too, but in all its channels, and at no number type's full scale.
    _, middle, _ = np.sort(plateau[0])
    flat_patch = np.ptp(plateau, axis=0).max() < 0.01 * peak and middle < _LINEAR_UP_TO * peak
    return np.inf if flat_patch and np.log2(peak + 1) % 1 else peak


def _samples(raw_rgb: ArrayLike) -> Floats:
    """The pixels behind each pixel of the thumbnail: shape (1 or 2, 1 or 2, rows, columns, 3).

    Small samples keep highlights and pure colours, which the means of whole blocks would blend away.
    """
    try:
        picture = np.asarray(raw_rgb)
    except ValueError as error:
        raise InputError("a picture's rows must all have one length") from error
    if picture.dtype.kind not in "uif" or picture.ndim != 3 or picture.shape[2] != 3 or not picture.size:
        raise InputError(
            "a picture is linear raw R, G, B as numbers of shape (height, width, 3), "
            f"but this is {picture.dtype} of shape {picture.shape}"
        )
    if max(picture.shape) <= SIDE:
        samples = picture[None, None].astype(np.float32)
    else:
        rows, columns = (_sample_positions(length) for length in picture.shape[:2])
        samples = picture[rows[:, None, :, None], columns[None, :, None, :]].astype(np.float32)
    samples[~np.isfinite(samples)] = 0
    return samples


def _sample_positions(length: int) -> NDArray[np.intp]:
    """Along one side, the pixels that each thumbnail pixel averages: shape (1 or 2, up to SIDE)."""
    if length <= SIDE:
        return np.arange(length)[None]
    centres = (2 * np.arange(SIDE) + 1) * length // (2 * SIDE)
    return np.array([centres]) if length < 2 * SIDE else np.array([centres - 1, centres])
