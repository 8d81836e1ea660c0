"""How one light differs from another, and which gels would match them.

The makers' figures come from second-hand tables, which disagree by up to 3 mired.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import NamedTuple

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light

# No standard relates the two. A green-absorbing dye of peak density 0.3 (CC30) moves Duv by 0.022 to 0.033.
DUV_PER_CC = 0.027 / 30
MOST_LAYERS = 3
# A further layer costs light, so it has to bring the match at least this much closer.
WORTH_A_LAYER_MIRED, WORTH_A_LAYER_CC = 8.0, 3.0


class Gel(NamedTuple):
    name: str
    shift: float  # mired (positive warms), or CC units (positive is green)


def _series(colour: str, shifts: dict[str, float]) -> list[Gel]:
    strengths = ("Full", "Half", "Quarter", "Eighth")
    return [
        Gel(f"{product} {strength} {colour}", shift)
        for strength, (product, shift) in zip(strengths, shifts.items(), strict=False)
    ]


_WRATTEN_WARMING = {
    "81": 9,
    "81A": 18,
    "81B": 27,
    "81C": 35,
    "81D": 42,
    "81EF": 52,
    "85C": 81,
    "85": 112,
    "85B": 131,
}
_WRATTEN_COOLING = {"82": 10, "82A": 21, "82B": 32, "82C": 45, "80D": 56, "80C": 81, "80B": 112, "80A": 131}
TEMPERATURE_GELS = {
    "lee": _series("CTO", {"LEE 204": 159, "LEE 205": 109, "LEE 206": 64, "LEE 223": 26})
    + _series("CTB", {"LEE 201": -137, "LEE 202": -78, "LEE 203": -35, "LEE 218": -18}),
    "rosco": _series("CTO", {"Rosco 3407": 167, "Rosco 3408": 81, "Rosco 3409": 42, "Rosco 3410": 20})
    + _series("CTB", {"Rosco 3202": -131, "Rosco 3204": -68, "Rosco 3208": -30, "Rosco 3216": -12}),
    "wratten": [Gel(f"Wratten {code}", mired) for code, mired in _WRATTEN_WARMING.items()]
    + [Gel(f"Wratten {code}", -mired) for code, mired in _WRATTEN_COOLING.items()],
}
TINT_GELS = {
    "lee": _series("Plus Green", {"LEE 244": 30, "LEE 245": 15, "LEE 246": 7.5})
    + _series("Minus Green", {"LEE 247": -30, "LEE 248": -15, "LEE 249": -7.5}),
    "rosco": _series("Plusgreen", {"Rosco 3304": 30, "Rosco 3315": 15, "Rosco 3316": 7.5})
    + _series("Minusgreen", {"Rosco 3308": -30, "Rosco 3313": -15, "Rosco 3314": -7.5}),
    "wratten": [
        Gel(f"Wratten CC{cc:02}{hue}", sign * cc)
        for hue, sign in (("G", 1), ("M", -1))
        for cc in (5, 10, 20, 30, 40, 50)
    ],
}


@dataclass(frozen=True)
class Difference:
    """What has to be done to a light to make it match the reference."""

    mired_shift: float  # positive: warm it
    duv_shift: float  # positive: make it greener
    gels: tuple[Gel, ...]  # none if the bare light is the best match
    remaining_mired: float  # with those gels in place
    tint_gels: tuple[Gel, ...]  # approximate


def difference(light: Light, reference: Light, maker: str = "lee") -> Difference:
    """From a light to a reference, with gels by "lee", "rosco" or "wratten"."""
    (from_mired, from_duv), (to_mired, to_duv) = _place(light, "light"), _place(reference, "reference")
    mired_shift, duv_shift = to_mired - from_mired, to_duv - from_duv
    gels = nearest_gels(mired_shift, maker)
    tint_gels = _best_stack(TINT_GELS[maker.lower()], duv_shift / DUV_PER_CC, WORTH_A_LAYER_CC)
    return Difference(mired_shift, duv_shift, gels, mired_shift - _total(gels), tint_gels)


def nearest_gels(mired_shift: float, maker: str = "lee") -> tuple[Gel, ...]:
    """The gel nearest to a shift, or a stack where that comes clearly closer."""
    if maker.lower() not in TEMPERATURE_GELS:
        raise InputError(f"unknown gel maker {maker!r}; choose from {', '.join(TEMPERATURE_GELS)}")
    return _best_stack(TEMPERATURE_GELS[maker.lower()], mired_shift, WORTH_A_LAYER_MIRED)


def _place(light: Light, role: str) -> tuple[float, float]:
    if light.cct_k is None or light.duv is None:
        reason = light.status if light.xy is None else "too strongly coloured"
        raise InputError(f"the {role} is {reason}, so it has no colour temperature to compare")
    return 1e6 / light.cct_k, light.duv


def _best_stack(gels: list[Gel], wanted: float, worth_a_layer: float) -> tuple[Gel, ...]:
    helpful = [gel for gel in gels if gel.shift * wanted > 0]
    stacks = (s for count in range(MOST_LAYERS + 1) for s in combinations_with_replacement(helpful, count))
    return min(stacks, key=lambda stack: abs(wanted - _total(stack)) + worth_a_layer * len(stack[1:]))


def _total(stack: tuple[Gel, ...]) -> float:
    return sum(gel.shift for gel in stack)
