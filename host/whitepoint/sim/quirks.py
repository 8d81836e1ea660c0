"""Chip behaviour that the datasheets leave open. The firmware must work under every setting."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Quirks:
    avalid_cleared_by: Literal["stop", "read", "nothing"] = "stop"
    avalid_after_first_cycle: bool = False  # of the AS7343's three
    astatus_late_reads: int = 1  # so many reads of ASTATUS after a measurement give 0
    data_needs_latch: bool = True  # counts stay frozen until ASTATUS is read
    auto_zero_ms: float = 12.0
    auto_zero_at_every_start: bool = True
    step_us: float = 2.78  # the oscillator's tolerance is unpublished
    clip_shortfall: int = 1  # a clipped channel reads this far under full scale
    analog_limit: float = 1.5  # counts per step at which the analog stage gives out
    smux_ms: float = 0.05
    smux_rom: bytes = bytes(20)  # the AS7341's routing before any is loaded
    flicker_ms: float = 400.0
    reset_ms: float = 0.2  # without an acknowledge, after power-up or SW_RESET
    unlisted_value: int = 0  # read from an unlisted register, or one in the other bank
