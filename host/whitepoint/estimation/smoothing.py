"""Track the light over successive readings and pictures: steady while the view moves, quick when it changes.

Many views of a room average to something nearer grey than any one of them. So the tracker keeps the reading
that an average view would give, and estimates that afresh. This beats averaging the estimates, which all
lean towards the usual light.
"""

import logging
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.errors import InputError
from whitepoint.estimation import light_change
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.light_change import CHANNELS, CHROMA, Covariances, chroma_of, with_chroma
from whitepoint.estimation.light_filter import LightFilter
from whitepoint.estimation.pictures import with_picture
from whitepoint.estimation.pictures.chroma import rgb_of
from whitepoint.estimation.status import Status
from whitepoint.spectra.grid import angle_deg

_log = logging.getLogger("whitepoint")

_BOUND_MEMORY = 0.8  # per picture, in the running mean of their bounds


class Smoother:
    """Fuses a stream of estimates, and the camera's pictures if given, with a switching Kalman filter.

    A view counts once however long it is held. In incident mode there is no view, so without pictures it
    only averages noise. `estimator` is the one that made the estimates, or None for pictures alone.
    """

    def __init__(self, estimator: Estimator | None) -> None:
        self._estimator = estimator
        self._covariances = Covariances.of(estimator)
        self.reset()

    def reset(self) -> None:
        """Forget everything seen so far."""
        self._filter = LightFilter(self._covariances)
        self._picture_bound_deg: float | None = None
        self._had_reading: bool | None = None

    def update(
        self, light: Light | None, raw_rgb: ArrayLike | None = None, camera: Camera | None = None
    ) -> Light:
        """The tracked light, after one more single estimate, picture or both.

        `raw_rgb` and `camera` are as for `Light.with_picture`. Where the sensor has no answer or `light` is
        None, pictures carry on with the status "picture_only". With no usable picture either, or when the
        light is unfamiliar, the estimate passes through and is not remembered.
        """
        present = light
        if raw_rgb is not None:
            present = with_picture(light, raw_rgb, camera)  # type: ignore[arg-type]  # which explains a None
        if present is None:
            raise InputError("the tracker needs an estimate, a picture or both")
        has_reading = light is not None and light.status == Status.OK and light.basic_counts is not None
        has_picture = present is not light and present.status in (Status.OK, Status.PICTURE_ONLY)
        if self._had_reading not in (None, has_reading):
            self._filter.expect_change()
        self._had_reading = has_reading
        if not (has_reading or has_picture):
            return present

        evidence = np.full(len(self._covariances.view), np.nan)
        counts, spread = evidence[CHANNELS], 1.0
        if has_reading:
            counts = np.asarray(present.basic_counts)
            evidence[CHANNELS] = light_change.log_shares(counts)
        if has_picture and raw_rgb is not None and camera is not None:
            evidence[CHROMA] = light_change.picture_evidence(
                present, raw_rgb, camera, self._filter.views(CHROMA)
            )
            spread = self._picture_spread(present.uncertainty_deg or 0.0)
        exposure = _exposure(present) if has_reading else None
        self._filter.update(evidence, light_change.noise_covariance(counts, exposure), spread)

        tracked = self._from_readings(present) if has_reading else present
        return _within_reach(self._with_pictures(tracked, has_picture), present)

    def _picture_spread(self, bound_deg: float) -> float:
        """A picture's bound over the running mean of bounds, which it joins."""
        earlier_deg = self._picture_bound_deg or bound_deg
        self._picture_bound_deg = _BOUND_MEMORY * earlier_deg + (1 - _BOUND_MEMORY) * bound_deg
        return bound_deg / self._picture_bound_deg

    def _from_readings(self, present: Light) -> Light:
        if self._estimator is None:
            raise InputError("a tracker of readings needs their estimator")
        counts = light_change.counts_like(self._filter.light[CHANNELS], np.asarray(present.basic_counts))
        views = self._filter.views(CHANNELS)
        fused = self._estimator.estimate(counts, exposure=_exposure(present), views=views)
        if fused.status != Status.OK:
            return present
        return replace(
            fused,
            status=present.status,
            lux_at_sensor=present.lux_at_sensor,
            basic_counts=present.basic_counts,
            reading=present.reading,
        )

    def _with_pictures(self, tracked: Light, has_picture: bool) -> Light:
        """Earlier pictures count for as long as they tell more than the readings do."""
        if self._picture_bound_deg is None:
            return tracked
        bound_deg = self._picture_bound_deg * light_change.bound_share(
            self._filter.chroma_error, tracked.mode
        )
        if not has_picture and bound_deg > (tracked.uncertainty_deg or 0):
            return tracked
        return with_chroma(tracked, self._filter.light[CHROMA], bound_deg)


def _within_reach(tracked: Light, present: Light) -> Light:
    """The tracked light, drawn back to what the present estimate allows, with bounds that overlap."""
    ours, theirs = chroma_of(tracked), chroma_of(present)
    apart_deg, present_deg = float(angle_deg(rgb_of(ours), rgb_of(theirs))), present.uncertainty_deg or 0.0
    reach_deg = light_change.RULED_OUT_BOUNDS * present_deg
    if apart_deg <= reach_deg:
        return replace(tracked, uncertainty_deg=max(tracked.uncertainty_deg or 0.0, apart_deg - present_deg))
    _log.debug("the present estimate rules out the tracked light, %.1f° away", apart_deg)
    bound_deg = max(tracked.uncertainty_deg or 0.0, reach_deg)
    return with_chroma(tracked, theirs + (ours - theirs) * reach_deg / apart_deg, bound_deg)


def _exposure(light: Light) -> float | None:
    return None if light.reading is None else light.reading.exposure
