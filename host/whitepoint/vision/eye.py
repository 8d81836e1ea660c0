"""One person's threshold ellipses, which all point at their copunctal point.

The confusion direction at z is (cos φ, sin φ) − κ (z − D65), so κ = 0 puts the point at infinity. A step
with parts u along that direction and v across it is just visible when v² + (u + shear·v)² / ratio² = width².
Width, ratio and shear are adjusted at a few sites and interpolated between them. Shear turns a round ellipse
freely and a long one hardly at all, as in people: normal ellipses converge roughly, a dichromat's exactly.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from whitepoint.vision.colours import D65, axis_deg, direction_at, unit

# The parameter vector: these four, then for each site the offsets of log width, log ratio and shear.
# The shared ratio is √(1 + exp(2·elongation)): below 1, the lines would follow the minor axes instead.
ANGLE, CONVERGENCE, LOG_WIDTH, ELONGATION = range(4)
SHARED, PER_SITE = 4, 3


class Ellipse(NamedTuple):
    """Just-visible differences around a colour, as semi-axes in CIE xy."""

    centre_xy: tuple[float, float]
    major: float
    minor: float
    angle_deg: float

    @classmethod
    def from_metric(cls, centre_xy: np.ndarray, metric: np.ndarray) -> "Ellipse":
        """The ellipse ΔᵀΣΔ = 1. A rank-one Σ has an infinite major axis."""
        values, vectors = np.linalg.eigh(metric)
        major, minor = (float(value**-0.5) if value > 1e-12 * values[1] else np.inf for value in values)
        return cls((float(centre_xy[0]), float(centre_xy[1])), major, minor, float(axis_deg(vectors[:, 0])))

    @property
    def metric(self) -> np.ndarray:
        axes = direction_at(np.radians([self.angle_deg, self.angle_deg + 90])) / [[self.major], [self.minor]]
        return axes.T @ axes

    def summary(self) -> dict[str, Any]:
        """As JSON can hold it: an infinite axis is None."""
        return {name: None if value == np.inf else value for name, value in self._asdict().items()}


def line_parameters(point_xy: np.ndarray) -> tuple[float, float]:
    """φ and κ of the confusion lines that meet at a point."""
    east, north = point_xy - D65
    return float(np.arctan2(north, east)), float(1 / np.hypot(east, north))


def confusion_directions(lines: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Unit directions (..., n, 2) at n colours, for parameters (..., 2 or more) that start with φ and κ."""
    return unit(direction_at(lines[..., ANGLE, None]) - lines[..., CONVERGENCE, None, None] * (xy - D65))


def site_weights(sites: np.ndarray, xy: np.ndarray) -> np.ndarray:
    """Inverse-distance weights (n, sites): at a site, only that site counts."""
    nearness = 1 / (((xy[:, None] - sites) ** 2).sum(-1) + 1e-12) ** 2
    return nearness / nearness.sum(1, keepdims=True)


def _roundness(parameters: np.ndarray) -> np.ndarray:
    """One over the square of the shared ratio."""
    return 1 / (1 + np.exp(2 * np.clip(parameters[..., ELONGATION, None], -20, 20)))


class Steps:
    """Fixed references and directions, whose thresholds are wanted for many parameter vectors (..., p)."""

    def __init__(self, sites: np.ndarray, references: np.ndarray, directions: np.ndarray) -> None:
        self.weights = site_weights(sites, references)
        self.east, self.north = (references - D65).T
        self.step_x, self.step_y = unit(directions).T

    def log_thresholds(self, parameters: np.ndarray) -> np.ndarray:
        _, _, along, across, log_width, shortening, shear = self._terms(parameters)
        return log_width - 0.5 * np.log(across**2 + (along + shear * across) ** 2 * shortening + 1e-30)

    def jacobian(self, parameters: np.ndarray) -> np.ndarray:
        """The derivatives (..., n, p) of `log_thresholds`."""
        line_x, line_y, along, across, _, shortening, shear = self._terms(parameters)
        slant = along + shear * across
        size = across**2 + slant**2 * shortening + 1e-30
        pull = slant * shortening / size
        by_turn = (across * along / size + pull * (shear * along - across)) / (line_x**2 + line_y**2 + 1e-12)
        angle = parameters[..., ANGLE, None]
        by_angle = by_turn * (line_x * np.cos(angle) + line_y * np.sin(angle))
        by_convergence = by_turn * (line_y * self.east - line_x * self.north)
        columns = np.stack([by_angle, by_convergence, np.ones_like(size), slant * pull, -across * pull], -1)
        by_site = self.weights[:, :, None] * columns[..., None, -PER_SITE:]
        columns[..., ELONGATION] *= 1 - _roundness(parameters)
        return np.concatenate([columns[..., :SHARED], by_site.reshape(*size.shape, -1)], axis=-1)

    def _terms(self, parameters: np.ndarray) -> tuple[np.ndarray, ...]:
        angle, convergence = parameters[..., ANGLE, None], parameters[..., CONVERGENCE, None]
        line_x = np.cos(angle) - convergence * self.east
        line_y = np.sin(angle) - convergence * self.north
        length = np.sqrt(line_x**2 + line_y**2) + 1e-12
        along = (line_x * self.step_x + line_y * self.step_y) / length
        across = (line_x * self.step_y - line_y * self.step_x) / length
        width, ratio, shear = (
            parameters[..., SHARED + k :: PER_SITE] @ self.weights.T for k in range(PER_SITE)
        )
        shortening = np.exp(-2 * np.clip(ratio, -20, 20)) * _roundness(parameters)
        return line_x, line_y, along, across, parameters[..., LOG_WIDTH, None] + width, shortening, shear


@dataclass(frozen=True)
class Eye:
    """One eye, or with parameters (draws, p) a set of plausible ones."""

    sites: np.ndarray
    parameters: np.ndarray

    def thresholds(self, references: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The just-visible distance in xy from each reference along its direction."""
        return np.exp(Steps(self.sites, references, directions).log_thresholds(self.parameters))

    def metrics(self, xy: np.ndarray) -> np.ndarray:
        """Σ (..., n, 2, 2) at n colours, such that ΔᵀΣΔ = 1 for a just-visible Δ."""
        ways = np.array([[1.0, 0], [0, 1], [1, 1]])
        sizes = self.thresholds(np.repeat(xy, 3, axis=0), np.tile(ways, (len(xy), 1))) ** -2
        xx, yy, diagonal = sizes[..., 0::3], sizes[..., 1::3], sizes[..., 2::3]
        cross = diagonal - (xx + yy) / 2
        return np.stack([xx, cross, cross, yy], axis=-1).reshape(*xx.shape, 2, 2)

    def ellipses(self, xy: np.ndarray | None = None) -> list[Ellipse]:
        """The ellipses at these colours, or at the colours that were measured."""
        centres = self.sites if xy is None else xy
        return [Ellipse.from_metric(*pair) for pair in zip(centres, self.metrics(centres), strict=True)]
