"""Estimates as rows: the columns of `read`, `stream`, `estimate` and the live page's export."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.textio.output import RowWriter, local_time_text
from whitepoint.textio.tables import name_key

if TYPE_CHECKING:
    from whitepoint.estimation.camera import Camera
    from whitepoint.estimation.estimator import Estimator
    from whitepoint.estimation.light import Light, Lights

LEVEL_NAMES = {"incident": "lux", "scene": "reflected_lux"}
_SPECTRUM_NAMES = [f"estimated_{nm:g}nm" for nm in VISIBLE_NM]
_NUMBER_FORMATS: dict[str, str | int] = {
    **dict.fromkeys(_SPECTRUM_NAMES, 8),
    **dict.fromkeys(["x", "y", "duv", "r", "g", "b", "red_gain", "blue_gain"], 5),
    **dict.fromkeys(LEVEL_NAMES.values(), 3),
    "cct_k": "%.0f",
    "uncertainty_deg": 3,
}
_TABLE_NUMBER_FORMATS = {
    **_NUMBER_FORMATS,
    **dict.fromkeys(["x", "y", "r", "g", "b", "red_gain", "blue_gain"], "%.4f"),
    **dict.fromkeys(_SPECTRUM_NAMES, "%.5f"),
    "duv": "%+.4f",
    **dict.fromkeys(LEVEL_NAMES.values(), "%.1f"),
    "uncertainty_deg": "%.1f",
}


@dataclass(frozen=True)
class Setup:
    """What a set of estimates was made with."""

    estimator: "Estimator"
    camera: "Camera | None" = None
    simulated: bool | None = None  # None when a table of readings does not say

    @property
    def camera_name(self) -> str:
        return self.camera.name if self.camera else "linear sRGB"

    @property
    def calibration_name(self) -> str:
        return self.estimator.calibration.name if self.estimator.calibration else "uncalibrated"

    def describe(self) -> str:
        return f"{self.describe_sensor()}, camera {self.camera_name}"

    def describe_sensor(self) -> str:
        board = "Simulated " if self.simulated else ""
        calibration = f"{'calibration ' if self.estimator.calibration else ''}{self.calibration_name}"
        return f"{board}{self.estimator.chip.upper()}, {self.estimator.mode} mode, {calibration}"


class EstimateWriter:
    """Writes one row for each estimate. In CSV and JSON, each row also names its set-up."""

    def __init__(self, stream: TextIO, style: str, setup: Setup, with_spectrum: bool = False) -> None:
        self._rows = RowWriter(stream, style, _TABLE_NUMBER_FORMATS if style == "table" else _NUMBER_FORMATS)
        self._setup, self._with_spectrum = setup, with_spectrum
        self._labels: dict[str, object] = {}
        if style != "table":
            self._labels = {
                "mode": setup.estimator.mode,
                "camera": setup.camera_name,
                "calibration": setup.calibration_name,
            }
            if setup.simulated is not None:
                self._labels["simulated"] = setup.simulated

    def write(self, light: "Light") -> None:
        """One estimate, with the time and flicker of its reading if it has one."""
        row = self._columns(light)
        if (reading := light.reading) is not None:
            row = {"time": local_time_text(reading.time), **row, "flicker_hz": reading.flicker_hz}
        self._rows.write(row)

    def write_batch(self, lights: "Lights", carried: Mapping[str, Any], level_known: bool = True) -> None:
        """Estimates after columns of the user's own, which get the prefix input_ where a name is taken."""
        ours = self._columns(lights)
        if not level_known:
            ours[LEVEL_NAMES[lights.mode]] = None
        theirs: dict[str, Any] = {}
        for name, column in carried.items():
            if name_key(name) in ours:
                while name_key(name) in ours or name in carried or name in theirs:
                    name = f"input_{name}"
            theirs[name] = column
        self._rows.write(theirs | ours)

    def _columns(self, light: "Light | Lights") -> dict[str, Any]:
        camera = self._setup.camera
        x, y = _parts(light.xy, 2)
        r, g, b = _parts(light.white_point(camera), 3)
        columns = {
            "x": x,
            "y": y,
            "cct_k": light.cct_k,
            "duv": light.duv,
            "r": r,
            "g": g,
            "b": b,
            "uncertainty_deg": light.uncertainty_in(camera),
            "status": light.status,
            LEVEL_NAMES[light.mode]: light.lux_at_sensor,
            "red_gain": 1 / r,
            "blue_gain": 1 / b,
            **self._labels,
        }
        if self._with_spectrum:
            columns.update(zip(_SPECTRUM_NAMES, _parts(light.spectrum, len(VISIBLE_NM)), strict=True))
        return columns


def _parts(values: Any, count: int) -> Any:
    """The components of one light's tuple or of a batch's array; NaN when there is no answer."""
    if values is None:
        return [np.nan] * count
    return values.T if isinstance(values, np.ndarray) else values
