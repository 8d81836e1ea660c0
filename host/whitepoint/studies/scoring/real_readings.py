"""Score real readings against a reference spectrum for each row."""

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.readings import ReadingBlock
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.grid import VISIBLE
from whitepoint.studies.scoring.baseline import MatrixMethod
from whitepoint.studies.scoring.figures import Errors, colour_errors, quality_errors
from whitepoint.textio.text import FilePath


def score_readings(
    readings: ReadingBlock, estimator: Estimator, references: FilePath, camera: Camera, quality: bool = False
) -> tuple[list[str], np.ndarray, Errors]:
    """Each row's reference, status and errors.

    A column of the readings names each row's spectrum. Without one, the spectra go with the rows in order,
    or one spectrum with them all.
    """
    spectra = read_spectra(references)
    names = _names_by_row(readings, list(spectra), references)
    on_grid = {
        name: continue_spectrum(spectra[name].wavelengths_nm, spectra[name].values) for name in set(names)
    }
    truth, lights = np.array([on_grid[name][VISIBLE] for name in names]), readings.estimate(estimator)
    if quality:
        return names, lights.status, quality_errors(lights, truth)
    present = np.isfinite(readings.basic_counts).any(0)
    channels = np.array(estimator.channels)
    matrix = MatrixMethod.fit(estimator.model.design.without(tuple(channels[~present])), estimator.mode)
    calibration = estimator.calibration
    gains = (
        calibration.for_channels(tuple(channels[present])).gains
        if calibration and calibration.has_colour
        else None
    )
    by_matrix = matrix.spectra(readings.basic_counts[:, present], gains)
    return names, lights.status, colour_errors(lights, by_matrix, truth, camera)


def _names_by_row(readings: ReadingBlock, known: list[str], path: FilePath) -> list[str]:
    for column in readings.carried.values():
        cells = [str(cell).strip() for cell in column]
        if set(cells) <= set(known):
            return cells
        if strays := set(cells) & set(known) and set(cells) - set(known):
            raise InputError(f"{path} has no spectrum named {min(strays)!r}")
    if len(known) not in (1, len(readings)):
        raise InputError(
            f"{path} has {len(known)} spectra for {len(readings)} readings; "
            "add a column to the readings that names each one's spectrum"
        )
    return known * (len(readings) // len(known))
