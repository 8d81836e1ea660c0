"""Infer a unit's gains, filter shifts, leakage and stray light from readings of reference lights.

One reading has fewer numbers than a unit has unknowns, so this is a maximum a posteriori fit: Gauss-Newton
on log counts, once under each population of units, and the results averaged by their marginal likelihood.
What the references do not show stays at the prior's mean.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.shapes import band, blackbody, tilt
from whitepoint.spectra.tolerances import FAR_INFRARED, SKIRT_STEEPNESS, Design, Deviations, Population

_GAUSS_NEWTON_STEPS = 4
# Standard deviations of what `Deviations` cannot describe. In log counts: noise and each passband's shape.
_BASE_ERROR = 0.008
# Relative to the leaked part of a count: the leakage's ripples.
_LEAK_ERROR = 0.07
# In units of stray light, so that a channel which the light hardly excites says little.
_STRAY_ERROR = 0.0003
_USUAL_SKIRT_DEPTH = 0.5  # under broad light; only the difference from it escapes the gains
_LEVEL_ERROR = 30.0  # in log counts: a reference's level is unknown, and so is a channel that was not read
_PER_TILT = np.log(tilt(1))
# Daylight, tungsten and a white LED, under which `UnitFit.certainty` is judged.
PROBES = np.array([blackbody(6000), blackbody(2850), band(450, 10, 12) + band(590, 80, 60)])


class Evidence(NamedTuple):
    """Readings of reference lights. Each array begins with the axes (units, lights)."""

    counts: Floats  # then channels; NaN for one that was not read
    spectra: Floats  # then 141, at any level
    error_modes: Floats  # then (k, 141), as in `Reference`
    noise: Floats | float = 0.0  # the relative standard error of `counts`


@dataclass(frozen=True)
class UnitFit:
    """Each array has one row for each unit."""

    deviations: Deviations
    certainty: Floats  # see calibration.CERTAINTIES
    typical: Floats  # the posterior probability of the first population
    chi_square: Floats  # of the readings, given the references and the likelier population
    degrees_of_freedom: int


class _Posterior(NamedTuple):
    mean: Floats
    covariance: Floats
    chi_square: Floats
    log_evidence: Floats


def fit_units(design: Design, evidence: Evidence, error_scale: float = 1.0) -> UnitFit:
    """Fit several units at once. `error_scale` multiplies the errors of the model itself."""
    _, light_count, channel_count = evidence.counts.shape
    unread = np.isnan(evidence.counts)
    stand_ins = np.nanmean(evidence.counts, -1, keepdims=True)
    evidence = evidence._replace(
        counts=np.where(unread, stand_ins, evidence.counts),
        noise=np.where(unread, _LEVEL_ERROR, evidence.noise),
    )
    fits = [_fit(design, population, evidence, error_scale) for population in design.populations]
    means, covariances, chi_squares, log_evidence = (np.stack(part, 1) for part in zip(*fits, strict=True))
    weights = np.exp(log_evidence - log_evidence.max(1, keepdims=True))
    weights /= weights.sum(1, keepdims=True)
    mean = np.einsum("up,upi->ui", weights, means)
    apart = means - mean[:, None]
    covariance = np.einsum("up,upij->uij", weights, covariances + apart[..., None] * apart[..., None, :])
    return UnitFit(
        Deviations.from_vector(mean),
        _certainty(design, covariance),
        weights[:, 0],
        chi_squares.min(1),
        light_count * (channel_count - 1) - int(unread[0].sum()),
    )


def _fit(design: Design, population: Population, evidence: Evidence, error_scale: float) -> _Posterior:
    counts, prior = evidence.counts, population.covariance.copy()
    channels = np.arange(counts.shape[-1])
    prior[channels, channels] += (0.6 * design.outlier_log_gains) ** 2
    observed = np.log(np.maximum(counts, 1e-4 * counts.max(-1, keepdims=True)))
    estimate = np.tile(population.mean, (len(counts), 1))
    # A reference's temperature (in standard deviations) can be far enough off to need iterating too.
    temperature = np.zeros((*counts.shape[:2], 1))
    log_change = evidence.error_modes[:, :, 0] / (evidence.spectra + 1e-30)
    for _ in range(_GAUSS_NEWTON_STEPS):
        factor = np.exp(temperature * log_change)
        lights = evidence._replace(
            spectra=evidence.spectra * factor, error_modes=evidence.error_modes * factor[:, :, None]
        )
        predicted, jacobian, errors, per_temperature = _linearise(
            design, Deviations.from_vector(estimate), lights, error_scale
        )
        residual = observed - predicted + per_temperature * temperature
        residual = (residual - residual.mean(-1, keepdims=True)).reshape(len(counts), -1, 1)
        innovation = residual + jacobian @ (estimate - population.mean)[..., None]
        cross_covariance = jacobian @ prior
        innovation_covariance = cross_covariance @ jacobian.mT + errors
        weighted = np.linalg.solve(innovation_covariance, innovation)
        temperature = (per_temperature * weighted.reshape(counts.shape)).sum(-1, keepdims=True).clip(-5, 5)
        estimate = population.mean + (cross_covariance.mT @ weighted)[..., 0]
        unit = Deviations.from_vector(estimate)  # views of `estimate`, held to what is physical
        for part, low, high in zip(unit[1:], (-20, -3, -3, 0, 0, -2), (20, 3, 3, 1, 1, 2), strict=True):
            part.clip(low, high, out=part)
    chi_square = (innovation * weighted).sum((1, 2))
    return _Posterior(
        estimate,
        prior - cross_covariance.mT @ np.linalg.solve(innovation_covariance, cross_covariance),
        chi_square,
        np.log(population.share) - (chi_square + np.linalg.slogdet(innovation_covariance)[1]) / 2,
    )


def _linearise(
    design: Design, unit: Deviations, evidence: Evidence, error_scale: float = 1.0
) -> tuple[Floats, ...]:
    """Predicted log counts; their Jacobian by `Deviations.as_vector`; their errors' covariance; and their
    derivative by each reference's temperature."""
    diffuser = tilt(unit.tilt)[:, None]
    spectra = evidence.spectra * diffuser
    passbands, leaks = design.passbands(unit.shifts_nm), design.leaks(unit)
    # A trace of stray light keeps every logarithm finite.
    response = passbands + leaks + design.background(unit) + 1e-4 * design.stray_response
    counts = spectra @ response.mT
    unit_count, light_count, channel_count = counts.shape

    def share(of_response: Floats) -> Floats:
        return spectra @ np.atleast_2d(of_response).mT / counts

    leaked, unfiltered = share(leaks), share(design.stray_response)
    visible_leak = share(design.visible_leak_response)
    # By parts, the derivative by a filter's shift is its response to the spectrum's slope.
    per_nm = np.gradient(spectra, WAVELENGTHS_NM, axis=-1) @ passbands.mT / counts
    own = np.eye(channel_count)
    by_channel = [slope[..., None] * own for slope in (np.ones_like(counts), per_nm, leaked)]
    common = np.stack(
        [share(leaks * FAR_INFRARED), visible_leak, unfiltered, share(response * _PER_TILT)], -1
    )
    jacobian = np.concatenate([*by_channel, common], -1).reshape(unit_count, light_count * channel_count, -1)

    # A wider filter acts like a higher gain, except on light that falls on its skirts.
    skirts = share(passbands * (design.skirt_depth(passbands) - _USUAL_SKIRT_DEPTH))
    leaked = leaked + unit.visible_leak[..., None] * visible_leak
    model_errors = (SKIRT_STEEPNESS * skirts, _LEAK_ERROR * leaked, _STRAY_ERROR * unfiltered)
    variance = evidence.noise**2 + error_scale**2 * (_BASE_ERROR**2 + np.square(model_errors).sum(0))
    changes = evidence.error_modes @ (response * diffuser)[:, None].mT / counts[:, :, None]
    blocks = changes.mT @ changes + variance[..., None] * own + _LEVEL_ERROR**2
    errors = np.einsum("ulcd,lm->ulcmd", blocks, np.eye(light_count)).reshape(*jacobian.shape[:2], -1)
    return unit.log_gains[:, None] + np.log(counts), jacobian, errors, changes[:, :, 0]


def _certainty(design: Design, posterior: Floats) -> Floats:
    """One less the ratio of posterior to prior standard deviation, for each of `CERTAINTIES`."""
    count, wide = len(design.channels), design.populations[-1]
    visible = WAVELENGTHS_NM[design.response.argmax(1)] < 720
    probes = Evidence(np.empty(0), PROBES[None], PROBES[None, :, None])
    by_probe = _linearise(design, Deviations.from_vector(wide.mean[None]), probes)[1].reshape(
        len(PROBES), count, -1
    )
    ratios = by_probe - by_probe[:, visible].mean(1, keepdims=True)
    common_shift = np.concatenate([np.zeros(count), np.ones(count), np.zeros(count + 4)])[None]
    prior = sum(population.share * population.covariance for population in design.populations)
    remaining = [
        (np.einsum("pq,upq->u", view.T @ view, posterior) + 1e-12) / (np.trace(view @ prior @ view.T) + 1e-12)
        for view in (*ratios[:, visible], ratios[0, ~visible], common_shift)
    ]
    return 1 - np.sqrt(np.transpose(remaining).clip(0, 1))
