"""Places each reading in time, and counts those that went missing before it."""

from typing import Literal, NamedTuple

from whitepoint.device.protocol import WRAP

_CLOCK_TOLERANCE = 0.001

# How a reading follows the last: by a new request, within one run, or after a fault.
Succession = Literal["first", "next", "resumed"]


class Place(NamedTuple):
    sequence: int
    device_time_ms: int
    wall_s: float
    missed: int


class BoardClock:
    def __init__(self) -> None:
        self._last: Place | None = None
        self._period_s: float | None = None

    def place(
        self, sequence: int, ticks_ms: int, not_before_s: float, now_s: float, succession: Succession
    ) -> Place:
        """For a reading with the board's wrapping numbers, which arrived between two wall times."""
        last = self._last
        if last is None:
            place = Place(sequence, ticks_ms, now_s, 0)
        elif succession == "next":
            elapsed_ms = (ticks_ms - last.device_time_ms) % WRAP
            missed = (sequence - last.sequence - 1) % WRAP
            # One that waited in a buffer is dated by the board's clock.
            by_board_s = last.wall_s + elapsed_ms / 1000 * (1 + _CLOCK_TOLERANCE)
            wall_s = min(max(by_board_s, not_before_s), now_s)
            place = Place(sequence, last.device_time_ms + elapsed_ms, wall_s, missed)
            self._period_s = elapsed_ms / 1000 / (missed + 1)
        else:
            pause_s = now_s - last.wall_s
            missed = max(round(pause_s / self._period_s) - 1, 0) if self._period_s else 0
            missed = max(missed, 1) if succession == "resumed" else 0
            place = Place(sequence, _unwrap(ticks_ms, last.device_time_ms, pause_s), now_s, missed)
        self._last = place
        return place


def _unwrap(ticks_ms: int, last_ms: int, pause_s: float) -> int:
    """The board's time after a pause. If no number of wraps fits, the board was reset."""
    expected_ms = last_ms + 1000 * pause_s
    unwrapped_ms = ticks_ms + WRAP * max(round((expected_ms - ticks_ms) / WRAP), 0)
    fits = abs(unwrapped_ms - expected_ms) <= 1000 * (10 + abs(pause_s) * _CLOCK_TOLERANCE)
    return unwrapped_ms if fits else ticks_ms
