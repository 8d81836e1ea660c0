"""The room's light during a test."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from whitepoint.vision.colours import xy_to_uv

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light

CHANGE_UV, CHANGE_FACTOR = 0.015, 2.0  # about 4000 K against 4600 K; half or twice the light


class Room(NamedTuple):
    xy: tuple[float, float] | None  # None in the dark
    lux: float  # at the sensor
    simulated: bool = False

    @classmethod
    def of(cls, light: "Light | None") -> "Room | None":
        """None if the reading says nothing about the room."""
        if light is None or (light.xy is None and light.status != "dark"):
            return None
        simulated = bool(light.reading and light.reading.simulated)
        if light.xy is None:
            return cls(None, 0.0, simulated)
        return cls((float(light.xy[0]), float(light.xy[1])), float(light.lux_at_sensor or 0), simulated)

    def differs_from(self, other: "Room") -> bool:
        dimmer, brighter = sorted([self.lux + 1, other.lux + 1])
        if brighter > CHANGE_FACTOR * dimmer:
            return True
        if self.xy is None or other.xy is None:
            return False
        first, second = xy_to_uv(np.array([self.xy, other.xy]))
        return bool(np.linalg.norm(first - second) > CHANGE_UV)
