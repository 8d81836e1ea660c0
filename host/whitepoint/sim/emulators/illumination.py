"""The light on a chip's diodes over time."""

import math
from bisect import insort
from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Glow:
    """One lamp's light, steady or with a sinusoidal ripple."""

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
    """Spells of light, each from its start until the next one's."""

    def __init__(self) -> None:
        self._spells: list[tuple[float, Sequence[Glow]]] = [(-math.inf, ())]

    def add(self, start_s: float, glows: Sequence[Glow]) -> None:
        insort(self._spells, (start_s, glows), key=lambda spell: spell[0])

    def forget_before(self, time_s: float) -> None:
        while len(self._spells) > 1 and self._spells[1][0] <= time_s:
            del self._spells[0]

    def during(self, from_s: float, to_s: float) -> list[list[tuple[Glow, float]]]:
        """For each spell in an interval, its lamps with their doses in ms."""
        doses = []
        for start_s, glows in reversed(self._spells):
            if start_s < to_s:
                doses.append([(glow, glow.dose_ms(max(from_s, start_s), to_s)) for glow in glows])
                to_s = start_s
                if to_s <= from_s:
                    break
        return doses
