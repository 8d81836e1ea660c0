"""A stand-in for MicroPython's `machine`, with one chip wired to two pins."""

import errno
from types import SimpleNamespace

from whitepoint.sim.emulators.bus import Bus

# The RP2350's pad registers, at the aliases that set and clear bits.
_PADS_SET, _PADS_CLEAR, _INPUT_ENABLE = 0x4003A004, 0x4003B004, 0x40


def machine_module(
    bus: Bus, unique_id: bytes, platform: str, processor: str, driven: list[tuple[int, str]]
) -> SimpleNamespace:
    """`driven` collects (pin, "low" | "high" | "i2c") whenever the firmware does more than listen."""
    has_erratum_e9 = processor.startswith("RP2350")
    inputs_off: set[int] = set()
    drained: set[int] = set()  # pulled down with the input buffer off, which alone beats E9's leakage

    class Memory:
        def __setitem__(self, address: int, value: int) -> None:
            if not has_erratum_e9 or value != _INPUT_ENABLE:
                raise NotImplementedError("only the RP2350's input enable bits are emulated")
            if address >= _PADS_CLEAR:
                inputs_off.add((address - _PADS_CLEAR) // 4)
                drained.update(inputs_off)
            else:
                inputs_off.discard((address - _PADS_SET) // 4)

    class Pin:
        IN, OUT, OPEN_DRAIN = range(3)
        PULL_UP, PULL_DOWN = 1, 2

        def __init__(self, number: int, mode: int = IN, pull: int | None = None, *, value: int = 1) -> None:
            if not 0 <= number < (49 if platform == "esp32" else 30):
                raise ValueError("invalid pin")
            self.number, self._mode, self._pull, self._low = number, mode, pull, False
            drained.discard(number)
            if mode == Pin.OUT or not value:
                self.value(value)

        def value(self, level: int | None = None) -> int | None:
            if level is None:
                if self.number in inputs_off:
                    return 0
                if bus.plugged and self.number in (bus.sda, bus.scl):
                    return int(not (self._low or (self.number == bus.sda and bus.stuck_for_clocks)))
                leaks = has_erratum_e9 and not (self._pull == Pin.PULL_DOWN and self.number in drained)
                return int((self._pull == Pin.PULL_UP or leaks) and not self._low)
            if level and self._low and self.number == bus.scl:
                bus.stuck_for_clocks = max(bus.stuck_for_clocks - 1, 0)
            self._low = not level
            _note(driven, self.number, "high" if level else "low")
            return None

    class I2C:
        def __init__(self, number: int, *, sda: Pin, scl: Pin, freq: int = 400_000) -> None:
            if platform == "rp2" and (sda.number % 4, scl.number % 4) != (2 * number, 2 * number + 1):
                raise ValueError("bad SCL or SDA pin")
            self._wired = (sda.number, scl.number) == (bus.sda, bus.scl)
            bus.frequency_hz = freq
            for pin in (sda, scl):
                _note(driven, pin.number, "i2c")

        def writeto_mem(self, address: int, register: int, data: bytes) -> None:
            self._transfer(address, bytes([register]) + data, 0)

        def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
            buffer[:] = self._transfer(address, bytes([register]), len(buffer))

        def _transfer(self, address: int, written: bytes, count: int) -> bytes:
            if not self._wired:
                raise OSError(errno.EIO, "no acknowledge")
            return bus.transfer(address, written, count)

    return SimpleNamespace(Pin=Pin, I2C=I2C, mem32=Memory(), unique_id=lambda: unique_id, SIMULATED=True)


def _note(driven: list[tuple[int, str]], pin: int, how: str) -> None:
    driven.append((pin, how))
    del driven[:-1000]
