"""When to look for flicker. No reading comes meanwhile unless the light changes, so it is not done always."""

import time
from dataclasses import replace

import numpy as np

from whitepoint.device.reading import Reading

STEADY_S = 1.0  # how long a new light settles before its check
RECHECK_S = 3.0  # a check takes about 0.45 s, so readings flow for seven eighths of the time
SAME_LIGHT = 0.05  # the summed change in the channels, as a share of their sum


class FlickerWatch:
    """Asks for a check when a new light has settled and every few seconds after, and keeps the answer."""

    def __init__(self) -> None:
        self._checked: Reading | None = None
        self._counts = np.zeros(1)
        self._due_s = time.monotonic() + STEADY_S

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due_s

    def update(self, reading: Reading, checked: bool) -> Reading:
        """The reading, with the flicker that the last check found if that was in this light."""
        counts = reading.basic_counts
        if np.nansum(np.abs(counts - self._counts)) > SAME_LIGHT * np.nansum(counts):
            self._counts, self._checked = counts, None
            self._due_s = time.monotonic() + STEADY_S
        elif checked:
            self._checked, self._due_s = reading, time.monotonic() + RECHECK_S
        found = self._checked or replace(reading, flicker_hz=None, flicker_percent=None, flicker_trouble=None)
        return replace(
            reading,
            flicker_hz=found.flicker_hz,
            flicker_percent=found.flicker_percent,
            flicker_range_hz=found.flicker_range_hz if self._checked else None,
            flicker_trouble=found.flicker_trouble,
        )
