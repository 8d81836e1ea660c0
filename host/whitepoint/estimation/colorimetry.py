"""CCT and Duv from tables that travel with the model, so that reading a sensor needs no colour-science."""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np

from whitepoint.spectra.grid import Floats

# The same arithmetic serves one reading (plain floats are far quicker there) and a batch.
Number = TypeVar("Number", float, Floats)

LOWEST_CCT_K, HIGHEST_CCT_K = 1000, 50_000
# Further from the Planckian locus, CIE 15 gives a colour temperature no meaning.
LARGEST_DUV = 0.05
_LOCUS_DEGREE = 16
_NEWTON_STEPS = 3
_SETTLED_STEP = 0.003


@dataclass(frozen=True)
class Colorimetry:
    """The observer and default camera on the visible grid, and the Planckian locus.

    The locus is three polynomials in 1000 K ÷ T, highest power first: the isotherm at T is the line
    u + slope·v = intercept, and it meets the locus at `locus_v`.
    """

    observer: Floats
    camera_name: str
    camera_sensitivities: Floats
    isotherm_slope: list[float]
    isotherm_intercept: list[float]
    locus_v: list[float]

    @staticmethod
    @cache
    def from_colour_science() -> "Colorimetry":
        from whitepoint.spectra import observer

        reciprocal = np.linspace(0.005, 1.08, 400)
        u, v = observer.planckian_uv(1000 / reciprocal).T
        du, dv = (observer.planckian_uv(1000 / (reciprocal + 1e-5)) - np.stack([u, v], -1)).T
        curves = (dv / du, u + dv / du * v, v)
        return Colorimetry(
            observer.observer(),
            observer.DEFAULT_CAMERA,
            observer.default_sensitivities(),
            *(np.polyfit(reciprocal, curve, _LOCUS_DEGREE).tolist() for curve in curves),
        )

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> "Colorimetry":
        curves: dict[str, Any] = {
            name: np.array(fields[name]) for name in ("observer", "camera_sensitivities")
        }
        return cls(**fields | curves)

    def cct_duv(self, x: Number, y: Number) -> tuple[Number, Number]:
        """By Newton's method on the isotherms. `has_cct` says whether they mean anything."""
        scale = 3 - 2 * x + 12 * y
        u, v = 4 * x / scale, 6 * y / scale
        misses = [
            slope * v - intercept
            for slope, intercept in zip(self.isotherm_slope, self.isotherm_intercept, strict=True)
        ]
        # A least-squares first guess, near enough for three steps.
        reciprocal = _clamp(-2.47 + u * (-0.3 + 6.43 * u - 1.69 * v) + v * (13.63 - 17.49 * v))
        for _ in range(_NEWTON_STEPS):
            miss = change = 0 * u
            for coefficient in misses:
                change = change * reciprocal + miss
                miss = miss * reciprocal + coefficient
            # The miss falls with temperature wherever a CCT exists; elsewhere this only avoids dividing by 0.
            step = (miss + u) / (abs(change) + 1e-9)
            reciprocal = _clamp(reciprocal + step)
        slope, locus_v = _polynomial(self.isotherm_slope, reciprocal), _polynomial(self.locus_v, reciprocal)
        # On the isotherm this is the distance to the locus; where none was found, it exceeds any Duv.
        return 1000 / reciprocal, (v - locus_v) * (1 + slope * slope) ** 0.5 + (abs(step) > _SETTLED_STEP)


def has_cct(cct_k: Any, duv: Any) -> Any:
    return (abs(duv) <= LARGEST_DUV) & (cct_k >= LOWEST_CCT_K * 0.999) & (cct_k <= HIGHEST_CCT_K)


def _clamp(reciprocal: Number, low: float = 0.01, high: float = 1.05) -> Number:
    return (abs(reciprocal - low) - abs(reciprocal - high) + low + high) / 2


def _polynomial(coefficients: list[float], at: Number) -> Number:
    value = 0 * at
    for coefficient in coefficients:
        value = value * at + coefficient
    return value
