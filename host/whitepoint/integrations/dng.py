"""The colour matrices in a DNG's tags."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.integrations.exif import Metadata

# The temperature that stands for each Exif light source code.
ILLUMINANTS_K = {
    **dict.fromkeys((3, 17), 2850),  # tungsten, A
    **dict.fromkeys((1, 4, 9, 18, 20), 5500),  # daylight, flash, fine weather, B, D55
    **dict.fromkeys((10, 19, 21), 6500),  # cloudy, C, D65
    **dict.fromkeys((11, 22), 7500),  # shade, D75
    **dict.fromkeys((2, 14), 4150),  # fluorescent, cool white
    12: 6400,  # daylight fluorescent
    13: 5050,  # day white fluorescent
    15: 3525,  # white fluorescent
    16: 2925,  # warm white fluorescent
    23: 5000,  # D50
    24: 3200,  # studio tungsten
}


@dataclass(frozen=True)
class ColourMatrices:
    """A camera's XYZ-to-raw matrices under one or more lights."""

    temperatures_k: Floats  # rising
    matrices: Floats  # (n, 3, 3)
    calibrations: Floats  # (n, 3, 3): this body's difference from the reference camera
    analogue_gains: Floats  # already in the raw values

    def at(self, temperature_k: float) -> Floats:
        """The XYZ-to-raw matrix for a light: blended in 1/T, and held beyond the ends."""
        weights = [
            np.interp(-1 / temperature_k, -1 / self.temperatures_k, only_one)
            for only_one in np.eye(len(self.matrices))
        ]
        calibration, matrix = (np.tensordot(weights, part, 1) for part in (self.calibrations, self.matrices))
        return np.diag(self.analogue_gains) @ calibration @ matrix


def read_matrices(metadata: Metadata) -> ColourMatrices | None:
    """None for a file that is not a three-colour DNG."""
    gains = metadata.numbers("Image.AnalogBalance")
    # A body's correction belongs to the matrices only when both name the same reference camera.
    calibrated = metadata.text("Image.CameraCalibrationSignature") == metadata.text(
        "Image.ProfileCalibrationSignature"
    )
    found: dict[int, tuple[Floats, Floats]] = {}
    for index in (1, 2, 3):
        matrix = metadata.numbers(f"Image.ColorMatrix{index}")
        correction = metadata.numbers(f"Image.CameraCalibration{index}")
        source = metadata.numbers(f"Image.CalibrationIlluminant{index}")
        temperature_k = ILLUMINANTS_K.get(int(source.sum()))
        # A matrix for an unnamed light cannot be blended, so it serves only as the first.
        if matrix.size == 9 and np.linalg.det(matrix.reshape(3, 3)) and (temperature_k or not found):
            body = correction.reshape(3, 3) if calibrated and correction.size == 9 else np.eye(3)
            found.setdefault(temperature_k or 6500, (matrix.reshape(3, 3), body))
    if not found:
        return None
    temperatures_k = sorted(found)
    matrices, calibrations = np.array([found[key] for key in temperatures_k]).swapaxes(0, 1)
    return ColourMatrices(
        np.array(temperatures_k, float), matrices, calibrations, gains if gains.size == 3 else np.ones(3)
    )
