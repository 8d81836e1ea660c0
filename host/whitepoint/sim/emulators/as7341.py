"""The AS7341: its register map, and the multiplexer that joins 21 diodes to six converters."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache

from whitepoint.sim.emulators.chip import COMMON_REGISTERS, PON, SMUXEN, SP_EN, EmulatedChip, Register

# The diodes behind the (high, low) nibble at each address of the multiplexer's RAM.
SMUX_RAM = {
    0x00: ("F3 left", None),
    0x01: (None, "F1 left"),
    0x03: ("F8 left", None),
    0x04: (None, "F6 left"),
    0x05: ("F4 left", "F2 left"),
    0x06: ("F5 left", None),
    0x07: (None, "F7 left"),
    0x08: ("Clear left", None),
    0x09: ("F5 right", None),
    0x0A: (None, "F7 right"),
    0x0C: ("F2 right", None),
    0x0D: (None, "F4 right"),
    0x0E: ("F6 right", "F8 right"),
    0x0F: ("F3 right", None),
    0x10: ("GPIO", "F1 right"),
    0x11: ("Clear right", "INT"),
    0x12: ("Dark", None),
    0x13: ("Flicker", "NIR"),
}
DIODES = frozenset(diode for pair in SMUX_RAM.values() for diode in pair if diode)
_RAM_BYTES = 20


class EmulatedAS7341(EmulatedChip):
    WORDS = 6
    REGISTERS = COMMON_REGISTERS | {
        0x70: Register("CONFIG", writable=0x0F),
        0x71: Register("STAT", writable=0),
        0x72: Register("EDGE"),
        0x73: Register("GPIO", writable=0x03),
        0x74: Register("LED", 0x04),
        0x90: Register("AUXID", writable=0),
        0x91: Register("REVID", writable=0),
        0x92: Register("ID", 0x24, writable=0),
        0xA3: Register("STATUS2", writable=0),
        0xA4: Register("STATUS3", writable=0),
        0xA6: Register("STATUS5", writable=0x0C),
        0xA7: Register("STATUS6", writable=0),
        0xA9: Register("CFG0", writable=0x34),
        0xAA: Register("CFG1", 0x09, writable=0x1F),
        0xAC: Register("CFG3", 0x0C, writable=0x10),
        0xAF: Register("CFG6", 0x10, writable=0x18),
        0xB1: Register("CFG8", 0x88, writable=0xCC),
        0xB2: Register("CFG9", writable=0x50),
        0xB3: Register("CFG10", 0xF2, writable=0xF7),
        0xB5: Register("CFG12", writable=0x07),
        0xBD: Register("PERS", writable=0x0F),
        0xBE: Register("GPIO2", 0x02, writable=0x0F),
        0xCA: Register("ASTEP_L", 0xE7),
        0xCB: Register("ASTEP_H", 0x03),
        0xCF: Register("AGC_GAIN_MAX", 0x99),
        0xD6: Register("AZ_CONFIG", 0xFF),
        0xD7: Register("FD_CFG0", 0x21, writable=0x80),
        0xD8: Register("FD_TIME_1"),
        0xDA: Register("FD_TIME_2", 0x48),
        0xDB: Register("FD_STATUS", writable=0x3C),
        0xFA: Register("CONTROL", writable=0x07),
    }

    def power_on(self) -> None:
        super().power_on()
        self._ram = bytearray(_RAM_BYTES)
        self._chain = self.quirks.smux_rom
        self._smux_end_s = math.inf

    def _on_diodes(self, basic_counts: Mapping[str, float]) -> dict[str, float]:
        on_diodes: dict[str, float] = {}
        for name, level in basic_counts.items():
            diodes = [name] if name in DIODES else [f"{name} left", f"{name} right"]
            on_diodes |= dict.fromkeys(diodes, level / len(diodes))
        return on_diodes

    def _cycles(self) -> Sequence[Sequence[Sequence[str]]]:
        return (_routing(self._chain)[0],)

    def _store(self, address: int, value: int) -> None:
        if address < _RAM_BYTES and self.bank == 0:
            self._ram[address] = value
        else:
            super()._store(address, value)

    def _enable(self, enable: int, rising: int) -> None:
        if rising & SMUXEN:
            if enable & (PON | SP_EN) != PON:
                self._misuse("SMUXEN needs PON without SP_EN")
            self._smux_end_s = self._clock_s() + self.quirks.smux_ms / 1000
        elif not enable & SMUXEN:
            if enable & SP_EN and self._smux_end_s < math.inf:
                self._misuse("a measurement began before SMUXEN had cleared")
            self._smux_end_s = math.inf
        if rising & SP_EN and (self.registers["CONFIG"] & 0x03 or self.registers["CFG8"] & 0x04):
            self._misuse("external starts and automatic gain are not emulated")
        super()._enable(enable, rising)

    def _catch_up(self) -> None:
        if self._clock_s() >= self._smux_end_s and "SMUXEN" not in self.jammed:
            self._smux_end_s = math.inf
            self.registers["ENABLE"] &= ~SMUXEN
            match self.registers["CFG6"] >> 3:
                case 0:
                    self._chain = self.quirks.smux_rom
                case 1:
                    self._ram[:] = self._chain
                case 2:
                    self._chain = bytes(self._ram)
                    if not _routing(self._chain)[1]:
                        self._misuse("the multiplexer was given reserved values")
                case _:
                    self._misuse("SMUX_CMD 3 is reserved")
        super()._catch_up()


@lru_cache(maxsize=16)
def _routing(chain: bytes) -> tuple[list[list[str]], bool]:
    """The diodes on each converter, and whether every nibble is allowed."""
    converters: list[list[str]] = [[] for _ in range(6)]
    allowed = True
    for address, value in enumerate(chain):
        for diode, nibble in zip(SMUX_RAM.get(address, (None, None)), divmod(value, 16), strict=True):
            if diode and 1 <= nibble <= 6:
                converters[nibble - 1].append(diode)
            elif nibble:
                allowed = False
    return converters, allowed
