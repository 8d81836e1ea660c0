"""The wires between a virtual microcontroller and an emulated chip, with the faults they can have."""

import errno
from dataclasses import dataclass

from whitepoint.sim.emulators.chip import EmulatedChip


@dataclass
class VirtualClock:
    now_s: float = 0.0

    def __call__(self) -> float:
        return self.now_s

    def sleep(self, seconds: float) -> None:
        self.now_s += seconds


class Bus:
    """Transfers take their true time on the clock, and are counted with their address bytes."""

    def __init__(self, chip: EmulatedChip, clock: VirtualClock, sda: int = 4, scl: int = 5) -> None:
        self.chip = chip
        self.sda, self.scl = sda, scl
        self.frequency_hz = 400_000
        self.transactions = self.bytes_moved = 0
        self.plugged = True
        self.failing: set[int] = set()  # transactions that fail, numbered as `transactions` counts them
        self.failures_reach_chip = False  # whether those fail after the chip has acted on them
        self.stuck_for_clocks = 0  # the chip holds SDA low for this many SCL pulses
        self._clock = clock

    def unplug(self) -> None:
        self.plugged = False

    def plug(self) -> None:
        self.plugged, self.stuck_for_clocks = True, 0
        self.chip.power_on()

    def transfer(self, address: int, written: bytes, count: int = 0) -> bytes:
        """Write, then read `count` bytes after a repeated start. Raises OSError as MicroPython does."""
        fails = self.transactions in self.failing
        self.transactions += 1
        if self.plugged and self.stuck_for_clocks:
            self._clock.now_s += 0.05
            raise OSError(errno.ETIMEDOUT, "I2C timeout")
        if not (self.plugged and self.chip.acknowledges(address)) or (fails and not self.failures_reach_chip):
            self._move(1)
            raise OSError(errno.EIO, "no acknowledge")
        if written or not count:
            self._move(1 + len(written))
            fails |= not self.chip.write(written)
        data = b""
        if count:
            self._move(1)
            data = self.chip.read(count)
            self._move(count)
        if fails:
            raise OSError(errno.EIO, "transfer broke off")
        return data

    def _move(self, count: int) -> None:
        self.bytes_moved += count
        self._clock.now_s += 9 * count / self.frequency_hz
