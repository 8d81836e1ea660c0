"""What a `sim://` URL asks for, and the emulated chip that sees it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, chip_named
from whitepoint.errors import InputError
from whitepoint.sim.emulators.as7341 import EmulatedAS7341
from whitepoint.sim.emulators.as7343 import EmulatedAS7343
from whitepoint.sim.emulators.chip import EmulatedChip
from whitepoint.spectra.responses import extra_responses, nominal_response
from whitepoint.spectra.tolerances import random_unit

SCHEME = "sim://"
EMULATORS: dict[str, type[EmulatedChip]] = {"as7341": EmulatedAS7341, "as7343": EmulatedAS7343}
_MOST = {"lux": 1e7, "noise": 100, "flicker": 10_000, "seed": 2**32, "unit": 2**32}
_RIPPLE_DEPTH = 0.3


@dataclass(frozen=True)
class VirtualSetup:
    chip: str
    light: str = "D65"
    scene: str = "grey"
    lux: float = 1000.0  # at the sensor
    flicker: float = 0.0  # Hz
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

    def irradiance(self) -> Floats:
        """W/m²/nm at the sensor."""
        from whitepoint.spectra.lamps import at_lux, light_spectrum
        from whitepoint.spectra.surfaces import surface_reflectance

        return at_lux(light_spectrum(self.light) * surface_reflectance(self.scene), self.lux)

    def emulator(self, clock_s: Callable[[], float]) -> EmulatedChip:
        """The chip, still in the dark."""
        return EMULATORS[self.chip](clock_s, noise=self.noise, seed=self.seed)

    def shine(self, emulator: EmulatedChip, irradiance: Floats, flicker_hz: float | None = None) -> None:
        """Light a chip as this scene's sensor unit would see the irradiance."""
        flicker_hz = self.flicker if flicker_hz is None else flicker_hz
        names, responses = self._diodes
        basic_counts = dict(zip(names, np.maximum(responses @ irradiance, 0).tolist(), strict=True))
        emulator.shine(basic_counts, ripple_hz=flicker_hz, ripple_depth=_RIPPLE_DEPTH if flicker_hz else 0)

    @cached_property
    def response(self) -> Floats:
        """This unit's channels: basic counts = response @ irradiance."""
        if self.unit is None:
            return nominal_response(self.chip)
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
