"""Infer a unit's gains, filter shifts and stray light from readings of reference lights.

One reading has fewer numbers than a unit has unknowns, so this is a posterior mode under the spread of
real units: what the references do not show stays at the design's value.
"""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra import tolerances as units
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.shapes import band, blackbody
from whitepoint.spectra.tolerances import Design

_STEPS = 4
# What no reference can explain, in log counts: reading noise and the shape of each passband.
_BASE_ERROR = 0.008
# The part of a count that came from outside the passband is known this well ...
_LEAK_ERROR = 0.05
# ... and this much stray light may come or go, so a channel that the light hardly excites says little.
_STRAY_ERROR = 0.0003
_USUAL_SKIRT_DEPTH = 0.5
_ANY_LEVEL = 30.0
_PROBES = np.array([blackbody(6000), blackbody(2850), band(450, 10, 12) + band(590, 80, 60)])


@dataclass(frozen=True)
class UnitFit:
    """Each field has one row for each unit."""

    gains: Floats
    shifts_nm: Floats
    stray: Floats
    certainty: Floats  # see calibration.CERTAINTIES
    chi_square: Floats  # of the readings, given the references and the spread of units
    degrees_of_freedom: int


def fit_units(
    design: Design,
    counts: Floats,
    spectra: Floats,
    doubts: Floats,
    noise: Floats | float = 0.0,
    slack: float = 1.0,
) -> UnitFit:
    """Fit several units at once.

    `counts` is (units, lights, channels), with relative standard error `noise`. `spectra` is
    (units, lights, 141) at any level, and `doubts` (units, lights, k, 141) as in `Reference`.
    `slack` multiplies the errors that the unit's description is allowed.
    """
    unit_count, light_count, channel_count = counts.shape
    prior_mean, prior = _prior(design)
    observed = np.log(np.maximum(counts, 1e-4 * counts.max(-1, keepdims=True)))
    estimate = np.tile(prior_mean, (unit_count, 1))
    for _ in range(_STEPS):
        predicted, jacobian, filters = _predict(design, estimate, spectra)
        miss = observed - predicted
        miss = (miss - miss.mean(-1, keepdims=True)).reshape(unit_count, -1)
        innovation = (miss + np.einsum("uop,up->uo", jacobian, estimate - prior_mean))[..., None]
        shared = jacobian @ prior
        spread = shared @ jacobian.mT + _reading_covariance(
            design, estimate, filters, spectra, doubts, noise, slack
        )
        weighted = np.linalg.solve(spread, innovation)
        estimate = prior_mean + (shared.mT @ weighted)[..., 0]
        estimate[:, channel_count:-1] = estimate[:, channel_count:-1].clip(-20, 20)
        estimate[:, -1] = estimate[:, -1].clip(0)
    posterior = prior - shared.mT @ np.linalg.solve(spread, shared)
    return UnitFit(
        np.exp(estimate[:, :channel_count]),
        estimate[:, channel_count:-1],
        estimate[:, -1],
        _certainty(design, prior_mean, prior, posterior),
        (innovation * weighted).sum((1, 2)),
        light_count * (channel_count - 1),
    )


def _prior(design: Design) -> tuple[Floats, Floats]:
    """Mean and covariance of (log gains, shifts, stray light)."""
    count = len(design.channels)
    tint = units.DIFFUSER_TILT * np.log(_centres_nm(design) / 560)
    covariance = np.zeros((2 * count + 1, 2 * count + 1))
    covariance[:count, :count] = np.diag((1.1 * units.LOG_GAIN) ** 2 + (0.6 * design.odd_log_gain) ** 2)
    covariance[:count, :count] += np.outer(tint, tint)
    covariance[count:-1, count:-1] = units.COMMON_SHIFT_NM**2 + units.OWN_SHIFT_NM**2 * np.eye(count)
    covariance[-1, -1] = (units.MOST_STRAY / 3) ** 2
    return np.append(np.zeros(2 * count), units.MOST_STRAY / 2), covariance


def _predict(design: Design, estimate: Floats, spectra: Floats) -> tuple[Floats, Floats, Floats]:
    """Log counts (units, lights, channels), their derivatives by each unknown, and the shifted filters."""
    count = len(design.channels)
    log_gains, shifts_nm, stray = (
        estimate[:, None, :count],
        estimate[:, count:-1],
        estimate[:, -1, None, None],
    )
    filters = design.shifted(shifts_nm)
    unfiltered = (spectra @ design.stray_response)[..., None]
    counts = spectra @ filters.mT + (stray + 1e-4) * unfiltered
    # Moving a filter up is moving the light down.
    per_nm = np.gradient(spectra, WAVELENGTHS_NM, axis=-1) @ filters.mT
    own = np.broadcast_to(np.eye(count), (*counts.shape, count))
    jacobian = np.concatenate([own, own * (per_nm / counts)[..., None], (unfiltered / counts)[..., None]], -1)
    return log_gains + np.log(counts), jacobian.reshape(len(estimate), -1, 2 * count + 1), filters


def _reading_covariance(
    design: Design,
    estimate: Floats,
    filters: Floats,
    spectra: Floats,
    doubts: Floats,
    noise: Floats | float,
    slack: float,
) -> Floats:
    response = filters + (estimate[:, -1, None, None] + 1e-4) * design.stray_response
    counts = spectra @ response.mT
    leaked = spectra @ (filters * design.outside_passband(filters)).mT / counts
    unfiltered = (spectra @ design.stray_response)[..., None] / counts
    # A wider filter acts like a higher gain, except on light that falls on its skirts.
    skirts = spectra @ (filters * design.skirt_depth(filters)).mT / counts - _USUAL_SKIRT_DEPTH
    errors = (units.SKIRT_STEEPNESS * skirts, _LEAK_ERROR * leaked, _STRAY_ERROR * unfiltered)
    variance: Floats = noise**2 + slack**2 * (_BASE_ERROR**2 + np.square(errors).sum(0))
    changes = doubts @ response[:, None].mT / counts[:, :, None]
    blocks = changes.mT @ changes + variance[..., None] * np.eye(counts.shape[-1]) + _ANY_LEVEL**2
    size = counts[0].size
    return np.einsum("ulcd,lm->ulcmd", blocks, np.eye(counts.shape[1])).reshape(-1, size, size)


def _certainty(design: Design, prior_mean: Floats, prior: Floats, posterior: Floats) -> Floats:
    count = len(design.channels)
    visible = _centres_nm(design) < 720
    by_probe = _predict(design, prior_mean[None], _PROBES[None])[1].reshape(len(_PROBES), count, -1)
    ratios = by_probe - by_probe[:, visible].mean(1, keepdims=True)
    common_shift = np.concatenate([np.zeros(count), np.ones(count), [0]])[None]
    views = [*ratios[:, visible], ratios[0, ~visible], common_shift]
    remaining = [
        (np.einsum("pq,upq->u", view.T @ view, posterior) + 1e-12) / (np.trace(view @ prior @ view.T) + 1e-12)
        for view in views
    ]
    return 1 - np.sqrt(np.transpose(remaining).clip(0, 1))


def _centres_nm(design: Design) -> Floats:
    return WAVELENGTHS_NM[design.response.argmax(1)]
