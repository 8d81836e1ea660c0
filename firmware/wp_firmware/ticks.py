"""The millisecond clock, which wraps every 12.4 days."""

from time import sleep_ms, sleep_us, ticks_diff, ticks_ms  # type: ignore[attr-defined]

__all__ = ["elapsed_ms", "sleep_ms", "sleep_us", "ticks_ms"]


def elapsed_ms(since_ms: int) -> int:
    return ticks_diff(ticks_ms(), since_ms)
