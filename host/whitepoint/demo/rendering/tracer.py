"""A path tracer that knows no colours: it counts how much light reaches each pixel by each kind of path."""

from dataclasses import dataclass

import numpy as np
from scipy.stats import qmc
from tqdm import tqdm

from whitepoint.arrays import Floats
from whitepoint.demo.rendering.shapes import World, column, dot, unit

EYE, TARGET, FRAME_WIDTH = column((0.0, 0.37, 1.55)), column((0.0, 0.176, 0.1)), 0.55
TOWARDS_LAMP, LAMP_SPREAD, LAMP_STRENGTH = unit(column((-0.7, 0.36, 0.66))), 0.022, 1.1
LIFT_M = 4e-4  # new rays start this far off a surface, so as not to strike it again
RAYS_AT_ONCE = 45_000


@dataclass(frozen=True)
class Layers:
    """Radiance = lamp × Σ over bounces of bounce × (own reflectance × matte + gloss)."""

    matte: Floats  # (1 + bounces, height, width); the first is light straight from the lamp
    gloss: Floats
    coverage: Floats  # (pigments, height, width)


class Tracer:
    def __init__(self, world: World, pigments: list[str], bounces: list[str]) -> None:
        self.world, self.pigments, self.bounces = world, pigments, bounces

    def render(self, width: int, height: int, samples: int) -> Layers:
        paths = 1 + len(self.bounces)
        sums = np.zeros((2 * paths + 4 + len(self.pigments), width * height), np.float32)
        rng, pattern = np.random.default_rng(0), qmc.Sobol(8, seed=0).random(samples).astype(np.float32)
        for first in tqdm(range(0, width * height, RAYS_AT_ONCE), unit="band", disable=None):
            rows, columns = np.divmod(np.arange(first, min(first + RAYS_AT_ONCE, width * height)), width)
            shift = rng.random((8, rows.size), np.float32)
            shift[:2] = 0  # the same places in every pixel keep edges clean
            for sample in pattern:
                dice = (sample[:, None] + shift) % 1
                across, down = columns + dice[0] - width / 2, rows + dice[1] - height / 2
                sums[:, first : first + rows.size] += self._sample(_view(across / width, down / width), dice)
        means: Floats = sums.reshape(-1, height, width) / samples
        matte, gloss, key, normals, coverage = np.split(means, np.cumsum([paths, paths, 1, 3]))
        guide = np.vstack([normals * 5, coverage * 2])
        matte = _denoise(matte, guide, (1, 2, 3, 1))
        matte[:1] += _denoise(key, guide, (1,))  # lightly: it carries the shadows' edges
        return Layers(matte, _denoise(gloss, guide, (1,)), coverage)

    def _sample(self, view: Floats, dice: Floats) -> Floats:
        count = view.shape[1]
        points, struck = self.world.cast(np.repeat(EYE, count, 1), view)
        normals, coverage = -view, np.zeros((len(self.pigments), count), np.float32)
        glossiness, roughness = np.zeros(count, np.float32), np.ones(count, np.float32)
        for solid, rays in self.world.contacts(struck):
            normals[:, rays] = solid.normals(points[:, rays])
            glossiness[rays], roughness[rays] = solid.finish.gloss, solid.finish.roughness
            for name, share in solid.finish.pigments(solid.local(points[:, rays])).items():
                coverage[self.pigments.index(name), rays] += share
        points += normals * LIFT_M
        key = self._lamp_light(points, normals, dice[2:4])
        matte = self._gather(points, unit(normals + _on_sphere(dice[4:6])), dice)

        fresnel = glossiness * (0.04 + 0.96 * (1 + dot(view, normals)).clip(0, 1) ** 5)
        mirrored = view - 2 * dot(view, normals) * normals
        shiny, gloss = np.flatnonzero(glossiness), np.zeros_like(matte)
        scattered = unit(mirrored + roughness * _on_sphere(dice[4:6]))
        gloss[:, shiny] = self._gather(points[:, shiny], scattered[:, shiny], dice[:, shiny])
        sharpness = 2 / (roughness + 0.1) ** 2
        gloss[0] += key * sharpness / 4 * dot(mirrored, TOWARDS_LAMP).clip(0.5, 1) ** sharpness
        return np.vstack([matte, gloss * fresnel, key, normals, coverage])

    def _gather(self, starts: Floats, directions: Floats, dice: Floats) -> Floats:
        """The light that arrives along each ray, in the row of the surface that it last left."""
        light = np.zeros((1 + len(self.bounces), starts.shape[1]), np.float32)
        points, struck = self.world.cast(starts, directions)
        light[0] = _room_light(directions) * (struck < 0)
        normals, path = np.zeros_like(points), np.zeros_like(struck)
        for solid, rays in self.world.contacts(struck):
            normals[:, rays] = solid.normals(points[:, rays])
            path[rays] = 1 + self.bounces.index(solid.finish.bounce)
        rays = np.flatnonzero(path)
        points, normals = (points + normals * LIFT_M)[:, rays], normals[:, rays]
        onward = unit(normals + _on_sphere(dice[6:8, rays]))
        room = _room_light(onward) * (self.world.cast(points, onward)[1] < 0)
        light[path[rays], rays] = room + self._lamp_light(points, normals, dice[2:4, rays])
        return light

    def _lamp_light(self, points: Floats, normals: Floats, dice: Floats) -> Floats:
        towards = unit(TOWARDS_LAMP + LAMP_SPREAD * _on_sphere(dice))
        light = LAMP_STRENGTH * dot(normals, towards).clip(0) * _window(points)
        lit = np.flatnonzero(light)
        light[lit] *= self.world.cast(points[:, lit], towards[:, lit])[1] < 0
        return light


def _view(across: Floats, down: Floats) -> Floats:
    forward = unit(TARGET - EYE)
    up = column((0, -forward[2, 0], forward[1, 0]))
    return unit(forward + FRAME_WIDTH * (column((1, 0, 0)) * across - up * down)).astype(np.float32)


def _on_sphere(dice: Floats) -> Floats:
    height, angle = 2 * dice[0] - 1, 2 * np.pi * dice[1]
    radius = np.sqrt(1 - height**2)
    return np.array([radius * np.cos(angle), height, radius * np.sin(angle)])


def _window(points: Floats) -> Floats:
    """The share of the lamp that passes a window frame, which stands out of sight on the left."""
    _, height, depth = points - TOWARDS_LAMP * points[0] / TOWARDS_LAMP[0]

    def clear(margin_m: Floats) -> Floats:
        return 0.5 + 0.5 * np.tanh(margin_m / 0.016)

    panes = clear(0.44 - height) * clear(depth + 0.3)
    return 0.15 + 0.85 * panes


def _room_light(directions: Floats) -> Floats:
    """The same lamp's light, returned by the rest of the room; brightest on the window's side."""
    return 0.2 + 1.1 * dot(directions, TOWARDS_LAMP).clip(0) ** 4


def _denoise(layers: Floats, guide: Floats, steps: tuple[int, ...]) -> Floats:
    """Average light among neighbours that face the same way and are of similar stuff."""
    for step in steps:
        for axis in (1, 2):
            total, weights = layers.copy(), np.ones(layers.shape[1:], np.float32)
            for offset in (-step, step):
                beside = (np.arange(layers.shape[axis]) + offset).clip(0, layers.shape[axis] - 1)
                weight = np.exp(-((guide.take(beside, axis) - guide) ** 2).sum(0))
                total += weight * layers.take(beside, axis)
                weights += weight
            layers = total / weights
    return layers
