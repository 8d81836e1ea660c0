"""What a live camera applies for a light, and how it gets there without a visible jump."""

import math
from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.spectra.lamps import light_spectrum

SMOOTHING_S = 0.4


@dataclass(frozen=True, eq=False)
class Balance:
    """Gains for linear R, G, B, then a 3 × 3 colour matrix from the result to linear sRGB."""

    gains: Floats
    matrix: Floats

    @classmethod
    def under(cls, light: Light, camera: Camera) -> "Balance | None":
        """For a camera's raw colour. None for a light with no numbers, or too strongly coloured to undo."""
        return None if light.cct_k is None else cls._of(light, camera)

    @classmethod
    def in_daylight(cls, camera: Camera) -> "Balance":
        """Under D65."""
        return cls._of(Light.from_spectrum(light_spectrum("D65")), camera)

    @classmethod
    def _of(cls, light: Light, camera: Camera) -> "Balance":
        return cls(np.array(light.gains(camera)), np.asarray(light.colour_matrix(camera)))


class Easing:
    """Approaches each new balance exponentially, and holds the last one when there is none."""

    def __init__(self, time_constant_s: float) -> None:
        if not 0 <= time_constant_s < math.inf:
            raise InputError(f"smoothing_s is a time in seconds, 0 or more, not {time_constant_s}")
        self._time_constant_s = time_constant_s
        self._target: Balance | None = None
        self._time_s = 0.0
        self.balance: Balance | None = None

    def step(self, time_s: float, target: Balance | None) -> Balance | None:
        """The balance at this time. The first target is taken at once."""
        elapsed_s, self._time_s = abs(time_s - self._time_s), time_s  # a video that loops steps back
        self._target = target = target or self._target
        if self.balance is None or target is None or not self._time_constant_s:
            self.balance = target
        else:
            left = math.exp(-elapsed_s / self._time_constant_s)
            self.balance = Balance(
                target.gains * (self.balance.gains / target.gains) ** left,
                target.matrix + (self.balance.matrix - target.matrix) * left,
            )
        return self.balance
