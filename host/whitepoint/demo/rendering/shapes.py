"""Solids as signed distance functions, and where rays meet them. Vectors are (3, n), in metres."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.interpolate import make_interp_spline
from scipy.ndimage import map_coordinates
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from whitepoint.arrays import Floats

TOUCH_M = 4e-5
MAX_STEPS = 64
CELL_M = 2.5e-4

Field = Callable[[Floats], Floats]


def column(values: ArrayLike) -> Floats:
    return np.asarray(values, np.float32).reshape(3, 1)


def dot(a: Floats, b: Floats) -> Floats:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit(vectors: Floats) -> Floats:
    return vectors / np.sqrt(dot(vectors, vectors) + 1e-30)


@dataclass(frozen=True)
class Finish:
    """What a solid is made of. Its fields take points in the solid's own frame."""

    pigments: Callable[[Floats], dict[str, Floats | float]]  # each named reflectance's share
    bounce: str  # the reflectance that tints what it throws on its neighbours
    gloss: float = 0.0
    roughness: float = 0.2
    relief_m: Field | None = None


@dataclass(frozen=True, eq=False)
class Solid:
    distance_m: Field
    low: Floats
    high: Floats
    finish: Finish
    origin: Floats
    axes: Floats

    def placed(self, at: ArrayLike = (0, 0, 0), turn_deg: ArrayLike = (0, 0, 0)) -> "Solid":
        """Turned about x, then z, then y, and then moved."""
        x, y, z = np.asarray(turn_deg)
        turn = Rotation.from_euler("xzy", [x, z, y], degrees=True).as_matrix().astype(np.float32)
        return replace(self, origin=turn @ self.origin + column(at), axes=turn @ self.axes)

    def local(self, points: Floats) -> Floats:
        return self.axes.T @ (points - self.origin)

    def normals(self, points: Floats) -> Floats:
        corners = [column(signs) for signs in ((1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1))]
        local, gradient = self.local(points), np.zeros_like(points)
        for corner in corners:
            probe = local + corner * CELL_M
            relief_m = self.finish.relief_m(probe) if self.finish.relief_m else 0
            gradient += corner * (self.distance_m(probe) - relief_m)
        return self.axes @ unit(gradient)

    def reach_m(self, starts: Floats, directions: Floats, limit_m: Floats) -> Floats:
        """How far each ray travels to this solid; infinite if it does not within its limit."""
        starts, directions = self.local(starts), self.axes.T @ directions
        rays, travelled, leaves = _cross_box(self.low, self.high, starts, directions, limit_m)
        reach = np.full_like(limit_m, np.inf)
        for _ in range(MAX_STEPS):
            if not rays.size:
                break
            gap = self.distance_m(starts.take(rays, 1) + directions.take(rays, 1) * travelled)
            travelled = travelled + gap
            touching = gap < TOUCH_M
            reach[rays[touching]] = travelled[touching]
            going = ~touching & (travelled < leaves)
            rays, travelled, leaves = rays[going], travelled[going], leaves[going]
        return reach

    def corners(self) -> Floats:
        picks = np.indices((2, 2, 2)).reshape(3, 8)
        return self.axes @ np.where(picks, self.high, self.low) + self.origin


class World:
    """Solids in clusters, so that a ray which misses a cluster's box skips all of them."""

    def __init__(self, clusters: Sequence[Sequence[Solid]]) -> None:
        self.solids = [solid for cluster in clusters for solid in cluster]
        self._clusters = [(cluster, np.hstack([s.corners() for s in cluster])) for cluster in clusters]

    def cast(self, starts: Floats, directions: Floats) -> tuple[Floats, NDArray[np.intp]]:
        """Each ray's first point of contact, and the index of the solid there (-1 for none)."""
        nearest_m, struck = np.full(starts.shape[1], 10, np.float32), np.full(starts.shape[1], -1)
        for cluster, corners in self._clusters:
            low, high = column(corners.min(1)), column(corners.max(1))
            rays, _, _ = _cross_box(low, high, starts, directions, nearest_m)
            near_starts, near_directions = starts.take(rays, 1), directions.take(rays, 1)
            for solid in cluster:
                reach = solid.reach_m(near_starts, near_directions, nearest_m[rays])
                closer = np.flatnonzero(reach < nearest_m[rays])
                nearest_m[rays[closer]], struck[rays[closer]] = reach[closer], self.solids.index(solid)
        return starts + directions * nearest_m, struck

    def contacts(self, struck: NDArray[np.intp]) -> Iterator[tuple[Solid, NDArray[np.intp]]]:
        for index in np.unique(struck[struck >= 0]):
            yield self.solids[index], np.flatnonzero(struck == index)


