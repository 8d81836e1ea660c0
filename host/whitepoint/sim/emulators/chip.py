"""A register-level emulator of what the AS7341 and AS7343 share.

It is written from the datasheets and has no table in common with the firmware, whose mistakes
it would otherwise repeat. Nothing runs between accesses: each first catches up with the clock.
"""

import math
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import ClassVar, NamedTuple

from whitepoint.chips.description import Chip
from whitepoint.sim.emulators.flicker import FlickerEngine
from whitepoint.sim.emulators.illumination import Glow, Illumination
from whitepoint.sim.quirks import Quirks

PON, SP_EN, WEN, SMUXEN, FDEN = 0x01, 0x02, 0x08, 0x10, 0x40
ASTATUS, FDATA = 0x94, 0xFE
_DIGITAL_SATURATION, _ANALOG_SATURATION = 0x10, 0x08
_FIFO_CLR = 0x02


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

    REGISTERS: ClassVar[dict[int, Register]]
    WORDS: ClassVar[int]

    def __init__(
        self,
        description: Chip,
        clock_s: Callable[[], float],
        quirks: Quirks | None = None,
        *,
        noise: float = 1.0,
        seed: int = 0,
        strict: bool = True,
    ) -> None:
        """`noise` scales the usual noise. Unless `strict`, misuse is only listed in `misuses`."""
        self.name, self.address = description.name, description.address
        self.gains = tuple(description.true_gains.values())  # by code
        self.quirks = quirks or Quirks()
        self.noise = noise
        self.strict = strict
        self.misuses: list[str] = []
        self.jammed: set[str] = (
            set()
        )  # faults: "AVALID" never rises, "SMUXEN" never clears, "FIFO" stays empty
        self.starts = 0
        self._clock_s = clock_s
        self._random = random.Random(seed)
        self._light = Illumination()
        self._address_of = {register.name: address for address, register in self.REGISTERS.items()}
        self.power_on()
        self._awake_at_s = -math.inf

    def power_on(self) -> None:
        self.registers = {register.name: register.reset for register in self.REGISTERS.values()}
        self._awake_at_s = self._clock_s() + self.quirks.power_up_ms / 1000
        self._pointer = 0
        self._expects_pointer = False
        self._astep = 999
        self._words = [0] * self.WORDS
        self._latched = bytes(1 + 2 * self.WORDS)
        self._astatus = self._late_reads = 0
        self._zeroed = False
        self._saturation = self._cycle = 0
        self._cycle_start_s = self._cycle_end_s = math.inf
        self._gain_code = self.registers["CFG1"]  # the one in use
        self._flicker = FlickerEngine(self.registers, self._light, self._flicker_sample)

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
        self._light.forget_before(min(self._cycle_start_s, self._flicker.sample_start_s, now_s))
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

    def acknowledges(self, address: int) -> bool:
        """Begin a transfer. If it is a write, its first byte is the register's address."""
        self._catch_up()
        self._expects_pointer = True
        return address == self.address and self._clock_s() >= self._awake_at_s

    def write_byte(self, value: int) -> None:
        if self._expects_pointer:
            self._pointer, self._expects_pointer = value, False
        else:
            self._store(self._pointer, value)
            self._pointer = (self._pointer + 1) & 0xFF

    def read_byte(self) -> int:
        return self._fetch(1)[0]

    def write(self, data: bytes) -> bool:
        """Whether the last byte was acknowledged."""
        self.acknowledges(self.address)
        for value in data:
            self.write_byte(value)
        return self.quirks.reset_is_acknowledged or self._clock_s() >= self._awake_at_s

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
            raise ChipMisuse(f"{self.name}: {what}")
        if what not in self.misuses:
            self.misuses.append(what)

    def _reachable(self, address: int) -> bool:
        listed = address in self.REGISTERS or address >= FDATA or 0 <= address - ASTATUS < len(self._latched)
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
            elif address >= FDATA:
                piece = self._fetch_fifo(high=address > FDATA)
            elif address == self._address_of["FIFO_LVL"]:
                piece = bytes([0 if "FIFO" in self.jammed else len(self._flicker.fifo)])
            elif address in self.REGISTERS:
                piece = bytes([self.registers[self.REGISTERS[address].name]])
            else:
                piece = self._fetch_results(address - ASTATUS, count - len(data))
            data += piece
            self._pointer = FDATA if address == 0xFF else address + len(piece)
        return bytes(data)

    def _fetch_fifo(self, high: bool) -> bytes:
        """Reading the high byte takes the entry out."""
        fifo = self._flicker.fifo
        if not fifo:
            return bytes(1)
        return bytes([fifo.popleft() >> 8 if high else fifo[0] & 0xFF])

    def _fetch_results(self, offset: int, count: int) -> bytes:
        if offset == 0 or not self.quirks.data_needs_latch:
            astatus = 0 if self._late_reads else self._astatus
            self._latched = bytes([astatus]) + b"".join([word.to_bytes(2, "little") for word in self._words])
        if offset == 0:
            if self.quirks.astatus_clears_on_read and not self._late_reads:
                self._astatus = 0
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
        if name.startswith("FD_TIME") and self.registers["ENABLE"] & FDEN:
            self._misuse(f"{name} was written during flicker detection")
        self.registers[name] = old & ~writable | value & writable
        self._act_on(name, old, self.registers[name])

    def _act_on(self, name: str, old: int, new: int) -> None:
        if name == "ENABLE":
            self._enable(new, rising=new & ~old)
        elif name == "ASTEP_H":  # the low byte takes effect with the high one
            self._astep = new << 8 | self.registers["ASTEP_L"]
        elif name == "CONTROL":
            self.registers["CONTROL"] = 0
            if new & _FIFO_CLR:
                self._flicker.fifo.clear()
        elif name == "FD_TIME_2" and new >> 3 >= len(self.gains):
            self._misuse(f"flicker gain code {new >> 3} does not exist")
            self.registers[name] = old
        elif name == "CFG1" and new >= len(self.gains):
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
            if not quirks.gain_lags:
                self._gain_code = self.registers["CFG1"]
            self._begin_cycle(now_s + (quirks.auto_zero_ms / 1000 if zeroing else 0))
        if not enable & FDEN:
            self._flicker.stop()
        elif rising & FDEN:
            if self.registers["FIFO_MAP"]:
                self._misuse("spectral data in the FIFO is not emulated")
            self._flicker.start(now_s, quirks)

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
        self._flicker.catch_up(now_s, self.quirks)

    def _finish_cycle(self) -> None:
        cycles = self._cycles()
        doses = self._light.during(self._cycle_start_s, self._cycle_end_s)
        for converter, diodes in enumerate(cycles[self._cycle % len(cycles)]):
            count, saturation = 0, 0
            if not (converter == 5 and self.registers["ENABLE"] & FDEN):  # flicker detection takes it
                count, saturation = self._convert(diodes, doses, self.gains[self._gain_code], self._steps)
            self._words[6 * (self._cycle % len(cycles)) + converter] = count
            self._saturation |= saturation
        self._cycle = (self._cycle + 1) % len(cycles)
        if (self._cycle == 0 or self.quirks.avalid_after_first_cycle) and "AVALID" not in self.jammed:
            shown = self._saturation if self.quirks.status2_shows_saturation else 0
            self.registers["STATUS2"] = self.registers["STATUS2"] & ~0x18 | 0x40 | shown
            self._astatus = (0x80 if self._saturation else 0) | self._gain_code
            self._late_reads = self.quirks.astatus_late_reads
        if self._cycle == 0:
            self._saturation, self._gain_code = 0, self.registers["CFG1"]
        self._begin_cycle(self._cycle_end_s)

    def _flicker_sample(self, from_s: float, to_s: float, steps: int) -> tuple[int, bool]:
        gain = self.gains[self.registers["FD_TIME_2"] >> 3]
        count, saturation = self._convert(self._cycles()[0][5], self._light.during(from_s, to_s), gain, steps)
        return count, bool(saturation)

    def _convert(
        self, diodes: Sequence[str], doses: list[list[tuple[Glow, float]]], gain: float, steps: int
    ) -> tuple[int, int]:
        """One converter's count, and its saturation bits."""
        limit_per_ms = self.quirks.analog_limit * 1000 / self.quirks.step_us
        count, saturation = 0.0, 0
        for spell in doses:
            total = peak_per_ms = 0.0
            for glow, dose_ms in spell:
                per_ms = gain * sum([glow.basic_counts.get(diode, 0.0) for diode in diodes])
                total += per_ms * dose_ms
                peak_per_ms += per_ms * (1 + glow.ripple_depth)
            if peak_per_ms > limit_per_ms:
                total *= limit_per_ms / peak_per_ms
                saturation |= _ANALOG_SATURATION
            count += total
        if self.noise:
            # Fits the datasheets' dark counts at 512x and their 0.05% of full scale in bright light.
            variance = 0.04 + gain / 512 * (0.25 + 0.02 * count) + (0.0007 * count) ** 2
            count += self._random.gauss(0, self.noise * math.sqrt(variance))
        ceiling = 0xFFFF if steps > 0xFFFF else steps - self.quirks.clip_shortfall
        if count >= ceiling:
            saturation |= _DIGITAL_SATURATION
        return min(max(round(count), 0), max(ceiling, 0)), saturation
