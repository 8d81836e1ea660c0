"""What a raw photograph says of its camera. Needs the photos extra."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import rawpy

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.camera_curves import fit_curves, matrix_responses, reference_light
from whitepoint.estimation.camera_matrix import is_like_a_camera
from whitepoint.spectra.observer import observer
from whitepoint.textio.exif import Metadata, read_metadata

# The temperature that stands for each Exif light source code.
_ILLUMINANTS_K = {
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
_DAYLIGHT_K = 6500  # of LibRaw's matrices, and of a DNG's matrix for an unnamed light
_libraw_matrices: dict[str, Floats] = {}


@dataclass(frozen=True)
class ColourMatrices:
    """A camera's XYZ-to-raw matrices under one or more lights, as the DNG specification has them."""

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

    def camera(self, name: str) -> Camera:
        """Curves that agree with all the matrices. Files with the same matrices share one `Camera`."""
        known = tuple((k, tuple(self.at(k).flat)) for k in self.temperatures_k[::-1])
        return _camera(name, known, is_like_a_camera(self.matrices[-1]))


@lru_cache(maxsize=64)
def _camera(name: str, known: tuple[tuple[float, tuple[float, ...]], ...], is_usual: bool) -> Camera:
    matrices = {temperature_k: np.reshape(numbers, (3, 3)) for temperature_k, numbers in known}
    evidence = [matrix_responses(matrix, reference_light(k)) for k, matrix in matrices.items()]
    if not all((each.rgb[0] > 0).all() for each in evidence):
        raise InputError("has a damaged colour matrix")
    # Typical curves say nothing of a Foveon sensor, or of a DNG that is already in a colour space.
    return Camera(name, fit_curves(evidence, None if is_usual else matrices[known[0][0]] @ observer()))


@contextmanager
def open_raw(path: Path) -> Iterator[rawpy.RawPy]:
    """Read a raw file's header; the pixels are decoded on demand."""
    try:
        with path.open("rb"), rawpy.RawPy() as raw:  # the system says better why a file will not open
            raw.open_file(str(path))
            yield raw
    except rawpy.LibRawError:
        raise InputError("is damaged, or in a raw format that LibRaw does not read") from None
    except UnicodeEncodeError:
        raise InputError("has a name that is not UTF-8, which LibRaw cannot open; rename it") from None


def read_raw_camera(path: Path) -> Camera:
    """The camera that took this photograph."""
    metadata = read_metadata(path)
    try:
        with open_raw(path) as raw:
            if (matrices := read_matrices(raw, metadata)) is None:
                raise InputError("has no colour matrix for red, green and blue that LibRaw knows")
        return matrices.camera(metadata.camera_name or path.stem)
    except InputError as error:
        raise InputError(f"{path} {error}") from None


def read_matrices(raw: rawpy.RawPy, metadata: Metadata) -> ColourMatrices | None:
    """A DNG's own matrices, or else LibRaw's for the model. None if there are neither."""
    found = _dng_matrices(metadata)
    if not found and (matrix := _libraw_matrix(raw, metadata.camera_name)).any():
        found = {_DAYLIGHT_K: (matrix, np.eye(3))}
    if not found:
        return None
    temperatures_k, gains = sorted(found), metadata.numbers("Image.AnalogBalance")
    matrices, calibrations = np.array([found[key] for key in temperatures_k]).swapaxes(0, 1)
    return ColourMatrices(
        np.array(temperatures_k, float), matrices, calibrations, gains if gains.size == 3 else np.ones(3)
    )


def _libraw_matrix(raw: rawpy.RawPy, model: str) -> Floats:
    """Zeros if LibRaw has none. It is kept for each model, as rawpy decodes the whole picture to give it."""
    if (matrix := _libraw_matrices.get(model)) is None or not model:
        matrix = _libraw_matrices[model] = raw.rgb_xyz_matrix[:3].astype(float) * (raw.color_desc == b"RGBG")
    return matrix


def _dng_matrices(metadata: Metadata) -> dict[int, tuple[Floats, Floats]]:
    """By temperature, the model's matrix and this body's correction to it."""
    # A body's correction belongs to the matrices only when both name the same reference camera.
    calibrated = metadata.text("Image.CameraCalibrationSignature") == metadata.text(
        "Image.ProfileCalibrationSignature"
    )
    found: dict[int, tuple[Floats, Floats]] = {}
    for index in (1, 2, 3):
        matrix = metadata.numbers(f"Image.ColorMatrix{index}")
        correction = metadata.numbers(f"Image.CameraCalibration{index}")
        source = metadata.numbers(f"Image.CalibrationIlluminant{index}")
        temperature_k = _ILLUMINANTS_K.get(int(source.sum()))
        # A matrix for an unnamed light cannot be blended, so it serves only as the first.
        if matrix.size == 9 and np.linalg.det(matrix.reshape(3, 3)) and (temperature_k or not found):
            body = correction.reshape(3, 3) if calibrated and correction.size == 9 else np.eye(3)
            found.setdefault(temperature_k or _DAYLIGHT_K, (matrix.reshape(3, 3), body))
    return found
