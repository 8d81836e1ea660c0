"""The clocks. That of milliseconds wraps every 12.4 days, and that of microseconds every 18 minutes."""

from time import sleep_ms, sleep_us, ticks_diff, ticks_ms, ticks_us  # type: ignore[attr-defined]

__all__ = ["elapsed_ms", "sleep_ms", "sleep_us", "ticks_diff", "ticks_ms", "ticks_us"]


def elapsed_ms(since_ms: int) -> int:
    return ticks_diff(ticks_ms(), since_ms)
