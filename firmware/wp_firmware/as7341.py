"""AS7341: six converters serve ten channels, so a frame is two passes with different routing."""

from micropython import const

from wp_firmware.as734x import ENABLE, LED_ACT, PON, REG_BANK
from wp_firmware.as734x_flicker import AS734xWithFlicker
from wp_firmware.chip import SensorFault
from wp_firmware.ticks import elapsed_ms, ticks_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from wp_firmware.chip import Waits

_SMUX_RAM = const(0x00)
_CONFIG = const(0x70)  # bank 1
_LED = const(0x74)  # bank 1
_ID = const(0x92)
_CFG6 = const(0xAF)
_CFG8 = const(0xB1)

_PART_NUMBER = const(9)
_INT_MODE = const(0x03)
_WLONG = const(0x04)
_SMUXEN = const(0x10)
_SMUX_FROM_RAM = const(0x10)
_AUTOMATIC_GAINS = const(0x0C)
_SMUX_LIMIT_MS = const(100)

# Each diode's place among the multiplexer's 40 nibbles (application note AN000666).
_F1, _F2, _F3, _F4 = (2, 32), (10, 25), (1, 31), (11, 26)
_F5, _F6, _F7, _F8 = (13, 19), (8, 29), (14, 20), (7, 28)
_CLEAR, _NIR, _FLICKER = (17, 35), (38,), (39,)


def _routing(*diodes_by_converter: tuple) -> bytes:
    ram = bytearray(20)
    for converter, diodes in enumerate(diodes_by_converter):
        for nibble in diodes:
            ram[nibble // 2] |= (converter + 1) << 4 * (nibble % 2)
    return bytes(ram)


_PASSES = (_routing(_F1, _F2, _F3, _F4, _CLEAR, _NIR), _routing(_F5, _F6, _F7, _F8, _CLEAR, _NIR))
_PASSES_WITH_FLICKER = (
    _routing(_F1, _F2, _F3, _F4, _CLEAR, _FLICKER),
    _routing(_F5, _F6, _F7, _F8, _CLEAR, _FLICKER),
)
_FLICKER_ONLY = _routing((), (), (), (), (), _FLICKER)


class AS7341(AS734xWithFlicker):
    """`counts` is F1 to F8, Clear, NIR."""

    NAME = "as7341"
    CHANNELS = 10
    MAX_GAIN_CODE = 10
    STARTS = 2
    CYCLES = 1

    STATUS2 = 0xA3
    CFG0 = 0xA9
    CFG1 = 0xAA
    CFG3 = 0xAC
    ASTEP = 0xCA
    AZ_CONFIG = 0xD6
    FD_CFG0 = 0xD7
    FD_TIME_1 = 0xD8
    FD_TIME_2 = 0xDA
    FD_STATUS = 0xDB

    _routed = b""

    def is_present(self) -> bool:
        self._change(self.CFG0, REG_BANK, 0)
        if self._read(_ID) >> 2 != _PART_NUMBER:
            return False
        # What an AS7343 has at that address is undocumented, but there our CFG0 is read-only.
        changed = self._read(self.CFG0) ^ _WLONG
        self._write(self.CFG0, changed)
        return self._read(self.CFG0) == changed

    def set_up(self) -> None:
        super().set_up()
        self._change(_CFG8, _AUTOMATIC_GAINS, 0)
        try:
            self._change(self.CFG0, REG_BANK, REG_BANK)
            self._change(_LED, LED_ACT, 0)
            self._change(_CONFIG, _INT_MODE, 0)
        finally:
            self._change(self.CFG0, REG_BANK, 0)

    def _fill_frame(self) -> "Waits":
        # Begin with the routing that the last frame left: it saves a load, and the
        # alternating order cancels a slow drift of the light in the average.
        first = 1 if self._routed is _PASSES[1] else 0
        yield from self._take_pass(first)
        clear, nir = self._channel(4), self._channel(5)
        yield from self._take_pass(1 - first)
        self._compare(clear, self._word(4))
        self._compare(nir, self._word(5))
        self.counts[8] = (clear + self._channel(4) + first) // 2
        self.counts[9] = (nir + self._channel(5) + first) // 2

    def _take_pass(self, index: int) -> "Waits":
        yield from self._route(_PASSES[index])
        yield from self._integrate()
        for converter in range(4):
            self.counts[4 * index + converter] = self._channel(converter)
        self.overloaded = self.overloaded or self._flagged

    def _route_flicker(self, watchful: bool) -> "Waits":
        last_pass = 1 if self._routed is _PASSES[1] else 0
        yield from self._route(_PASSES_WITH_FLICKER[last_pass] if watchful else _FLICKER_ONLY)

    def _route(self, routing: bytes) -> "Waits":
        if routing is self._routed:
            return
        self._routed = b""
        self._write(_CFG6, _SMUX_FROM_RAM)
        self._i2c.writeto_mem(self.ADDRESS, _SMUX_RAM, routing)
        self._write(ENABLE, PON | _SMUXEN)
        started_ms = ticks_ms()
        while self._read(ENABLE) & _SMUXEN:
            if elapsed_ms(started_ms) > _SMUX_LIMIT_MS:
                raise SensorFault("timeout")
            yield 1
        self._routed = routing
