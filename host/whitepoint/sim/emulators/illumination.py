"""The light on a chip's diodes over time."""

import math
from bisect import insort
from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Glow:
    """A steady or sinusoidally rippling light, from `start_s` until the next one."""

    start_s: float
    basic_counts: Mapping[str, float]  # by diode
    ripple_hz: float = 0.0
    ripple_depth: float = 0.0  # the amplitude, as a fraction of the mean

    def dose_ms(self, from_s: float, to_s: float) -> float:
        """How many milliseconds of the mean level an interval holds."""
        dose_s = to_s - from_s
        if self.ripple_hz:
            angular = 2 * math.pi * self.ripple_hz
            dose_s += self.ripple_depth * (math.cos(angular * from_s) - math.cos(angular * to_s)) / angular
        return 1000 * dose_s


class Illumination:
    def __init__(self) -> None:
        self._glows = [Glow(-math.inf, {})]

    def add(self, glow: Glow) -> None:
        insort(self._glows, glow, key=lambda each: each.start_s)

    def forget_before(self, time_s: float) -> None:
        while len(self._glows) > 1 and self._glows[1].start_s <= time_s:
            del self._glows[0]

    def during(self, from_s: float, to_s: float) -> list[tuple[Glow, float]]:
        """Each light that shone in an interval, with its dose in ms."""
        doses = []
        for glow in reversed(self._glows):
            if glow.start_s < to_s:
                doses.append((glow, glow.dose_ms(max(from_s, glow.start_s), to_s)))
                to_s = glow.start_s
                if to_s <= from_s:
                    break
        return doses
