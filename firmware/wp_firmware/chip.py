"""What the AS7341 (datasheet DS000504 v3-00) and AS7343 (DS001046 v6-00) have in common.

Whatever takes time is a generator that yields the milliseconds it wants to wait, so commands
are answered meanwhile. It may be abandoned at any yield.
"""

from machine import I2C
from micropython import const

from wp_firmware.ticks import elapsed_ms, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    Waits = Generator[int, None, None]

ADDRESS = const(0x39)
STEPS_PER_MS = const(360)  # of 2.78 us; a channel counts at most once a step

ENABLE = const(0x80)
PON = const(0x01)
_SP_EN = const(0x02)
_FDEN = const(0x40)
REG_BANK = const(0x10)
LED_ACT = const(0x80)

_ATIME = const(0x81)
_ASTATUS = const(0x94)
_INTENAB = const(0xF9)
_CONTROL = const(0xFA)

_LOW_POWER = const(0x20)
_WLONG = const(0x04)
_SAI = const(0x10)
_CLEAR_SAI_ACT = const(0x01)
_ALL_INTERRUPTS = const(0x8D)
_AZ_FIRST_CYCLE_ONLY = const(0xFF)
_AVALID = const(0x40)
_ASAT_ANALOG = const(0x08)
_ASAT_STATUS = const(0x80)
_AGAIN_STATUS = const(0x0F)
_FD_GAIN = const(0xF8)
_FD_RESULTS = const(0x3C)
_FD_READY = const(0x2C)
_FD_SATURATED = const(0x10)
_FD_120_HZ = const(0x02)
_FD_100_HZ = const(0x01)

# Never changed, and not the reset value: reading it back shows whether the chip has lost power.
_ATIME_VALUE = const(29)
_AUTO_ZERO_MS = const(12)
_FLICKER_LIMIT_MS = const(1500)


class SensorFault(Exception):
    """The frame cannot be trusted. The argument is the protocol's name for the cause."""


def full_scale(integration_ms: int) -> int:
    return min(integration_ms * STEPS_PER_MS, 0xFFFF)


