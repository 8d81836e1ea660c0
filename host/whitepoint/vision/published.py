"""The method of Chen, Xu, Wang and Pananjady, "Learning the eye of the beholder" (Allerton, 2024).

A least-squares ellipse at each reference, a cone of error around its major axis, and a linear program for a
point inside every cone. The authors leave τ, the cone's constant and the objective open. Here τ comes from
the sandwich variance, the cone is the tightest that τ allows, and the point is the region's centroid.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linprog, minimize_scalar
from scipy.spatial import HalfspaceIntersection

from whitepoint.errors import InputError
from whitepoint.vision.answers import Answers
from whitepoint.vision.classification import KINDS, NOT_A_DIAGNOSIS, classify_metrics
from whitepoint.vision.colours import D65, direction_at, unit
from whitepoint.vision.eye import Ellipse, line_parameters
from whitepoint.vision.joint import fit

MOST_REFERENCES = 100
WINDOW = 3.0  # an unbounded region has no centroid, so its part within ±3 in x and y is used
_WINDOW_PLANES = np.array([[1, 0, -WINDOW], [-1, 0, -WINDOW], [0, 1, -WINDOW], [0, -1, -WINDOW]])
_NARROWEST_RAD = 1e-5  # exact answers would leave the linear program no interior to find
_LP_OPTIMAL, _LP_UNBOUNDED = 0, 3


class Estimate(NamedTuple):
    """A metric Σ at a reference, whose error has an operator norm of at most τ."""

    reference: np.ndarray
    metric: np.ndarray
    tau: float

    @property
    def ellipse(self) -> Ellipse:
        return Ellipse.from_metric(self.reference, self.metric)

    @property
    def gap(self) -> float:
        return float(np.ptp(np.linalg.eigvalsh(self.metric)))

    @property
    def half_angle_rad(self) -> float | None:
        """Of the cone that must hold the true major axis; None if τ allows any direction."""
        if 2 * self.tau >= self.gap:
            return None
        return max(float(np.arcsin(2 * self.tau / self.gap)) / 2, _NARROWEST_RAD)


class Crossing(NamedTuple):
    """Where the cones meet."""

    status: str  # "bounded", "unbounded" or "infeasible"
    point_xy: np.ndarray | None = None
    open_towards: np.ndarray | None = None  # a direction in which an unbounded region never ends


@dataclass(frozen=True)
class PublishedFit:
    estimates: list[Estimate]
    crossing: Crossing
    rejection: str  # from the joint method, because cones can meet for random answers too

    @property
    def type(self) -> str:
        if self.rejection or self.crossing.point_xy is None:
            return "inconclusive"
        sites = np.array([estimate.reference for estimate in self.estimates])
        metrics = np.array([estimate.metric for estimate in self.estimates])
        kind = KINDS[classify_metrics(sites, metrics, np.array(line_parameters(self.crossing.point_xy)))[0]]
        return "inconclusive" if kind == "other" else kind

    def summary(self) -> dict[str, Any]:
        status, point, open_towards = self.crossing
        direction = open_towards if point is None else unit(point - D65)
        return {
            "method": "published",
            "type": self.type,
            "reason": self.rejection or None,
            "status": status,
            "copunctal_xy": None if point is None else point.tolist(),
            "copunctal_direction": None if direction is None else direction.tolist(),
            "ellipses": [
                estimate.ellipse.summary()
                | {
                    "tau": estimate.tau if np.isfinite(estimate.tau) else None,
                    "cone_half_angle_deg": (half := estimate.half_angle_rad) and float(np.degrees(half)),
                }
                for estimate in self.estimates
            ],
            "note": NOT_A_DIAGNOSIS,
        }


def fit_published(answers: Answers) -> PublishedFit:
    """Find the copunctal point in CIE xy by the method of Chen, Xu, Wang and Pananjady (Allerton, 2024).

    Answers at the slider's end count as given: the method has no notion of a lower bound.
    """
    estimates = estimate_ellipses(answers)
    return PublishedFit(estimates, cross_cones(estimates), fit(answers).rejection)


def estimate_ellipses(answers: Answers) -> list[Estimate]:
    _, firsts, groups = np.unique(answers.references.round(4), axis=0, return_index=True, return_inverse=True)
    if len(firsts) > MOST_REFERENCES or np.bincount(groups.ravel()).max() < 3:
        raise InputError(
            f"the published method needs three or more answers at each of at most {MOST_REFERENCES} "
            "references; the joint method does not"
        )
    parts = (answers[groups.ravel() == group] for group in np.argsort(firsts))
    return [least_squares_ellipse(part) for part in parts if len(part) >= 3]


def least_squares_ellipse(answers: Answers) -> Estimate:
    """For answers at one reference: the positive semidefinite Σ whose aᵀΣa best fits 1/γ²."""
    x, y = answers.directions.T
    design, targets = np.column_stack([x * x, 2 * x * y, y * y]), (x * x + y * y) / answers.distances**2
    solver = np.linalg.pinv(design)
    entries = solver @ targets
    metric = entries[[[0, 1], [1, 2]]]
    if np.linalg.eigvalsh(metric)[0] < 0:
        metric = _best_rank_one(answers.directions, targets)

    spare = len(answers) - 3
    if spare < 1 or np.linalg.matrix_rank(design) < 3:
        return Estimate(answers.references[0], metric, np.inf)
    variances = solver**2 @ (design @ entries - targets) ** 2 * len(answers) / spare
    return Estimate(answers.references[0], metric, float(2 * np.sqrt(variances @ [0.5, 1, 0.5])))


def _best_rank_one(directions: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """The loss is convex, so a free minimum outside the cone puts the constrained one on its edge, λvvᵀ."""

    def squares(angle: float | np.ndarray) -> np.ndarray:
        return (direction_at(angle) @ directions.T) ** 2

    def loss(angle: float | np.ndarray) -> np.ndarray:
        return -((squares(angle) @ targets) ** 2) / ((squares(angle) ** 2).sum(-1) + 1e-300)

    grid, spacing = np.linspace(0, np.pi, 180, endpoint=False, retstep=True)
    coarse = grid[loss(grid).argmin()]
    angle = minimize_scalar(loss, bounds=(coarse - spacing, coarse + spacing), options={"xatol": 1e-9}).x
    scale = squares(angle) @ targets / (squares(angle) ** 2).sum()
    return scale * np.outer(direction_at(angle), direction_at(angle))


def cross_cones(estimates: list[Estimate]) -> Crossing:
    """Find a point inside every cone. A cone has two sides, so there may be several regions, or none."""
    cones = [(estimate, half) for estimate in estimates if (half := estimate.half_angle_rad)]
    if len(cones) < 2:
        return Crossing("unbounded")
    cones.sort(key=lambda cone: cone[1])  # narrow cones rule out the most
    regions = list(_regions([_half_planes(*cone) for cone in cones], np.empty((0, 3))))
    if not regions:
        return Crossing("infeasible")

    endless = [planes for planes in regions if _deepest_point(planes).status == _LP_UNBOUNDED]
    open_towards = None
    if endless:
        outwards = np.vstack([endless[0] * [1, 1, 0], _WINDOW_PLANES])
        open_towards = unit(_deepest_point(outwards).x[:2])
    shapes = [
        shape for planes in regions if (shape := _area_and_centroid(np.vstack([planes, _WINDOW_PLANES])))
    ]
    if not shapes and not endless:
        shapes = [shape for planes in regions if (shape := _area_and_centroid(planes))]
    point = max(shapes, key=lambda shape: shape[0])[1] if shapes else None
    return Crossing("unbounded" if endless else "bounded", point, open_towards)


def _half_planes(estimate: Estimate, half_angle_rad: float) -> np.ndarray:
    """One side of a cone as rows (a, b, c) with ax + by + c ≤ 0. Their negatives are its other side."""
    turn = half_angle_rad + np.pi / 2
    normals = direction_at(np.radians(estimate.ellipse.angle_deg) + np.array([turn, -turn]))
    return np.column_stack([normals, -normals @ estimate.reference])


def _regions(cones: list[np.ndarray], planes: np.ndarray) -> Iterator[np.ndarray]:
    """Every choice of sides that leaves some room, dropping a choice as soon as it leaves none."""
    if not cones:
        yield planes
        return
    for side in (cones[0], -cones[0]):
        narrowed = np.vstack([planes, side])
        if not len(planes) or _deepest_point(narrowed, deepest=1).status == _LP_OPTIMAL:
            yield from _regions(cones[1:], narrowed)


def _deepest_point(planes: np.ndarray, deepest: float | None = None) -> Any:
    """The linear program for the centre and radius of the largest circle inside the half-planes."""
    constraints = np.column_stack([planes[:, :2], np.ones(len(planes))])
    bounds = [(None, None), (None, None), (0, deepest)]
    return linprog([0, 0, -1], constraints, -planes[:, 2], bounds=bounds, options={"presolve": False})


def _area_and_centroid(planes: np.ndarray) -> tuple[float, np.ndarray] | None:
    circle = _deepest_point(planes)
    if circle.status != _LP_OPTIMAL:
        return None
    centre = circle.x[:2]
    if circle.x[2] < 1e-6:
        return 0.0, centre
    corners = HalfspaceIntersection(planes, centre).intersections - centre
    corners = corners[np.argsort(np.arctan2(corners[:, 1], corners[:, 0]))]
    following = np.roll(corners, -1, axis=0)
    areas = (corners[:, 0] * following[:, 1] - corners[:, 1] * following[:, 0]) / 2
    return float(areas.sum()), centre + areas @ (corners + following) / (3 * areas.sum())
