"""Errors of estimates against the true spectra, and the figures that sum them up."""

import warnings

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Lights
from whitepoint.estimation.quality import INDICES
from whitepoint.spectra.action_spectra import per_lux
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import observer
from whitepoint.spectra.temperature import cct_duv

UNANSWERED_DEG = 30.0  # so that giving no answer cannot improve a mean
Errors = dict[str, Floats]  # each with a value for each case; NaN where it does not apply


def colour_errors(lights: Lights, by_matrix: Floats, truth: Floats, camera: Camera) -> Errors:
    """`by_matrix` and `truth` are visible spectra."""
    response = camera.response(observer()).T
    error_deg, matrix_deg = (
        np.nan_to_num(angle_deg(spectra @ response, truth @ response), nan=UNANSWERED_DEG)
        for spectra in (lights.spectrum, by_matrix)
    )
    cct_k, duv = cct_duv(truth @ observer().T).T
    return {
        "mean_deg": error_deg,
        "median_deg": error_deg,
        "matrix_mean_deg": matrix_deg,
        "bound_holds": 1.0 * (error_deg <= lights.uncertainty_in(camera)),
        "median_cct_error_k": np.abs(lights.cct_k - cct_k),
        "cct_interval_holds": _within(cct_k, *lights.cct_interval_k.T),
        "duv_interval_holds": _within(duv, *lights.duv_interval.T),
    }


def quality_errors(lights: Lights, truth: Floats) -> Errors:
    from whitepoint.spectra.rendering import rendering_indices

    quality, errors = lights.quality, {}
    for name, true in zip(INDICES, rendering_indices(truth).T, strict=True):
        estimate, bound = getattr(quality, name), getattr(quality, f"{name}_bound")
        errors[f"median_{name}_error"] = np.abs(estimate - true)
        errors[f"{name}_bound_holds"] = _within(true, estimate - bound, estimate + bound)
    levels = np.array([quality.ppfd_umol_m2_s, quality.melanopic_edi_lux]) / lights.lux
    errors["median_ppfd_error_percent"], errors["median_melanopic_error_percent"] = 100 * np.abs(
        levels / per_lux(truth).T - 1
    )
    return errors


def summary(errors: Errors, chosen: np.ndarray | slice = slice(None)) -> dict[str, float]:
    """The median of each figure that is named so, and the mean of the others."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a figure that no case has
        return {
            name: float((np.nanmedian if name.startswith("median") else np.nanmean)(values[chosen]))
            for name, values in errors.items()
        }


def _within(true: Floats, low: Floats, high: Floats) -> Floats:
    return np.where(np.isnan(true + low), np.nan, (low <= true) & (true <= high))
