"""Endless training samples: a light, on a scene, through a unit, with noise."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.model import conditions_of
from whitepoint.estimation.quality import INDICES
from whitepoint.spectra.action_spectra import per_lux
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.lamps import illuminance_lux
from whitepoint.spectra.observer import observer
from whitepoint.spectra.temperature import cct_duv
from whitepoint.spectra.tolerances import Design
from whitepoint.training import lights, materials, scenes
from whitepoint.training.calibrated_units import generate_units
from whitepoint.training.chromaticity import unit_luminance
from whitepoint.training.draws import Draws
from whitepoint.training.recipe import OwnData, Recipe

SAMPLES_PER_UNIT = 8
_PANNED_SHARE = 0.22
_LOW_LIGHT_SHARE = 0.08
_ELECTRONS_PER_COUNT = 4.0  # at high gain, where photon noise matters
_LAMP_NOISE = 0.003  # a physical AS7341 repeats to 0.2% under an LED
_LARGEST_INDEXED_DUV = 0.025  # a little past where `Quality` stops giving indices


@dataclass(frozen=True)
class Batch:
    """Samples, with what the network should say of each."""

    basic_counts: Floats
    units: Floats  # the model's `unit` input, a row for each sample
    conditions: Floats
    light: Floats  # (n, 141), of unit luminance
    arriving: Floats  # (n, 141), at the sensor
    log_visible_share: Floats
    families: NDArray[np.str_]  # of the generated lights
    mired_duv: Floats  # NaN for a light with no CCT
    quality: (
        Floats | None
    )  # in incident mode: the indices (NaN for coloured light), then both figures per lux

    @property
    def spectrum(self) -> Floats:
        return self.light[:, VISIBLE]

    @property
    def lux(self) -> Floats:
        return illuminance_lux(self.arriving)

    @property
    def log_lux_per_count(self) -> Floats:
        return np.log(self.lux / self.basic_counts.sum(1))


class Sampler:
    """Pools of lights, scenes and units, which every batch combines afresh."""

    def __init__(self, design: Design, recipe: Recipe, own: OwnData, rng: Generator) -> None:
        self._rng = rng
        size = int(np.clip(recipe.samples // 200, 3000, 100_000))
        generated = lights.generate_lights(size, rng, recipe.mode, recipe.left_out, rare=True)
        self.units = generate_units(design, size // 2, rng, generated)
        self.lights = generated.spectra.astype(np.float32)
        if own.lamps is not None:
            rows = np.flatnonzero(rng.random(len(self.lights)) < recipe.own_share)
            self.lights[rows] = unit_luminance(lights.varied(Draws(rng, len(rows)), own.lamps, looseness=0.3))
        if own.photos is not None and recipe.mode == "incident":
            rows = np.flatnonzero(rng.random(len(self.lights)) < recipe.own_share)
            self.lights[rows] = unit_luminance(Draws(rng, len(rows)).rows(own.photos[0]))
        self._families = generated.families
        self._mired_duv = _mired_duv_of(self.lights)
        self._quality = _quality_of(self.lights[:, VISIBLE]) if recipe.mode == "incident" else None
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
        self._photos, self._photo_share = own.photos if recipe.mode == "scene" else None, recipe.own_share

    def batch(self, size: int, plain: bool = False) -> Batch:
        """`size` is a multiple of SAMPLES_PER_UNIT. `plain` means single views and uncalibrated units."""
        rng = self._rng
        chosen = rng.integers(len(self.lights), size=size)
        light, scene = self.lights[chosen], self.scenes[rng.integers(len(self.scenes), size=size)]
        quality = None if self._quality is None else self._quality[chosen]
        mired_duv = self._mired_duv[chosen]
        if self._photos is not None:
            rows, photos = self._some_rows(size, self._photo_share, len(self._photos[0]))
            light[rows] = unit_luminance(self._photos[0][photos])
            scene[rows], mired_duv[rows] = self._photos[1][photos], _mired_duv_of(light[rows])
        views = np.ones(size)
        if self._pans is not None and not plain:
            rows, pans = self._some_rows(size, _PANNED_SHARE, len(self._pans[0]))
            scene[rows], views[rows] = self._pans[0][pans], self._pans[1][pans]
        among = np.flatnonzero(~self.units.calibrated) if plain else len(self.units.inputs)
        units = rng.choice(among, size // SAMPLES_PER_UNIT)
        arriving = light * scene
        clean = arriving.reshape(len(units), SAMPLES_PER_UNIT, -1) @ self.units.responses[units].mT
        basic_counts, mean_counts = self._add_noise(clean.reshape(size, -1))
        return Batch(
            basic_counts,
            np.repeat(self.units.inputs[units], SAMPLES_PER_UNIT, 0),
            conditions_of(size, mean_counts, views),
            light,
            arriving,
            np.log(_visible_share(light) + 1e-3),
            self._families[chosen],
            mired_duv,
            quality,
        )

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


def _visible_share(spectra: Floats) -> Floats:
    """The share of the power on the grid that lies below 740 nm, past which the eye sees next to nothing."""
    return spectra @ (WAVELENGTHS_NM <= 740).astype(spectra.dtype) / spectra.sum(-1)


def _mired_duv_of(lights: Floats) -> Floats:
    cct_k, duv = cct_duv(lights[:, VISIBLE] @ observer().T).T
    return np.stack([1e6 / cct_k, duv], -1)


def _quality_of(spectra: Floats) -> Floats:
    from whitepoint.spectra.rendering import rendering_indices

    indices = np.full((len(spectra), len(INDICES)), np.nan)
    white = np.flatnonzero(np.abs(cct_duv(spectra @ observer().T)[:, 1]) <= _LARGEST_INDEXED_DUV)
    for rows in np.array_split(white, len(white) // 500 + 1):
        indices[rows] = rendering_indices(spectra[rows].astype(float))
    # Deep red light has no melanopic effect at all, and the network learns logarithms.
    return np.hstack([indices, per_lux(spectra).clip(1e-3)]).astype(np.float32)
