"""What a timed case is, and how it is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    feature: str
    interface: str  # "api", "cli" or "page"
    size: str
    run: Callable[[], object]
    items: int = 1  # how many readings, rows or photographs one run handles
    slow: bool = False


def median_s(run: Callable[[], object], budget_s: float = 1.0) -> float:
    """The median wall-clock time of as many runs as fit the budget, and at least one."""
    times_s: list[float] = []
    deadline = time.perf_counter() + budget_s
    while not times_s or time.perf_counter() < deadline:
        start = time.perf_counter()
        run()
        times_s.append(time.perf_counter() - start)
    return statistics.median(times_s)