class Chip:
    """After `measure`, the frame is in `counts`, `peak`, `clipped`, `overloaded` and `unsteady`."""

    NAME: str
    CHANNELS: int
    MAX_GAIN_CODE: int  # code c is a gain of 2 ** (c - 1)
    STARTS: int  # measurements that make one frame
    CYCLES: int  # integrations in one measurement
    FLICKER_GAIN_STEPS: int  # how many gain codes more sensitive the flicker diode is

    # Registers whose address differs between the chips.
    STATUS2: int
    CFG0: int
    CFG1: int
    CFG3: int
    ASTEP: int
    AZ_CONFIG: int
    FD_TIME_2: int
    FD_STATUS: int

    def __init__(self, i2c: I2C) -> None:
        self._i2c = i2c
        self._byte = bytearray(1)
        self._block = bytearray(1 + 12 * self.CYCLES)
        self._ready_ms = 0
        self._flagged = False
        self.gain_code = -1
        self.integration_ms = 0
        self.noise_counts = 0
        self.counts = [0] * self.CHANNELS
        self.peak = 0  # the highest count that ranging must keep on scale
        self.clipped = False
        self.overloaded = False  # the analog stage, which can give out below full scale
        self.unsteady = False
        self.flicker_hz = -1

    def is_present(self) -> bool:
        raise NotImplementedError

    def set_up(self) -> None:
        """Set all that matters: the chip keeps another program's registers across our reset."""
        self._change(self.CFG0, _LOW_POWER | REG_BANK | _WLONG, 0)
        self.stop()
        self._write(_ATIME, _ATIME_VALUE)
        self._change(_INTENAB, _ALL_INTERRUPTS, 0)
        self._change(self.CFG3, _SAI, 0)
        self._write(_CONTROL, _CLEAR_SAI_ACT)
        self._write(self.AZ_CONFIG, _AZ_FIRST_CYCLE_ONLY)

    def stop(self) -> None:
        self._write(ENABLE, PON)

    def frame_ms(self, integration_ms: int) -> int:
        return self.STARTS * (self.CYCLES * integration_ms + _AUTO_ZERO_MS + 2)

    def measure(self, gain_code: int, integration_ms: int) -> "Waits":
        """Take one frame, wholly integrated after this call. The chip must be stopped."""
        if gain_code != self.gain_code:
            self._write(self.CFG1, gain_code)
            self.gain_code = gain_code
            self.noise_counts = 4 << max(gain_code - 10, 0)  # up to 5 in the dark at 512x
        if integration_ms != self.integration_ms:
            astep = integration_ms * STEPS_PER_MS // (_ATIME_VALUE + 1) - 1
            self._i2c.writeto_mem(ADDRESS, self.ASTEP, astep.to_bytes(2, "little"))
            self.integration_ms = integration_ms
            self._ready_ms = self.CYCLES * integration_ms + _AUTO_ZERO_MS
        self.peak = 0
        self.clipped = self.overloaded = self.unsteady = False
        yield from self._fill_frame()
        self._check_power()

    def measure_flicker(self, watchful: bool) -> "Waits":
        """Set `flicker_hz` to 100, 120, 0 for neither, or -1 if the chip cannot tell.

        If `watchful`, give up as soon as the light differs from that of the last frame.
        """
        self.flicker_hz = -1
        last_frame = [self._word(index) for index in range(6 * self.CYCLES)]
        yield from self._route_flicker(watchful)
        gain_code = self.gain_code - self.FLICKER_GAIN_STEPS
        for code in (gain_code, gain_code - 3):
            self._change(self.FD_TIME_2, _FD_GAIN, max(code, 0) << 3)
            self._write(self.FD_STATUS, _FD_RESULTS)
            self._write(ENABLE, PON | _SP_EN | _FDEN)
            started_ms = ticks_ms()
            status = 0
            while status & _FD_READY != _FD_READY and elapsed_ms(started_ms) < _FLICKER_LIMIT_MS:
                yield 20 if watchful else 50
                if watchful and self._differs_from(last_frame):
                    self.stop()
                    return
                status = self._read(self.FD_STATUS)
            self.stop()
            self._check_power()
            if not status & _FD_SATURATED:
                if status & _FD_READY == _FD_READY:
                    self.flicker_hz = (0, 100, 120, -1)[status & (_FD_100_HZ | _FD_120_HZ)]
                return

    def _fill_frame(self) -> "Waits":
        raise NotImplementedError

    def _route_flicker(self, watchful: bool) -> "Waits":
        yield 0

    def _differs_from(self, words: list[int]) -> bool:
        """Flicker detection takes the sixth converter; the other five go on measuring."""
        self._i2c.readfrom_mem_into(ADDRESS, _ASTATUS, self._block)
        self.unsteady = False
        for index, word in enumerate(words):
            if index % 6 != 5:
                self._compare(word, self._word(index))
        return self.unsteady

    def _integrate(self) -> "Waits":
        """Start one measurement, fetch it into `_block` and stop, so that none is read twice."""
        nominal_ms = self.CYCLES * self.integration_ms
        interval_ms = 1 + nominal_ms // 200
        self._write(ENABLE, PON | _SP_EN)
        started_ms = ticks_ms()

        # What clears AVALID is undocumented, and it has been seen after one cycle of three.
        # If it is up while the chip must still be busy, only the clock can be trusted.
        yield nominal_ms * 5 // 6
        trusted = nominal_ms >= 40 and not self._read(self.STATUS2) & _AVALID
        due_ms = self._ready_ms if trusted else nominal_ms + nominal_ms // 16 + 20
        yield due_ms - elapsed_ms(started_ms)

        # Learn when this chip finishes, so that one or two polls are enough.
        ready_ms = max(nominal_ms, due_ms - interval_ms)
        while True:
            waited_ms = elapsed_ms(started_ms)
            status = self._read(self.STATUS2)
            if status & _AVALID:
                break
            if waited_ms > nominal_ms + nominal_ms // 4 + 100:
                raise SensorFault("timeout")
            ready_ms = waited_ms + interval_ms
            yield interval_ms
        if trusted:
            self._ready_ms = ready_ms

        self._read(_ASTATUS)  # the first read can give the status of an earlier measurement
        self._i2c.readfrom_mem_into(ADDRESS, _ASTATUS, self._block)
        self.stop()
        used = self._block[0] & _AGAIN_STATUS
        # Zero may only mean that the status is later still; then the setting itself must do.
        if used != self.gain_code and (used or self._read(self.CFG1) != self.gain_code):
            raise SensorFault("gain")
        self._flagged = bool(status & _ASAT_ANALOG or self._block[0] & _ASAT_STATUS)

    def _word(self, index: int) -> int:
        return self._block[1 + 2 * index] | self._block[2 + 2 * index] << 8

    def _channel(self, index: int) -> int:
        """A word that is part of the result, noted in `peak` and `clipped`."""
        count = self._word(index)
        if count > self.peak:
            self.peak = count
            # A clipped channel reads up to a few counts under full scale.
            if count * 100 >= full_scale(self.integration_ms) * 99:
                self.clipped = True
        return count

    def _compare(self, first: int, second: int) -> None:
        """Two integrations of one diode differ by more than noise only if the light changed."""
        if abs(first - second) > self.noise_counts + max(first, second) * 3 // 100:
            self.unsteady = True

    def _check_power(self) -> None:
        if self._read(_ATIME) != _ATIME_VALUE:
            raise SensorFault("power")

    def _read(self, register: int) -> int:
        self._i2c.readfrom_mem_into(ADDRESS, register, self._byte)
        return self._byte[0]

    def _write(self, register: int, value: int) -> None:
        self._byte[0] = value
        self._i2c.writeto_mem(ADDRESS, register, self._byte)

    def _change(self, register: int, mask: int, bits: int) -> None:
        old = self._read(register)
        if old & mask != bits:
            self._write(register, old & ~mask | bits)
