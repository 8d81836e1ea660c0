"""The AS7343, from ams datasheet DS001046 v6.

The heights of its figure 11 follow silicon, not diode area, so each filter has a factor that gives counts.
"""

from whitepoint.chips.description import Chip, Diode, Passband, Spread, gains_from_ratios

_SCALE = 0.304
# A common infrared blocker ends at 800 nm. Each leak is 1 on average over 550 to 800 nm.
_LEAK = {350: 0.5, 500: 0.55, 550: 0.8, 800: 1.2, 810: 0.35, 850: 0.2, 1000: 0.17, 1005: 0}
_NIR_LEAK = {520: 0, 680: 1.0, 800: 1.2, 810: 0.35, 850: 0.2, 1000: 0.17, 1005: 0}
_BROAD = {365: 0.01, 390: 0.09, 462: 0.19, 550: 0.29, 650: 0.365, 725: 0.385, 750: 0.35, 783: 0.19, 805: 0}


def _filtered(passband: Passband, mean_leak: float, factor: float, leak: dict[int, float] = _LEAK) -> Diode:
    return Diode(passband, {nm: mean_leak * height for nm, height in leak.items()}, _SCALE * factor)


AS7343 = Chip(
    name="as7343",
    register_map="as7343",
    address=0x39,
    centres_nm={
        "F1": 405,
        "F2": 425,
        "FZ": 450,
        "F3": 475,
        "F4": 515,
        "FY": 555,
        "F5": 550,
        "FXL": 600,
        "F6": 640,
        "F7": 690,
        "F8": 745,
        "NIR": 855,
    },
    passes=(
        ("FZ", "FY", "FXL", "NIR", "VIS", "FD"),
        ("F2", "F3", "F4", "F6", "VIS", "FD"),
        ("F1", "F7", "F8", "F5", "VIS", "FD"),
    ),
    true_gains=gains_from_ratios(
        [0.0079, 0.0158, 0.0316, 0.064, 0.124, 0.247, 0.5, 1, 2, 4.1, 8.6, 16.9, 34.75]
    ),
    step_ms=2.78e-3,
    diodes={
        "F1": _filtered(Passband(0.195, 401, (384, 417), (374, 425)), 0.0025, 3.98),
        "F2": _filtered(Passband(0.266, 425, (414, 438), (404, 450)), 0.0040, 3.56),
        "FZ": _filtered(Passband(0.359, 453, (426, 482), (411, 514)), 0.0060, 1.69),
        "F3": _filtered(Passband(0.417, 476, (460, 494), (449, 506)), 0.0080, 1.99),
        "F4": _filtered(Passband(0.523, 516, (497, 538), (483, 552)), 0.0050, 2.04),
        "FY": _filtered(Passband(0.597, 557, (509, 613), (474, 654)), 0.0050, 1.00),
        "F5": _filtered(Passband(0.563, 547, (529, 567), (516, 578)), 0.0065, 0.76),
        "FXL": _filtered(Passband(0.657, 600, (557, 639), (527, 667)), 0.0060, 1.07),
        "F6": _filtered(Passband(0.690, 640, (616, 667), (598, 685)), 0.0065, 1.82),
        "F7": _filtered(Passband(0.800, 688, (663, 716), (640, 741)), 0.0075, 1.70),
        "F8": _filtered(Passband(0.704, 745, (721, 785), (699, 801)), 0.0045, 0.87),
        "NIR": _filtered(Passband(0.401, 855, (831, 883), (806, 898)), 0.0037, 4.86, _NIR_LEAK),
        # ams gives no scale for these two: VIS is set from daylight logs, FD from its ratio to VIS in others.
        "VIS": Diode(None, _BROAD, _SCALE * 0.85),
        "FD": Diode(None, _BROAD, _SCALE * 17),
    },
    unfiltered_diode="VIS",
    spread=Spread(),
    outlier_gains={"F8": 1.6, "NIR": 0.2},
)
