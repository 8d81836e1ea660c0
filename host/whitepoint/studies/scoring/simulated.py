"""Score a model on measured spectra, read by simulated units or through measured responses."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.calibrating import calibrate
from whitepoint.errors import CalibrationError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.model import Model
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import random_units
from whitepoint.studies.scoring.baseline import MatrixMethod
from whitepoint.studies.scoring.figures import Errors, colour_errors, quality_errors, summary
from whitepoint.studies.scoring.libraries import Library
from whitepoint.training import scenes

NOISE = 0.003  # of each count; a physical AS7341 repeats to 0.2%
_UNITS = 150  # fewer leave the figures to the luck of the draw
_MATERIALS = 3000
# What a unit is calibrated on: the light that it sees, and the name that it is told, unless that is measured.
_REFERENCES = {
    "daylight": ("daylight:6000", None),
    "LED": ("LED-B3", None),
    "halogen": ("halogen:2930", "halogen:2900"),
}

Row = dict[str, str | float]


@dataclass(frozen=True)
class Cases:
    """Spectra on the whole grid, a row for each case."""

    lights: Floats
    arriving: Floats  # at the sensor
    subsets: dict[str, np.ndarray]  # masks of the cases that are summed up together

    @classmethod
    def draw(cls, library: Library, mode: str, count: int, rng: np.random.Generator) -> "Cases":
        """`count` of each: one lamp (on ordinary scenes, then on scenes of one colour), and two at once."""
        (first, kinds), (second, other_kinds) = (library.draw_lamps(3 * count, rng) for _ in range(2))
        part = np.arange(3 * count) // count
        share = np.where(part == 2, rng.uniform(0.2, 0.8, 3 * count), 0)[:, None]
        lights, two = (1 - share) * first + share * second, (part == 2) & (kinds != other_kinds)
        if mode == "incident":
            lamps = (part < 2) & np.isin(kinds, ["led", "discharge"])
            return cls(lights, lights, {"one light": part < 2, "LEDs and tubes": lamps, "two lights": two})
        surfaces = library.draw_materials(_MATERIALS, rng)
        mixes = (scenes.ordinary_scenes, scenes.ruled_scenes, scenes.ordinary_scenes)
        views = np.vstack([mix(count, rng, surfaces) for mix in mixes])
        return cls(
            lights, lights * views, {"ordinary": part == 0, "one colour": part == 1, "two lights": two}
        )


def read(spectra: Floats, unit: Floats, rng: np.random.Generator) -> Floats:
    """Basic counts at a few hundred lux."""
    counts = 0.004 * spectra / spectra[..., VISIBLE].mean(-1, keepdims=True) @ unit.T
    return counts * rng.normal(1, NOISE, counts.shape)


def score_model(
    model: Model,
    library: Library,
    camera: Camera,
    responses: Floats | None = None,
    *,
    quality: bool = False,
    count: int = 1500,
    seed: int = 0,
) -> Iterator[Row]:
    """A row for each calibration and kind of case. The units, simulated unless given, take turns."""
    rng, design = np.random.default_rng(seed), model.design
    cases, matrix = Cases.draw(library, model.mode, count, rng), MatrixMethod.fit(design, model.mode)
    units = random_units(design, _UNITS, rng).response if responses is None else responses
    turns = [np.arange(len(cases.lights))[index :: len(units)] for index in range(len(units))]
    for calibrated_on in ("nothing", *(_REFERENCES if model.mode == "incident" else ["daylight"])):
        parts: list[Errors] = []
        for unit, rows in zip(units, turns, strict=True):
            estimator, gains = _calibrated(model, unit, calibrated_on, rng)
            counts, truth = read(cases.arriving[rows], unit, rng), cases.lights[rows][:, VISIBLE]
            lights = estimator.estimate_rows(counts)
            parts.append(
                quality_errors(lights, truth)
                if quality
                else colour_errors(lights, matrix.spectra(counts, gains), truth, camera)
            )
        errors = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        for name, chosen in cases.subsets.items():
            if chosen.any():
                labels: Row = {
                    "sensor": model.sensor,
                    "mode": model.mode,
                    "calibrated_on": calibrated_on,
                    "cases": name,
                }
                yield labels | summary(errors, chosen[np.concatenate(turns)])


def _calibrated(
    model: Model, unit: Floats, light: str, rng: np.random.Generator
) -> tuple[Estimator, Floats | None]:
    """The estimator, and the matrix method's gains. A unit whose calibration is refused goes without."""
    if light not in _REFERENCES:
        return Estimator(model), None
    shown, named = _REFERENCES[light]
    spectrum, design = light_spectrum(shown), model.design
    reference = Reference.load(named) if named else Reference.measured(shown, spectrum)
    counts = read(np.tile(spectrum, (8, 1)), unit, rng)
    gains = counts.mean(0) / (design.response @ reference.spectrum)
    try:
        return Estimator(model, calibrate(design, [(counts, reference)])), gains
    except CalibrationError:
        return Estimator(model), gains
