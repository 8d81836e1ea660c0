"""`sim://`: a board whose port is virtual."""

from typing import Self

from whitepoint.device.board import Board
from whitepoint.device.source import DEFAULT_TIMEOUT_S, SimulatedLight
from whitepoint.sim.virtual.port import VirtualPort


class VirtualSource(Board):
    port: VirtualPort

    @classmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        return cls(VirtualPort(url), need_sensor=False, timeout_s=timeout_s)

    @property
    def simulated_light(self) -> SimulatedLight | None:
        return self.port.asked_light
