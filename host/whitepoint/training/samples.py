"""Endless training samples: a light, on a scene, through a unit, with noise."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whitepoint.spectra.grid import VISIBLE, Floats
from whitepoint.spectra.lamps import illuminance_lux
from whitepoint.spectra.units import Design
from whitepoint.training import lights, materials, scenes
from whitepoint.training.calibrated_units import generate_units
from whitepoint.training.chromaticity import unit_luminance
from whitepoint.training.draws import Draws
from whitepoint.training.recipe import OwnData, Recipe

SAMPLES_PER_UNIT = 8
_LOW_LIGHT_SHARE = 0.08
_ELECTRONS_PER_COUNT = 4.0
_LAMP_NOISE = 0.003


@dataclass(frozen=True)
class Batch:
    basic_counts: Floats
    contexts: Floats
    noise: Floats  # (n, 1): 1 ÷ √(counts in an average channel)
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
        if recipe.mode == "scene":
            surfaces = scenes.generate_materials(size // 3, rng, recipe.left_out)
            if own.reflectances is not None:
                rows = np.flatnonzero(rng.random(len(surfaces)) < recipe.own_share)
                draw = Draws(rng, len(rows))
                surfaces[rows] = draw.rows(own.reflectances).clip(0.003) * draw.ripple(0.03, 100)
            self.scenes = scenes.generate_scenes(2 * size, rng, surfaces).astype(np.float32)
        else:
            self.scenes = materials.grey_card(Draws(rng, size // 10)).astype(np.float32)
        self._photos, self._photo_share, self._mode = own.photos, recipe.own_share, recipe.mode

    def batch(self, size: int, calibrated: bool | None = None) -> Batch:
        """`size` is a multiple of SAMPLES_PER_UNIT; `calibrated` picks those units only, or the others."""
        rng = self._rng
        chosen = rng.integers(len(self.lights), size=size)
        light, scene = self.lights[chosen], self.scenes[rng.integers(len(self.scenes), size=size)]
        if self._photos is not None:
            rows = np.flatnonzero(rng.random(size) < self._photo_share)
            photos = rng.integers(len(self._photos[0]), size=len(rows))
            light[rows] = unit_luminance(self._photos[0][photos])
            if self._mode == "scene":
                scene[rows] = self._photos[1][photos]
        return self.observe(light, scene, calibrated)

    def observe(self, light: Floats, scene: Floats, calibrated: bool | None = None) -> Batch:
        """Read these lights on these scenes, with a new unit every SAMPLES_PER_UNIT rows."""
        among = (
            len(self.units.contexts)
            if calibrated is None
            else np.flatnonzero(self.units.calibrated == calibrated)
        )
        units = self._rng.choice(among, len(light) // SAMPLES_PER_UNIT)
        arriving = light * scene
        clean = arriving.reshape(len(units), SAMPLES_PER_UNIT, -1) @ self.units.responses[units].mT
        basic_counts, noise = self._add_noise(clean.reshape(len(light), -1))
        return Batch(
            basic_counts, np.repeat(self.units.contexts[units], SAMPLES_PER_UNIT, 0), noise, light, arriving
        )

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
        return (noisy / scale).astype(np.float32), (mean_counts**-0.5).astype(np.float32)
