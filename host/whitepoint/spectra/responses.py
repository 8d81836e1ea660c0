"""What each chip's diodes see, from the figures in ams datasheets DS000504 v3 and DS001046 v6.

A response gives basic counts (counts ÷ gain ÷ ms) when multiplied by irradiance in W/m²/nm on the grid.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from whitepoint.chips import CHANNELS, chip_named
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM, Floats
from whitepoint.spectra.shapes import band


class Filter(NamedTuple):
    height: float
    peak_nm: float
    half_height_nm: tuple[float, float]
    tenth_height_nm: tuple[float, float]
    leak: float = 0.0  # the mean response outside the band

    def passband(self) -> Floats:
        half = np.abs(np.subtract(self.half_height_nm, self.peak_nm))
        tenth = np.abs(np.subtract(self.tenth_height_nm, self.peak_nm))
        steepness = np.log(np.log2(10)) / np.log(tenth / half)
        return band(self.peak_nm, half[0], half[1], steepness[0], steepness[1])

    def response(self, leak: Floats) -> Floats:
        passband = self.passband()
        return self.height * passband + leak * (1 - passband)


def _curve(height_at_nm: dict[int, float]) -> Floats:
    return np.interp(WAVELENGTHS_NM, list(height_at_nm), list(height_at_nm.values()))


@cache
def _as7341() -> dict[str, Floats]:
    # Heights are at equal gain with F8's peak as 1. All eight filters leak alike up to 800 nm.
    leak = _curve(
        {500: 0, 550: 0.003, 595: 0.003, 625: 0.01, 650: 0.0105, 725: 0.018, 775: 0.021, 825: 0.022}
    )
    infrared = _curve(
        {825: 1.47, 875: 1.07, 925: 0.87, 975: 0.73, 1025: 0.53, 1050: 0.47}
    )  # mean 1 over 800-1000
    filters = {
        "F1": Filter(0.165, 417, (405, 431), (399, 437), 0.0129),
        "F2": Filter(0.303, 445, (431, 460), (423, 468), 0.0155),
        "F3": Filter(0.378, 477, (461, 496), (450, 510), 0.0155),
        "F4": Filter(0.486, 516, (497, 537), (483, 553), 0.0180),
        "F5": Filter(0.585, 555, (537, 576), (522, 594), 0.0129),
        "F6": Filter(0.653, 589, (572, 612), (558, 628), 0.0183),
        "F7": Filter(0.759, 627, (605, 654), (585, 680), 0.0167),
        "F8": Filter(1.000, 679, (655, 707), (637, 726), 0.0130),
    }
    curves = {
        name: spec.response(np.where(WAVELENGTHS_NM < 800, leak, spec.leak * infrared))
        for name, spec in filters.items()
    }
    curves["Clear"] = _curve(
        {380: 0, 390: 0.01, 400: 0.06, 410: 0.11, 450: 0.17, 500: 0.24, 600: 0.34, 700: 0.43, 750: 0.44}
        | {800: 0.43, 850: 0.38, 900: 0.29, 1000: 0.09, 1050: 0.03}
    )
    infrared_leak = _curve({500: 0, 550: 0.011, 600: 0.03, 650: 0.036, 725: 0.053, 800: 0.055, 900: 0})
    curves["NIR"] = Filter(1.60, 915, (872, 975), (833, 1050)).response(infrared_leak)
    curves["Flicker"] = Filter(4.45, 776, (553, 940), (447, 1038)).passband() * 4.45
    return {name: 3.49 * STEP_NM * curve for name, curve in curves.items()}


@cache
def _as7343() -> dict[str, Floats]:
    # A common infrared blocker ends at 800 nm. The leak is 1 on average over 550-800 nm.
    leak = _curve({350: 0.5, 500: 0.55, 550: 0.8, 800: 1.2, 810: 0.35, 850: 0.2, 1000: 0.17, 1005: 0})
    # The plotted heights follow silicon, not diode area: the second figure turns each into counts.
    filters = {
        "F1": (Filter(0.195, 401, (384, 417), (374, 425), 0.0025), 3.98),
        "F2": (Filter(0.266, 425, (414, 438), (404, 450), 0.0040), 3.56),
        "FZ": (Filter(0.359, 453, (426, 482), (411, 514), 0.0060), 1.69),
        "F3": (Filter(0.417, 476, (460, 494), (449, 506), 0.0080), 1.99),
        "F4": (Filter(0.523, 516, (497, 538), (483, 552), 0.0050), 2.04),
        "FY": (Filter(0.597, 557, (509, 613), (474, 654), 0.0050), 1.00),
        "F5": (Filter(0.563, 547, (529, 567), (516, 578), 0.0065), 0.76),
        "FXL": (Filter(0.657, 600, (557, 639), (527, 667), 0.0060), 1.07),
        "F6": (Filter(0.690, 640, (616, 667), (598, 685), 0.0065), 1.82),
        "F7": (Filter(0.800, 688, (663, 716), (640, 741), 0.0075), 1.70),
        "F8": (Filter(0.704, 745, (721, 785), (699, 801), 0.0045), 0.87),
        "NIR": (Filter(0.401, 855, (831, 883), (806, 898), 0.0037), 4.86),
    }
    curves = {name: scale * spec.response(spec.leak * leak) for name, (spec, scale) in filters.items()}
    curves["NIR"] *= _curve({520: 0, 680: 1})
    broad = _curve(
        {365: 0.01, 390: 0.09, 462: 0.19, 550: 0.29, 650: 0.365, 725: 0.385, 750: 0.35, 783: 0.19, 805: 0}
    )
    # ams gives no scale for these two: VIS is set from daylight logs, FD from its ratio to VIS in others.
    curves["VIS"], curves["FD"] = 0.85 * broad, 17 * broad
    return {name: 0.304 * STEP_NM * curve for name, curve in curves.items()}


def _diodes(chip: str) -> dict[str, Floats]:
    return _as7341() if chip_named(chip) == "as7341" else _as7343()


def nominal_response(chip: str) -> Floats:
    """The typical chip's channels, shape (channels, 141)."""
    return np.array([_diodes(chip)[name] for name in CHANNELS[chip_named(chip)]])


def extra_responses(chip: str) -> dict[str, Floats]:
    """The diodes that are no model input: `Flicker` on the AS7341, `VIS` and `FD` on the AS7343."""
    return {name: curve for name, curve in _diodes(chip).items() if name not in CHANNELS[chip_named(chip)]}
