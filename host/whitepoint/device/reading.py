"""One averaged measurement, as the board made it."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Reading:
    """The mean of `frames` frames at one gain and exposure, in the order of `chips.CHANNELS`."""

    chip: str
    counts: NDArray[np.float64]
    spread: NDArray[np.float64]  # standard deviation over the frames; zero for a single frame
    frames: int
    gain: float
    integration_ms: float
    flags: tuple[str, ...]  # "clipped", "unsteady"; "resumed" on the first after an interruption
    sequence: int  # counted by the board, from 1 after each reset
    device_time_ms: int  # the board's clock at the end of the last frame, unwrapped
    time: datetime  # the host's clock when the reading arrived
    flicker_hz: int | None = None  # 100, 120, or 0 for neither; None unless asked for and found
    simulated: bool = False
    missed: int = 0  # readings lost just before this one; estimated if it is flagged "resumed"

    @property
    def basic_counts(self) -> NDArray[np.float64]:
        """Counts ÷ gain ÷ ms: proportional to the light, whatever the settings."""
        return self.counts / (self.gain * self.integration_ms)

    @property
    def exposure(self) -> float:
        """Gain × ms × frames."""
        return self.gain * self.integration_ms * self.frames

    @property
    def trouble(self) -> str | None:
        """Why the counts do not describe one light: "clipped", "unsteady" or None."""
        return next((flag for flag in ("clipped", "unsteady") if flag in self.flags), None)
