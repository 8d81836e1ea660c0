"""The lamps and paints on offer, and the tables that the page needs from colour-science.

Importing colour-science takes seconds, so `rendering` stores its numbers beside the scene.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.scene import ASSETS
from whitepoint.spectra.grid import VISIBLE
from whitepoint.vision.colours import hex_colours

TABLES = ASSETS / "tables.npz"


class Lamp(NamedTuple):
    label: str
    family: str
    flicker_hz: int = 0  # on 50 Hz mains, with a magnetic ballast


# By the names that `light_spectrum` knows.
LAMPS = {
    "blackbody:1900": Lamp("Candle", "Thermal"),
    "incandescent:2700": Lamp("Household bulb", "Thermal"),
    "halogen:3200": Lamp("Studio halogen", "Thermal"),
    "daylight:4300": Lamp("Low sun", "Daylight"),
    "daylight:5600": Lamp("Noon sun", "Daylight"),
    "daylight:6500": Lamp("Overcast sky", "Daylight"),
    "daylight:10000": Lamp("Open shade", "Daylight"),
    "LED-B1": Lamp("Warm LED (B1)", "LED"),
    "LED-B3": Lamp("Neutral LED (B3)", "LED"),
    "LED-B5": Lamp("Cool LED (B5)", "LED"),
    "LED-V2": Lamp("Violet-pump LED (V2)", "LED"),
    "LED-RGB1": Lamp("RGB LED (RGB1)", "LED"),
    "FL12": Lamp("Warm tube (FL12)", "Fluorescent", 100),
    "FL2": Lamp("Cool white tube (FL2)", "Fluorescent", 100),
    "FL11": Lamp("Triphosphor tube (FL11)", "Fluorescent"),
    "HP1": Lamp("Sodium street lamp (HP1)", "Discharge", 100),
    "HP4": Lamp("Metal halide (HP4)", "Discharge", 100),
    "Mercury": Lamp("Mercury vapour", "Discharge", 100),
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
def tables() -> dict[str, Floats]:
    with np.load(TABLES) as stored:
        return dict(stored)


def stored_spectra(kind: str) -> dict[str, Floats]:
    """The spectra of one kind, "lamp" or "reflectance", by name."""
    return dict(zip(tables()[f"{kind}_names"].tolist(), tables()[f"{kind}s"], strict=True))


def paint_colours() -> dict[str, str]:
    """Each paint in daylight, as #rrggbb."""
    lit = tables()["observer"] * tables()["daylight"]
    to_srgb, reflectances = tables()["xyz_to_srgb"] @ lit / lit[1].sum(), stored_spectra("reflectance")
    colours = np.array([to_srgb @ reflectances[patch][VISIBLE] for patch in PAINTS.values()])
    return dict(zip(PAINTS, hex_colours(colours), strict=True))
