"""Which side of a daylight-saving change a camera's clock is on, when its photographs give no time zone."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.light import Light
from whitepoint.integrations.timeline import NoReading, Timeline
from whitepoint.spectra.grid import angle_deg

_HOUR_S = 3600.0
# An offset is ruled out if it finds readings for less than this share of the photographs that the best does,
_LEAST_COVERAGE = 0.8
# or if its readings are this much further from the pictures' own whites, which err by about as much.
_DIFFERENT_LIGHT_DEG = 3.0
_SAME_LIGHT_DEG = 1.5  # about the error of an uncalibrated sensor
_MOST_PICTURES = 12

log = logging.getLogger("whitepoint")


@dataclass(frozen=True)
class ClockCheck:
    offset_s: float  # how far the camera's clock is taken to be ahead
    doubts: dict[int, str]  # for each photograph whose light depends on an hour that is not settled


def check_clock(
    timeline: Timeline, moments_s: Sequence[float], pictured_light: Callable[[int], Light | None]
) -> ClockCheck:
    """Try the clock as it is and an hour to either side. `pictured_light` estimates one photograph alone.

    A change during the recording makes both sides equally likely. Otherwise the clock is trusted unless the
    evidence is against it.
    """
    changes_s = timeline.clock_changes_s
    offsets_s = np.array([0, *(changes_s or (-_HOUR_S, _HOUR_S))])
    tried_s = np.array(moments_s) - offsets_s[:, None]
    coverage = timeline.covers(tried_s).sum(1)
    possible = coverage >= _LEAST_COVERAGE * coverage.max()
    if not coverage.any() or (possible[0] and possible.sum() == 1):
        return ClockCheck(0, {})
    offsets_s = offsets_s[possible]
    whites = np.array([[_white_at(timeline, moment_s) for moment_s in row] for row in tried_s[possible]])
    errors_deg = _errors_deg(whites, pictured_light)
    log.debug("camera clock ahead by %s s: %s° from the pictures", offsets_s, errors_deg.round(1))
    left = errors_deg <= errors_deg.min() + _DIFFERENT_LIGHT_DEG
    offsets_s, whites = offsets_s[left], whites[left]
    choices = " or ".join(f"--clock-offset {offset_s / _HOUR_S:g}h" for offset_s in offsets_s)
    if changes_s:
        doubt = f"the clocks changed during the recording, and the camera gives no time zone; give {choices}"
        unsettled = np.flatnonzero(~(_spread_deg(whites) < _SAME_LIGHT_DEG) & np.isfinite(whites).any((0, 2)))
        return ClockCheck(float(offsets_s[0]), dict.fromkeys(unsettled.tolist(), doubt))
    if 0 in offsets_s:
        return ClockCheck(0, {})
    doubt = (
        f"the camera's clock seems to be an hour out, as after a daylight-saving change; give {choices}, "
        "or --clock-offset 0 if it is right"
    )
    return ClockCheck(0, dict.fromkeys(np.flatnonzero(timeline.covers(tried_s[0])).tolist(), doubt))


def _errors_deg(whites: Floats, pictured_light: Callable[[int], Light | None]) -> Floats:
    """Each offset's mean error, on the photographs whose light depends most on the offset."""
    spread_deg = np.nan_to_num(_spread_deg(whites))
    errors = []
    for photo in np.argsort(-spread_deg)[:_MOST_PICTURES].tolist():
        if spread_deg[photo] > _DIFFERENT_LIGHT_DEG and (light := pictured_light(photo)) and light.xy:
            errors.append(angle_deg(whites[:, photo], np.array(light.white_point(TYPICAL_CAMERA))))
    return np.mean(errors, 0) if errors else np.zeros(len(whites))


def _spread_deg(whites: Floats) -> Floats:
    """For each photograph, how far apart its lights are; NaN if an offset gives it none."""
    return angle_deg(whites[:, None], whites).max((0, 1))


def _white_at(timeline: Timeline, moment_s: float) -> Floats:
    with suppress(NoReading):
        return np.array(timeline.light_at(moment_s)[0].white_point(TYPICAL_CAMERA))
    return np.full(3, np.nan)
