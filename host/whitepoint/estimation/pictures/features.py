"""The picture model's inputs, made alike for training and for use. Colours are the typical camera's."""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.pictures.chroma import log_chroma, smooth_tints
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.observer import default_sensitivities

PIXEL_FEATURES, CONTEXT_FEATURES = 14, 21
PIXELS_IN_USE = 768  # more take longer, and gain little
# Rows of the pixel features that are log chroma, and so shift with the white: the pixel's, then its edges'.
CHROMA_ROWS = slice(0, 4)
MODES = ("scene", "incident", "picture")
_DAYLIGHT_K = 5400  # sun and sky together: the commonest light in photographs
_CHROMA_SCALE = 3  # brings log chroma to about unit size
_EDGE_FLOOR = 0.03  # of the pixel's value: weaker edges are noise, and take the pixel's colour
_LEAST_SHARE = 0.005  # of a pixel's strongest channel
# Steps to a pixel's four neighbours, then to a ring of eight around it.
_ROW_STEPS = np.array([-1, 1, 0, 0, -3, 3, 0, 0, 2, 2, -2, -2])
_COLUMN_STEPS = np.array([0, 0, -1, 1, 0, 0, -3, 3, 2, -2, 2, -2])
_MARGIN = 3
_BAND_EDGES_NM = np.array([400, 430, 460, 490, 520, 550, 580, 610, 640, 670, 710, 785])


@cache
def daylight() -> Floats:
    return cie_daylight(_DAYLIGHT_K)[VISIBLE]


def daylight_chroma() -> Floats:
    return log_chroma(default_sensitivities() @ daylight())


def converted(small: Floats, matrix: Floats) -> Floats:
    """A thumbnail through a colour matrix, as planes (3, rows, columns). Usable pixels stay positive."""
    pixels = small.reshape(-1, 3).T
    planes = (matrix / np.abs(matrix).max()).astype(np.float32) @ (pixels / small.max())
    floor = _LEAST_SHARE * np.abs(planes).max(0)
    return np.maximum(planes, floor).reshape(3, *small.shape[:2])


def describe_pixels(balanced: Floats, count: int, offset: float = 0.5) -> tuple[Floats, Floats]:
    """Features of `count` pixels, shape (PIXEL_FEATURES, count), and four figures of all of `balanced`.

    Pixels are drawn in proportion to their brightness (systematic sampling from `offset`, 0 to 1).
    Channel gains shift the rows of log chroma, and the first two figures, and change nothing else.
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

    logs = np.log(pixels)
    edges = np.log(np.abs(near - pixels[:, None]).mean(1) + _EDGE_FLOOR * pixels)
    above_near, above_far = logs - np.log(near.mean(1)), logs - np.log(far.mean(1))
    level = np.log(brightness[chosen])
    mean_level, peak_level = np.log(running[-1] / usable), np.log(brightness.max())
    features = [
        *_CHROMA_SCALE * _chroma(logs),
        *_CHROMA_SCALE * _chroma(edges),
        level - mean_level - 0.5,
        np.exp(level - peak_level) * 3 - 1,
        (edges - logs).mean(0) + 1.5,
        *np.tanh(2 * _CHROMA_SCALE * _chroma(above_near)),
        np.tanh(2 * above_near.mean(0)),
        *np.tanh(_CHROMA_SCALE * _chroma(above_far)),
        np.tanh(above_far.mean(0)),
        np.tanh(_CHROMA_SCALE * np.hypot(*_chroma(above_far))),
    ]
    mean_chroma = _CHROMA_SCALE * log_chroma(planes.sum(1))
    figures = [*mean_chroma, np.log(usable / 1500), peak_level - mean_level - 2]
    return np.array(features, np.float32), np.array(figures, np.float32)


def model_inputs(
    pixels: Floats, figures: Floats, white: Floats, spectra: Floats, bounds_deg: Floats, modes: Floats
) -> tuple[Floats, Floats]:
    """The inputs `pixels` and `context`, for rows of `describe_pixels` and of the lights to be corrected.

    `white` is each light's log chroma in its described picture. `modes` are indices of MODES.
    """
    shift = (_CHROMA_SCALE * white).astype(np.float32)
    pixels = pixels.copy()
    pixels[:, CHROMA_ROWS] -= np.tile(shift, 2)[..., None]
    red, blue = (log_chroma(spectra @ default_sensitivities().T) - daylight_chroma()).T
    measured = (modes != MODES.index("picture"))[:, None]
    context = [
        figures[:, :2] - shift,
        figures[:, 2:],
        # Warmth, and a magenta tint, which varies far less among lights.
        np.column_stack([1.5 * (red - blue), 5 * (red + 0.8 * blue)]),
        np.eye(len(MODES))[modes.astype(int)],
        measured * np.log(bounds_deg / 3)[:, None],
        measured * _fine_structure(spectra),
    ]
    return pixels, np.hstack(context, dtype=np.float32)


def _chroma(logs: Floats) -> Floats:
    return logs[::2] - logs[1]


def _fine_structure(spectra: Floats) -> Floats:
    """What tells the kind of lamp: log power in wide bands, less its level and smooth tint."""
    bands = np.digitize(VISIBLE_NM, _BAND_EDGES_NM)[:, None] == np.arange(1, len(_BAND_EDGES_NM))
    powers = spectra @ (bands / bands.sum(0))
    logs = np.log(powers / powers.mean(1, keepdims=True) + 0.05)
    centres_nm = (_BAND_EDGES_NM[1:] + _BAND_EDGES_NM[:-1]) / 2
    smooth = np.vstack([np.ones(len(centres_nm)), smooth_tints(centres_nm)])
    return 2 * (logs - logs @ np.linalg.pinv(smooth) @ smooth)
