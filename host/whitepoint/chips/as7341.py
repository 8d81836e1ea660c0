"""The AS7341, from ams datasheet DS000504 v3. Heights are at equal gain, with F8's peak as 1 (figure 19)."""

from whitepoint.chips.description import Chip, Diode, Passband, Spread, gains_from_ratios

_SCALE = 3.49
# All eight filters leak alike up to 800 nm. Beyond, each leaks its own multiple of one shape.
_LEAK = {500: 0, 550: 0.003, 595: 0.003, 625: 0.01, 650: 0.0105, 725: 0.018, 775: 0.021, 795: 0.0214}
_INFRARED_LEAK = {800: 1.47, 825: 1.47, 875: 1.07, 925: 0.87, 975: 0.73, 1025: 0.53, 1050: 0.47}
_NIR_LEAK = {500: 0, 550: 0.011, 600: 0.03, 650: 0.036, 725: 0.053, 800: 0.055, 900: 0}
_CLEAR = {380: 0, 390: 0.01, 400: 0.06, 410: 0.11, 450: 0.17, 500: 0.24, 600: 0.34, 700: 0.43, 750: 0.44}
_CLEAR |= {800: 0.43, 850: 0.38, 900: 0.29, 1000: 0.09, 1050: 0.03}


def _filtered(passband: Passband, mean_infrared_leak: float) -> Diode:
    infrared = {nm: mean_infrared_leak * height for nm, height in _INFRARED_LEAK.items()}
    return Diode(passband, _LEAK | infrared, _SCALE)


AS7341 = Chip(
    name="as7341",
    register_map="as7341",
    address=0x39,
    centres_nm={
        "F1": 415,
        "F2": 445,
        "F3": 480,
        "F4": 515,
        "F5": 555,
        "F6": 590,
        "F7": 630,
        "F8": 680,
        "Clear": None,
        "NIR": 910,
    },
    passes=(("F1", "F2", "F3", "F4", "Clear", "NIR"), ("F5", "F6", "F7", "F8", "Clear", "NIR")),
    true_gains=gains_from_ratios([0.008, 0.016, 0.032, 0.065, 0.125, 0.25, 0.5, 1, 2, 3.95, 7.75]),
    step_ms=2.78e-3,
    diodes={
        "F1": _filtered(Passband(0.165, 417, (405, 431), (399, 437)), 0.0129),
        "F2": _filtered(Passband(0.303, 445, (431, 460), (423, 468)), 0.0155),
        "F3": _filtered(Passband(0.378, 477, (461, 496), (450, 510)), 0.0155),
        "F4": _filtered(Passband(0.486, 516, (497, 537), (483, 553)), 0.0180),
        "F5": _filtered(Passband(0.585, 555, (537, 576), (522, 594)), 0.0129),
        "F6": _filtered(Passband(0.653, 589, (572, 612), (558, 628)), 0.0183),
        "F7": _filtered(Passband(0.759, 627, (605, 654), (585, 680)), 0.0167),
        "F8": _filtered(Passband(1.000, 679, (655, 707), (637, 726)), 0.0130),
        "Clear": Diode(None, _CLEAR, _SCALE),
        "NIR": Diode(Passband(1.60, 915, (872, 975), (833, 1050)), _NIR_LEAK, _SCALE),
        "Flicker": Diode(Passband(4.45, 776, (553, 940), (447, 1038)), {350: 0}, _SCALE),
    },
    unfiltered_diode="Clear",
    # Units measured with a monochromator (Klueppel et al., 2026) have peaks near the datasheet's, leak about
    # 1% across the visible range, and differ twofold in the infrared.
    spread=Spread(typical_share=0.45, log_leak=0.13, visible_leak=0.009),
    optional_channels=("Clear", "NIR"),
)
