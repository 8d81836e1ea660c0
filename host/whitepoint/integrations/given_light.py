"""A light as a person gives it: by name, in a file, as a chromaticity, or by temperature and tint."""

import re

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.errors import InputError
from whitepoint.estimation.camera_curves import reference_light
from whitepoint.estimation.light import Light
from whitepoint.integrations.temperature import LOWEST_K, temperature_and_tint, xy_at
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.temperature import HIGHEST_CCT_K
from whitepoint.textio.text import FilePath, split_choice

_MOST_NEWTON_STEPS = 50
_TEMPERATURE = re.compile(r"(\d+(?:\.\d+)?) *k?(?:(?:[ ,]+|(?=[+-]))(?:tint[ =:]*)?([+-]?\d+(?:\.\d+)?))?")
_CHROMATICITY = re.compile(r"(?:xy?[ =:]*)?(0?[.,]\d+)[ ,;]+(?:y[ =:]*)?(0?[.,]\d+)")


def given_light(source: FilePath) -> Light:
    """`D65`, `halogen:2900`, a spectrum file, `0.3457,0.3585` (x, y), `5600K`, or `5600K+10` (with tint)."""
    words = str(source).strip().casefold().replace("−", "-")
    if match := _CHROMATICITY.fullmatch(words):
        return light_at([float(number.replace(",", ".")) for number in match.groups()])
    if match := _TEMPERATURE.fullmatch(words):
        temperature_k, tint = map(float, match.groups("0"))
        if not LOWEST_K <= temperature_k <= HIGHEST_CCT_K:
            raise InputError(
                f"{source!r}: give {LOWEST_K} to {HIGHEST_CCT_K} kelvin, as in 5600K or 5600K+10"
            )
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
    if y > 0:
        spectrum = reference_light(np.nan_to_num(temperature_and_tint((x, y))[0], nan=HIGHEST_CCT_K))
        offset = ((VISIBLE_NM - 560) / 100).clip(-1.5, 1.5)
        bends = np.array([offset, offset**2])  # of the spectrum's logarithm
        misses = observer()[:2] - np.outer([x, y], observer().sum(0))  # zero for a spectrum of this colour
        for _ in range(_MOST_NEWTON_STEPS):
            spectrum = spectrum / (observer().sum(0) @ spectrum)
            if np.abs(miss := misses @ spectrum).max() < 1e-9:
                return Light.from_spectrum(spectrum)
            step = np.linalg.lstsq(misses * spectrum @ bends.T, -miss)[0]
            spectrum = spectrum * np.exp(step / max(1, np.abs(step).max()) @ bends)
    raise InputError(f"x = {x:.4f}, y = {y:.4f} is not the colour of any broad light")
