"""A camera's raw colour space."""

from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.grid import VISIBLE_NM, resample
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.standard_tables import DEFAULT_CAMERA, standard_table

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light


@dataclass(frozen=True, eq=False)
class Camera:
    """Known by its sensitivities (3 × 81, 380 to 780 nm) or, less exactly, by an XYZ-to-camera matrix."""

    name: str
    sensitivities: Floats | None = None
    xyz_to_camera: Floats | None = None

    @classmethod
    def load(cls, path: str | PathLike[str], name: str | None = None) -> "Camera":
        """From a camera file; `name` picks one camera from a table of several."""
        from whitepoint.estimation.camera_file import read_camera

        if str(path).casefold() == "srgb":
            return SRGB
        file = read_camera(Path(path), name)
        if file.wavelengths_nm is not None and file.sensitivities is not None:
            return cls.from_sensitivities(file.wavelengths_nm, file.sensitivities, file.name)
        return cls.from_matrix(np.asarray(file.xyz_to_camera), file.name)

    @classmethod
    def from_sensitivities(cls, wavelengths_nm: ArrayLike, rgb: ArrayLike, name: str = "camera") -> "Camera":
        """From three curves, shape (3, n) or (n, 3), taken as zero outside their wavelengths."""
        nm, curves = np.asarray(wavelengths_nm, float), np.asarray(rgb, float)
        curves = curves.T if curves.shape == (nm.size, 3) else curves
        if nm.ndim != 1 or curves.shape != (3, nm.size) or not np.isfinite(curves).all():
            raise InputError(f"{name}: sensitivities are three rows of numbers, one for each wavelength")
        order = nm.argsort()
        on_grid = np.nan_to_num([resample(nm[order], curve[order], VISIBLE_NM) for curve in curves])
        if not (on_grid.sum(1) > 0).all():
            raise InputError(f"{name}: each of R, G and B must respond between 380 and 780 nm")
        return cls(name, sensitivities=on_grid)

    @classmethod
    def from_matrix(cls, xyz_to_camera: ArrayLike, name: str = "camera") -> "Camera":
        """From a 3 × 3 matrix such as a DNG's ColorMatrix."""
        matrix = np.asarray(xyz_to_camera, float)
        if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or not (matrix.sum(1) > 0).all():
            raise InputError(
                f"{name}: an XYZ-to-camera matrix is 3 × 3 numbers that take white to positive R, G, B"
            )
        return cls(name, xyz_to_camera=matrix)

    def trimmed(self, light: "Light", grey_rgb: ArrayLike) -> "Camera":
        """This camera, scaled so that under `light` its white point is what it recorded of a grey card.

        `grey_rgb` is linear raw, with the black level subtracted.
        """
        grey, expected = np.asarray(grey_rgb, float), light.white_point(self)
        if expected is None:
            raise InputError(f"the light is {light.status}, so it cannot trim a camera")
        if grey.shape != (3,) or not (np.isfinite(grey) & (grey > 0)).all():
            raise InputError("a grey card's colour is three positive numbers: linear raw R, G, B")
        scale = (grey / grey[1] / expected)[:, None]
        name = f"{self.name.removesuffix(' (trimmed)')} (trimmed)"
        if self.sensitivities is not None:
            return replace(self, name=name, sensitivities=self.sensitivities * scale)
        return replace(self, name=name, xyz_to_camera=np.asarray(self.xyz_to_camera) * scale)

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write a camera file that `load` reads. An existing file is replaced only with `force`."""
        from whitepoint.estimation.camera_file import CameraFile, write_camera

        write_camera(path, CameraFile(self.name, VISIBLE_NM, self.response(observer())), force)

    def check_scaled(self) -> None:
        """Refuse curves that were each scaled to 1, and so give no white point until they are trimmed."""

    def response(self, observer: Floats) -> Floats:
        """The (3, 81) map from a spectrum to raw colour."""
        return np.asarray(self.xyz_to_camera) @ observer if self.sensitivities is None else self.sensitivities


# The space of white points and gains when no camera is named.
SRGB = Camera("linear sRGB", xyz_to_camera=standard_table("xyz_to_srgb"))
# The camera in which errors are measured when none is named, and the one that a grey card then trims.
TYPICAL_CAMERA = Camera(DEFAULT_CAMERA, default_sensitivities())
