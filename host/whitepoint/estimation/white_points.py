"""A spectrum's colour, and how far its error bound reaches. Each function takes one spectrum or rows."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import SRGB, Camera
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.temperature import HIGHEST_CCT_K, LOWEST_CCT_K

# A saturated light can leave a channel at or below zero, and gains must stay finite.
_LEAST_SHARE = 1e-4
# Mireds and Duv for each degree of the bound, where the model does not say; from the scene models.
_USUAL_PER_DEG = np.array([8.5, 0.0014])


def xyz_of(spectra: Floats) -> Floats:
    return spectra @ observer().T


def xy_of(xyz: Floats) -> Floats:
    return xyz[..., :2] / xyz.sum(-1, keepdims=True)


def white_points(spectra: Floats, camera: Camera | None) -> Floats:
    """(r, 1, b) in the camera's raw space, or with none in linear sRGB. Always positive."""
    rgb = spectra @ (camera or SRGB).response(observer()).T
    rgb = np.maximum(rgb, _LEAST_SHARE * np.abs(rgb).sum(-1, keepdims=True))
    return rgb / rgb[..., 1:2]


def bound_ratio(spectra: Floats, error_modes: Floats | None, camera: Camera | None) -> Floats | float:
    """How much further the usual errors turn this camera's white point than a typical camera's."""
    if camera is None or camera is SRGB or error_modes is None:
        return 1.0
    ours, typical = camera.response(observer()), default_sensitivities()
    return _rms_angle_deg(spectra, error_modes, ours) / _rms_angle_deg(spectra, error_modes, typical)


def temperature_intervals(cct_duv: Floats, bound_deg: Floats | float, per_deg: Floats | None) -> Floats:
    """90% intervals of shape (..., 2, 2): CCT in kelvin, then Duv, each as (low, high).

    `per_deg` is the mireds and the Duv that go with one degree of the bound; NaN or None if unknown.
    """
    per_deg = _USUAL_PER_DEG if per_deg is None else np.where(np.isnan(per_deg), _USUAL_PER_DEG, per_deg)
    reach = (np.asarray(bound_deg)[..., None] * per_deg)[..., None] * [-1, 1]
    mireds = (1e6 / cct_duv[..., :1] - reach[..., 0, :]).clip(1e6 / HIGHEST_CCT_K, 1e6 / LOWEST_CCT_K)
    return np.stack([1e6 / mireds, cct_duv[..., 1:] + reach[..., 1, :]], -2)


def _changes(spectra: Floats, error_modes: Floats, response: Floats) -> Floats:
    """What each usual error adds to the three channels of `response`; shape (..., modes, 3)."""
    changed = (error_modes[:, None] * response).reshape(-1, response.shape[1])
    return (spectra @ changed.T).reshape(*spectra.shape[:-1], len(error_modes), 3)


def _rms_angle_deg(spectra: Floats, error_modes: Floats, response: Floats) -> Floats:
    white, changes = spectra @ response.T, _changes(spectra, error_modes, response)
    length2 = np.vecdot(white, white)
    along2 = (np.vecdot(changes, white[..., None, :]) ** 2).sum(-1) / length2
    return np.degrees(np.sqrt(np.maximum((changes**2).sum((-2, -1)) - along2, 1e-12) / length2))
