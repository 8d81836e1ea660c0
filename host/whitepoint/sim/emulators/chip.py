"""A register-level emulator of what the AS7341 and AS7343 share.

It is written from the datasheets and has no table in common with the firmware, whose mistakes
it would otherwise repeat. Nothing runs between accesses: each first catches up with the clock.
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

from whitepoint.sim.emulators.illumination import Glow, Illumination
from whitepoint.sim.quirks import Quirks

ADDRESS = 0x39
PON, SP_EN, WEN, SMUXEN, FDEN = 0x01, 0x02, 0x08, 0x10, 0x40
ASTATUS = 0x94


class ChipMisuse(BaseException):
    """A driver did what the datasheet forbids. No Exception, so no firmware can swallow it."""


class Register(NamedTuple):
    name: str
    reset: int = 0
    writable: int = 0xFF  # the other bits are reserved, or all are read-only


COMMON_REGISTERS = {
    0x80: Register("ENABLE", writable=0x5B),
    0x81: Register("ATIME"),
    0x83: Register("WTIME"),
    **{0x84 + offset: Register(f"SP_TH_{offset}") for offset in range(4)},
    0x93: Register("STATUS"),
    0xF9: Register("INTENAB", writable=0x8D),
    0xFC: Register("FIFO_MAP", writable=0x7F),
    0xFD: Register("FIFO_LVL", writable=0),
}
_NOT_WHILE_MEASURING = {"ATIME", "ASTEP_L", "ASTEP_H", "CFG1", "CFG20"}
_CLEARED_BY_WRITING_ONE = {"STATUS", "STATUS5", "FD_STATUS"}
# No driver can learn which chip it has, or which bank is open, without trying these.
_PROBED = (0x92, 0xA9)


class EmulatedChip:
    """One chip on an I2C bus: `acknowledges`, then `write` or `read`, or the same byte by byte."""

    NAME: ClassVar[str]
    REGISTERS: ClassVar[dict[int, Register]]
    GAINS: ClassVar[tuple[float, ...]]  # typical true gain by code, with 64x exact
    WORDS: ClassVar[int]
    FLICKER_DIODE: ClassVar[str]

    def __init__(
        self,
        clock_s: Callable[[], float],
        quirks: Quirks | None = None,
        *,
        noise: float = 1.0,
        seed: int = 0,
        strict: bool = True,
    ) -> None:
        """`noise` scales the usual noise. Unless `strict`, misuse is only listed in `misuses`."""
        self.quirks = quirks or Quirks()
        self.noise = noise
        self.strict = strict
        self.misuses: list[str] = []
        self.jammed: set[str] = set()  # faults: "AVALID" never rises, "SMUXEN" never clears
        self.starts = 0
        self._clock_s = clock_s
        self._random = random.Random(seed)
        self._light = Illumination()
        self._address_of = {register.name: address for address, register in self.REGISTERS.items()}
        self.power_on()
        self._awake_at_s = -math.inf

    def power_on(self) -> None:
        self.registers = {register.name: register.reset for register in self.REGISTERS.values()}
        self._awake_at_s = self._clock_s() + self.quirks.reset_ms / 1000
        self._pointer = 0
        self._expects_pointer = False
        self._astep = 999
        self._words = [0] * self.WORDS
        self._latched = bytes(1 + 2 * self.WORDS)
        self._astatus = self._late_reads = 0
        self._zeroed = False
        self._saturation = self._cycle = 0
        self._cycle_start_s = self._cycle_end_s = self._flicker_end_s = math.inf

    def shine(
        self,
        basic_counts: Mapping[str, float],
        *,
        at_s: float | None = None,
        ripple_hz: float = 0.0,
        ripple_depth: float = 0.0,
    ) -> None:
        """Light the named channels or diodes, now or from a later time. The others are dark."""
        self.shine_together([Glow(basic_counts, ripple_hz, ripple_depth)], at_s)

    def shine_together(self, glows: Sequence[Glow], at_s: float | None = None) -> None:
        """As `shine`, with several lamps."""
        self._catch_up()
        now_s = self._clock_s()
        self._light.forget_before(min(self._cycle_start_s, now_s - self.quirks.flicker_ms / 1000))
        on_diodes = [replace(glow, basic_counts=self._on_diodes(glow.basic_counts)) for glow in glows]
        self._light.add(now_s if at_s is None else at_s, on_diodes)

    @property
    def bank(self) -> int:
        return self.registers["CFG0"] >> 4 & 1

    @property
    def led_on(self) -> bool:
        return bool(self.registers["LED"] & 0x80)

    @property
    def measuring(self) -> bool:
        return self._cycle_end_s < math.inf

    def acknowledges(self, address: int = ADDRESS) -> bool:
        """Begin a transfer. If it is a write, its first byte is the register's address."""
        self._catch_up()
        self._expects_pointer = True
        return address == ADDRESS and self._clock_s() >= self._awake_at_s

    def write_byte(self, value: int) -> None:
        if self._expects_pointer:
            self._pointer, self._expects_pointer = value, False
        else:
            self._store(self._pointer, value)
            self._pointer = (self._pointer + 1) & 0xFF

    def read_byte(self) -> int:
        return self._fetch(1)[0]

    def write(self, data: bytes) -> None:
        self.acknowledges()
        for value in data:
            self.write_byte(value)

    def read(self, count: int) -> bytes:
        self._catch_up()
        return self._fetch(count)

    def _on_diodes(self, basic_counts: Mapping[str, float]) -> dict[str, float]:
        return dict(basic_counts)

    def _cycles(self) -> Sequence[Sequence[Sequence[str]]]:
        """For each cycle of a measurement and each converter, the diodes joined to it."""
        raise NotImplementedError

    def _misuse(self, what: str) -> None:
        if self.strict:
            raise ChipMisuse(f"{self.NAME}: {what}")
        if what not in self.misuses:
            self.misuses.append(what)

    def _reachable(self, address: int) -> bool:
        listed = address in self.REGISTERS or 0 <= address - ASTATUS < len(self._latched)
        if listed and (self.bank == (address < 0x80) or address == self._address_of["CFG0"]):
            return True
        if address not in _PROBED:
            self._misuse(f"register {address:#04x} is {'in the other bank' if listed else 'not listed'}")
        return False

    def _fetch(self, count: int) -> bytes:
        data = bytearray()
        while len(data) < count:
            address = self._pointer
            if not self._reachable(address):
                piece = bytes([self.quirks.unlisted_value])
            elif address in self.REGISTERS:
                piece = bytes([self.registers[self.REGISTERS[address].name]])
            else:
                piece = self._fetch_results(address - ASTATUS, count - len(data))
            data += piece
            self._pointer = (address + len(piece)) & 0xFF
        return bytes(data)

    def _fetch_results(self, offset: int, count: int) -> bytes:
        if offset == 0 or not self.quirks.data_needs_latch:
            astatus = 0 if self._late_reads else self._astatus
            self._latched = bytes([astatus]) + b"".join([word.to_bytes(2, "little") for word in self._words])
        if offset == 0:
            self._late_reads = max(self._late_reads - 1, 0)
        if offset + count > 1 and self.quirks.avalid_cleared_by == "read":
            self.registers["STATUS2"] &= ~0x40
        return self._latched[offset : offset + count]

    def _store(self, address: int, value: int) -> None:
        if not self._reachable(address):
            return
        name, _, writable = self.REGISTERS.get(address, Register("DATA", writable=0))
        if not writable:
            if address not in _PROBED:
                self._misuse(f"{name} is read-only")
            return
        old = self.registers[name]
        if name in _CLEARED_BY_WRITING_ONE:
            self.registers[name] = old & ~(value & writable)
            return
        if (value ^ old) & ~writable:
            self._misuse(f"reserved bits of {name} were changed")
        if name in _NOT_WHILE_MEASURING and self.measuring:
            self._misuse(f"{name} was written while measuring")
        self.registers[name] = old & ~writable | value & writable
        self._act_on(name, old, self.registers[name])

    def _act_on(self, name: str, old: int, new: int) -> None:
        if name == "ENABLE":
            self._enable(new, rising=new & ~old)
        elif name == "ASTEP_H":  # the low byte takes effect with the high one
            self._astep = new << 8 | self.registers["ASTEP_L"]
        elif name == "CONTROL":
            self.registers["CONTROL"] = 0
        elif name == "CFG1" and new >= len(self.GAINS):
            self._misuse(f"gain code {new} does not exist")
            self.registers["CFG1"] = old

    def _enable(self, enable: int, rising: int) -> None:
        now_s, quirks = self._clock_s(), self.quirks
        if enable & WEN:
            self._misuse("the wait timer is not emulated")
        if enable & (PON | SP_EN) != PON | SP_EN:
            self._cycle_start_s = self._cycle_end_s = math.inf
            if quirks.avalid_cleared_by == "stop":
                self.registers["STATUS2"] &= ~0x40
        elif not self.measuring:
            if self._steps == 1 or self._astep == 0xFFFF:
                self._misuse("this ATIME and ASTEP are forbidden")
            zeroing = self.registers["AZ_CONFIG"] and (quirks.auto_zero_at_every_start or not self._zeroed)
            self._zeroed, self._cycle, self._saturation = True, 0, 0
            self.starts += 1
            self._begin_cycle(now_s + (quirks.auto_zero_ms / 1000 if zeroing else 0))
        if not enable & FDEN:
            self._flicker_end_s = math.inf
        elif rising & FDEN:
            self._flicker_end_s = now_s + quirks.flicker_ms / 1000

    @property
    def _steps(self) -> int:
        return (self.registers["ATIME"] + 1) * (self._astep + 1)

    def _begin_cycle(self, start_s: float) -> None:
        self._cycle_start_s, self._cycle_end_s = start_s, start_s + self._steps * self.quirks.step_us / 1e6

    def _catch_up(self) -> None:
        now_s = self._clock_s()
        if now_s >= self._cycle_end_s:
            # A chip that was left running has overwritten all but its last measurements.
            period_s = (self._cycle_end_s - self._cycle_start_s) * len(self._cycles())
            overwritten = max(int((now_s - self._cycle_end_s) / period_s) - 2, 0)
            self._begin_cycle(self._cycle_start_s + overwritten * period_s)
            while now_s >= self._cycle_end_s:
                self._finish_cycle()
        if now_s >= self._flicker_end_s:
            self._finish_flicker(now_s)

    def _finish_cycle(self) -> None:
        cycles = self._cycles()
        doses = self._light.during(self._cycle_start_s, self._cycle_end_s)
        gain = self.GAINS[self.registers["CFG1"]]
        for converter, diodes in enumerate(cycles[self._cycle % len(cycles)]):
            taken_by_flicker = converter == 5 and self.registers["ENABLE"] & FDEN
            count = 0 if taken_by_flicker else self._convert(diodes, doses, gain)
            self._words[6 * (self._cycle % len(cycles)) + converter] = count
        self._cycle = (self._cycle + 1) % len(cycles)
        if (self._cycle == 0 or self.quirks.avalid_after_first_cycle) and "AVALID" not in self.jammed:
            self.registers["STATUS2"] = self.registers["STATUS2"] & ~0x18 | 0x40 | self._saturation
            self._astatus = (0x80 if self._saturation else 0) | self.registers["CFG1"]
            self._late_reads = self.quirks.astatus_late_reads
        if self._cycle == 0:
            self._saturation = 0
        self._begin_cycle(self._cycle_end_s)

    def _convert(self, diodes: Sequence[str], doses: list[list[tuple[Glow, float]]], gain: float) -> int:
        limit_per_ms = self.quirks.analog_limit * 1000 / self.quirks.step_us
        count = 0.0
        for spell in doses:
            total = peak_per_ms = 0.0
            for glow, dose_ms in spell:
                per_ms = gain * sum([glow.basic_counts.get(diode, 0.0) for diode in diodes])
                total += per_ms * dose_ms
                peak_per_ms += per_ms * (1 + glow.ripple_depth)
            if peak_per_ms > limit_per_ms:
                total *= limit_per_ms / peak_per_ms
                self._saturation |= 0x08
            count += total
        if self.noise:
            # Fits the datasheets' dark counts at 512x and their 0.05% of full scale in bright light.
            variance = 0.04 + gain / 512 * (0.25 + 0.02 * count) + (0.0007 * count) ** 2
            count += self._random.gauss(0, self.noise * math.sqrt(variance))
        steps = self._steps
        ceiling = 0xFFFF if steps > 0xFFFF else steps - self.quirks.clip_shortfall
        if count >= ceiling:
            self._saturation |= 0x10
        return min(max(round(count), 0), max(ceiling, 0))

    def _finish_flicker(self, now_s: float) -> None:
        """The real detector's thresholds are unpublished; this one needs 5% ripple on one count a sample."""
        glow = self._light.during(now_s - 1e-3, now_s)[0][0][0]
        gain = self.GAINS[min(self.registers["FD_TIME_2"] >> 3, len(self.GAINS) - 1)]
        joined = self.FLICKER_DIODE in self._cycles()[0][5]
        per_ms = gain * glow.basic_counts.get(self.FLICKER_DIODE, 0.0) * joined
        status = 0x2C
        if per_ms * (1 + glow.ripple_depth) > 1000 / self.quirks.step_us:
            status |= 0x10
        elif glow.ripple_depth >= 0.05 and per_ms >= 1:
            status |= {100: 0x01, 120: 0x02}.get(round(glow.ripple_hz), 0)
        self.registers["FD_STATUS"] = status
        self._flicker_end_s = now_s + self.quirks.flicker_ms / 1000
