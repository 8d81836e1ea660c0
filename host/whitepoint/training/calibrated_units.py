"""Simulated units as the model will meet them: uncalibrated, or after `whitepoint calibrate`."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.calibration import context_size, unit_context
from whitepoint.estimation.unit_fit import fit_units
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training.draws import share_of

_CALIBRATED_SHARE = 0.5
_SHARE_WITH_LIGHTS = {1: 0.8, 2: 0.1, 3: 0.1}
# How often people calibrate under each family of light.
_REFERENCE_SHARES = {"daylight": 0.55, "incandescent": 0.17, "LED": 0.2, "fluorescent": 0.08}
_REFERENCE_COUNT = 400
_UNITS_AT_ONCE = 1000


@dataclass(frozen=True)
class UnitSet:
    responses: Floats  # (n, channels, 141), with the calibration's gains divided out
    contexts: Floats  # (n, context size), the model's `unit` input

    @property
    def calibrated(self) -> np.ndarray:
        return np.count_nonzero(self.contexts, 1) > 0


def generate_units(
    design: Design, count: int, rng: Generator, lights: Floats, families: np.ndarray
) -> UnitSet:
    """Half are calibrated, by the product's own fit, against references drawn from `lights`."""
    references = _references(rng, lights, families)
    spectra, doubts = np.array([r.spectrum for r in references]), np.array([r.doubts for r in references])
    shares = {0: 1 - _CALIBRATED_SHARE} | {
        n: _CALIBRATED_SHARE * share for n, share in _SHARE_WITH_LIGHTS.items()
    }
    responses, contexts = [], []
    for light_count, share in shares.items():
        wanted = share_of(count, share)
        for start in range(0, wanted, _UNITS_AT_ONCE):
            response = random_units(design, min(_UNITS_AT_ONCE, wanted - start), rng).response
            context: Floats = np.zeros((len(response), context_size(len(design.channels))))
            if light_count:
                chosen = rng.integers(len(references), size=(len(response), light_count))
                response, context = _calibrate(design, response, spectra[chosen], doubts[chosen], rng)
            responses.append(response.astype(np.float32))
            contexts.append(context.astype(np.float32))
    return UnitSet(np.concatenate(responses), np.concatenate(contexts))


def _calibrate(
    design: Design, response: Floats, spectra: Floats, doubts: Floats, rng: Generator
) -> tuple[Floats, Floats]:
    true = (spectra + np.einsum("ulk,ulkw->ulw", rng.normal(size=doubts.shape[:-1]), doubts)).clip(0)
    counts = true @ response.mT
    fit = fit_units(design, counts * np.exp(rng.normal(0, 0.004, counts.shape)), spectra, doubts)
    return response / fit.gains[..., None], unit_context(fit.shifts_nm, fit.stray, fit.certainty)


def _references(rng: Generator, lights: Floats, families: np.ndarray) -> list[Reference]:
    """Measured to 780 nm, measured in full, or only named."""
    references = []
    for family in rng.choice(list(_REFERENCE_SHARES), _REFERENCE_COUNT, p=list(_REFERENCE_SHARES.values())):
        light = lights[rng.choice(np.flatnonzero(families == family))]
        way = rng.choice(["visible", "full", "named"], p=[0.35, 0.45, 0.2])
        if way == "named":
            references.append(Reference.named(rng.choice(["daylight", "daylight:5500"]), light))
        else:
            seen = (way == "full") | (np.abs(WAVELENGTHS_NM - 580) <= 200)
            references.append(Reference.measured("", np.where(seen, light, np.nan)))
    return references
