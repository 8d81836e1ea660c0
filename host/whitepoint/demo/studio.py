"""The virtual studio: a lamp lights the still life, and the virtual sensor sees the result."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.catalogue import LAMPS, PAINTS, stored_spectra, tables
from whitepoint.demo.scene import Scene
from whitepoint.errors import InputError
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM

MOST_LUX = 1e8  # far past sunlight, which the chip takes without clipping
# The camera's automatic exposure copes between these levels; outside them the picture dims or burns out.
EXPOSED_LUX = (100.0, 1e5)
MOST_OVEREXPOSURE = 8.0
WHITE_LEVEL = 0.9  # leaves a little room for highlights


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
        lamps = stored_spectra("lamp")
        return (1 - self.mix) * lamps[self.lamp] + self.mix * lamps[self.second_lamp]

    @property
    def wall(self) -> Floats:
        return stored_spectra("reflectance")[PAINTS[self.paint]]

    @property
    def light_name(self) -> str:
        second = f" with {self.mix:.0%} {LAMPS[self.second_lamp].label}" if self.mix else ""
        return LAMPS[self.lamp].label + second

    @property
    def flicker_hz(self) -> int:
        """That of the stronger lamp."""
        return LAMPS[self.second_lamp if self.mix > 0.5 else self.lamp].flicker_hz


class Studio:
    def __init__(self, url: str) -> None:
        self.port = VirtualPort(url, np.zeros(len(WAVELENGTHS_NM)))
        self.scene = Scene(stored_spectra("reflectance"))
        self.arrangement = Arrangement()
        self.revision = 0  # counts the changes in what the sensor sees
        self._mode = "scene"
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
        return self.scene.photograph(arrangement.light, arrangement.wall, tables()["sensitivities"])

    def grey_world(self, arrangement: Arrangement) -> Floats:
        """The mean of the photograph, as (r, 1, b)."""
        return camera_white(self._reflected(arrangement)[VISIBLE])

    def _reflected(self, arrangement: Arrangement) -> Floats:
        return arrangement.light * self.scene.mean_reflectance(arrangement.wall)

    def _shine(self) -> None:
        now = self.arrangement
        seen = now.light if self._mode == "incident" else self._reflected(now)
        self.port.set_irradiance(now.lux * seen, now.flicker_hz)
        self.revision += 1


def camera_white(visible_spectrum: Floats) -> Floats:
    rgb = tables()["sensitivities"] @ visible_spectrum
    return rgb / rgb[1]


def developing_matrix(assumed_white: Floats, true_white: Floats, lux: float) -> Floats:
    """From raw values to linear sRGB. Whatever the balance, a white card comes out equally bright."""
    matrix = tables()["camera_to_srgb"] / assumed_white
    luminance = np.linalg.inv(tables()["xyz_to_srgb"])[1] @ (matrix @ true_white).clip(0)
    return (
        matrix * WHITE_LEVEL / luminance * min((lux / np.clip(lux, *EXPOSED_LUX)) ** 0.5, MOST_OVEREXPOSURE)
    )
