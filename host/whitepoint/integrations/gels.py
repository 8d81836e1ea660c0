"""How one light differs from another, and which gels would match them.

The makers' figures come from second-hand tables, which disagree by up to 3 mired.
"""

from dataclasses import dataclass, replace
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.formats.quantities import Readout, number_text

# No standard relates the two. A green-absorbing dye of peak density 0.3 (CC30) moves Duv by 0.022 to 0.033.
DUV_PER_CC = 0.027 / 30
MOST_LAYERS = 3
# A further layer costs light, so it has to bring the match at least this much closer.
WORTH_A_LAYER_MIRED, WORTH_A_LAYER_CC = 8.0, 3.0


class Gel(NamedTuple):
    """One sheet or lens filter."""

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

    @property
    def green_shift_cc(self) -> float:
        """The Duv shift in a colour-compensating filter's units, roughly. Negative is magenta."""
        return self.duv_shift / DUV_PER_CC

    def readouts(self) -> list[Readout]:
        """The shifts and the gels, in words."""
        filter_name = f"CC{abs(self.green_shift_cc):02.0f} {'green' if self.duv_shift > 0 else 'magenta'}"
        return [
            Readout("mired_shift", "Mired shift", number_text("%+.0f", self.mired_shift)),
            Readout(
                "duv_shift",
                "Green shift",
                f"Duv {number_text('%+.4f', self.duv_shift)}",
                note=f"about {filter_name}" if round(self.green_shift_cc) else "",
            ),
            Readout(
                "gels",
                "Gels",
                _names(self.gels),
                note=f"leaves {number_text('%+.0f', self.remaining_mired)} mired" if self.gels else "",
            ),
            Readout("tint_gels", "Tint gels", _names(self.tint_gels), note="rough" if self.tint_gels else ""),
        ]


@dataclass(frozen=True)
class Target:
    """A light to match others to, with one maker's gels."""

    name: str
    light: Light
    maker: str = "lee"

    def __post_init__(self) -> None:
        _place(self.light, "target")

    def readouts(self, light: Light) -> list[Readout]:
        """The target, and what brings this light to it, in words."""
        place = f"{self.light.cct_k:.0f} K, Duv {number_text('%+.4f', self.light.duv or 0)}"
        try:
            advice = difference(light, self.light, self.maker).readouts()
        except InputError as error:
            advice = [Readout("gels", "Gels", f"none: {error}")]
        if light.cct_interval_k and self.light.cct_k:
            ends = (1e6 / self.light.cct_k - 1e6 / cct_k for cct_k in light.cct_interval_k)
            advice[0] = replace(advice[0], spread=" to ".join(number_text("%+.0f", end) for end in ends))
        return [Readout("target", "Target", self.name, note=place), *advice]

    def columns(self, light: Light) -> dict[str, Any]:
        """The same for a row. They are None for a light with no colour temperature."""
        found = None if light.cct_k is None else difference(light, self.light, self.maker)
        return {
            "mired_shift": found and round(found.mired_shift, 1),
            "duv_shift": found and round(found.duv_shift, 4),
            "remaining_mired": found and round(found.remaining_mired, 1),
            "gels": found and _names(found.gels),
            "tint_gels": found and _names(found.tint_gels),
        }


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


def _names(stack: tuple[Gel, ...]) -> str:
    return " + ".join(gel.name for gel in stack) or "none needed"
