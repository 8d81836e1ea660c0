"""The vendor's method: one least-squares matrix from counts to the spectrum."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.observer import observer
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training import scenes
from whitepoint.training.draws import Draws
from whitepoint.training.lights import generate_lights
from whitepoint.training.tables import least_squares_matrix

_SAMPLES, _UNITS = 8000, 400
_CALIBRATED_LOG_GAIN = 0.02  # what a gain for each channel leaves of a unit's errors


@dataclass(frozen=True)
class MatrixMethod:
    """Fitted to our generated lights, scenes and units, as the networks are."""

    response: Floats
    uncalibrated: Floats
    calibrated: Floats

    @classmethod
    def fit(cls, design: Design, mode: str) -> "MatrixMethod":
        rng = np.random.default_rng(0)
        draw = Draws(rng, _SAMPLES)
        arriving = lights = draw.rows(generate_lights(_SAMPLES // 2, rng, mode).spectra)
        if mode == "scene":
            arriving = lights * scenes.generate_scenes(_SAMPLES, rng, scenes.generate_materials(2000, rng))
        wanted = lights[:, VISIBLE] * (arriving[:, VISIBLE] @ observer()[1])[:, None]
        units = random_units(design, _UNITS, rng).response
        varied = (arriving.reshape(_UNITS, -1, arriving.shape[1]) @ units.mT).reshape(_SAMPLES, -1)
        balanced = arriving @ design.response.T * rng.lognormal(0, _CALIBRATED_LOG_GAIN, varied.shape)
        return cls(design.response, *(least_squares_matrix(counts, wanted) for counts in (varied, balanced)))

    def spectra(self, basic_counts: Floats, gains: Floats | None = None) -> Floats:
        """With `gains`, the unit has been balanced against the design under one light."""
        return basic_counts @ self.uncalibrated if gains is None else basic_counts / gains @ self.calibrated
