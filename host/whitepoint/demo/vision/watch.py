"""Keeps the room's light at hand, so that no answer waits for a reading."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from whitepoint.errors import DeviceError
from whitepoint.estimation.light import Light
from whitepoint.sensor import Sensor

log = logging.getLogger("whitepoint")

_STALE_S = 5.0


@contextmanager
def watching(sensor: Sensor) -> Iterator[Callable[[], Light | None]]:
    """Yield a function that gives the latest light, or None while the board is silent. Closes the sensor."""
    latest: tuple[float, Light | None] = (0.0, None)

    def follow() -> None:
        nonlocal latest
        try:
            for light in sensor.stream():
                latest = (time.monotonic(), light)
        except DeviceError as error:
            log.warning("%s; the room's light is no longer recorded", error)

    thread = threading.Thread(target=follow, name="room light", daemon=True)
    thread.start()
    try:
        yield lambda: latest[1] if time.monotonic() - latest[0] < _STALE_S else None
    finally:
        sensor.close()
        thread.join()
