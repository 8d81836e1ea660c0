"""Score a model, and the least-squares matrix, on given lights, scenes and units."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.calibrating import calibrate
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.model import Model
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.references import Reference
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.tolerances import Design
from whitepoint.training.recipe import OwnData, Recipe
from whitepoint.training.samples import Sampler
from whitepoint.training.tables import least_squares_matrix

UNANSWERED_DEG = 30.0
NOISE = 0.003
DAYLIGHT = Reference.measured("daylight", cie_daylight(6000))


@dataclass(frozen=True)
class Cases:
    lights: Floats
    reflectances: Floats
    families: NDArray[np.str_]
    ruled: NDArray[np.bool_]  # by one colour

    def arriving(self, mode: str) -> Floats:
        spectra = self.lights * self.reflectances if mode == "scene" else self.lights
        return 0.01 * spectra / spectra[:, VISIBLE].mean(1, keepdims=True)

    def subsets(self, mode: str) -> dict[str, NDArray[np.bool_]]:
        if mode == "incident":
            return {"Incident": np.ones(len(self.ruled), bool)}
        return {"Scene, ordinary": ~self.ruled, "Scene, one colour": self.ruled}


@dataclass(frozen=True)
class Answers:
    spectra: Floats
    bounds_deg: Floats
    ok: NDArray[np.bool_]

    def errors_deg(self, cases: Cases, camera: Camera) -> Floats:
        response = np.asarray(camera.sensitivities).T
        errors = angle_deg(self.spectra @ response, cases.lights[:, VISIBLE] @ response)
        return np.nan_to_num(errors, nan=UNANSWERED_DEG)


def read(spectra: Floats, unit: Floats, rng: np.random.Generator) -> Floats:
    counts = spectra @ unit.T
    return counts * rng.normal(1, NOISE, counts.shape)


def model_answers(model: Model, cases: Cases, units: Floats, calibrated: bool, camera: Camera) -> Answers:
    """The units take the cases in turn. A calibrated unit has seen daylight of a known spectrum."""
    rng, arriving = np.random.default_rng(0), cases.arriving(model.mode)
    answers = Answers(np.empty((len(arriving), 81)), np.empty(len(arriving)), np.empty(len(arriving), bool))
    for index, unit in enumerate(units):
        shown = read(np.tile(DAYLIGHT.spectrum, (8, 1)), unit, rng)
        estimator = Estimator(model, calibrate(model.sensor, [(shown, DAYLIGHT)]) if calibrated else None)
        rows = slice(index, None, len(units))
        lights = estimator.estimate(read(arriving[rows], unit, rng))
        answers.spectra[rows], answers.ok[rows] = lights.spectrum, lights.status == "ok"
        answers.bounds_deg[rows] = lights.uncertainty_in(camera)
    return answers


def matrix_answers(chip: str, mode: str, cases: Cases, units: Floats, calibrated: bool) -> Answers:
    """The vendor's method, fitted to our training data and calibrated by a gain for each channel."""
    rng, arriving, nominal = np.random.default_rng(0), cases.arriving(mode), nominal_response(chip)
    batch = Sampler(Design.of_chip(chip), Recipe(mode, samples=1), OwnData(), rng).batch(20_000, plain=True)
    counts = batch.basic_counts
    if calibrated:
        counts = read(batch.arriving, nominal, rng) * rng.normal(1, 0.02, counts.shape)
    matrix = least_squares_matrix(counts, batch.spectrum * batch.lux[:, None])
    spectra = np.empty((len(arriving), 81))
    for index, unit in enumerate(units):
        gains = (unit @ DAYLIGHT.spectrum) / (nominal @ DAYLIGHT.spectrum) if calibrated else 1
        spectra[index :: len(units)] = read(arriving[index :: len(units)], unit, rng) / gains @ matrix
    return Answers(spectra, np.full(len(spectra), np.nan), np.ones(len(spectra), bool))


def print_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    header = list(header)
    print(
        *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)),
        "",
        sep="\n",
        flush=True,
    )
