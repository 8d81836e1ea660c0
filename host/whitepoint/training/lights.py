"""The lights that a model expects, and how often."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.lamps import lamp_kind, measured_lamps
from whitepoint.spectra.shapes import edge, tilt
from whitepoint.training import continuous_lights, discharge_lamps, leds, rare_lights
from whitepoint.training.chromaticity import unit_luminance
from whitepoint.training.draws import Draws, share_of

# Lamp type: (family, share of single white lights, generator).
LAMP_TYPES: dict[str, tuple[str, float, Callable[[Draws], Floats]]] = {
    "daylight": ("daylight", 0.36, continuous_lights.daylight),
    "window": ("daylight", 0.03, continuous_lights.window_daylight),
    "filament": ("incandescent", 0.10, continuous_lights.filament),
    "commodity LED": ("LED", 0.14, leds.commodity_led),
    "phosphor LED": ("LED", 0.11, leds.phosphor_led),
    "narrow-red LED": ("LED", 0.02, leds.narrow_red_led),
    "violet LED": ("LED", 0.015, leds.violet_led),
    "tunable LED": ("LED", 0.008, leds.tunable_led),
    "RGB LED": ("LED", 0.01, leds.rgb_led),
    "triphosphor": ("fluorescent", 0.07, discharge_lamps.triphosphor),
    "halophosphate": ("fluorescent", 0.015, discharge_lamps.halophosphate),
    "metal halide": ("high-intensity", 0.015, discharge_lamps.metal_halide),
    "sodium": ("high-intensity", 0.005, discharge_lamps.sodium),
}
# Shares of colour-science's lamps, each varied a little.
_MEASURED_SHARES = {"LED": 0.012, "fluorescent": 0.075, "high-intensity": 0.02}
# Further shares, by mode. In scene mode, coloured light would be mistaken for coloured walls.
_MIXED_SHARE = {"scene": 0.12, "incident": 0.18}
_COLOURED_SHARE = {"scene": 0.0, "incident": 0.15}
_NARROW_SHARE = {"scene": 0.012, "incident": 0.025}
_INFRARED_SHARE = 0.015
# Which two families light a room together: mostly a window and a lamp.
_MIXTURES = {
    ("daylight", "incandescent"): 0.25,
    ("daylight", "LED"): 0.22,
    ("daylight", "fluorescent"): 0.13,
    ("LED", "incandescent"): 0.16,
    ("fluorescent", "incandescent"): 0.1,
    ("LED", "fluorescent"): 0.1,
    ("daylight", "high-intensity"): 0.02,
    ("incandescent", "high-intensity"): 0.02,
}


@dataclass(frozen=True)
class LightSet:
    spectra: Floats  # (n, 141), each of unit luminance
    families: NDArray[np.str_]


def lamp_family(name: str) -> str:
    """The family of one of colour-science's lights."""
    if (kind := lamp_kind(name)) != "discharge":
        return {"thermal": "incandescent", "daylight": "daylight", "led": "LED"}[kind]
    arc = name.startswith(("HP", "MH")) or any(word in name for word in ("HPS", "LPS", "Mercury", "Halide"))
    return "high-intensity" if arc else "fluorescent"


def varied(draw: Draws, spectra: Floats, looseness: float = 1.0) -> Floats:
    """Other lamps of the same make as these."""
    return draw.rows(spectra) * tilt(draw.normal(0, 0.2 * looseness)) * draw.ripple(0.035 * looseness, 90)


def generate_lights(
    count: int,
    rng: Generator,
    mode: str = "scene",
    left_out: frozenset[str] = frozenset(),
    rare: bool = False,
) -> LightSet:
    """Somewhat over `count` lights; with `rare`, narrow lines and infrared among them.

    `left_out` names lamp types, and colour-science lamps, to do without.
    """
    groups = [
        (family, generate(Draws(rng, share_of(count, share))))
        for name, (family, share, generate) in LAMP_TYPES.items()
        if name not in left_out
    ]
    lamps = {name: spectrum for name, spectrum in measured_lamps().items() if name not in left_out}
    for family, share in _MEASURED_SHARES.items():
        groups.append((family, _from_measured(Draws(rng, share_of(count, share)), lamps, family)))
    whites = _gathered(groups)
    groups += _mixtures(share_of(count, _MIXED_SHARE[mode]), rng, whites)
    if _COLOURED_SHARE[mode]:
        groups.append(
            (
                "coloured",
                leds.coloured_light(Draws(rng, share_of(count, _COLOURED_SHARE[mode])), whites.spectra),
            )
        )
    if rare:
        groups.append(("narrow", rare_lights.narrow_light(Draws(rng, share_of(count, _NARROW_SHARE[mode])))))
        groups.append(
            (
                "infrared",
                rare_lights.infrared_light(Draws(rng, share_of(count, _INFRARED_SHARE)), whites.spectra),
            )
        )
    lights = _gathered(groups)
    background = _background(Draws(rng, len(lights.spectra)), lights.spectra)
    return LightSet(unit_luminance(lights.spectra + background), lights.families)


def _gathered(groups: list[tuple[str, Floats]]) -> LightSet:
    families = np.concatenate([np.full(len(group), family) for family, group in groups])
    return LightSet(unit_luminance(np.vstack([spectra for _, spectra in groups])), families)


def _mixtures(count: int, rng: Generator, whites: LightSet) -> list[tuple[str, Floats]]:
    mixtures: list[tuple[str, Floats]] = []
    for pair, share in _MIXTURES.items():
        draw = Draws(rng, share_of(count, share))
        first, second = (draw.rows(whites.spectra[whites.families == family]) for family in pair)
        second_share = draw.uniform(0.05, 0.95)
        family = "mixed with tungsten" if "incandescent" in pair else "mixed"
        mixtures.append((family, (1 - second_share) * first + second_share * second))
    return mixtures


def _from_measured(draw: Draws, lamps: dict[str, Floats], family: str) -> Floats:
    names = [name for name in lamps if lamp_family(name) == family]
    table = unit_luminance(np.array([lamps[name] for name in names]))
    if family == "high-intensity":
        return varied(draw, table)
    spectra = varied(draw, table) + draw.chance(0.5) * draw.uniform(0, 1) * varied(draw, table)
    return draw.shifted(spectra, 3) if family == "LED" else spectra * (1 - draw.chance(0.4) * edge(790, 5))


def _background(draw: Draws, spectra: Floats) -> Floats:
    """A trace of other light, so that no model takes an exact zero as a clue."""
    level = (
        draw.chance(0.3)
        * draw.log_uniform(3e-4, 0.02)
        * spectra[:, WAVELENGTHS_NM < 700].mean(1, keepdims=True)
    )
    return level * tilt(draw.normal(0, 1.5)) * (1 - draw.chance(0.5) * edge(draw.uniform(780, 950), 20))
