"""The lamps and paints on offer."""

from functools import cache
from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import SRGB
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.surfaces import colour_checker
from whitepoint.vision.colours import hex_colours


class StudioLamp(NamedTuple):
    label: str
    family: str
    flicker: tuple[float, float] = (0, 0)  # in Hz and percent


_BALLAST = (100, 30)  # a magnetic one, on 50 Hz mains


# By the names that `light_spectrum` knows.
LAMPS = {
    "blackbody:1900": StudioLamp("Candle", "Thermal"),
    "incandescent:2700": StudioLamp("Household bulb", "Thermal"),
    "halogen:3200": StudioLamp("Studio halogen", "Thermal"),
    "daylight:4300": StudioLamp("Low sun", "Daylight"),
    "daylight:5600": StudioLamp("Noon sun", "Daylight"),
    "daylight:6500": StudioLamp("Overcast sky", "Daylight"),
    "daylight:10000": StudioLamp("Open shade", "Daylight"),
    "LED-B1": StudioLamp("Warm LED (B1)", "LED"),
    "LED-B3": StudioLamp("Neutral LED (B3)", "LED"),
    "LED-B5": StudioLamp("Cool LED (B5)", "LED"),
    "LED-V2": StudioLamp("Violet-pump LED (V2)", "LED"),
    "LED-RGB1": StudioLamp("RGB LED (RGB1)", "LED"),
    "FL12": StudioLamp("Warm tube (FL12)", "Fluorescent", _BALLAST),
    "FL2": StudioLamp("Cool white tube (FL2)", "Fluorescent", _BALLAST),
    "FL11": StudioLamp("Triphosphor tube (FL11)", "Fluorescent"),
    "HP1": StudioLamp("Sodium street lamp (HP1)", "Discharge", _BALLAST),
    "HP4": StudioLamp("Metal halide (HP4)", "Discharge", _BALLAST),
    "Mercury": StudioLamp("Mercury vapour", "Discharge", _BALLAST),
}
# Each paint has the reflectance of a patch of the colour chart.
PAINTS = {
    "Chalk": "neutral 8 (.23 D)",
    "Slate": "neutral 3.5 (1.05 D)",
    "Blush": "light skin",
    "Ochre": "orange yellow",
    "Red": "red",
    "Plum": "purple",
    "Blue": "blue",
    "Sky": "blue sky",
    "Mint": "bluish green",
    "Moss": "foliage",
    "Green": "green",
}


@cache
def one_lux_of(lamp: str) -> Floats:
    """In W/m²/nm."""
    return at_lux(light_spectrum(lamp), 1)


def paint_colours() -> dict[str, str]:
    """Each paint in daylight, as #rrggbb."""
    to_srgb = SRGB.response(observer()) * one_lux_of("D65")[VISIBLE]
    paints = np.array([colour_checker()[patch][VISIBLE] for patch in PAINTS.values()])
    return dict(zip(PAINTS, hex_colours(paints @ to_srgb.T / to_srgb.sum(1)), strict=True))
