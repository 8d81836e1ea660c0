"""A camera's raw colour space."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera_matrix import check_matrix, is_colour_space
from whitepoint.spectra.grid import VISIBLE_NM, resample
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.standard_tables import DEFAULT_CAMERA, standard_table

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light
    from whitepoint.textio.text import FilePath

TRIMMED = " (trimmed)"  # ends the name of a camera whose channels were scaled to measurements


@dataclass(frozen=True, eq=False)
class Camera:
    """A camera's spectral sensitivities, or a colorimetric space. Make one with `load` or `from_...`."""

    name: str
    sensitivities: Floats | None = None  # (3, 81), per watt from 380 to 780 nm
    xyz_to_camera: Floats | None = None  # in place of curves, for a space that it defines exactly
    needs_grey_card: bool = False  # its curves were each scaled to 1, so it gives no white until trimmed

    @classmethod
    def load(cls, path: "FilePath", name: str | None = None) -> "Camera":
        """From curves, a matrix, a raw photograph, a Pi tuning file or a chart's patch values; or "srgb".

        `name` picks one camera from a table of several, or gives the light that was on a chart.
        """
        from whitepoint.estimation.camera_file import read_camera

        return SRGB if str(path).casefold() == "srgb" else read_camera(path, name)

    @classmethod
    def from_sensitivities(cls, wavelengths_nm: ArrayLike, rgb: ArrayLike, name: str = "camera") -> "Camera":
        """From three curves on one scale, shape (3, n) or (n, 3), taken as zero outside their wavelengths."""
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
        """From a 3 × 3 daylight matrix, such as a DNG's ColorMatrix2, to which typical curves are bent.

        A colorimetric space's matrix, such as sRGB's, is used exactly. One that no camera has is refused.
        """
        from whitepoint.estimation.camera_curves import fit_curves, matrix_responses, reference_light

        matrix = np.asarray(xyz_to_camera, float)
        check_matrix(matrix, name)
        if is_colour_space(matrix):
            return cls(name, xyz_to_camera=matrix)
        return cls(name, fit_curves([matrix_responses(matrix, reference_light(6504))]))

    @classmethod
    def from_chart(cls, patches: ArrayLike, light: "Light", name: str = "camera") -> "Camera":
        """From a ColorChecker shot under `light`: 24 rows of linear raw R, G, B, dark skin to black."""
        from whitepoint.estimation.camera_chart import curves_from_chart

        if light.spectrum is None:
            raise InputError(f"the light is {light.status}, so it cannot describe a camera")
        return cls(name, curves_from_chart(np.asarray(patches, float), light.spectrum, name))

    def trimmed(self, light: "Light", grey_rgb: ArrayLike) -> "Camera":
        """This camera, scaled so that under `light` its white point is what it recorded of a grey card.

        `grey_rgb` is linear raw, with the black level subtracted.
        """
        camera = replace(self, name=self.name.removesuffix(TRIMMED) + TRIMMED, needs_grey_card=False)
        grey, expected = np.asarray(grey_rgb, float), light.white_point(camera)
        if expected is None:
            raise InputError(f"the light is {light.status}, so it cannot trim a camera")
        if grey.shape != (3,) or not (np.isfinite(grey) & (grey > 0)).all():
            raise InputError("a grey card's colour is three positive numbers: linear raw R, G, B")
        return camera.scaled(grey / grey[1] / expected)

    def scaled(self, factors: ArrayLike) -> "Camera":
        """This camera with its red, green and blue multiplied by three factors."""
        scale = np.asarray(factors, float)[:, None]
        if self.sensitivities is not None:
            return replace(self, sensitivities=self.sensitivities * scale)
        return replace(self, xyz_to_camera=np.asarray(self.xyz_to_camera) * scale)

    def save(self, path: "FilePath", force: bool = False) -> None:
        """Write the curves as rawtoaces JSON. An existing file is replaced only with `force`."""
        from whitepoint.estimation.camera_file import write_camera

        write_camera(path, self, force)

    def check_scaled(self) -> None:
        """Refuse a camera that `needs_grey_card`."""
        if self.needs_grey_card:
            raise InputError(
                f"{self.name}: the curves are each scaled to the same peak, which loses the camera's white; "
                "trim them to a grey card, with `whitepoint read --grey-card R,G,B --save-camera FILE`"
            )

    def response(self, observer: Floats) -> Floats:
        """The (3, 81) map from a spectrum to raw colour."""
        self.check_scaled()
        return np.asarray(self.xyz_to_camera) @ observer if self.sensitivities is None else self.sensitivities


# The space of white points and gains when no camera is named.
SRGB = Camera("linear sRGB", xyz_to_camera=standard_table("xyz_to_srgb"))
# The camera in which errors are measured when none is named, and the one that a grey card then trims.
TYPICAL_CAMERA = Camera(DEFAULT_CAMERA, default_sensitivities())
