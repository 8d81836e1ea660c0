"""Whether a difference in colour can be seen."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.errors import InputError
from whitepoint.vision.colours import D65, STANDARD_POINTS, rgb_to_xy, unit, xy_to_uv
from whitepoint.vision.profile import Interval, Profile, interval

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light

# Cambridge Colour Test means at ages 20 to 29, in u′v′ (JOSA A 29, A290).
NORMAL_RED_GREEN_UV, NORMAL_TRITAN_UV = 0.0042, 0.0055


@dataclass(frozen=True)
class Visibility:
    """A difference in just-visible steps, seen side by side: from 1 up it is visible."""

    normal: float
    personal: float | None = None
    personal_interval: Interval | None = None

    @property
    def visible_normally(self) -> bool:
        return self.normal >= 1

    @property
    def visible_personally(self) -> bool | None:
        return None if self.personal is None else self.personal >= 1

    @property
    def sentence(self) -> str:
        normally = (
            f"{'visible' if self.visible_normally else 'hidden'} with normal vision {_steps(self.normal)}."
        )
        if self.personal is None:
            return normally.capitalize()
        unsure = self.personal_interval and self.personal_interval[0] < 1 < self.personal_interval[1]
        verdict = ("probably " if unsure else "") + (
            "visible to" if self.visible_personally else "hidden from"
        )
        return f"{verdict.capitalize()} you {_steps(self.personal)}; {normally}"


def visibility(
    first: "ArrayLike | Light", second: "ArrayLike | Light" = D65, profile: Profile | None = None
) -> Visibility:
    """How visible the difference between two lights or CIE xy chromaticities is.

    The unit is the just-visible step: the Mahalanobis distance in the profile's threshold ellipse, and for
    normal vision in that of the Cambridge Colour Test's means.
    """
    start, end = _chromaticity(first), _chromaticity(second)
    normal = float(normal_steps(start, end))
    if profile is None or profile.rejection:
        return Visibility(normal)
    middle, change = (start + end)[None] / 2, end - start
    best, draws = (
        np.sqrt(np.abs(change @ eye.metrics(middle)[..., 0, :, :] @ change))
        for eye in (profile.eye, profile.draws)
    )
    return Visibility(normal, float(best), interval(draws))


def cast_visibility(grey_rgb: ArrayLike, profile: Profile | None = None) -> Visibility:
    """How visible the cast is when something that should be grey has this linear sRGB."""
    rgb = np.asarray(grey_rgb, dtype=float)
    if rgb.shape != (3,) or not rgb.sum() > 0:
        raise InputError("a cast needs one linear sRGB colour that is not black")
    return visibility(rgb_to_xy(rgb), D65, profile)


def normal_steps(first_xy: np.ndarray, second_xy: np.ndarray) -> np.ndarray:
    first, second = xy_to_uv(first_xy), xy_to_uv(second_xy)
    tritan = unit(xy_to_uv(STANDARD_POINTS["tritan"]) - (first + second) / 2)
    along = ((second - first) * tritan).sum(-1)
    across = np.linalg.norm(second - first - along[..., None] * tritan, axis=-1)
    return np.hypot(along / NORMAL_TRITAN_UV, across / NORMAL_RED_GREEN_UV)


def _chromaticity(colour: "ArrayLike | Light") -> np.ndarray:
    given = getattr(colour, "xy", colour)
    if given is None:
        raise InputError("a light without an answer has no colour to compare")
    xy = np.asarray(given, dtype=float)
    if xy.shape != (2,) or not ((xy >= 0).all() and xy.sum() <= 1.001):
        raise InputError(f"{given} is no CIE xy chromaticity")
    return xy


def _steps(count: float) -> str:
    return f"({np.floor(count * 10) / 10:.1f} steps)"  # rounded down, so that "hidden" never reads 1.0