def _cross_box(
    low: Floats, high: Floats, starts: Floats, directions: Floats, limit_m: Floats
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The rays that cross a box, and how far along they enter and leave it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        a, b = (low - starts) / directions, (high - starts) / directions
    enters, leaves = np.minimum(a, b).max(0).clip(0), np.minimum(np.maximum(a, b).min(0), limit_m)
    rays = np.flatnonzero(enters < leaves)
    return rays, enters[rays], leaves[rays]


def solid(distance_m: Field, low: ArrayLike, high: ArrayLike, finish: Finish) -> Solid:
    return Solid(distance_m, column(low), column(high), finish, column((0, 0, 0)), np.eye(3, dtype="f4"))


def box(size_m: ArrayLike, finish: Finish, rounding_m: float = 0.001) -> Solid:
    """A box that stands on the origin."""
    half = column(size_m) / 2
    centre = half * column((0, 1, 0))

    def distance_m(points: Floats) -> Floats:
        excess = np.abs(points - centre) - half + rounding_m
        outside = excess.clip(0)
        return np.sqrt(dot(outside, outside)) + excess.max(0).clip(None, 0) - rounding_m

    return solid(distance_m, centre - half, centre + half, finish)


def lathe(profile_mm: ArrayLike, finish: Finish, wall_mm: float = 3.0) -> Solid:
    """A shell turned about y, through a smooth curve of (radius, height) points."""
    knots = np.asarray(profile_mm) / 1000
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(knots, axis=0), axis=1)))
    curve = make_interp_spline(along, knots, k=3)(np.linspace(0, along[-1], 800))
    margin = wall_mm / 1000
    radius, bottom, top = curve[:, 0].max() + margin, curve[:, 1].min() - margin, curve[:, 1].max() + margin
    cells = np.mgrid[0 : radius * 1.5 : CELL_M, bottom:top:CELL_M]
    table = (KDTree(curve).query(np.moveaxis(cells, 0, -1))[0] - margin / 2).astype(np.float32)

    def distance_m(points: Floats) -> Floats:
        where = np.array([np.hypot(points[0], points[2]), points[1] - bottom]) / CELL_M
        return map_coordinates(table, where, order=1, mode="nearest")

    return solid(distance_m, (-radius, bottom, -radius), (radius, top, radius), finish)


def rod(start: ArrayLike, end: ArrayLike, radius_m: float, finish: Finish) -> Solid:
    a, b = column(start), column(end)

    def distance_m(points: Floats) -> Floats:
        away = points - a - (b - a) * (dot(points - a, b - a) / dot(b - a, b - a)).clip(0, 1)
        return np.sqrt(dot(away, away)) - radius_m

    return solid(distance_m, np.minimum(a, b) - radius_m, np.maximum(a, b) + radius_m, finish)


def leaf(length_m: float, width_m: float, finish: Finish) -> Solid:
    """A pointed blade that grows along y, folded at its rib and curling towards z."""
    half = length_m / 2
    arc_m = (half**2 + (width_m / 2) ** 2) / width_m

    def distance_m(points: Floats) -> Floats:
        x, y, z = np.abs(points[0]), points[1] - half, points[2]
        outline = np.hypot(x + arc_m - width_m / 2, y) - arc_m
        return 0.8 * np.maximum(outline, np.abs(z - 0.35 * x - 0.25 * y**2 / half) - 4e-4)

    return solid(distance_m, (-width_m / 2, 0, -0.001), (width_m / 2, length_m, length_m / 5), finish)
