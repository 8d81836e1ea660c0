"""The colour correction matrix for one camera under one light."""

from functools import cache, lru_cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import Camera
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.observer import observer
from whitepoint.spectra.standard_tables import named_curves, standard_table
from whitepoint.spectra.surfaces import measured_reflectances

# Ridge regression towards the daylight matrix, as if colours were this noisy (white is 1). It decides
# under sodium and coloured light, where surfaces differ too little to tell the fit anything.
_NOISE = 0.004
# No entry moves further than this from the daylight matrix. White lamps need up to about 0.8.
_FURTHEST_FROM_DAYLIGHT = 1.0
# The weakest channel's signal beside the strongest's, each relative to daylight. Over this range the fit
# fades out, as that channel holds mostly noise. A candle gives a camera about 0.15.
_WEAKEST_CHANNEL = (0.02, 0.05)
# Reweighting treats smaller colour differences as this one, which nobody sees.
_LEAST_DELTA_E = 0.5
# Each row is green, plus multiples of red - green and of blue - green, and so sums to 1.
_DIFFERENCES = np.array([[1.0, -1, 0], [0, -1, 1]])
_GREEN = np.array([0.0, 1, 0])


def colour_matrix(spectrum: Floats, camera: Camera) -> Floats:
    """3 × 3, from balanced raw under `spectrum` (81 values) to linear sRGB. Rows sum to 1.

    Measured surfaces come out as near as they can to their colours under D65: white-point-preserving least
    squares (Finlayson and Drew, 1997) on the CIE94 colour difference, reweighted once (IRLS) so that the
    few surfaces which no matrix gets right do not rule it.
    """
    response, in_daylight = camera.response(observer()), _daylight_fit(camera)
    strength = response @ spectrum / (response @ _d65())
    weakest = strength.min() / strength.max()
    if not weakest > _WEAKEST_CHANNEL[0]:
        return _GREEN + in_daylight @ _DIFFERENCES
    noise = _NOISE / np.sqrt(weakest)  # shot noise grows with a channel's gain
    change = _fit(response * spectrum, in_daylight, noise) - in_daylight
    change *= np.interp(weakest, _WEAKEST_CHANNEL, (0, 1))
    change /= max(1, np.abs(change @ _DIFFERENCES).max() / _FURTHEST_FROM_DAYLIGHT)
    return _GREEN + (in_daylight + change) @ _DIFFERENCES


@lru_cache(maxsize=16)
def _daylight_fit(camera: Camera) -> Floats:
    return _fit(camera.response(observer()) * _d65(), _DIFFERENCES.T * [[1], [0], [1]], _NOISE / 10)


def _fit(lit_response: Floats, prior: Floats, noise: float) -> Floats:
    """The (3, 2) multiples of `_DIFFERENCES`, by weighted ridge regression towards `prior`."""
    reflectances, wanted, metrics = _surfaces()
    balanced = reflectances @ lit_response.T / lit_response.sum(1)
    differences = balanced @ _DIFFERENCES.T
    misses = wanted - balanced[:, 1:2] - differences @ prior.T
    moments = differences[:, :, None] * differences[:, None] + noise**2 * _DIFFERENCES @ _DIFFERENCES.T

    def solve(weighted: Floats) -> Floats:
        normal = np.tensordot(weighted, moments, (0, 0)).transpose(0, 2, 1, 3).reshape(6, 6)
        gradient = np.vecdot(weighted, misses[:, None]).T @ differences
        return np.linalg.solve(normal, gradient.ravel()).reshape(3, 2)

    errors = misses - differences @ solve(metrics).T
    delta_e = np.sqrt(np.vecdot(errors, np.vecdot(metrics, errors[:, None])).clip(_LEAST_DELTA_E**2))
    return prior + solve(metrics / delta_e[:, None, None])


@cache
def _d65() -> Floats:
    return named_curves("lamp")["D65"][VISIBLE]


@cache
def _surfaces() -> tuple[Floats, Floats, Floats]:
    """Reflectances (n, 81), their linear sRGB under D65 (n, 3), and CIE94's metric at each (n, 3, 3)."""
    reflectances, lit = measured_reflectances()[:, VISIBLE], observer() * _d65()
    to_srgb = standard_table("xyz_to_srgb") * lit.sum(1)  # from XYZ relative to the white's
    to_srgb /= to_srgb.sum(1, keepdims=True)
    xyz = reflectances @ lit.T / lit.sum(1)
    roots = np.cbrt(xyz.clip(0.009))  # CIELAB is linear below this
    to_lab = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
    slopes = to_lab / (3 * roots[:, None] ** 2) @ np.linalg.inv(to_srgb)
    _, a, b = to_lab @ roots.T
    chroma, hue = np.hypot(a, b)[:, None], np.arctan2(b, a)[:, None]
    along = (np.cos(hue) * slopes[:, 1] + np.sin(hue) * slopes[:, 2]) / (1 + 0.045 * chroma)
    across = (np.cos(hue) * slopes[:, 2] - np.sin(hue) * slopes[:, 1]) / (1 + 0.015 * chroma)
    scaled = np.stack([slopes[:, 0], along, across], 1)
    return reflectances, xyz @ to_srgb.T, scaled.mT @ scaled
