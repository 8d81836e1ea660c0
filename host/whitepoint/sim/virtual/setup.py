"""What a `sim://` URL asks for, and the emulated chip that sees it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, CHIPS, chip_named
from whitepoint.device.source import SimulatedLight
from whitepoint.errors import InputError
from whitepoint.sim.emulators.as7341 import EmulatedAS7341
from whitepoint.sim.emulators.as7343 import EmulatedAS7343
from whitepoint.sim.emulators.chip import EmulatedChip
from whitepoint.sim.emulators.illumination import Glow
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import extra_responses
from whitepoint.spectra.surfaces import surface_reflectance
from whitepoint.spectra.tolerances import Design, random_unit

SCHEME = "sim://"
# By register map.
EMULATORS: dict[str, type[EmulatedChip]] = {"as7341": EmulatedAS7341, "as7343": EmulatedAS7343}
_MOST = {"lux": 1e7, "noise": 100, "flicker": 100_000, "flicker_percent": 100, "seed": 2**32, "unit": 2**32}


class Lamp(NamedTuple):
    """A lamp's light at the sensor, with a sinusoidal ripple. Ripples of one frequency are in phase."""

    irradiance: Floats  # the mean, in W/m²/nm on the grid
    flicker_hz: float = 0.0
    flicker_percent: float = 0.0


@dataclass(frozen=True)
class VirtualSetup:
    chip: str
    light: str = "D65"
    scene: str = "grey"
    lux: float = 1000.0  # at the sensor
    flicker: float = 0.0  # Hz
    flicker_percent: float = 30.0
    noise: float = 1.0
    seed: int = 0
    unit: int | None = None  # the seed of an imperfect sensor; None is the typical one
    clock: str = "real"

    @classmethod
    def from_url(cls, url: str) -> "VirtualSetup":
        # Not parse_qs: lamp names and file paths have "+" and "#" in them.
        chip, _, query = url[len(SCHEME) :].partition("?")
        options: dict = {}
        for option in filter(None, query.split("&")):
            name, _, text = option.partition("=")
            name = name.strip().lower()
            if name in options:
                raise InputError(f"{url} gives {name} twice")
            options[name] = _value(name, unquote(text).strip())
        return cls(chip_named(chip.rstrip("/")), **options)

    @cached_property
    def asked_light(self) -> SimulatedLight:
        return SimulatedLight(self.light, light_spectrum(self.light), self.lux)

    def irradiance(self) -> Floats:
        """W/m²/nm at the sensor."""
        return at_lux(self.asked_light.spectrum * surface_reflectance(self.scene), self.lux)

    def emulator(self, clock_s: Callable[[], float]) -> EmulatedChip:
        """The chip, still in the dark."""
        chip = CHIPS[self.chip]
        return EMULATORS[chip.register_map](chip, clock_s, noise=self.noise, seed=self.seed)

    def lamp(
        self, irradiance: Floats, flicker_hz: float | None = None, flicker_percent: float | None = None
    ) -> Lamp:
        """With this set-up's ripple, unless another is given."""
        hz = self.flicker if flicker_hz is None else flicker_hz
        return Lamp(irradiance, hz, self.flicker_percent if flicker_percent is None else flicker_percent)

    def shine(self, emulator: EmulatedChip, lamps: Sequence[Lamp]) -> None:
        """Light a chip as this set-up's sensor unit would see the lamps."""
        names, responses = self._diodes
        emulator.shine_together(
            [
                Glow(
                    dict(zip(names, np.maximum(responses @ lamp.irradiance, 0).tolist(), strict=True)),
                    lamp.flicker_hz,
                    lamp.flicker_percent / 100 if lamp.flicker_hz else 0,
                )
                for lamp in lamps
            ]
        )

    @cached_property
    def response(self) -> Floats:
        """This unit's channels: basic counts = response @ irradiance."""
        if self.unit is None:
            return Design.of_chip(self.chip).mean_response
        return random_unit(self.chip, np.random.default_rng(self.unit)).response

    @cached_property
    def _diodes(self) -> tuple[list[str], Floats]:
        extras = extra_responses(self.chip)
        return [*CHANNELS[self.chip], *extras], np.vstack([self.response, *extras.values()])


def _value(name: str, text: str) -> str | float | int:
    if name in ("light", "scene"):
        return text
    if name == "clock":
        if text.lower() not in ("real", "fast"):
            raise InputError(f"a virtual board's clock is real or fast, not {text!r}")
        return text.lower()
    if name not in _MOST:
        raise InputError(
            f"a virtual board has no option {name!r}; choose light, scene, clock, {', '.join(_MOST)}"
        )
    whole = name in ("seed", "unit")
    try:
        number = int(text) if whole else float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number <= _MOST[name]:
        kind = "whole number" if whole else "number"
        raise InputError(f"a virtual board's {name} is a {kind} from 0 to {_MOST[name]:.0f}, not {text!r}")
    return number
