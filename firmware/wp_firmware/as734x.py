"""The registers that the AS7341 (datasheet DS000504 v3-00) and AS7343 (DS001046 v6-00) have in common."""

from machine import I2C
from micropython import const

from wp_firmware.chip import Chip, SensorFault
from wp_firmware.ticks import elapsed_ms, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wp_firmware.chip import Waits

ENABLE = const(0x80)
PON = const(0x01)
SP_EN = const(0x02)
REG_BANK = const(0x10)
LED_ACT = const(0x80)

ATIME = const(0x81)
ASTATUS = const(0x94)
_INTENAB = const(0xF9)
CONTROL = const(0xFA)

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

# Never changed, and not the reset value: reading it back shows whether the chip has lost power.
ATIME_VALUE = const(29)
_AUTO_ZERO_MS = const(12)


class AS734x(Chip):
    ADDRESS = 0x39
    STEPS_PER_MS = 360  # of 2.78 us
    STARTS: int  # measurements that make one frame
    CYCLES: int  # integrations in one measurement

    # Registers whose address differs between the chips.
    STATUS2: int
    CFG0: int
    CFG1: int
    CFG3: int
    ASTEP: int
    AZ_CONFIG: int

    def __init__(self, i2c: I2C) -> None:
        super().__init__(i2c)
        self._byte = bytearray(1)
        self._block = bytearray(1 + 12 * self.CYCLES)
        self._ready_ms = 0
        self._flagged = False
        self._gain_is_new = False

    def set_up(self) -> None:
        self._change(self.CFG0, _LOW_POWER | REG_BANK | _WLONG, 0)
        self.stop()
        self._write(ATIME, ATIME_VALUE)
        self._change(_INTENAB, _ALL_INTERRUPTS, 0)
        self._change(self.CFG3, _SAI, 0)
        self._write(CONTROL, _CLEAR_SAI_ACT)
        self._write(self.AZ_CONFIG, _AZ_FIRST_CYCLE_ONLY)

    def stop(self) -> None:
        self._write(ENABLE, PON)

    def frame_ms(self, integration_ms: int) -> int:
        return self.STARTS * (self.CYCLES * integration_ms + _AUTO_ZERO_MS + 2)

    def measure(self, gain_code: int, integration_ms: int) -> "Waits":
        if gain_code != self.gain_code:
            self._write(self.CFG1, gain_code)
            self.gain_code, self._gain_is_new = gain_code, True
            self.noise_counts = 4 << max(gain_code - 10, 0)  # up to 5 in the dark at 512x
        if integration_ms != self.integration_ms:
            astep = integration_ms * self.STEPS_PER_MS // (ATIME_VALUE + 1) - 1
            self._i2c.writeto_mem(self.ADDRESS, self.ASTEP, astep.to_bytes(2, "little"))
            self.integration_ms = integration_ms
            self._ready_ms = self.CYCLES * integration_ms + _AUTO_ZERO_MS
        self.peak = 0
        self.clipped = self.overloaded = self.unsteady = False
        yield from self._fill_frame()
        self._check_power()

    def _fill_frame(self) -> "Waits":
        raise NotImplementedError

    def _integrate(self) -> "Waits":
        """Put one measurement at the set gain into `_block`. The first after a change can have the last."""
        for is_repeat in (False, True):
            yield from self._integrate_once()
            used = self._block[0] & _AGAIN_STATUS
            # Zero is also what a late ASTATUS shows; then the setting itself must do.
            unproven = not used and (is_repeat or not self._gain_is_new)
            if used == self.gain_code or (unproven and self._read(self.CFG1) == self.gain_code):
                self._gain_is_new = False
                return
        raise SensorFault("gain")

    def _integrate_once(self) -> "Waits":
        """Start one measurement, fetch it and stop, so that none is read twice."""
        nominal_ms = self.CYCLES * self.integration_ms
        interval_ms = 1 + nominal_ms // 200
        self._write(ENABLE, PON | SP_EN)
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

        # The first read of ASTATUS may be late, or it may be right and clear the register.
        first = self._read(ASTATUS)
        self._i2c.readfrom_mem_into(self.ADDRESS, ASTATUS, self._block)
        self.stop()
        self._block[0] = (self._block[0] or first) | first & _ASAT_STATUS
        self._flagged = bool(status & _ASAT_ANALOG or self._block[0] & _ASAT_STATUS)

    def _word(self, index: int) -> int:
        return self._block[1 + 2 * index] | self._block[2 + 2 * index] << 8

    def _channel(self, index: int) -> int:
        """A word that is part of the result, noted in `peak` and `clipped`."""
        count = self._word(index)
        if count > self.peak:
            self.peak = count
            # A clipped channel reads up to a few counts under full scale.
            if count * 100 >= self.full_scale(self.integration_ms) * 99:
                self.clipped = True
        return count

    def _compare(self, first: int, second: int) -> None:
        """Two integrations of one diode differ by more than noise only if the light changed."""
        if abs(first - second) > self.noise_counts + max(first, second) * 3 // 100:
            self.unsteady = True

    def _check_power(self) -> None:
        if self._read(ATIME) != ATIME_VALUE:
            raise SensorFault("power")

    def _read(self, register: int) -> int:
        self._i2c.readfrom_mem_into(self.ADDRESS, register, self._byte)
        return self._byte[0]

    def _write(self, register: int, value: int) -> None:
        self._byte[0] = value
        self._i2c.writeto_mem(self.ADDRESS, register, self._byte)

    def _change(self, register: int, mask: int, bits: int) -> None:
        old = self._read(register)
        if old & mask != bits:
            self._write(register, old & ~mask | bits)
