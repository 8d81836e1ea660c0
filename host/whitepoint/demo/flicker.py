"""When to look for flicker. No reading comes meanwhile unless the light changes, so it is done rarely."""

import time

import numpy as np

from whitepoint.device.reading import Reading

STEADY_S = 1.5
RECHECK_S = 30.0
RETRY_S = 5.0  # after a check that gave no answer
SAME_LIGHT = 0.05  # the summed change in the channels, as a share of their sum


class FlickerWatch:
    """Asks for one check when a new light has settled, and now and then after that."""

    def __init__(self) -> None:
        self.hz: int | None = None
        self._counts = np.zeros(1)
        self._due_s = time.monotonic() + STEADY_S

    @property
    def due(self) -> bool:
        return time.monotonic() >= self._due_s

    def update(self, reading: Reading, checked: bool) -> None:
        counts = reading.basic_counts
        if np.abs(counts - self._counts).sum() > SAME_LIGHT * counts.sum():
            self._counts, self.hz = counts, None
            self._due_s = time.monotonic() + STEADY_S
        elif checked and reading.flicker_hz is None:
            self._due_s = time.monotonic() + RETRY_S
        elif checked:
            self.hz, self._due_s = reading.flicker_hz, time.monotonic() + RECHECK_S
