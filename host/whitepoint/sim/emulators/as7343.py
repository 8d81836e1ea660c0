"""The AS7343, whose registers the TCS3448 shares: their map, and the three routings of a frame."""

from collections.abc import Sequence

from whitepoint.sim.emulators.chip import COMMON_REGISTERS, SMUXEN, EmulatedChip, Register

_CYCLES = [
    [[diode] for diode in cycle.split()]
    for cycle in ("FZ FY FXL NIR VIS FD", "F2 F3 F4 F6 VIS FD", "F1 F7 F8 F5 VIS FD")
]
_SW_RESET = 0x08


class EmulatedAS7343(EmulatedChip):
    WORDS = 18
    REGISTERS = COMMON_REGISTERS | {
        0x58: Register("AUXID", writable=0),
        0x59: Register("REVID", writable=0),
        0x5A: Register("ID", 0x81, writable=0),
        0x65: Register("CFG10", 0x02, writable=0x07),
        0x66: Register("CFG12", writable=0x07),
        0x6B: Register("GPIO", 0x02, writable=0x0F),
        0x90: Register("STATUS2", 0x04, writable=0),  # reserved bit 2 reads 1 on real chips
        0x91: Register("STATUS3", writable=0),
        0xBB: Register("STATUS5", writable=0x0C),
        0xBC: Register("STATUS4", writable=0),
        0xBF: Register("CFG0", writable=0x34),
        0xC6: Register("CFG1", 0x09, writable=0x1F),
        0xC7: Register("CFG3", 0x0C, writable=0x10),
        0xC9: Register("CFG8", 0x80, writable=0xC0),
        0xCA: Register("CFG9", writable=0x50),
        0xCD: Register("LED", 0x04),
        0xCF: Register("PERS", writable=0x0F),
        0xD4: Register("ASTEP_L", 0xE7),
        0xD5: Register("ASTEP_H", 0x03),
        0xD6: Register("CFG20", 0x02, writable=0xE0),
        0xD7: Register("AGC_GAIN_MAX", 0x99, writable=0xF0),
        0xDE: Register("AZ_CONFIG", 0xFF),
        0xDF: Register("FD_CFG0", 0x21, writable=0x80),
        0xE0: Register("FD_TIME_1", 0x67),
        0xE2: Register("FD_TIME_2", 0x49),
        0xE3: Register("FD_STATUS", writable=0x3C),
        0xF5: Register("CFG6", 0x10, writable=0x18),
        0xFA: Register("CONTROL", writable=0x0F),
    }

    def power_on(self) -> None:
        super().power_on()
        self.stale_routing = False  # a fault: an earlier run has left the multiplexer a cycle ahead

    def _cycles(self) -> Sequence[Sequence[Sequence[str]]]:
        cycles = _CYCLES[1:] + _CYCLES[:1] if self.stale_routing else _CYCLES
        return cycles[: max(self.registers["CFG20"] >> 5 & 3, 1)]

    def _act_on(self, name: str, old: int, new: int) -> None:
        super()._act_on(name, old, new)
        if name == "CONTROL" and new & _SW_RESET:
            self.power_on()
            self._awake_at_s = self._clock_s() + self.quirks.reset_ms / 1000
        elif name == "CFG20" and new >> 5 & 3 == 1:
            self._misuse("auto_smux 1 is reserved")
        elif name == "ENABLE":
            self.registers["ENABLE"] &= ~SMUXEN  # this chip's multiplexer needs no command
