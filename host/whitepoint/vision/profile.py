"""What is known about one person's colour vision."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from whitepoint.vision.classification import KINDS, NOT_A_DIAGNOSIS, classify, describe_loss
from whitepoint.vision.colours import D65, axis_difference_deg, direction_at
from whitepoint.vision.eye import ANGLE, CONVERGENCE, Eye
from whitepoint.vision.room import Room

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light

SURE_ENOUGH = 0.6  # the posterior probability from which a type is named
_PLAIN_TYPES = {
    "protan": "red-green weakness (protan)",
    "deutan": "red-green weakness (deutan)",
    "tritan": "blue-yellow weakness (tritan)",
}
Interval = tuple[float, float]


def interval(values: np.ndarray) -> Interval:
    """The middle 90% of the values."""
    low, high = np.quantile(values, [0.05, 0.95])
    return float(low), float(high)


@dataclass(frozen=True)
class Profile:
    """One person's fitted colour vision: `type`, `severity` (0 to 1) and `copunctal_xy` (CIE 1931).

    `summary()` gives these and more as plain values, with 90% credible intervals.
    """

    eye: Eye  # the most probable one
    draws: Eye  # plausible ones, which give the intervals
    log_noise: float  # the scatter of the answers, as the SD of log gamma
    answer_count: int
    rejection: str = ""  # why the answers cannot be used, if so
    name: str = ""
    created: str = ""
    display: str = ""
    room: Room | None = None  # the light when the test began, if a sensor saw it
    light_changed: bool = False

    @cached_property
    def _classified(self) -> tuple[np.ndarray, np.ndarray]:
        return classify(self.draws)

    @cached_property
    def probabilities(self) -> dict[str, float]:
        shares = np.bincount(self._classified[0], minlength=len(KINDS)) / len(self._classified[0])
        return dict(zip(KINDS, shares.tolist(), strict=True))

    @cached_property
    def type(self) -> str:
        """normal, protan, deutan, tritan or inconclusive."""
        likeliest = max(KINDS, key=self.probabilities.__getitem__)
        sure = not self.rejection and likeliest != "other" and self.probabilities[likeliest] >= SURE_ENOUGH
        return likeliest if sure else "inconclusive"

    @property
    def weak_axis(self) -> str | None:
        """red-green or blue-yellow. It can be known when protan and deutan cannot be told apart."""
        if not self.rejection and self.probabilities["protan"] + self.probabilities["deutan"] >= SURE_ENOUGH:
            return "red-green"
        return "blue-yellow" if self.type == "tritan" else None

    @property
    def needs_recolouring(self) -> bool:
        return self.weak_axis is not None

    @property
    def loss(self) -> float:
        """How many times larger than normal a difference on the weak axis must be; 1 without one."""
        return float(np.median(self._classified[1])) if self.weak_axis else 1.0

    @property
    def severity(self) -> float | None:
        """The share of contrast lost on the weak axis: 0 for normal vision, near 1 for a dichromat."""
        return 1 - 1 / self.loss if self.weak_axis or self.type == "normal" else None

    @property
    def headline(self) -> str:
        if self.type == "normal":
            return "Normal colour vision"
        if self.weak_axis is None:
            return "Inconclusive"
        weakness = _PLAIN_TYPES.get(self.type, "red-green weakness, type inconclusive")
        return f"{describe_loss(self.loss).capitalize()} {weakness}"

    @property
    def reason(self) -> str:
        """Why the result is inconclusive, if it is."""
        if self.rejection or self.type != "inconclusive":
            return self.rejection
        first, second = sorted(KINDS, key=self.probabilities.__getitem__, reverse=True)[:2]
        if first == "other":
            return "The answers fit none of the usual kinds of colour vision."
        rival = "an unusual kind" if second == "other" else second
        return f"The answers do not decide between {first} and {rival}; more answers may."

    @property
    def copunctal_direction(self) -> np.ndarray:
        """The unit direction from white towards the copunctal point."""
        angle, convergence = self.eye.parameters[[ANGLE, CONVERGENCE]]
        return direction_at(angle) * (1 if convergence >= 0 else -1)

    @property
    def convergence(self) -> float:
        """One over the copunctal point's distance from white."""
        return float(abs(self.eye.parameters[CONVERGENCE]))

    @property
    def copunctal_xy(self) -> np.ndarray | None:
        """Where the confusion lines meet; None when they are parallel as far as the answers tell."""
        if self.convergence < (0.25 if interval(self._lines[1])[0] < 0 else 0.02):
            return None
        return D65 + self.copunctal_direction / self.convergence

    @cached_property
    def _lines(self) -> tuple[np.ndarray, np.ndarray]:
        """Each draw's confusion line at white in degrees, and its convergence in the best line's sense."""
        angles, convergences = self.draws.parameters[:, [ANGLE, CONVERGENCE]].T
        best_deg = np.degrees(self.eye.parameters[ANGLE]) % 180
        senses = np.sign(direction_at(angles) @ self.copunctal_direction)
        return best_deg + axis_difference_deg(np.degrees(angles), best_deg), convergences * senses

    def light_warning(self, light: "Light") -> str | None:
        """A sentence if this light is unlike the room's during the test."""
        now = Room.of(light)
        if self.room and now and self.room.differs_from(now):
            return "The light now differs from the light during the vision test, so thresholds may too."
        return None

    def summary(self) -> dict[str, Any]:
        """The result as plain values. Intervals hold 90%. Unusable answers give no numbers."""
        point, (low, high) = self.copunctal_xy, interval(self._lines[1])
        bounded = point is not None and low > 0
        losses = np.array(interval(self._classified[1]))
        measured = {
            "severity": self.severity,
            "severity_interval": None if self.severity is None else (1 - 1 / losses).tolist(),
            "grade": describe_loss(self.loss) if self.weak_axis else None,
            "probabilities": self.probabilities,
            "copunctal_xy": None if point is None else point.tolist(),
            "copunctal_direction": self.copunctal_direction.tolist(),
            "copunctal_distance_interval": [1 / high, 1 / low] if bounded else None,
            "convergence": self.convergence,
            "convergence_interval": [low, high],
            "line_angle_deg": float(np.degrees(self.eye.parameters[ANGLE]) % 180),
            "line_angle_interval_deg": list(interval(self._lines[0])),
            "ellipses": [ellipse.summary() for ellipse in self.eye.ellipses()],
        }
        return {
            "method": "joint",
            "type": self.type,
            "headline": self.headline,
            "reason": self.reason or None,
            **(dict.fromkeys(measured) if self.rejection else measured),
            "log_noise": self.log_noise,
            "answers": self.answer_count,
            "note": NOT_A_DIAGNOSIS,
        }
