"""The picture model's inputs, made alike for training and for use. Colours are the typical camera's."""

from functools import cache
from math import log

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.pictures.chroma import log_chroma
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.observer import default_sensitivities

PIXEL_FEATURES, CONTEXT_FEATURES = 19, 13
PIXELS_IN_USE = 512  # more take longer, and gain little
MODES = ("scene", "incident", "picture")
_DAYLIGHT_K = 5400  # sun and sky together: the commonest light in photographs
_CHROMA_SCALE = 3  # brings log chroma to about unit size
_ALONG_LOCUS = 0.8  # among white lights, red falls by this much as blue rises
_EDGE_FLOOR = 0.03  # of the pixel's value: weaker edges are noise, and take the pixel's colour
_LEAST_SHARE = 0.005  # of a pixel's strongest channel
# Steps to a pixel's four neighbours, then to a ring of eight around it.
_ROW_STEPS = np.array([-1, 1, 0, 0, -3, 3, 0, 0, 2, 2, -2, -2])
_COLUMN_STEPS = np.array([0, 0, -1, 1, 0, 0, -3, 3, 2, -2, 2, -2])
_MARGIN = 3


@cache
def daylight() -> Floats:
    return cie_daylight(_DAYLIGHT_K)[VISIBLE]


@cache
def daylight_chroma() -> Floats:
    return log_chroma(default_sensitivities() @ daylight())


def converted(small: Floats, matrix: Floats) -> Floats:
    """A thumbnail through a colour matrix, as planes (3, rows, columns). Usable pixels stay positive."""
    pixels = small.reshape(-1, 3).T
    planes = (matrix / np.abs(matrix).max()).astype(np.float32) @ (pixels / small.max())
    floor = _LEAST_SHARE * np.abs(planes).max(0)
    return np.maximum(planes, floor).reshape(3, *small.shape[:2])


def describe_pixels(balanced: Floats, count: int, offset: float = 0.5) -> tuple[Floats, Floats]:
    """Features of `count` pixels, a row for each feature, and four figures of all of `balanced`.

    Pixels are drawn in proportion to their brightness (systematic sampling from `offset`, 0 to 1).
    Channel gains shift the first four rows and two figures, which are log chroma, and change nothing else.
    """
    _, height, width = balanced.shape
    padded = np.zeros((3, height + 2 * _MARGIN, width + 2 * _MARGIN), np.float32)
    padded[:, _MARGIN:-_MARGIN, _MARGIN:-_MARGIN] = balanced
    planes = padded.reshape(3, -1)
    brightness = np.sqrt(planes[1] * np.sqrt(planes[0] * planes[2]))
    running, usable = np.cumsum(brightness, dtype=float), np.count_nonzero(brightness)
    chosen = np.searchsorted(running, (np.arange(count) + offset) / count * running[-1], "right")
    pixels = planes.take(chosen, 1)
    around = chosen + (_ROW_STEPS * padded.shape[2] + _COLUMN_STEPS)[:, None]
    # The pixel itself stands in for a neighbour that is masked, or beyond the border.
    neighbours = planes.take(np.where(brightness.take(around) > 0, around, chosen), 1)
    near, far = neighbours[:, :4], neighbours[:, 4:]
    gradient = np.abs(near - pixels[:, None]).sum(1) / 4
    # Four colours: each pixel's, its edges', and its ratios to its near and to its far neighbours.
    colours = [pixels, gradient + _EDGE_FLOOR * pixels, 4 * pixels / near.sum(1), 8 * pixels / far.sum(1)]
    logs = np.log(colours)
    chroma, levels = _CHROMA_SCALE * (logs[:, ::2] - logs[:, 1:2]), logs.sum(1) / 3
    mean_level, peak_level = log(running[-1] / usable), log(brightness.max())
    # The factors and offsets bring each feature to about zero mean and unit size.
    features = [
        *chroma[0],
        *chroma[1],
        np.log(brightness[chosen]) - mean_level - 0.5,
        3 * brightness[chosen] / brightness.max() - 1,
        levels[1] - levels[0] + 1.5,
        *np.tanh([*2 * chroma[2], 2 * levels[2], *chroma[3], levels[3], np.hypot(*chroma[3])]),
    ]
    mean_chroma = _CHROMA_SCALE * log_chroma(planes.sum(1))
    figures = [*mean_chroma, log(usable / 1500), peak_level - mean_level - 2]
    return np.array(features, np.float32), np.array(figures, np.float32)


def describe_light(spectra: Floats, bounds_deg: Floats, modes: NDArray[np.intp]) -> Floats:
    """What the model knows of each first estimate. `modes` are indices of MODES.

    It is no more than the white, the bound and the mode, so any chip, calibration or model will do.
    """
    red, blue = (log_chroma(spectra @ default_sensitivities().T) - daylight_chroma()).T
    warmth, magenta = 1.5 * (red - blue), 5 * (red + _ALONG_LOCUS * blue)
    return np.column_stack([warmth, magenta, np.log(bounds_deg / 3), np.eye(len(MODES))[modes]])


def model_inputs(pixels: Floats, figures: Floats, white: Floats, rest: Floats) -> tuple[Floats, Floats]:
    """The inputs `pixels` and `context`: rows of `describe_pixels`, balanced by the log chroma `white`."""
    shift = (_CHROMA_SCALE * white).astype(np.float32)
    planes = np.empty((len(pixels), PIXEL_FEATURES, pixels.shape[2]), np.float32)
    planes[:, : pixels.shape[1]] = pixels
    planes[:, :4] -= np.hstack([shift, shift])[..., None]
    # Nearness to grey, of each pixel and of its edges, matters most, and is hard for rectifiers to form.
    red, blue = planes[:, 0:4:2], planes[:, 1:4:2]
    warmth, magenta = 0.7 * (red - blue), 1.5 * (red + _ALONG_LOCUS * blue)
    planes[:, -5:-3] = 3 / (1 + 14 * (warmth**2 + magenta**2)) - 1
    planes[:, -3] = 3 / (1 + 16 * magenta[:, 0] ** 2) - 1.5
    planes[:, -2], planes[:, -1] = np.tanh(3 * warmth[:, 0]), np.tanh(3 * magenta[:, 0])
    return planes, np.hstack([figures[:, :2] - shift, figures[:, 2:], rest], dtype=np.float32)
