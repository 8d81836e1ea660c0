"""A light as a person gives it: by name, in a file, as a chromaticity, or by temperature and tint."""

import re

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import root

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.integrations.temperature import LOWEST_K, temperature_and_tint, xy_at
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import blackbody
from whitepoint.textio.text import FilePath, split_choice

HIGHEST_K = 50000
DAYLIGHT_FROM_K = 5000
_TEMPERATURE = re.compile(r"(\d+(?:\.\d+)?) *k?(?:(?:[ ,]+|(?=[+-]))(?:tint[ =:]*)?([+-]?\d+(?:\.\d+)?))?")
_CHROMATICITY = re.compile(r"(?:xy?[ =:]*)?(0?[.,]\d+)[ ,;]+(?:y[ =:]*)?(0?[.,]\d+)")


def given_light(source: FilePath) -> Light:
    """`D65`, `halogen:2900`, a spectrum file, `0.3457,0.3585` (x, y), `5600K`, or `5600K+10` (with tint)."""
    words = str(source).strip().casefold().replace("−", "-")
    if match := _CHROMATICITY.fullmatch(words):
        return light_at([float(number.replace(",", ".")) for number in match.groups()])
    if match := _TEMPERATURE.fullmatch(words):
        temperature_k, tint = map(float, match.groups("0"))
        if not LOWEST_K <= temperature_k <= HIGHEST_K:
            raise InputError(f"{source!r}: give {LOWEST_K} to {HIGHEST_K} kelvin, as in 5600K or 5600K+10")
        return light_at(xy_at(temperature_k, tint))
    try:
        return Light.from_spectrum(light_spectrum(source))
    except InputError as error:
        if split_choice(source)[0].is_file():
            raise
        raise InputError(f"{error}; or give a temperature, such as 3200K") from None


def light_at(xy: ArrayLike) -> Light:
    """A smooth light of this chromaticity: the nearest blackbody or daylight, bent to match."""
    x, y = np.asarray(xy, float)
    temperature_k, _ = temperature_and_tint((x, y))
    nearest = (
        blackbody(temperature_k)
        if temperature_k < DAYLIGHT_FROM_K
        else cie_daylight(min(temperature_k, 25000))
    )
    offset = ((WAVELENGTHS_NM - 560) / 100).clip(-1.5, 1.5)

    def bent(slope_and_curve: Floats) -> Floats:
        return nearest * np.exp((slope_and_curve @ [offset, offset**2]).clip(-50, 50))

    def miss(slope_and_curve: Floats) -> Floats:
        xyz = observer() @ bent(slope_and_curve)[VISIBLE]
        return xyz[:2] / xyz.sum() - (x, y)

    solution = root(miss, np.zeros(2))
    if not np.abs(solution.fun).max() < 1e-6:
        raise InputError(f"x = {x:.4f}, y = {y:.4f} is not the colour of any broad light")
    return Light.from_spectrum(bent(solution.x))
