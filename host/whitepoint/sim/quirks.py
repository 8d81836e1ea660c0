"""Chip behaviour that the datasheets leave open. The firmware must work under every setting."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Quirks:
    avalid_cleared_by: Literal["stop", "read", "nothing"] = "stop"
    avalid_after_first_cycle: bool = False  # of the AS7343's three
    astatus_late_reads: int = 1  # so many reads of ASTATUS after a measurement give 0
    astatus_clears_on_read: bool = True
    status2_shows_saturation: bool = True  # otherwise only ASTATUS does
    gain_lags: bool = False  # the first measurement after a change has, and reports, the previous gain
    data_needs_latch: bool = True  # counts stay frozen until ASTATUS is read
    auto_zero_ms: float = 12.0
    auto_zero_at_every_start: bool = True
    step_us: float = 2.78  # the oscillator's tolerance is unpublished
    clip_shortfall: int = 1  # a clipped channel reads this far under full scale
    analog_limit: float = 1.5  # counts per step at which the analog stage gives out
    smux_ms: float = 0.05
    smux_rom: bytes = bytes(20)  # the AS7341's routing before any is loaded
    flicker_ms: float = 400.0  # for each result of the mains detector
    flicker_bits_stick: bool = False  # its bits for 100 and 120 Hz stay set until a reset
    fd_extra_steps: int = 1  # a flicker sample takes FD_TIME and so many more steps
    power_up_ms: float = 0.2  # without an acknowledge
    reset_ms: float = 1.0  # the same, after SW_RESET
    reset_is_acknowledged: bool = True  # the write that sets SW_RESET
    unlisted_value: int = 0  # read from an unlisted register, or one in the other bank
