"""Statistics of the training data that travel with a model."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.fallback import Fallback
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, angle_deg
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.shapes import bell
from whitepoint.spectra.tolerances import Design
from whitepoint.training.draws import Draws
from whitepoint.training.objective import COVERAGE
from whitepoint.training.samples import Batch

_ERROR_MODES = 4


def least_squares_matrix(basic_counts: Floats, spectra: Floats) -> Floats:
    """The vendor's method, with every sample brought to one level."""
    level = basic_counts.sum(1, keepdims=True).astype(float)
    return np.linalg.lstsq(basic_counts / level, spectra / level)[0]


def strange_lights(draw: Draws) -> Floats:
    """A few peaks of any width, anywhere."""
    peaks = [bell(draw.uniform(400, 700), draw.log_uniform(8, 120))]
    peaks += [
        draw.chance(0.6) * draw.factor(1) * bell(draw.uniform(370, 950), draw.log_uniform(8, 150))
        for _ in range(3)
    ]
    return np.sum(peaks, 0)


def fallback_tables(design: Design, batch: Batch, responses: Floats, draw: Draws) -> dict[str, Floats]:
    """The plain reconstruction, and its error bound on strange lights through the units of `responses`."""
    matrix = least_squares_matrix(batch.basic_counts, batch.arriving)
    lights = strange_lights(draw)
    spectra, _ = Fallback(design.response, matrix).reconstruct(
        np.einsum("nw,ncw->nc", lights, draw.rows(responses))
    )
    errors_deg = angle_deg(
        *(spectrum @ default_sensitivities().T for spectrum in (spectra, lights[:, VISIBLE]))
    )
    return {
        "response": design.response,
        "matrix": matrix,
        "fallback_bound_deg": np.array([np.quantile(errors_deg, COVERAGE)]),
    }


def error_modes(estimated: Floats, true: Floats) -> Floats:
    """The main ways in which estimates miss, as relative changes of the spectrum."""
    # Cameras are blind to fine structure, and to the ends of the range.
    blur = bell(VISIBLE_NM[:, None], 50)[:, VISIBLE] * np.sqrt(observer().sum(0))
    changes = np.log((true @ blur.T) / (estimated @ blur.T))
    changes -= changes.mean(1, keepdims=True)
    # Each miss counts alike, so that a few large ones do not set the shape.
    changes /= np.linalg.norm(changes, axis=1, keepdims=True)
    _, sizes, modes = np.linalg.svd(changes, full_matrices=False)
    return modes[:_ERROR_MODES] * sizes[:_ERROR_MODES, None] / sizes[0]
