"""A camera's likeliest sensitivities, given a few of its responses.

A matrix cannot tell lamps of one chromaticity apart, but cameras are much alike. So typical curves are the
prior mean of a Gaussian process, each known response is a linear observation of the curves, and the
posterior mean is the answer.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.shapes import band, blackbody, edge
from whitepoint.spectra.surfaces import colour_checker

# Prior standard deviations of how one camera differs from another, beyond each channel's scale.
_CROSSTALK = 0.3  # each channel's share of the others
_GAIN, _GAIN_LENGTH_NM = 0.15, 40  # a smooth relative change, and its correlation length
_SHIFT_NM, _SHIFT_LENGTH_NM = 3, 60  # a smooth shift along the spectrum, and its correlation length
# Standard deviations of what a matrix says, relative to white. Makers fit theirs to other surfaces and by
# other rules than ours, but all of them keep white exact.
_MATRIX_NOISE, _WHITE_NOISE = 0.015, 1e-4
_DAYLIGHT_FROM_K = 5000  # where CIE 13.3 also changes from blackbodies to daylight


@dataclass(frozen=True)
class Responses:
    """What a camera makes of some spectra under one light, at an unknown exposure. The first is white."""

    spectra: Floats  # (n, 81)
    rgb: Floats  # (n, 3)
    noise: Floats  # (n,): standard deviations, relative to white


def chart_reflectances() -> Floats:
    """The ColorChecker's patches in reading order, shape (24, 81)."""
    return np.array(list(colour_checker().values()))[:, VISIBLE]


def reference_light(temperature_k: float) -> Floats:
    """The blackbody or daylight that a temperature stands for, as 81 values."""
    return (blackbody if temperature_k < _DAYLIGHT_FROM_K else cie_daylight)(temperature_k)[VISIBLE]


def matrix_responses(xyz_to_camera: Floats, light: Floats, white_noise: float = _WHITE_NOISE) -> Responses:
    """What a matrix that was fitted to a chart under `light` tells: white, and three blends of patches."""
    patches = chart_reflectances() * light
    blends = np.linalg.qr(patches @ observer().T).Q.T @ patches  # least squares leaves no error in these
    spectra = np.vstack([light, blends])
    noise = np.array([white_noise, *[_MATRIX_NOISE] * 3])
    return Responses(spectra, spectra @ (xyz_to_camera @ observer()).T, noise)


def fit_curves(evidence: Sequence[Responses], prior: Floats | None = None) -> Floats:
    """The (3, 81) curves that agree with the evidence, bent from `prior` or else from typical ones."""
    prior = typical_curves() if prior is None else prior
    first = _posterior_mean(evidence[:1], prior)
    # Each further light has an exposure of its own, which the green channel gives.
    exposed = [
        Responses(each.spectra, each.rgb * (first[1] @ each.spectra[0]) / each.rgb[0, 1], each.noise)
        for each in evidence
    ]
    return _posterior_mean(exposed, prior)


@cache
def typical_curves() -> Floats:
    """The mean of the measured Nikon 5100 and of a textbook Bayer sensor, each curve with a peak near 1."""
    # An ultraviolet and an infrared cut, and the slope of the blue glass between them.
    window = edge(410, 6) * (1 - edge(655, 12)) * band(530, 170, 115)
    dyes = np.array([0.04 + edge(578, 7), 0.04 + band(533, 52, 52), 0.02 + band(455, 45, 42)])
    both = np.array([(dyes * window)[:, VISIBLE], default_sensitivities()])
    return (both / both.max(-1, keepdims=True)).mean(0)


def _posterior_mean(evidence: Sequence[Responses], prior: Floats) -> Floats:
    spectra, rgb = np.vstack([each.spectra for each in evidence]), np.vstack([each.rgb for each in evidence])
    curves = []
    for curve, known in zip(prior, rgb.T, strict=True):
        noise = np.concatenate([each.noise * (curve @ each.spectra[0]) for each in evidence])
        scale = known[0] / (curve @ spectra[0])
        cross = _covariance(curve, prior) @ spectra.T
        weights = np.linalg.solve(spectra @ cross + np.diag(noise**2), known / scale - spectra @ curve)
        curves.append(scale * (curve + cross @ weights))
    return np.array(curves)


def _covariance(curve: Floats, curves: Floats) -> Floats:
    slope, apart_nm = np.gradient(curve, VISIBLE_NM), VISIBLE_NM[:, None] - VISIBLE_NM
    return (
        np.outer(curve, curve) * (1 + _GAIN**2 * np.exp(-0.5 * (apart_nm / _GAIN_LENGTH_NM) ** 2))
        + np.outer(slope, slope) * _SHIFT_NM**2 * np.exp(-0.5 * (apart_nm / _SHIFT_LENGTH_NM) ** 2)
        + _CROSSTALK**2 * curves.T @ curves
    )
