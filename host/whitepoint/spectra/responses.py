"""What each chip's diodes see, on the wavelength grid.

A response gives basic counts (counts ÷ gain ÷ ms) when multiplied by irradiance in W/m²/nm on the grid.
"""

from functools import cache

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, chip_named
from whitepoint.chips.description import Diode
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM
from whitepoint.spectra.shapes import band


def nominal_response(chip: str) -> Floats:
    """The typical chip's channels, shape (channels, 141)."""
    return np.array([_diodes(chip)[name] for name in CHIPS[chip_named(chip)].channels])


def nominal_leakage(chip: str) -> Floats:
    """The part of `nominal_response` that lies outside each channel's passband."""
    described = CHIPS[chip_named(chip)]
    unleaky = [_response(described.diodes[name], leakage=0) for name in described.channels]
    return nominal_response(chip) - unleaky


def extra_responses(chip: str) -> dict[str, Floats]:
    """The diodes that are no model input, such as the flicker diode."""
    channels = CHIPS[chip_named(chip)].channels
    return {name: curve for name, curve in _diodes(chip).items() if name not in channels}


@cache
def _diodes(chip: str) -> dict[str, Floats]:
    return {name: _response(diode) for name, diode in CHIPS[chip_named(chip)].diodes.items()}


def _response(diode: Diode, leakage: float = 1) -> Floats:
    curve = np.interp(WAVELENGTHS_NM, list(diode.floor), list(diode.floor.values()))
    if passband := diode.passband:
        # A super-Gaussian on each side, through the half-height and tenth-height points.
        half = np.abs(np.subtract(passband.half_height_nm, passband.peak_nm))
        tenth = np.abs(np.subtract(passband.tenth_height_nm, passband.peak_nm))
        shape = band(passband.peak_nm, *half, *(np.log(np.log2(10)) / np.log(tenth / half)))
        curve = passband.height * shape + leakage * curve * (1 - shape)
    return diode.scale * STEP_NM * curve
