"""Simulated units as the model will meet them: uncalibrated, or after `whitepoint calibrate`."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.calibration import unit_input, unit_input_size
from whitepoint.estimation.unit_fit import Evidence, fit_units
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.references import Reference
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training.draws import share_of
from whitepoint.training.lights import LightSet

_SHARE_WITH_LIGHTS = {0: 0.42, 1: 0.5, 2: 0.05, 3: 0.03}
# How often people calibrate under each family of light.
_REFERENCE_SHARES = {"daylight": 0.45, "incandescent": 0.25, "LED": 0.24, "fluorescent": 0.06}
_REFERENCE_COUNT = 600
_REFERENCE_TAIL_DOF = 5  # Student's t, since a light is sometimes further from its name than the fit expects
_UNITS_AT_ONCE = 250


@dataclass(frozen=True)
class UnitSet:
    responses: Floats  # (n, channels, 141), with the calibration's gains divided out
    inputs: Floats  # the model's `unit` input, a row for each

    @property
    def calibrated(self) -> np.ndarray:
        return np.count_nonzero(self.inputs, 1) > 0


def generate_units(design: Design, count: int, rng: Generator, lights: LightSet) -> UnitSet:
    """Over half are calibrated, by the product's own fit, against references drawn from `lights`."""
    references = [_reference(rng, lights) for _ in range(min(_REFERENCE_COUNT, count // 10))]
    spectra = np.array([each.spectrum for each in references])
    error_modes = np.array([each.error_modes for each in references])
    responses, inputs = [], []
    for light_count, share in _SHARE_WITH_LIGHTS.items():
        wanted = share_of(count, share)
        for start in range(0, wanted, _UNITS_AT_ONCE):
            response = random_units(design, min(_UNITS_AT_ONCE, wanted - start), rng).response
            known: Floats = np.zeros((len(response), unit_input_size(len(design.channels))))
            if light_count:
                chosen = rng.integers(len(references), size=(len(response), light_count))
                response, known = _calibrate(design, response, spectra[chosen], error_modes[chosen], rng)
            responses.append(response.astype(np.float32))
            inputs.append(known.astype(np.float32))
    return UnitSet(np.concatenate(responses), np.concatenate(inputs))


def _calibrate(
    design: Design, response: Floats, spectra: Floats, error_modes: Floats, rng: Generator
) -> tuple[Floats, Floats]:
    errors = np.einsum(
        "ulk,ulkw->ulw", rng.standard_t(_REFERENCE_TAIL_DOF, error_modes.shape[:-1]), error_modes
    )
    # A tilt in temperature multiplies a spectrum; a baseline where it is dark adds to it.
    relative = (errors / (spectra + 1e-12)).clip(-3, 1.2)
    counts = np.maximum(spectra * np.exp(relative), spectra + errors) @ response.mT
    fit = fit_units(
        design, Evidence(counts * np.exp(rng.normal(0, 0.004, counts.shape)), spectra, error_modes)
    )
    unit = fit.deviations
    return response / np.exp(unit.log_gains)[..., None], unit_input(unit, fit.certainty, fit.typical)


def _reference(rng: Generator, lights: LightSet) -> Reference:
    """Measured to 780 nm, measured in full, or only named."""
    family = rng.choice(list(_REFERENCE_SHARES), p=list(_REFERENCE_SHARES.values()))
    light = lights.spectra[rng.choice(np.flatnonzero(lights.families == family))]
    if family == "incandescent" and rng.random() < 0.65:
        named_k = rng.uniform(2600, 3200)
        return (
            Reference.load("halogen")
            if rng.random() < 0.4
            else Reference.named("halogen:K", blackbody(named_k))
        )
    way = rng.choice(["visible", "full", "named"], p=[0.35, 0.5, 0.15])
    if way == "named":
        return Reference.named(rng.choice(["daylight", "daylight:K"]), light)
    seen = (way == "full") | (np.abs(WAVELENGTHS_NM - 580) <= 200)
    return Reference.measured("", np.where(seen, light, np.nan))
