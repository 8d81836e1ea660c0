"""Training examples: a view of a photograph, a light on it, and what a simulated sensor makes of both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of, tinted
from whitepoint.estimation.pictures.features import (
    MODES,
    converted,
    daylight,
    daylight_chroma,
    describe_light,
    describe_pixels,
)
from whitepoint.estimation.pictures.model import NO_SENSOR_DEG, run_passes
from whitepoint.estimation.pictures.thumbnails import is_featureless
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training import lights, scenes
from whitepoint.training.draws import Draws
from whitepoint.training.pictures.lighting import Lighting

PIXELS = 256  # drawn from each view
# Each view is met once in each of these modes, under another light each time.
_MODES_OF_A_VIEW = ("scene", "scene", "scene", "incident", "incident", "picture")
EXAMPLES_PER_VIEW = len(_MODES_OF_A_VIEW)
_POOL_SIZE = 4000  # of lamps, of mixtures of materials, and of units
_CROPPED_SHARE = 0.6
_HALVED_SHARE = 0.1  # averaged to half the size, as a smooth preview is
_CHART_SHARE = 0.03  # flat patches of generated materials in place of the photograph
_CAMERA_ERROR = 0.022  # in log chroma: how far a real camera's daylight lies from its description's
_AS_SHOT_SHARE = 0.55  # the rest are relit by a generated lamp
_IN_A_ROOM_SHARE = 0.7  # of those lamps
_OVERLAP = np.array([[0, 1, 0.3], [1, 0, 1], [0.3, 1, 0]])  # between each two of a camera's filters
_SWAPPED_SHARE = 0.025  # in B, G, R order
_MISMATCHED_SHARE = 0.06  # with another fault
_PLAINLY_MISMATCHED_DEG = 8  # a fault that turns the white by less is not told from the sensor's own error
_BETTER_SENSOR_SHARE = 0.25


@dataclass(frozen=True)
class Examples:
    """A round of examples. Several share each view."""

    pixels: Floats  # for each view, as `describe_pixels` gives them
    figures: Floats
    views: NDArray[np.intp]  # the rest have a row for each example
    true_chroma: Floats  # of the light by which the view is to be multiplied
    spectra: Floats  # the first estimate, which the model corrects
    bounds_deg: Floats
    modes: NDArray[np.intp]
    mismatched: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.views)

    def errors(self, rows: NDArray[np.intp]) -> Floats:
        """Of the first estimates, in log chroma."""
        return log_chroma(self.spectra[rows] @ default_sensitivities().T) - self.true_chroma[rows]

    def passes(self, network: Callable[[Floats, Floats], Floats], rows: NDArray[np.intp]) -> list[Floats]:
        views, bounds_deg = self.views[rows], self.bounds_deg[rows]
        described = describe_light(self.spectra[rows], bounds_deg, self.modes[rows])
        return run_passes(
            network, self.pixels[views], self.figures[views], self.errors(rows), described, bounds_deg
        )


class KnownPhoto(NamedTuple):
    thumbnail: Floats
    white: Floats  # its true white point
    light_chroma: Floats  # that light's log chroma in the typical camera


def known_photos(thumbnails: Sequence[Floats], whites: Floats) -> list[KnownPhoto]:
    """One camera's photos. Its curves are not needed: its commonest white (by mean shift) is daylight."""
    chroma = log_chroma(whites)
    centre = np.median(chroma, 0)
    for width in (0.2, 0.1, 0.06, 0.06, 0.06):
        distance2 = ((chroma - centre) ** 2).sum(1)
        centre = np.average(chroma, 0, np.exp((distance2.min() - distance2) / (2 * width**2)))
    return list(map(KnownPhoto, thumbnails, whites, chroma - centre + daylight_chroma()))


