"""The light at any moment of a recording, by a camera's clock."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta, timezone

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light, Lights, Status
from whitepoint.estimation.status import ANSWERED
from whitepoint.formats.readings import ReadingsFile
from whitepoint.saved_readings import open_readings
from whitepoint.textio.text import FilePath

MOST_GAP_S = 5
# Readings this near a photograph are evidence of its light. No more than these are estimated for a shoot,
# and neighbours in time say much the same.
_EVIDENCE_WITHIN_S, _MOST_READINGS = 60, 10_000
_STATUSES = np.array(sorted(Status))


class NoReading(InputError):
    """The recording does not say what the light was at that moment."""


class SensorFailed(NoReading):
    """The sensor was recording at that moment, but its readings are unusable."""


class Timeline:
    """A recording's readings in order of time.

    `clock_offset_s` is how far the camera's clock is ahead of the recording's at its start. With None it is
    taken to be right, but for the hour of daylight saving, which `Batch` checks.
    """

    def __init__(
        self, readings: ReadingsFile, estimator: Estimator, clock_offset_s: float | None = None
    ) -> None:
        self.estimator, self.recording = estimator, readings.recording
        self.clock_offset_s = clock_offset_s
        self.notes: list[str] = []  # on how the file was read
        # Only compact numbers are kept, and only the readings near a photograph are ever estimated.
        # A bytearray grows in place, where joining the blocks would need twice the memory.
        times, counts, trouble, exposure = bytearray(), bytearray(), bytearray(), bytearray()
        offsets: dict[timedelta | None, None] = {}
        for block in readings:
            self.notes += block.notes
            offsets |= dict.fromkeys(time.utcoffset() for time in block.times if time)
            times += np.array([_seconds(time) if time else np.nan for time in block.times]).tobytes()
            counts += block.basic_counts.astype(np.float32).tobytes()
            trouble += _STATUSES.searchsorted(block.trouble).astype(np.uint8).tobytes()
            exposure += block.exposure.astype(np.float32).tobytes()
        if not offsets:
            raise InputError(f"{readings.path} has no column time with values like 2026-05-01T12:00:00+02:00")
        all_times_s = np.frombuffer(times)
        self._counts = np.frombuffer(counts, np.float32).reshape(len(all_times_s), -1)
        self._trouble, self._exposure = np.frombuffer(trouble, np.uint8), np.frombuffer(exposure, np.float32)
        self._rows = all_times_s.argsort()[: np.count_nonzero(~np.isnan(all_times_s))].astype(np.int32)
        self._times_s = all_times_s[self._rows]
        self._zones = self._local_zones([offset for offset in offsets if offset is not None])

    @classmethod
    def load(cls, path: FilePath, clock_offset_s: float | None = None, mode: str | None = None) -> "Timeline":
        """With the recording's own mode and calibration. Any other table needs `mode`."""
        return cls(*open_readings(path, mode=mode), clock_offset_s)

    @property
    def span(self) -> tuple[datetime, datetime]:
        """The times of the first and the last reading."""
        return self.time_at(self._times_s[0]), self.time_at(self._times_s[-1])

    @property
    def clock_changes_s(self) -> list[float]:
        """How far the local clocks were put forward during the recording, if they were."""
        return [
            (zone.utcoffset(None) - self._zones[0].utcoffset(None)).total_seconds()
            for zone in self._zones[1:]
        ]

    def moment_s(self, time: datetime) -> float:
        """A camera's time on the recording's clock. Without a zone, it has the recording's first."""
        # Against a table without time zones, both clocks are compared as they read.
        zone = (time.tzinfo or self._zones[0]) if self._zones else None
        return _seconds(time.replace(tzinfo=zone)) - (self.clock_offset_s or 0)

    def time_at(self, moment_s: float) -> datetime:
        zone = self._zones[0] if self._zones else None
        return (datetime.fromtimestamp(0, zone or UTC) + timedelta(seconds=moment_s)).replace(tzinfo=zone)

    def covers(self, moments_s: Floats) -> NDArray[np.bool_]:
        """Whether there is a reading, usable or not, near each moment."""
        first, end = self._near(moments_s, MOST_GAP_S)
        return first < end

    def light_at(self, moment_s: float) -> tuple[Light, float]:
        """The nearest usable reading's light, and how many seconds after the moment it was read."""
        first, end = map(int, self._near(np.array(moment_s), MOST_GAP_S))
        when = f"within {MOST_GAP_S} s of {self.time_at(moment_s):%Y-%m-%d %H:%M:%S}"
        if first == end:
            gap_s = min(self._times_s[max(first - 1, 0) : first + 1] - moment_s, key=abs)
            distance = f"{timedelta(seconds=round(abs(gap_s)))} {'later' if gap_s > 0 else 'earlier'}"
            raise NoReading(f"no reading {when}; the nearest is {distance}")
        gaps_s, lights = self._times_s[first:end] - moment_s, self._estimate(np.arange(first, end))
        if not (usable := np.isin(lights.status, ANSWERED)).any():
            raise SensorFailed(f"every reading {when} is {' or '.join(sorted(set(lights.status)))}")
        nearest = int(np.where(usable, np.abs(gaps_s), np.inf).argmin())
        return lights[nearest], float(gaps_s[nearest])

    def lights_around(self, moments_s: Sequence[float], gaps_s: Sequence[float]) -> tuple[Floats, Lights]:
        """The times and lights of usable readings around these moments, with those `gaps_s` from each."""
        wanted = np.zeros(len(self._times_s), bool)
        for first, end in zip(*self._near(np.array(moments_s), _EVIDENCE_WITHIN_S), strict=True):
            wanted[first:end] = True
        places = np.flatnonzero(wanted)
        nearest = self._near(np.add(moments_s, gaps_s), 1e-4)[0]
        places = np.union1d(places[:: len(places) // _MOST_READINGS + 1], nearest)
        lights = self._estimate(places)
        usable = np.isin(lights.status, ANSWERED)
        return self._times_s[places][usable], lights[usable]

    def _near(self, moments_s: Floats, within_s: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        times_s = self._times_s
        return times_s.searchsorted(moments_s - within_s), times_s.searchsorted(moments_s + within_s, "right")

    def _estimate(self, places: NDArray[np.intp]) -> Lights:
        rows = self._rows[places]
        exposure, trouble = self._exposure[rows], _STATUSES[self._trouble[rows]]
        return self.estimator.estimate_rows(self._counts[rows], exposure=exposure, trouble=trouble)

    def _local_zones(self, offsets: list[timedelta]) -> list[timezone]:
        """The zones that a camera's clock may be in, the likeliest first; none for a table without any."""
        if self.recording:
            # A program may write its rows in UTC, whatever the header's zone.
            stated = self.recording.time_zone.utcoffset(None)
            offsets = [stated, *offsets] if stated in offsets else [stated]
        elif offsets == [timedelta()]:  # as loggers write it everywhere, so this computer's zone is likelier
            ends = (datetime.fromtimestamp(0, UTC) + timedelta(seconds=s) for s in self._times_s[[0, -1]])
            offsets = [end.astimezone().utcoffset() or timedelta() for end in ends]
        return [timezone(offset) for offset in dict.fromkeys(offsets)]


def _seconds(time: datetime) -> float:
    return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
