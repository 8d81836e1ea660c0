"""Correct a first estimate of the light by what the picture looks like when balanced with it."""

import logging
from dataclasses import replace
from functools import cache
from math import hypot

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light, ModelInfo
from whitepoint.estimation.pictures.chroma import log_chroma, smooth_tints, tinted
from whitepoint.estimation.pictures.features import (
    MODES,
    PIXELS_IN_USE,
    converted,
    daylight,
    describe_light,
    describe_pixels,
)
from whitepoint.estimation.pictures.model import NO_SENSOR_DEG, answer_of, picture_model, run_passes
from whitepoint.estimation.pictures.thumbnails import is_featureless, name_trouble, thumbnail
from whitepoint.estimation.status import Status
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.surfaces import measured_reflectances

_log = logging.getLogger("whitepoint")

# A picture misjudges warmth and tint by about as much as these two curves change them.
_PICTURE_ALONE = ModelInfo("picture", smooth_tints())
# A 90% bound on what other cameras and places add to a picture's error, which training on one set cannot
# show. It is about the spread between the daylights of INTEL-TAU's cameras and of their published curves.
_UNFAMILIAR_DEG = 1.5
_WHITE_WEIGHT = 1000  # against all other surfaces, so that the fitted matrix keeps white exact
_DAYLIGHT_SHARE = 0.02  # added to the light in that fit, which a light of one colour leaves undetermined


def with_picture(light: Light | None, raw_rgb: ArrayLike, camera: Camera) -> Light:
    """The sensor's estimate, improved by the picture that `camera` took under the same light.

    `raw_rgb` is linear, black-subtracted and unbalanced, of shape (height, width, 3). Zeros are masked.
    A picture that tells nothing gives back `light` itself. One that does not belong gives its numbers with
    the status "picture_mismatch". If the sensor has no answer, the status is "picture_only".
    """
    if light is None or light.spectrum is None:
        alone = from_picture(raw_rgb, camera)
        if alone.spectrum is None:
            return light or alone
        _log.debug("the sensor has no answer, so the picture alone gives the light")
        return replace(alone, status=Status.PICTURE_ONLY, reading=light.reading if light else None)
    small = thumbnail(raw_rgb)
    if is_featureless(small) or not light.uncertainty_deg or light.mode == "picture":
        _log.debug("the picture has nothing to add, so it is left out")
        return light
    joined, belongs = corrected(light, small, camera)
    if not belongs:
        _log.debug("the picture is not raw, or is under another light, so it is left out")
        return replace(light, status=Status.PICTURE_MISMATCH)
    return joined


def from_picture(raw_rgb: ArrayLike, camera: Camera) -> Light:
    """The light from a picture alone, given as for `Light.with_picture`. Its `mode` is "picture".

    A black, blown or uniform picture gives no numbers, and the status "dark", "clipped" or "featureless".
    """
    small = thumbnail(raw_rgb)
    if is_featureless(small):
        return Light(_PICTURE_ALONE, name_trouble(raw_rgb))
    to_typical = _to_typical_camera(camera, daylight())
    mean = converted(small, to_typical).sum((1, 2))
    grey_world = tinted(daylight(), to_typical @ camera.response(observer()), log_chroma(mean))
    first = Light(_PICTURE_ALONE, Status.OK).with_spectrum(grey_world, NO_SENSOR_DEG)
    return corrected(first, small, camera)[0]


def corrected(light: Light, small: Floats, camera: Camera) -> tuple[Light, bool]:
    """The light as the model revises it by a thumbnail, and whether the two belong together."""
    spectrum, bounds_deg = np.asarray(light.spectrum, float), np.array([light.uncertainty_deg])
    to_typical = _to_typical_camera(camera, spectrum)
    white = default_sensitivities() @ spectrum
    pixels, figures = describe_pixels(converted(small, to_typical / white[:, None]), PIXELS_IN_USE)
    described = describe_light(spectrum[None], bounds_deg, np.array([MODES.index(light.mode)]))
    passes = run_passes(
        picture_model().run, pixels[None], figures[None], np.zeros((1, 2)), described, bounds_deg
    )
    answer = answer_of(passes[-1], bounds_deg)
    trust, bound_deg = _with_unfamiliar_pictures(light, float(answer.bound_deg[0]))
    response = to_typical @ camera.response(observer())
    revised = tinted(spectrum, response, log_chroma(white) + trust * answer.correction[0])
    return light.with_spectrum(revised, bound_deg), bool(answer.mismatch_log_odds[0] < 0)


def _with_unfamiliar_pictures(first: Light, joined_deg: float) -> tuple[float, float]:
    """The share of the correction to apply, and its bound: a Kalman update with more noise on the picture."""
    if first.mode == "picture":
        return 1.0, hypot(joined_deg, _UNFAMILIAR_DEG)
    first_variance = (first.uncertainty_deg or joined_deg) ** 2
    gain = max(1 - joined_deg**2 / first_variance, 0)
    trust = first_variance / (first_variance + gain * _UNFAMILIAR_DEG**2)
    return trust, hypot(joined_deg, trust**0.5 * gain * _UNFAMILIAR_DEG)


def _to_typical_camera(camera: Camera, spectrum: Floats) -> Floats:
    """3 × 3, from this camera's raw colour to the typical camera's: least squares on measured surfaces."""
    if not isinstance(camera, Camera):
        raise InputError("a picture needs the camera that took it: pass a whitepoint.Camera")
    both = np.concatenate([camera.response(observer()), default_sensitivities()])
    lit = both * (spectrum + _DAYLIGHT_SHARE * daylight() * spectrum.mean() / daylight().mean())
    white = both @ spectrum
    moments = lit @ _surface_moments() @ lit.T + _WHITE_WEIGHT * np.outer(white, white)
    return np.linalg.lstsq(moments[:3, :3], moments[:3, 3:])[0].T


@cache
def _surface_moments() -> Floats:
    reflectances = measured_reflectances()[:, VISIBLE]
    return reflectances.T @ reflectances / len(reflectances)
