"""Simulated people, whose true thresholds are known."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from whitepoint.vision.answers import Answers
from whitepoint.vision.colours import (
    D65,
    REFERENCES,
    RGB_TO_XYZ,
    STANDARD_POINTS,
    axis_deg,
    slider_reach,
    unit,
    xy_to_uv,
    xy_to_xyz,
)
from whitepoint.vision.eye import Ellipse
from whitepoint.vision.queries import next_query

TYPES = ("protan", "deutan", "tritan", "normal")
_DISTANCES = np.geomspace(2e-4, 0.7, 160)


@dataclass(frozen=True)
class Observer(ABC):
    type: str
    copunctal_xy: np.ndarray

    @abstractmethod
    def thresholds(self, references: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """The just-visible distances in xy along unit directions; infinite where nothing is seen."""

    def answer(
        self,
        references: np.ndarray,
        directions: np.ndarray,
        rng: np.random.Generator,
        log_noise: float,
        lapse_rate: float = 0.0,
        bounded: bool = True,
    ) -> Answers:
        """Answer on sliders that end at the edge of sRGB or, if not `bounded`, nowhere."""
        count, reach = len(references), slider_reach(references, directions)
        gamma = self.thresholds(references, unit(directions)) / np.linalg.norm(directions, axis=1)
        gamma = gamma * np.exp(log_noise * rng.standard_normal(count))
        gamma = np.where(rng.random(count) < lapse_rate, rng.random(count) * reach, gamma)
        at_end = (gamma >= reach) & bounded
        return Answers(references, directions, np.where(at_end, reach, gamma), at_end)

    def take_adaptive_test(
        self, count: int, rng: np.random.Generator, log_noise: float, lapse_rate: float = 0.0
    ) -> Answers:
        """Answer `count` of `next_query`'s queries. `log_noise` is the SD of the answers' logarithms."""
        answers = Answers(np.empty((count, 2)), np.empty((count, 2)), np.empty(count), np.empty(count, bool))
        for index in range(count):
            query = next_query(answers[:index], rng)
            given = self.answer(query.reference[None], query.direction[None], rng, log_noise, lapse_rate)
            answers.references[index], answers.directions[index] = query.reference, query.direction
            answers.gamma[index], answers.at_end[index] = given.gamma[0], given.at_end[0]
        return answers


def gaussian_queries(
    count: int, rng: np.random.Generator, references: np.ndarray = REFERENCES
) -> tuple[np.ndarray, np.ndarray]:
    """The published design: the references in turn, with unnormalised Gaussian directions."""
    return references[np.arange(count) % len(references)], rng.standard_normal((count, 2))


@dataclass(frozen=True)
class EllipseObserver(Observer):
    """Sees by given ellipses, each of which serves the colours nearest to it."""

    ellipses: list[Ellipse]

    @classmethod
    def aimed_at(
        cls, type: str, point_xy: np.ndarray, references: np.ndarray, minor: np.ndarray, ratio: np.ndarray
    ) -> "EllipseObserver":
        shapes = zip(references, minor * ratio, minor, axis_deg(point_xy - references), strict=True)
        return cls(type, point_xy, [Ellipse(tuple(centre), *shape) for centre, *shape in shapes])

    @classmethod
    def random(
        cls, type: str, rng: np.random.Generator, references: np.ndarray = REFERENCES
    ) -> "EllipseObserver":
        """A person who follows the published model exactly."""
        shortest, longest = {"normal": (1.5, 2.7), "tritan": (8, 40)}.get(type, (3, 30))
        minor = 0.005 * rng.lognormal(0, 0.2) * rng.lognormal(0, 0.2, len(references))
        ratio = _log_uniform(rng, shortest, longest) * rng.lognormal(0, 0.2, len(references))
        point_xy = _personal_points(rng)["tritan" if type == "normal" else type]
        return cls.aimed_at(type, point_xy, references, minor, np.maximum(ratio, 1.1))

    def thresholds(self, references: np.ndarray, directions: np.ndarray) -> np.ndarray:
        centres = np.array([ellipse.centre_xy for ellipse in self.ellipses])
        nearest = np.linalg.norm(references[:, None] - centres, axis=-1).argmin(1)
        metrics = np.array([ellipse.metric for ellipse in self.ellipses])[nearest]
        return np.einsum("ni,nij,nj->n", directions, metrics, directions) ** -0.5


@dataclass(frozen=True)
class ConeObserver(Observer):
    """Sees by two cone-opponent channels, and so does not follow the model that is fitted."""

    xyz_to_cones: np.ndarray
    weights: np.ndarray  # of log(L/M) and log(2S/(L+M))

    @classmethod
    def random(cls, type: str, rng: np.random.Generator, remaining: float | None = None) -> "ConeObserver":
        """A person of the type "protan", "deutan", "tritan" or "normal".

        `remaining` is the share of the weak channel that works: by default none, or 1/40 to 1/4.
        """
        points = _personal_points(rng)
        to_cones = np.linalg.inv(xy_to_xyz(np.array(list(points.values()))).T)
        to_cones /= (to_cones @ xy_to_xyz(D65) / D65[1])[:, None]
        unweighted = cls(type, D65, to_cones, np.ones(2))
        nudged = D65 + 1e-5 * unit(np.array([points["protan"], points["tritan"]]) - D65)
        per_uv = np.abs(unweighted.channels(xy_to_xyz(nudged))) / np.linalg.norm(
            xy_to_uv(nudged) - xy_to_uv(D65), axis=1, keepdims=True
        )
        weights = np.sqrt(np.linalg.solve((per_uv * [[0.0042], [0.0055]]) ** 2, np.ones(2)))
        weights = weights * rng.lognormal(0, 0.2) * rng.lognormal(0, 0.1, 2)
        if remaining is None:
            remaining = 0.0 if rng.random() < 1 / 3 else 1 / _log_uniform(rng, 4, 40)
        if type == "tritan":
            weights[1] *= remaining
        elif type != "normal":
            weak = TYPES.index(type)
            to_cones[weak] = remaining * to_cones[weak] + (1 - remaining) * to_cones[1 - weak]
        return cls(type, points["tritan" if type == "normal" else type], to_cones, weights)

    def channels(self, xyz: np.ndarray) -> np.ndarray:
        """The two opponent signals, in units of this person's threshold."""
        long, middle, short = np.moveaxis(np.maximum(xyz @ self.xyz_to_cones.T, 1e-9), -1, 0)
        return np.log(np.stack([long / middle, 2 * short / (long + middle)], axis=-1)) * self.weights

    def steps_between(self, first_rgb: np.ndarray, second_rgb: np.ndarray, weber: float) -> np.ndarray:
        """How many thresholds apart linear sRGB colours are, if a luminance contrast of `weber` is one."""
        first, second = (np.maximum(rgb, 1e-6) @ RGB_TO_XYZ.T for rgb in (first_rgb, second_rgb))
        luminance = self.xyz_to_cones[:2].sum(0)
        lightness = np.log((first @ luminance) / (second @ luminance)) / weber
        return np.hypot(np.linalg.norm(self.channels(first) - self.channels(second), axis=-1), lightness)

    def thresholds(self, references: np.ndarray, directions: np.ndarray) -> np.ndarray:
        path = xy_to_xyz(references[:, None] + _DISTANCES[:, None] * directions[:, None])
        steps = np.linalg.norm(self.channels(path) - self.channels(xy_to_xyz(references[:, None])), axis=-1)
        rising = np.maximum.accumulate(steps, axis=1)
        return np.array([np.interp(1, row, _DISTANCES, right=np.inf) for row in rising])


def _personal_points(rng: np.random.Generator) -> dict[str, np.ndarray]:
    """The standard points, each moved by 5% of its distance from white."""
    return {
        name: rng.normal(point, 0.05 * np.linalg.norm(point - D65)) for name, point in STANDARD_POINTS.items()
    }


def _log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
