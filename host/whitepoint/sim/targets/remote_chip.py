"""An emulated chip for firmware that runs outside this process, and so keeps the time itself."""

from whitepoint.device.protocol import WRAP
from whitepoint.sim.emulators.bus import Bus, VirtualClock
from whitepoint.sim.virtual.setup import VirtualSetup


class RemoteChip:
    def __init__(self, setup: VirtualSetup) -> None:
        self._clock = VirtualClock()
        self._ticks_ms: int | None = None
        self._board_s = 0.0
        self.bus = Bus(setup.emulator(self._clock), self._clock)

    def transfer(self, ticks_ms: int, address: int, written: bytes, count: int) -> bytes:
        """One transfer, begun when the board's wrapping clock showed `ticks_ms`. It may raise OSError."""
        if self._ticks_ms is not None:
            self._board_s += (ticks_ms - self._ticks_ms) % WRAP / 1000
        self._ticks_ms = ticks_ms
        self._clock.now_s = max(self._clock.now_s, self._board_s)
        return self.bus.transfer(address, written, count)
