"""The serial port of a virtual board, at the pace of the real clock or as fast as it will go."""

import hashlib
import threading
import time
from collections.abc import Sequence

from whitepoint.arrays import Floats
from whitepoint.device.errors import ConnectionLostError
from whitepoint.device.ports import READ_WAIT_S
from whitepoint.device.source import SimulatedLight
from whitepoint.sim.emulators.bus import Bus, VirtualClock
from whitepoint.sim.virtual.board import VirtualBoard
from whitepoint.sim.virtual.setup import Lamp, VirtualSetup

_MOST_CATCH_UP_S = 30.0


class VirtualPort:
    """A `Port`. Any thread may call `set_irradiance`, `unplug` and `plug`."""

    simulated = True

    def __init__(self, url: str, irradiance: Floats | None = None) -> None:
        """`irradiance`, in W/m²/nm on the grid, takes the place of the URL's light, scene and lux."""
        self.name = url
        self.setup = VirtualSetup.from_url(url)
        self.clock = VirtualClock()
        self.bus = Bus(self.setup.emulator(self.clock), self.clock)
        # One id for each sensor unit, so that a stored calibration finds its own.
        unique_id = hashlib.sha256(f"{self.setup.chip} {self.setup.unit}".encode()).digest()[:8]
        self.board = VirtualBoard(self.bus, self.clock, unique_id)
        self._real_time = self.setup.clock == "real"
        self.skips_waits = False  # on the real clock, the board's time jumps where a read would sleep
        self._lock = threading.Lock()
        self._plugged = self._open = True
        self._zero_s, self._wall_zero_s = time.monotonic(), time.time()
        self.set_irradiance(self.setup.irradiance() if irradiance is None else irradiance)
        self.asked_light: SimulatedLight | None = self.setup.asked_light if irradiance is None else None

    def set_irradiance(
        self, irradiance: Floats, flicker_hz: float | None = None, flicker_percent: float | None = None
    ) -> None:
        """Change the light from this instant, even in the middle of a frame. The ripple stays the URL's."""
        self.set_lamps([self.setup.lamp(irradiance, flicker_hz, flicker_percent)])

    def set_lamps(self, lamps: Sequence[Lamp]) -> None:
        """Change to several lamps at once, each with its own ripple."""
        with self._lock:
            self._catch_up()
            self.asked_light = None
            self.setup.shine(self.bus.chip, lamps)

    def unplug(self) -> None:
        """Pull the USB cable, which also cuts the power."""
        with self._lock:
            self._plugged = self._open = False

    def plug(self) -> None:
        with self._lock:
            self._plugged = True
            self.clock.now_s = max(self.clock.now_s, self.monotonic_s())
            self.board.output.clear()
            self.bus.chip.power_on()
            self.board.reset()

    def read(self, wait: bool) -> bytes:
        deadline_s = self.monotonic_s() + (READ_WAIT_S if wait else 0)
        while True:
            with self._lock:
                self._check_open()
                if self._real_time:
                    self._catch_up()
                else:
                    self.board.run_until(deadline_s, or_output=True)
                if self.board.output or self.monotonic_s() >= deadline_s:
                    data = bytes(self.board.output)
                    self.board.output.clear()
                    return data
                wait_s = max(min(self.board.wakes_at_s, deadline_s) - self.monotonic_s(), 0)
                if self.skips_waits:
                    self._zero_s, wait_s = self._zero_s - wait_s, 0
            time.sleep(wait_s)

    def write(self, data: bytes) -> None:
        with self._lock:
            self._check_open()
            self._catch_up()
            self.board.send(data)
            self.board.run_for(0)

    def reopen(self) -> None:
        if self._real_time:
            time.sleep(READ_WAIT_S)
        else:
            self.clock.now_s += READ_WAIT_S
        with self._lock:
            self._open = self._plugged
            self._check_open()

    def close(self) -> None:
        self._open = False

    def monotonic_s(self) -> float:
        return time.monotonic() - self._zero_s if self._real_time else self.clock.now_s

    def wall_s(self) -> float:
        return time.time() if self._real_time else self._wall_zero_s + self.clock.now_s

    def _check_open(self) -> None:
        if not self._open:
            raise ConnectionLostError(f"the virtual board {self.name} is unplugged")

    def _catch_up(self) -> None:
        """The board runs only when someone looks, and then does what it would have done meanwhile."""
        if self._real_time and self._plugged:
            now_s = self.monotonic_s()
            self.clock.now_s = max(self.clock.now_s, now_s - _MOST_CATCH_UP_S)
            self.board.run_until(now_s)
