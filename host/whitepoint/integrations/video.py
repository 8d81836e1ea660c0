"""Balance live video, frame by frame, from the sensor and the frames together."""

import logging
import math
import time
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.light_change import RULED_OUT_BOUNDS
from whitepoint.estimation.smoothing import Smoother
from whitepoint.estimation.status import Status
from whitepoint.integrations import frame_pixels
from whitepoint.integrations.frame_cast import FrameCast, arriving_light
from whitepoint.integrations.frame_pixels import Frame
from whitepoint.integrations.live_balance import SMOOTHING_S, Balance, Easing
from whitepoint.spectra.grid import angle_deg

if TYPE_CHECKING:
    from whitepoint.sensor import Sensor

_log = logging.getLogger("whitepoint")

_ESTIMATE_EVERY_S = 0.15  # about as often as a board reads
_RAW_TYPES = (np.uint8, np.uint16, np.int16, np.int32, np.float32, np.float64)  # what OpenCV can multiply


class VideoBalancer:
    """Turns each frame of one camera into a balanced one. With `sensor` None, it goes by the frames.

    An 8-bit frame is BGR in sRGB, as OpenCV gives it, with any white balance that the camera has applied.
    Any other, or with `raw` an 8-bit one too, is linear raw RGB with the black level subtracted, and needs
    `camera`. Changes are eased with the time constant `smoothing_s`, in seconds.
    """

    def __init__(
        self,
        sensor: "Sensor | None",
        camera: Camera | None = None,
        *,
        raw: bool = False,
        smoothing_s: float = SMOOTHING_S,
    ) -> None:
        self.light: Light | None = None  # the newest estimate; its status tells of any trouble
        self._sensor, self._raw, self._has_camera = sensor, raw, camera is not None
        self._camera = camera or TYPICAL_CAMERA
        self._in_daylight = Balance.in_daylight(self._camera)  # until something is known of the light
        self._estimator = sensor.estimator if sensor else None
        self._smoother = Smoother(self._estimator)
        self._cast = FrameCast(self._camera)
        self._easing = Easing(smoothing_s)
        self._estimated_s = -math.inf
        self._last_reading: Light | None = None
        self._sensed: Balance | None = None  # the last that the sensor had a part in, while it is held

    def balance(self, frame: Frame, time_s: float | None = None) -> Frame:
        """A new frame of the same shape and type: 8-bit BGR again, or linear sRGB on the raw frame's scale.

        It never waits for the sensor. Give `time_s` when frames do not come in real time, as from a file.
        """
        is_raw = self._check(frame)
        time_s = time.monotonic() if time_s is None else time_s
        balance = self._easing.step(time_s, self._new_balance(frame, is_raw, time_s))
        if is_raw:
            return frame_pixels.balance_raw(frame, balance or self._in_daylight)
        if balance is None:
            return frame.copy()
        return frame_pixels.transform_bgr(
            frame, balance.gains[:, None] * self._cast.before_matrix, balance.matrix
        )

    def _check(self, frame: Frame) -> bool:
        """Whether the frame is raw."""
        if not isinstance(frame, np.ndarray) or frame.ndim != 3 or frame.shape[2] != 3 or not frame.size:
            found = f"of shape {frame.shape}" if isinstance(frame, np.ndarray) else type(frame).__name__
            raise InputError(
                f"a frame is an array of shape (height, width, 3), but this is {found}; "
                "cv2.cvtColor demosaics a Bayer frame, or drops an alpha channel"
            )
        if frame.dtype not in _RAW_TYPES:
            raise InputError(f"frames of {frame.dtype} cannot be balanced; convert them to uint16 or float32")
        is_raw = self._raw or frame.dtype != np.uint8
        if is_raw and not self._has_camera:
            raise InputError(
                "raw frames need the camera that took them: pass camera=whitepoint.Camera.load(...)"
            )
        return is_raw

    def _new_balance(self, frame: Frame, is_raw: bool, time_s: float) -> Balance | None:
        """None between readings, and through trouble."""
        reading = self._sensor.latest(smooth=False) if self._sensor else None
        is_old = reading is not None and reading is self._last_reading
        is_first = reading is not None and self._last_reading is None
        if is_old or (abs(time_s - self._estimated_s) < _ESTIMATE_EVERY_S and not is_first):
            return None
        self._last_reading, self._estimated_s = reading, time_s
        if self._sensor and self._sensor.estimator is not self._estimator:
            self._estimator = self._sensor.estimator
            self._smoother = Smoother(self._estimator)
        if is_raw:
            self.light = self._smoother.update(reading, frame, self._camera)
            balance = Balance.under(self.light, self._camera)
        else:
            balance, self.light = self._for_bgr(frame, reading)
        return None if balance is None or self._holds(balance, self.light) else balance

    def _for_bgr(self, frame: Frame, reading: Light | None) -> tuple[Balance | None, Light]:
        pixels = frame_pixels.linear_thumbnail(frame)
        tracked = reading and self._smoother.update(reading)
        if reading and tracked and tracked.spectrum is not None and self._estimator:
            return self._cast.find(pixels, tracked, arriving_light(reading, self._estimator))[0], tracked
        balance, shown = self._cast.find(pixels, None, None)
        if shown.spectrum is None:
            return None, tracked or shown
        return balance, replace(shown, status=Status.PICTURE_ONLY)

    def _holds(self, balance: Balance, light: Light) -> bool:
        """Pictures alone take over from the sensor only once they rule out its last balance."""
        if light.status != Status.PICTURE_ONLY:
            self._sensed = balance
        elif self._sensed is not None:
            apart_deg = angle_deg(balance.gains / self._sensed.gains, np.ones(3))
            if apart_deg < RULED_OUT_BOUNDS * (light.uncertainty_deg or 0):
                return True
            _log.warning("the sensor has no answer, so the white balance follows the pictures alone")
            self._sensed = None
        return False
