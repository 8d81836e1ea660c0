"""One averaged measurement, as the board made it."""

import math
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from whitepoint.chips import CHIPS

_TROUBLES = ("clipped", "unsteady", "dark", "impossible")
FLICKER_TROUBLES = {
    "dim": "too dim to tell",
    "bright": "too bright to tell",
    "lost": "not measured: its samples were lost",
}


@dataclass(frozen=True, eq=False)
class Reading:
    """The mean of `frames` frames at one gain and exposure, in the order of `chips.CHANNELS`."""

    chip: str
    counts: NDArray[np.float64]  # NaN for a channel that a foreign sketch leaves out
    spread: NDArray[np.float64]  # standard deviation over the frames; zero for a single frame
    frames: int
    gain: float  # nominal. This and the next are NaN if a foreign sketch does not give them
    integration_ms: float
    flags: tuple[
        str, ...
    ]  # any `trouble`; "resumed" on the first after a fault; "unscaled", see `level_known`
    sequence: int  # counted by the board, from 1 after each reset
    device_time_ms: int  # the board's clock at the end of the last frame, unwrapped
    time: datetime  # the host's clock when the reading arrived
    flicker_hz: float | None = None  # of the strongest ripple; 0 for none in range; None if not measured
    simulated: bool = False
    missed: int = 0  # readings lost just before this one; estimated if it is flagged "resumed"
    flicker_percent: float | None = None  # 100 × (max − min) ÷ (max + min) of the light
    flicker_range_hz: tuple[float, float] | None = None  # the frequencies that were searched
    flicker_trouble: str | None = None  # why flicker could not be measured: a key of `FLICKER_TROUBLES`

    @property
    def basic_counts(self) -> NDArray[np.float64]:
        """Counts ÷ gain ÷ ms, with the datasheet's true gain; if either is unknown, the counts themselves."""
        return self.counts if math.isnan(self._scale) else self.counts / self._scale

    @property
    def exposure(self) -> float | None:
        """Gain × ms × frames: the counts that one basic count gave. None if that is unknown."""
        if not math.isnan(self._scale):
            return self._scale * self.frames
        are_raw = np.array_equal(self.counts, self.counts.round(), equal_nan=True)
        return self.frames if are_raw else None

    @property
    def level_known(self) -> bool:
        """False if `basic_counts` are on an unknown scale, and so give colour but no lux."""
        return "unscaled" not in self.flags

    @property
    def flicker_text(self) -> str | None:
        """The flicker in words, such as "300 Hz, 30%"; None if it was not measured."""
        if self.flicker_trouble:
            return FLICKER_TROUBLES[self.flicker_trouble]
        if self.flicker_hz is None:
            return None
        if self.flicker_percent is None or self.flicker_range_hz is None:  # from firmware 0.1
            found = f"{self.flicker_hz:g} Hz" if self.flicker_hz else "none found at 100 or 120 Hz"
            return f"{found} (run `whitepoint flash` to measure more)"
        if self.flicker_hz:
            return f"{self.flicker_hz:g} Hz, {self.flicker_percent:.0f}%"
        return "none from {:g} to {:g} Hz".format(*self.flicker_range_hz)

    @property
    def trouble(self) -> str | None:
        """Why the counts do not describe one light, such as "clipped" or "unsteady"; or None."""
        return next((flag for flag in _TROUBLES if flag in self.flags), None)

    @property
    def _scale(self) -> float:
        return CHIPS[self.chip].true_gains.get(self.gain, self.gain) * self.integration_ms
