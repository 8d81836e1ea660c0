"""A Raspberry Pi camera whose white balance follows the sensor. Untried on a Pi."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.integrations.live_balance import SMOOTHING_S, Balance, Easing
from whitepoint.integrations.tuned_camera import TunedCamera

if TYPE_CHECKING:
    from whitepoint.sensor import Sensor

# libcamera takes 0 to 32, but a zero switches its automatic white balance back on.
GAIN_RANGE = (1 / 32, 32.0)
_FRAME_S = 1 / 30  # the easing moves on this often, also between readings


class PiWhiteBalance:
    """Sets a `Picamera2`'s gains and colour matrix from lights, and restores automatic white balance on exit.

    Without `camera`, the tuning file of the attached camera describes it. libcamera does not smooth manual
    controls, so changes are eased here, with the time constant `smoothing_s` in seconds.
    """

    def __init__(
        self, picam2: Any, camera: Camera | TunedCamera | None = None, smoothing_s: float = SMOOTHING_S
    ) -> None:
        if "ColourGains" not in picam2.camera_controls:
            raise InputError("this camera has no ColourGains control: it is monochrome, or not a Pi camera")
        self.camera = camera or _installed_tuning(picam2)
        self.gains: tuple[float, float] | None = None  # red and blue, as last sent
        self._picam2 = picam2
        self._easing = Easing(smoothing_s)
        self._light: Light | None = None

    def apply(self, light: Light | None) -> None:
        """Move towards this light's balance. None, or a dark, clipped or coloured one, keeps the last."""
        target = None
        if light is not self._light and light is not None and light.xy is not None:
            camera = self.camera.at(light) if isinstance(self.camera, TunedCamera) else self.camera
            self._light, target = light, Balance.under(light, camera)
        balance = self._easing.step(time.monotonic(), target)
        if balance is None:
            return
        red, _, blue = balance.gains.clip(*GAIN_RANGE).tolist()
        self.gains = (red, blue)
        controls: dict[str, Any] = {"AwbEnable": False, "ColourGains": self.gains}
        # Before libcamera 0.6 the matrix may not be writable, and the gains choose one from the tuning.
        if "ColourCorrectionMatrix" in self._picam2.camera_controls:
            controls["ColourCorrectionMatrix"] = tuple(balance.matrix.ravel().tolist())
        self._picam2.set_controls(controls)

    def close(self) -> None:
        """Hand the white balance and the colour matrix back to libcamera."""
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
    """Keep the camera balanced for the sensor's light, from a thread, while the block runs."""
    stop = threading.Event()

    def keep_following() -> None:
        while not stop.wait(_FRAME_S):
            balance.apply(sensor.latest())

    with PiWhiteBalance(picam2, camera, smoothing_s) as balance:
        balance.apply(sensor.read())
        thread = threading.Thread(target=keep_following, name="whitepoint", daemon=True)
        thread.start()
        try:
            yield balance
        finally:
            stop.set()
            thread.join()


def _installed_tuning(picam2: Any) -> TunedCamera:
    chosen = os.environ.get("LIBCAMERA_RPI_TUNING_FILE")
    if chosen and Path(chosen).is_file():
        return TunedCamera.load(chosen)
    name = f"{picam2.camera_properties['Model']}.json"
    try:
        return TunedCamera.load(picam2.load_tuning_file(name))
    except RuntimeError:
        raise InputError(f"no tuning file {name} is installed; pass camera=TunedCamera.load(path)") from None
