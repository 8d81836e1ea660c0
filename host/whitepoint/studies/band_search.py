"""Search for the best centres and widths of a sensor's bands, and check them on lamps left out."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.progress import shown
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.lamps import measured_lamps
from whitepoint.studies.illuminants import angles_to_library_deg, camera_colours
from whitepoint.studies.regressors import Regressor, best_settings, check_enough
from whitepoint.studies.scenes import Scenes, generated_scenes
from whitepoint.studies.sensors import FIRST_NM, LAST_NM, even_centres_nm, gaussian_sensor, noise_source
from whitepoint.textio.text import FilePath
from whitepoint.training.lights import lamp_family

SEARCH_SCENES = 3000
NARROWEST_NM, WIDEST_NM = 10.0, 60.0
_EVEN_WIDTHS_NM = np.arange(NARROWEST_NM, WIDEST_NM + 1, 10)
# One round over all centres and widths for each. A longer search fits the generator more than real lamps.
_MOVES_NM = (24, 16, 16, 8, 8, 4, 4)
_WHITE_WITHIN_DEG = 6.0
_SCENES_PER_LAMP = 60
_SEARCH_METHOD = "kernel-ridge"


@dataclass(frozen=True, eq=False)
class Bands:
    centres_nm: Floats
    widths_nm: Floats
    searched_deg: float  # mean error on the generated lamps that guided the search
    left_out_deg: Floats  # mean error on each lamp left out of it


@dataclass(frozen=True)
class SearchResult:
    even: Bands  # evenly spaced, at the best common width
    found: Bands

    @property
    def gain_deg(self) -> tuple[float, float]:
        """The mean gain on the lamps left out, and its standard error over those lamps."""
        gains = self.even.left_out_deg - self.found.left_out_deg
        return float(gains.mean()), float(gains.std(ddof=1) / np.sqrt(len(gains)))


def search_bands(
    count: int,
    views: Scenes,
    *,
    lamps: FilePath | None = None,
    method: str = _SEARCH_METHOD,
    noisy: bool = False,
    seed: int = 0,
) -> SearchResult:
    """Search on generated lamps, then fit `method` to them and score it on measured lamps.

    Those are the file `lamps`, or else half of colour-science's, which the generator then does without.
    `views` supplies the camera and the mean reflectances, a quarter of which are left out as well.
    """
    check_enough(len(views))
    sensitivities, reflectances = views.sensitivities, views.reflectances
    left_out = _half_of_measured_lamps() if lamps is None else _lamps_in(lamps)
    unseen_lights = _white_ones(np.array(list(left_out.values())), sensitivities)
    rng = np.random.default_rng(seed)
    scenes = generated_scenes(
        SEARCH_SCENES, sensitivities, seed, frozenset(left_out if lamps is None else ())
    )
    seen_views, unseen_views = np.array_split(rng.permutation(reflectances), [len(reflectances) * 3 // 4])
    spectra = scenes.lights * rng.choice(seen_views, len(scenes))
    unseen_spectra = unseen_lights[:, None] * rng.choice(unseen_views, (len(unseen_lights), _SCENES_PER_LAMP))

    objective = _Objective(spectra, scenes.white_points, count, noisy, seed)
    even = min(
        (np.array([even_centres_nm(count), np.full(count, nm)]) for nm in _EVEN_WIDTHS_NM), key=objective
    )

    def scored(bands: Floats) -> Bands:
        sensor, noise = gaussian_sensor(*bands), noise_source(noisy, seed)
        regressor = Regressor(method, sensor.read(spectra, noise), scenes.white_points)
        errors = [
            regressor.errors_deg(sensor.read(lit, noise), camera_colours(light, sensitivities)).mean()
            for light, lit in zip(unseen_lights, unseen_spectra, strict=True)
        ]
        return Bands(bands[0], bands[1], objective(bands), np.array(errors))

    return SearchResult(scored(even), scored(_descend(even, objective)))


class _Objective:
    """The mean error of bands, given as (centres, widths): a third of the scenes fit and the rest score."""

    def __init__(self, spectra: Floats, white_points: Floats, count: int, noisy: bool, seed: int) -> None:
        self._spectra, self._white_points = spectra, white_points
        self._fit, self._score = np.array_split(np.arange(len(spectra)), [len(spectra) // 3])
        # Photon noise as fixed normal deviates: fresh Poisson draws would drown the effect of a small move.
        self._deviates = noisy * np.random.default_rng(seed).normal(size=(len(spectra), count))
        start = self._readings(np.array([even_centres_nm(count), np.full(count, 30.0)]))
        self._settings = best_settings(_SEARCH_METHOD, start, white_points)

    def __call__(self, bands: Floats) -> float:
        readings, truth = self._readings(bands), self._white_points
        regressor = Regressor(_SEARCH_METHOD, readings[self._fit], truth[self._fit], self._settings)
        return float(regressor.errors_deg(readings[self._score], truth[self._score]).mean())

    def _readings(self, bands: Floats) -> Floats:
        photons = gaussian_sensor(*bands).read(self._spectra)
        return (photons + np.sqrt(photons) * self._deviates).clip(0)


def _descend(bands: Floats, objective: _Objective) -> Floats:
    """Move one centre or width at a time, keeping each move that helps, in ever smaller steps."""
    lowest, highest = np.array([[FIRST_NM], [NARROWEST_NM]]), np.array([[LAST_NM], [WIDEST_NM]])
    best_deg = objective(bands)
    moves = [(step_nm, at) for step_nm in _MOVES_NM for at in np.ndindex(bands.shape)]
    for step_nm, at in shown(moves, "search"):
        for signed_nm in (step_nm, -step_nm):
            trial = bands.copy()
            trial[at] += signed_nm
            trial = trial.clip(lowest, highest)[:, trial[0].argsort()]
            if (trial != bands).any() and (trial_deg := objective(trial)) < best_deg:
                bands, best_deg = trial, trial_deg
                break
    return bands


def _half_of_measured_lamps() -> dict[str, Floats]:
    lamps = measured_lamps()
    return {name: lamps[name] for name in sorted(lamps, key=lamp_family)[1::2]}


def _lamps_in(path: FilePath) -> dict[str, Floats]:
    return {
        name: continue_spectrum(lamp.wavelengths_nm, lamp.values) for name, lamp in read_spectra(path).items()
    }


def _white_ones(lights: Floats, sensitivities: Floats) -> Floats:
    distances_deg = angles_to_library_deg(camera_colours(lights, sensitivities), sensitivities).min(1)
    white = lights[distances_deg < _WHITE_WITHIN_DEG]
    if len(white) < 2:
        raise InputError(f"the check needs two or more white lamps; there are {len(white)}")
    return white
