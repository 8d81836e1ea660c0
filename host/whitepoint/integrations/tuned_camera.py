"""A Raspberry Pi camera as its tuning file describes it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.tuning_file import Tuning, read_tuning
from whitepoint.integrations.temperature import SRGB, adaptation, temperature_and_tint, xy_at
from whitepoint.textio.text import FilePath


@dataclass(frozen=True)
class TunedCamera:
    """A tuning's curve gives grey's raw colour on the Planckian locus, and its matrices off it."""

    tuning: Tuning

    @classmethod
    def load(cls, source: FilePath | Mapping[str, Any]) -> "TunedCamera":
        """From a tuning file, or what `Picamera2.load_tuning_file` returns."""
        return cls(read_tuning(source))

    def at(self, light: Light) -> Camera:
        """The camera for lights near this one."""
        if light.xy is None:
            raise InputError(f"the light is {light.status}, so it has no white point")
        tuning = self.tuning
        # Past the curve's ends, the last matrix carries the rest of the way.
        temperature_k = float(np.clip(temperature_and_tint(light.xy)[0], *tuning.curve_k[[0, -1]]))
        grey = _blend(temperature_k, tuning.curve_k, tuning.curve_rgb)
        to_srgb = _blend(temperature_k, tuning.matrices_k, tuning.matrices)
        xyz_to_srgb = SRGB.matrix_XYZ_to_RGB @ adaptation(xy_at(temperature_k), SRGB.whitepoint)
        return Camera(
            "Raspberry Pi tuning", xyz_to_camera=np.diag(grey) @ np.linalg.solve(to_srgb, xyz_to_srgb)
        )

    def trimmed(self, light: Light, grey_rgb: ArrayLike) -> "TunedCamera":
        """As `Camera.trimmed`: the whole curve, scaled to pass through one grey card's linear raw colour."""
        camera = self.at(light)
        scale = np.divide(
            np.array(light.gains(camera)), np.array(light.gains(camera.trimmed(light, grey_rgb)))
        )
        return TunedCamera(replace(self.tuning, curve_rgb=self.tuning.curve_rgb * scale))


def _blend(temperature_k: float, temperatures_k: Floats, entries: Floats) -> Floats:
    """Linear in kelvin and held beyond the ends, as in libcamera."""
    return np.apply_along_axis(lambda column: np.interp(temperature_k, temperatures_k, column), 0, entries)
