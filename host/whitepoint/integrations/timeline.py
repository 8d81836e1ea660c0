"""The light at any moment of a recording, by a camera's clock."""

from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.formats.readings import ReadingsFile
from whitepoint.saved_readings import open_readings
from whitepoint.textio.text import FilePath

MOST_GAP_S = 5


class NoReading(InputError):
    """The recording does not say what the light was at that moment."""


class Timeline:
    """`clock_offset_s` is how far the camera's clock is ahead of the recording's."""

    def __init__(self, readings: ReadingsFile, estimator: Estimator, clock_offset_s: float = 0) -> None:
        self.estimator, self.recording = estimator, readings.recording
        self.clock_offset_s = clock_offset_s
        self._zone: tzinfo | None = self.recording.time_zone if self.recording else None
        # Only numbers are kept, and only the readings near a photograph are ever estimated.
        blocks = []
        for block in readings:
            self._zone = self._zone or next((time.tzinfo for time in block.times if time), None)
            times_s = [np.nan if time is None else self._seconds(time) for time in block.times]
            blocks.append((times_s, block.basic_counts, block.trouble, block.exposure))
        times, counts, trouble, exposure = zip(*blocks, strict=True)
        self._counts, self._trouble = np.concatenate(counts), np.concatenate(trouble)
        self._exposure = None if exposure[0] is None else np.concatenate(exposure)
        all_times_s = np.concatenate(times)
        self._rows = all_times_s.argsort()[: np.count_nonzero(~np.isnan(all_times_s))]
        self._times_s = all_times_s[self._rows]
        if not len(self._rows):
            raise InputError(f"{readings.path} has no column time with values like 2026-05-01T12:00:00+02:00")

    @classmethod
    def load(cls, path: FilePath, clock_offset_s: float = 0) -> "Timeline":
        """With the recording's own mode and calibration."""
        return cls(*open_readings(path), clock_offset_s)

    @property
    def span(self) -> tuple[datetime, datetime]:
        return self._time(self._times_s[0]), self._time(self._times_s[-1])

    def light_at(self, time: datetime) -> tuple[Light, float]:
        """The nearest usable reading's light, and how many seconds after `time` it was read.

        A time without a zone is taken to be in the recording's.
        """
        moment_s = self._seconds(time) - self.clock_offset_s
        gaps_s = self._times_s - moment_s
        near = np.flatnonzero(np.abs(gaps_s) <= MOST_GAP_S)
        when = f"within {MOST_GAP_S} s of {self._time(moment_s):%Y-%m-%d %H:%M:%S}"
        if not near.size:
            gap_s = gaps_s[np.abs(gaps_s).argmin()]
            distance = f"{timedelta(seconds=round(abs(gap_s)))} {'later' if gap_s > 0 else 'earlier'}"
            raise NoReading(f"no reading {when}; the nearest is {distance}")
        near = near[np.abs(gaps_s[near]).argsort()]
        rows = self._rows[near]
        exposure = None if self._exposure is None else self._exposure[rows]
        lights = self.estimator.estimate(self._counts[rows], exposure=exposure, trouble=self._trouble[rows])
        for light, gap_s in zip(lights, gaps_s[near], strict=True):
            if light.xy is not None:
                return light, float(gap_s)
        raise NoReading(f"every reading {when} is {' or '.join(sorted(set(lights.status)))}")

    def _seconds(self, time: datetime) -> float:
        # Against a table without time zones, both clocks are compared as they read.
        zone = (time.tzinfo or self._zone) if self._zone else UTC
        return time.replace(tzinfo=zone).timestamp()

    def _time(self, seconds: float) -> datetime:
        return (datetime.fromtimestamp(0, self._zone or UTC) + timedelta(seconds=seconds)).replace(
            tzinfo=self._zone
        )
