"""Endless training samples: a light, on a scene, through a unit, with noise."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.model import conditions_of
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.lamps import illuminance_lux
from whitepoint.spectra.tolerances import Design
from whitepoint.training import lights, materials, scenes
from whitepoint.training.calibrated_units import generate_units
from whitepoint.training.chromaticity import unit_luminance
from whitepoint.training.draws import Draws
from whitepoint.training.recipe import OwnData, Recipe

SAMPLES_PER_UNIT = 8
_PANNED_SHARE = 0.15
_LOW_LIGHT_SHARE = 0.08
_ELECTRONS_PER_COUNT = 4.0
_LAMP_NOISE = 0.003


@dataclass(frozen=True)
class Batch:
    basic_counts: Floats
    units: Floats  # the model's `unit` input, a row for each sample
    conditions: Floats
    light: Floats  # (n, 141), of unit luminance
    arriving: Floats  # (n, 141), at the sensor

    @property
    def spectrum(self) -> Floats:
        return self.light[:, VISIBLE]

    @property
    def lux(self) -> Floats:
        return illuminance_lux(self.arriving)


class Sampler:
    """Pools of lights, scenes and units, which every batch combines afresh."""

    def __init__(self, design: Design, recipe: Recipe, own: OwnData, rng: Generator) -> None:
        self._rng = rng
        size = int(np.clip(recipe.samples // 200, 3000, 100_000))
        generated = lights.generate_lights(size, rng, recipe.mode, recipe.left_out)
        self.units = generate_units(design, size // 3, rng, generated.spectra, generated.families)
        self.lights = generated.spectra.astype(np.float32)
        if own.lamps is not None:
            rows = np.flatnonzero(rng.random(len(self.lights)) < recipe.own_share)
            self.lights[rows] = unit_luminance(lights.varied(Draws(rng, len(rows)), own.lamps, looseness=0.3))
        self._pans: tuple[Floats, Floats] | None = None
        if recipe.mode == "scene":
            surfaces = scenes.generate_materials(size // 3, rng, recipe.left_out)
            if own.reflectances is not None:
                rows = np.flatnonzero(rng.random(len(surfaces)) < recipe.own_share)
                draw = Draws(rng, len(rows))
                surfaces[rows] = draw.rows(own.reflectances).clip(0.003) * draw.ripple(0.03, 100)
            self.scenes = scenes.generate_scenes(2 * size, rng, surfaces).astype(np.float32)
            self._pans = scenes.panned_scenes(size, rng, self.scenes)
        else:
            self.scenes = materials.grey_card(Draws(rng, size // 10)).astype(np.float32)
        self._photos, self._photo_share = own.photos, recipe.own_share

    def batch(self, size: int, plain: bool = False) -> Batch:
        """`size` is a multiple of SAMPLES_PER_UNIT. `plain` means single views and uncalibrated units."""
        rng = self._rng
        light, scene = (pool[rng.integers(len(pool), size=size)] for pool in (self.lights, self.scenes))
        if self._photos is not None:
            rows, photos = self._some_rows(size, self._photo_share, len(self._photos[0]))
            light[rows] = unit_luminance(self._photos[0][photos])
            if self._pans is not None:
                scene[rows] = self._photos[1][photos]
        views = np.ones(size)
        if self._pans is not None and not plain:
            rows, pans = self._some_rows(size, _PANNED_SHARE, len(self._pans[0]))
            scene[rows], views[rows] = self._pans[0][pans], self._pans[1][pans]
        return self.observe(light, scene, views, uncalibrated=plain)

    def observe(self, light: Floats, scene: Floats, views: Floats | float, uncalibrated: bool) -> Batch:
        """Read these lights on these scenes, with a new unit every SAMPLES_PER_UNIT rows."""
        among = np.flatnonzero(~self.units.calibrated) if uncalibrated else len(self.units.contexts)
        units = self._rng.choice(among, len(light) // SAMPLES_PER_UNIT)
        arriving = light * scene
        clean = arriving.reshape(len(units), SAMPLES_PER_UNIT, -1) @ self.units.responses[units].mT
        basic_counts, mean_counts = self._add_noise(clean.reshape(len(light), -1))
        contexts = np.repeat(self.units.contexts[units], SAMPLES_PER_UNIT, 0)
        return Batch(basic_counts, contexts, conditions_of(len(light), mean_counts, views), light, arriving)

    def _some_rows(self, size: int, share: float, pool_size: int) -> tuple[np.ndarray, np.ndarray]:
        """A share of a batch's rows, and a pick from a pool for each."""
        rows = np.flatnonzero(self._rng.random(size) < share)
        return rows, self._rng.integers(pool_size, size=len(rows))

    def _add_noise(self, clean: Floats) -> tuple[Floats, Floats]:
        """Photon noise, and the counter's steps and offset, from near darkness to a well-filled counter."""
        draw = Draws(self._rng, len(clean))
        mean_counts = np.where(
            draw.chance(_LOW_LIGHT_SHARE), draw.log_uniform(6, 1000), draw.log_uniform(1000, 1e6)
        )
        scale = mean_counts / clean.mean(1, keepdims=True)
        counts = clean * scale
        deviation = np.sqrt(counts / _ELECTRONS_PER_COUNT + 0.25 + (_LAMP_NOISE * counts) ** 2)
        noisy = (counts + deviation * self._rng.normal(size=clean.shape)).clip(0)
        return (noisy / scale).astype(np.float32), mean_counts[:, 0]
