"""`sim://`: a board whose port is virtual."""

from typing import Self

from whitepoint.device.board import Board
from whitepoint.device.reading import Reading
from whitepoint.device.source import DEFAULT_TIMEOUT_S, SimulatedLight
from whitepoint.sim.virtual.port import VirtualPort


class VirtualSource(Board):
    port: VirtualPort
    _has_read = False

    @classmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        return cls(VirtualPort(url), need_sensor=False, timeout_s=timeout_s)

    @property
    def simulated_light(self) -> SimulatedLight | None:
        return self.port.asked_light

    def read(self) -> Reading:
        """The first comes at once, as nobody gains by waiting for it. Later ones keep a board's pace."""
        self.port.skips_waits, self._has_read = not self._has_read, True
        try:
            return super().read()
        finally:
            self.port.skips_waits = False