class Stage:
    """Photographs, and pools of lamps, materials and units, which every round combines afresh."""

    def __init__(self, photos: Sequence[KnownPhoto], rng: Generator, pasted_share: float = 0.0) -> None:
        """`pasted_share` of the views have a part of another photograph in them (CutMix)."""
        self._photos, self._rng, self._pasted_share = photos, rng, pasted_share
        self._as_shot = np.array([photo.light_chroma for photo in photos])
        lamps = lights.generate_lights(_POOL_SIZE, rng).spectra
        surfaces = scenes.generate_materials(_POOL_SIZE, rng)
        lit = default_sensitivities() * daylight()
        self._surface_colours = surfaces[:, VISIBLE] @ lit.T / lit.sum(1)
        mixtures = scenes.generate_scenes(_POOL_SIZE, rng, surfaces)
        self._lighting = Lighting(default_sensitivities(), lamps, mixtures, rng)
        self._sensors = [
            (chip, random_units(Design.of_chip(chip), _POOL_SIZE, rng).response.astype(np.float32))
            for chip in CHIPS
        ]
        self._estimators = {(chip, mode): Estimator.load(chip, mode) for chip in CHIPS for mode in MODES[:2]}

    def examples(self, count: int, pixel_count: int = PIXELS) -> Examples:
        """Examples from `count` views."""
        rng = self._rng
        photos = np.resize(rng.permutation(len(self._photos)), count)
        balanced = [self._view(self._photos[int(index)]) for index in photos]
        swapped = rng.random(count) < _SWAPPED_SHARE
        seen = [view[::-1] if swap else view for view, swap in zip(balanced, swapped, strict=True)]
        described = [describe_pixels(view, pixel_count, rng.random()) for view in seen]
        pixels, figures = (np.array(part) for part in zip(*described, strict=True))
        casts = np.array([view.sum((1, 2)) for view in balanced])
        views = np.repeat(np.arange(count), len(_MODES_OF_A_VIEW))
        modes = np.tile([MODES.index(mode) for mode in _MODES_OF_A_VIEW], count)

        lamps = self._lamps_for(photos[views])
        true_chroma = self._lighting.chroma(lamps)
        spectra, bounds_deg = np.empty_like(lamps[:, VISIBLE]), np.full(len(views), NO_SENSOR_DEG)
        for mode in MODES[:2]:
            rows = np.flatnonzero(modes == MODES.index(mode))
            arriving = lamps[rows]
            if mode == "scene":
                arriving = self._lighting.reflected(arriving, casts[views[rows]])
            spectra[rows], bounds_deg[rows] = self._estimates(mode, arriving, lamps[rows][:, VISIBLE])
        alone = modes == MODES.index("picture")
        start = np.tile(daylight().astype(np.float32), (alone.sum(), 1))
        grey_world = true_chroma[alone] + log_chroma(casts[views[alone]])
        spectra[alone] = tinted(start, default_sensitivities(), grey_world)

        faulty = self._faulty_whites(true_chroma, swapped[views])
        mismatched = (rng.random(len(views)) < _MISMATCHED_SHARE) & ~alone
        mismatched &= angle_deg(rgb_of(faulty), rgb_of(true_chroma)) > _PLAINLY_MISMATCHED_DEG
        mismatched |= swapped[views]  # blue leaves and orange skies are plain at any white
        true_chroma[mismatched] = faulty[mismatched]
        answered = np.isfinite(bounds_deg)
        columns = (views, true_chroma, spectra, bounds_deg, modes, mismatched)
        return Examples(pixels, figures, *(column[answered] for column in columns))

    def _view(self, photo: KnownPhoto) -> Floats:
        """A photograph or a part of it, balanced by its true white, as another camera would see it."""
        rng, (small, white, _) = self._rng, photo
        if rng.random() < _CHART_SHARE:
            small = self._chart() * white.astype(np.float32)
        elif rng.random() < _CROPPED_SHARE:
            size = np.ceil(np.array(small.shape[:2]) * np.exp(rng.uniform(np.log(0.28), 0))).astype(int)
            top, left = rng.integers(small.shape[:2] - size + 1)
            part = small[top : top + size[0], left : left + size[1]]
            small = small if is_featureless(part) else part
        if rng.random() < self._pasted_share:
            small = self._with_pasted_part(small, white)
        if rng.random() < _HALVED_SHARE and min(small.shape[:2]) > 16:
            small = small[:-1:2, :-1:2] + small[1::2, :-1:2] + small[:-1:2, 1::2] + small[1::2, 1::2]
        # Cameras differ in how far their filters overlap: in saturation, and a little in hue.
        mixing = (rng.normal(-0.03, 0.035) + rng.normal(0, 0.03, (3, 3))) * _OVERLAP
        return converted(small, (mixing + np.diag(1 - mixing.sum(1))) / white)

    def _with_pasted_part(self, small: Floats, white: Floats) -> Floats:
        """A new scene: a part of another photograph, brought to this light and about this level."""
        rng = self._rng
        other, other_white, _ = self._photos[int(rng.integers(len(self._photos)))]
        size = np.ceil(np.minimum(small.shape[:2], other.shape[:2]) * rng.uniform(0.4, 0.9, 2)).astype(int)
        (top, left), (to_top, to_left) = (rng.integers(each.shape[:2] - size + 1) for each in (other, small))
        part = other[top : top + size[0], left : left + size[1]] * (white / other_white)
        if not part.any():
            return small
        pasted = small.copy()
        level = rng.lognormal(0, 0.4) * small.mean() / part.mean()
        pasted[to_top : to_top + size[0], to_left : to_left + size[1]] = level * part
        return pasted

    def _chart(self) -> Floats:
        """A grid of colours and some greys, evenly lit or shaded."""
        rng = self._rng
        shape = rng.integers(2, 8, 2)
        colours = self._surface_colours[rng.integers(len(self._surface_colours), size=shape)]
        greys = rng.uniform(0.03, 0.9, (*shape, 1)) * rng.normal(1, 0.01, colours.shape)
        patches = np.where(rng.random((*shape, 1)) < rng.uniform(0, 0.4), greys, colours)
        picture = patches.repeat(64 // shape[0], 0).repeat(64 // shape[1], 1)
        shading = np.exp(np.linspace(0, rng.normal(0, 0.5), len(picture)))[:, None, None]
        return (picture * shading).astype(np.float32)

    def _lamps_for(self, photos: NDArray[np.intp]) -> Floats:
        """A lamp of each photograph's own colour, or any lamp."""
        rng, count = self._rng, len(photos)
        as_shot = rng.random(count) < _AS_SHOT_SHARE
        chroma = self._as_shot[photos] + rng.normal(0, _CAMERA_ERROR, (count, 2))
        lamps = np.empty((count, len(WAVELENGTHS_NM)), np.float32)
        lamps[as_shot] = self._lighting.lamps_of(chroma[as_shot])
        lamps[~as_shot] = self._lighting.any_lamps(count - as_shot.sum(), _IN_A_ROOM_SHARE)
        # Real lamps differ from generated ones of their colour, and mislead the sensor's model a little more.
        rippled = lamps * Draws(rng, count).ripple(0.03, 90).astype(np.float32)
        return self._lighting.tinted(rippled, self._lighting.chroma(lamps))

    def _estimates(self, mode: str, arriving: Floats, truth: Floats) -> tuple[Floats, Floats]:
        """Spectra and bounds from the shipped models, each row through a unit of any chip."""
        rng, count = self._rng, len(arriving)
        spectra, bounds_deg = np.empty_like(truth), np.empty(count)
        parts = np.array_split(rng.permutation(count), len(self._sensors))
        for (chip, units), rows in zip(self._sensors, parts, strict=True):
            counts = np.einsum("ncw,nw->nc", units[rng.integers(len(units), size=len(rows))], arriving[rows])
            counts *= rng.normal(1, 0.003, counts.shape) / counts.mean(1, keepdims=True)
            found = self._estimators[chip, mode].estimate_rows(counts)
            spectra[rows], bounds_deg[rows] = found.spectrum, found.uncertainty_deg
        # Calibration, tracking and a user's own model all leave a part of the error, with a bound to match.
        left = np.where(
            rng.random(count) < _BETTER_SENSOR_SHARE, np.exp(rng.uniform(np.log(0.15), 0, count)), 1
        )
        truth = truth / (truth @ default_sensitivities()[1])[:, None]
        spectra /= (spectra @ default_sensitivities()[1])[:, None]
        return truth + left[:, None] * (spectra - truth), left * bounds_deg

    def _faulty_whites(self, chroma: Floats, swapped: NDArray[np.bool_]) -> Floats:
        """Each white in B, G, R order, or else balanced, gamma-encoded or of another light."""
        rng, count = self._rng, len(chroma)
        gains = rng.normal((-0.3, 0), 0.2, (count, 2))  # by which real cameras' raw whites differ from ours
        raw = chroma + gains
        faults = np.array([0 * raw, raw / 2.2, rng.permutation(chroma) + gains])
        chosen = faults[rng.integers(len(faults), size=count), np.arange(count)]
        return np.where(swapped[:, None], raw[:, ::-1], chosen) - gains
