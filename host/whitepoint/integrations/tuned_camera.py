"""A Raspberry Pi camera that keeps exactly to its tuning file's curve."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.tuning_file import Tuning, read_tuning
from whitepoint.integrations.given_light import light_at
from whitepoint.integrations.temperature import temperature_and_tint, xy_at
from whitepoint.textio.text import FilePath


@dataclass(frozen=True)
class TunedCamera:
    """On the Planckian locus, grey is what the tuning's curve says. Fitted sensitivities give the rest."""

    tuning: Tuning

    @classmethod
    def load(cls, source: FilePath | Mapping[str, Any]) -> "TunedCamera":
        """From a tuning file, or what `Picamera2.load_tuning_file` returns."""
        return cls(read_tuning(source))

    def at(self, light: Light) -> Camera:
        """The camera for lights near this one."""
        if light.xy is None:
            raise InputError(f"the light is {light.status}, so it has no white point")
        temperature_k = np.nan_to_num(temperature_and_tint(light.xy)[0], nan=np.inf)
        return self._fitted.scaled(
            [np.interp(temperature_k, self.tuning.curve_k, each) for each in self._misfits.T]
        )

    def trimmed(self, light: Light, grey_rgb: ArrayLike) -> "TunedCamera":
        """As `Camera.trimmed`: the whole curve, scaled to pass through one grey card's linear raw colour."""
        camera = self.at(light)
        scale = np.array(light.gains(camera)) / np.array(light.gains(camera.trimmed(light, grey_rgb)))
        return TunedCamera(replace(self.tuning, curve_rgb=self.tuning.curve_rgb * scale))

    @cached_property
    def _fitted(self) -> Camera:
        return self.tuning.camera("Raspberry Pi tuning")

    @cached_property
    def _misfits(self) -> Floats:
        """For each point of the curve, the factors that make the fitted camera pass through it."""
        fitted = [
            light_at(xy_at(temperature_k)).white_point(self._fitted) for temperature_k in self.tuning.curve_k
        ]
        return self.tuning.curve_rgb / np.array(fitted)
