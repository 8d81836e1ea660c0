"""The virtual studio: a lamp lights the still life, and the virtual sensor sees the result."""

from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.camera import camera_white
from whitepoint.demo.catalogue import LAMPS, PAINTS, one_lux_of
from whitepoint.demo.scene import Scene
from whitepoint.errors import InputError
from whitepoint.estimation.pictures import thumbnail
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.sim.virtual.setup import Lamp
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.surfaces import colour_checker

MOST_LUX = 1e8  # far past sunlight, which the chip takes without clipping
# The camera's automatic exposure copes between these levels; outside them the picture dims or burns out.
EXPOSED_LUX = (100.0, 1e5)
MOST_OVEREXPOSURE = 8.0


@dataclass(frozen=True)
class Arrangement:
    """All that the visitor sets."""

    lamp: str = "incandescent:2700"
    second_lamp: str = "daylight:6500"
    mix: float = 0.0  # the second lamp's share of the illuminance
    lux: float = 2000.0  # on the scene
    paint: str = "Mint"
    plugged: bool = True

    def __post_init__(self) -> None:
        for name, allowed in (("lamp", LAMPS), ("second_lamp", LAMPS), ("paint", PAINTS)):
            if getattr(self, name) not in list(allowed):
                raise InputError(f"{name} must be one of {', '.join(allowed)}")
        for name, most in (("mix", 1), ("lux", MOST_LUX)):
            if type(value := getattr(self, name)) not in (int, float) or not 0 <= value <= most:
                raise InputError(f"{name} must be a number from 0 to {most:.0f}")
        if not isinstance(self.plugged, bool):
            raise InputError("plugged must be true or false")

    def changed(self, changes: dict[str, Any]) -> "Arrangement":
        if unknown := changes.keys() - {field.name for field in fields(self)}:
            raise InputError(f"the studio has no setting {min(unknown)!r}")
        return replace(self, **changes)

    @cached_property
    def light(self) -> Floats:
        """The lamps together, in W/m²/nm for one lux."""
        return (1 - self.mix) * one_lux_of(self.lamp) + self.mix * one_lux_of(self.second_lamp)

    @property
    def wall(self) -> Floats:
        return colour_checker()[PAINTS[self.paint]]

    @property
    def pictured(self) -> "Arrangement":
        """With only what decides the photograph's colours."""
        return Arrangement(self.lamp, self.second_lamp, self.mix, paint=self.paint)

    @property
    def exposure(self) -> float:
        """The picture's brightness; 1 where the camera's automatic exposure copes."""
        return min(float(self.lux / np.clip(self.lux, *EXPOSED_LUX)) ** 0.5, MOST_OVEREXPOSURE)

    @property
    def light_name(self) -> str:
        second = f" with {self.mix:.0%} {LAMPS[self.second_lamp].label}" if self.mix else ""
        return LAMPS[self.lamp].label + second


class Studio:
    def __init__(self, url: str) -> None:
        self.port = VirtualPort(url, np.zeros(len(WAVELENGTHS_NM)))
        self.scene = Scene()
        self.arrangement = Arrangement()
        self.revision = 0  # counts the changes in what the sensor sees
        self._mode = "scene"
        # The page and the estimator ask for the same picture, and ask again until it changes.
        self._photograph, self._thumbnail = lru_cache(1)(self._relight), lru_cache(2)(self._shrink)
        self._shine()

    def arrange(self, changes: dict[str, Any]) -> None:
        before, self.arrangement = self.arrangement, self.arrangement.changed(changes)
        if before.plugged != self.arrangement.plugged:
            (self.port.unplug if before.plugged else self.port.plug)()
        self._shine()

    def face(self, mode: str) -> None:
        """Turn the sensor to the scene or, in incident mode, to the lamp."""
        self._mode = mode
        self._shine()

    def photograph(self, arrangement: Arrangement) -> Floats:
        """Linear raw values before exposure, (height, width, 3)."""
        return self._photograph(arrangement.pictured)

    def thumbnail(self, arrangement: Arrangement) -> Floats:
        """What the estimator gets of the photograph. With the dimmer at either end it is all masked."""
        return self._thumbnail(arrangement.pictured) * (0 < arrangement.exposure <= 1)

    def grey_world(self, arrangement: Arrangement) -> Floats:
        """The mean of the photograph, as (r, 1, b)."""
        return camera_white((arrangement.light * self.scene.mean_reflectance(arrangement.wall))[VISIBLE])

    def _relight(self, arrangement: Arrangement) -> Floats:
        return self.scene.photograph(arrangement.light, arrangement.wall, default_sensitivities())

    def _shrink(self, arrangement: Arrangement) -> Floats:
        return thumbnail(self._photograph(arrangement))

    def _shine(self) -> None:
        now = self.arrangement
        seen = now.lux * (self.scene.mean_reflectance(now.wall) if self._mode == "scene" else 1)
        self.port.set_lamps(
            [
                Lamp(seen * share * one_lux_of(name), *LAMPS[name].flicker)
                for name, share in ((now.lamp, 1 - now.mix), (now.second_lamp, now.mix))
            ]
        )
        self.revision += 1
