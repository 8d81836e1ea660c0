"""From raw colours to reflectance spectra under a known light: equations 6 and 7 of the paper."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, WAVELENGTHS_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.science import colour
from whitepoint.spectra.surfaces import continue_reflectance, measured_reflectances
from whitepoint.studies.illuminants import camera_colours
from whitepoint.textio.text import FilePath

TOLERANCE = 1e-3  # of each channel: how closely a spectrum must give its colour
EPSILON = 1e-6  # keeps divisions finite
MIN_SAMPLES = 12
_BLIND = 0.002  # of the camera's peak response
PAPER_RANGE = slice(VISIBLE.start, int(np.searchsorted(WAVELENGTHS_NM, 700)) + 1)
_MOST_PEAKED = 8  # peak over visible mean; a leaf's is about 6
GREY = 0.18  # colours and samples are matched at this level, so that exposure plays no part
_PIXELS_AT_ONCE = 512  # few enough to stay in the processor's cache
_PLAIN_STEPS, _MOST_NEWTON_STEPS = 8, 40  # eight steps of equation 7 settle all but saturated colours
_LONGEST_STEP = 12  # in log reflectance
_PUREST = 0.98  # of the way from white to a single wavelength; no surface comes near


def reflectance_library(path: FilePath | None = None) -> Floats:
    """A file's reflectances, or colour-science's, on the whole grid.

    Matching ignores lightness, so black dyes that are bright in the infrared would pass for greys. They go.
    """
    if path is None:
        samples = measured_reflectances()
    else:
        curves = read_spectra(path).values()
        samples = np.array([continue_reflectance(curve.wavelengths_nm, curve.values) for curve in curves])
    samples = samples[samples.max(1) < _MOST_PEAKED * samples[:, PAPER_RANGE].mean(1)]
    if len(samples) < MIN_SAMPLES:
        raise InputError(f"{path} holds {len(samples)} usable reflectances; a library needs {MIN_SAMPLES}")
    return samples


class ReflectanceRecovery:
    """Finds natural-looking reflectances that give one camera's raw colours under one light.

    Colours are white-balanced: a perfect white is (1, 1, 1).
    """

    def __init__(self, light: Floats, sensitivities: Floats, library: Floats) -> None:
        lit = np.zeros((len(WAVELENGTHS_NM), 3))
        lit[VISIBLE] = (light[VISIBLE] * sensitivities).T / camera_colours(light, sensitivities)
        self._to_colour = lit.astype(np.float32)
        self._shares = _channel_shares(sensitivities).astype(np.float32)
        # A floor, since equation 7 multiplies and could never raise a band from zero.
        samples = library + 1e-3 * library.max(1, keepdims=True)
        samples /= (samples @ lit).mean(1, keepdims=True)
        self._samples = samples.astype(np.float32)
        matching = light[VISIBLE] * observer()
        xyz = samples[:, VISIBLE] @ matching.T / matching[1].sum()
        self._to_xyz = np.linalg.lstsq(samples @ lit, xyz)[0]
        self._white_xy = colour.XYZ_to_xy(self._to_xyz.sum(0))
        self._tree = KDTree(self._ab(samples @ lit))

    def colours(self, reflectances: Floats) -> Floats:
        return reflectances @ self._to_colour

    def reflectances(self, colours: Floats) -> Floats:
        """A float32 spectrum for each colour, (..., 3) to (..., 141), that gives it within 0.1%.

        Noise can put a pixel outside the camera's gamut. No spectrum gives that, and it is only approached.
        """
        levels, targets = _levels_and_targets(colours.reshape(-1, 3))
        spectra = np.empty((len(targets), len(WAVELENGTHS_NM)), np.float32)
        for part in _parts(np.arange(len(targets)), 16 * _PIXELS_AT_ONCE):
            spectra[part] = self._from_neighbours(targets[part])
        self._refine(spectra, targets)
        spectra *= levels
        return spectra.reshape(*colours.shape[:-1], -1)

    def refined(self, reflectance: Floats, colour: Floats) -> Floats:
        """One reflectance, brought by equation 7 to give a colour."""
        level, target = _levels_and_targets(colour[None])
        spectra = (reflectance / self.colours(reflectance).mean()).astype(np.float32)[None]
        self._refine(spectra, target)
        return (spectra * level)[0]

    def in_gamut(self, colours: Floats) -> NDArray[np.bool_]:
        """Whether a reflectance can give each colour."""
        shares = colours[..., :2] / colours.sum(-1, keepdims=True)
        return (shares @ self._gamut[:, :2].T < -self._gamut[:, 2]).all(-1)

    @cached_property
    def _gamut(self) -> Floats:
        totals = self._to_colour.sum(1)
        seen = totals > _BLIND * totals.max()
        locus = _PUREST * self._to_colour[seen, :2] / totals[seen, None] + (1 - _PUREST) / 3
        return ConvexHull(locus).equations.astype(np.float32)

    def _ab(self, colours: Floats) -> Floats:
        return colour.XYZ_to_Lab(GREY * colours @ self._to_xyz, self._white_xy)[:, 1:]

    def _from_neighbours(self, targets: Floats) -> Floats:
        """Equation 6: the mixture of the two nearest samples that comes closest in a*b*."""
        ab = self._ab(targets)
        nearest, second = self._tree.query(ab, k=2)[1].T
        start, span = self._tree.data[nearest], self._tree.data[second] - self._tree.data[nearest]
        share = (((ab - start) * span).sum(1) / ((span * span).sum(1) + EPSILON)).clip(0, 1)
        weights = np.stack([1 - share, share], axis=1).astype(np.float32)
        return np.einsum("nk,nkw->nw", weights, self._samples[np.stack([nearest, second], axis=1)])

    def _refine(self, spectra: Floats, targets: Floats) -> None:
        """Equation 7, in place. The shares sum to 1, so its three corrections are one product."""
        for first in range(0, len(targets), _PIXELS_AT_ONCE):
            block, target = spectra[first : first + _PIXELS_AT_ONCE], targets[first : first + _PIXELS_AT_ONCE]
            for _ in range(_PLAIN_STEPS):
                block *= (target / self.colours(block)) @ self._shares
        missed = np.flatnonzero(_miss(self.colours(spectra), targets))
        for part in _parts(missed, 8 * _PIXELS_AT_ONCE):
            self._finish(spectra, targets, part[self.in_gamut(targets[part])])

    def _finish(self, spectra: Floats, targets: Floats, rows: NDArray[np.intp]) -> None:
        """Newton's method on the same three curves, for saturated colours, where equation 7 crawls."""
        crosstalk = (self._to_colour[:, :, None] * self._shares.T[:, None]).reshape(-1, 9)
        for _ in range(_MOST_NEWTON_STEPS):
            if not len(rows):
                return
            block, target = spectra[rows], targets[rows]
            colours = self.colours(block)
            slopes = (block @ crosstalk).reshape(-1, 3, 3) / colours[..., None] + EPSILON * np.eye(3)
            step = np.linalg.solve(slopes, np.log(target / colours)[..., None])[..., 0].astype(np.float32)
            block *= np.exp(
                step / (np.abs(step).max(1, keepdims=True) / _LONGEST_STEP).clip(1) @ self._shares
            )
            spectra[rows] = block
            rows = rows[_miss(self.colours(block), target)]


def _miss(colours: Floats, targets: Floats) -> NDArray[np.bool_]:
    return np.abs(colours / targets - 1).max(1) > 0.9 * TOLERANCE


def _channel_shares(sensitivities: Floats) -> Floats:
    """Each channel's share of the response at each wavelength, held level where the camera is blind."""
    curves = sensitivities.clip(0)
    total = curves.sum(0)
    seen = total > _BLIND * total.max()
    return np.array(
        [np.interp(WAVELENGTHS_NM, VISIBLE_NM[seen], curve[seen] / total[seen]) for curve in curves]
    )


def _levels_and_targets(colours: Floats) -> tuple[Floats, Floats]:
    positive = colours.astype(np.float32).clip(0)
    levels = positive.mean(1, keepdims=True)
    return levels, np.divide(positive, levels, out=np.ones_like(positive), where=levels > 0) + EPSILON


def _parts(indices: NDArray[np.intp], size: int) -> Iterator[NDArray[np.intp]]:
    return (indices[first : first + size] for first in range(0, len(indices), size))
