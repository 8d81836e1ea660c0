"""A Raspberry Pi camera whose white balance follows the sensor. Untried on a Pi."""

import logging
import math
import os
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from whitepoint.errors import DeviceError, InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.integrations.tuned_camera import TunedCamera

if TYPE_CHECKING:
    from whitepoint.sensor import Sensor

# libcamera takes 0 to 32, but a zero switches its automatic white balance back on.
GAIN_RANGE = (1 / 32, 32.0)
SMOOTHING_S = 0.4
LONGEST_READING_S = 5

log = logging.getLogger(__name__)


class PiWhiteBalance:
    """Sets a `Picamera2`'s `ColourGains` from lights, and restores automatic white balance on exit.

    Without `camera`, the tuning file of the attached camera describes it.
    """

    def __init__(
        self, picam2: Any, camera: Camera | TunedCamera | None = None, smoothing_s: float = SMOOTHING_S
    ) -> None:
        if "ColourGains" not in picam2.camera_controls:
            raise InputError("this camera has no ColourGains control: it is monochrome, or not a Pi camera")
        self.camera = camera or _installed_tuning(picam2)
        self.gains: tuple[float, float] | None = None  # red and blue, as last sent
        self._picam2 = picam2
        self._smoothing_s = smoothing_s
        self._last_light_s = 0.0

    def apply(self, light: Light) -> None:
        """Move towards this light's gains. A dark, clipped or strongly coloured one changes nothing."""
        now_s = time.monotonic()
        elapsed_s, self._last_light_s = now_s - self._last_light_s, now_s
        if light.cct_k is None:
            return
        camera = self.camera.at(light) if isinstance(self.camera, TunedCamera) else self.camera
        gains = np.array(light.gains(camera))[::2].clip(*GAIN_RANGE)
        # libcamera does not smooth manual gains.
        if self.gains is not None and self._smoothing_s > 0:
            gains *= (self.gains / gains) ** math.exp(-elapsed_s / self._smoothing_s)
        self.gains = (float(gains[0]), float(gains[1]))
        self._picam2.set_controls({"ColourGains": self.gains})

    def close(self) -> None:
        if self.gains is not None:
            # Picamera2 merges controls until the next frame. The zeros replace any gains still waiting,
            # which would switch automatic white balance off again.
            self._picam2.set_controls({"AwbEnable": True, "ColourGains": (0.0, 0.0)})
            self.gains = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


@contextmanager
def follow(
    picam2: Any,
    sensor: "Sensor",
    camera: Camera | TunedCamera | None = None,
    smoothing_s: float = SMOOTHING_S,
) -> Iterator[PiWhiteBalance]:
    """Keep the camera on the sensor's white point, from a thread, while the block runs."""
    stop, applying = threading.Event(), threading.Lock()

    def keep_following() -> None:
        try:
            with closing(lights):
                for light in lights:
                    with applying:
                        if stop.is_set():
                            return
                        balance.apply(light)
        except DeviceError as error:
            log.warning("%s; the camera keeps its last white balance", error)

    with PiWhiteBalance(picam2, camera, smoothing_s) as balance:
        balance.apply(sensor.read())
        lights = sensor.stream()
        thread = threading.Thread(target=keep_following, name="whitepoint", daemon=True)
        thread.start()
        try:
            yield balance
        finally:
            with applying:
                stop.set()
            # A stream waits for an unplugged board until the sensor is closed.
            thread.join(LONGEST_READING_S)


def _installed_tuning(picam2: Any) -> TunedCamera:
    chosen = os.environ.get("LIBCAMERA_RPI_TUNING_FILE")
    if chosen and Path(chosen).is_file():
        return TunedCamera.load(chosen)
    name = f"{picam2.camera_properties['Model']}.json"
    try:
        return TunedCamera.load(picam2.load_tuning_file(name))
    except RuntimeError:
        raise InputError(f"no tuning file {name} is installed; pass camera=TunedCamera.load(path)") from None
