"""Estimates as rows: the columns of `read`, `stream`, `estimate` and the live page's export."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TextIO

from whitepoint.estimation.camera import SRGB, Camera
from whitepoint.estimation.light import Light, Lights
from whitepoint.formats.quantities import flicker_columns, numbers, quantities, with_spreads
from whitepoint.textio.output import RowWriter, local_time_text
from whitepoint.textio.tables import name_key

if TYPE_CHECKING:
    from whitepoint.estimation.estimator import Estimator

# Scripts may take these by position, so they lead in this order. Every other column follows them.
_LEADING = "x y cct_k duv r g b uncertainty_deg status lux reflected_lux red_gain blue_gain".split()  # noqa: SIM905


@dataclass(frozen=True)
class Setup:
    """What a set of estimates was made with."""

    estimator: "Estimator"
    camera: Camera | None = None
    simulated: bool | None = None  # None when a table of readings does not say

    @property
    def camera_name(self) -> str:
        return (self.camera or SRGB).name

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

    def __init__(self, stream: TextIO, style: str, setup: Setup, extras: Collection[str] = ()) -> None:
        """`extras` are groups of `quantities` to add to the usual ones."""
        self._camera, self._quantities = setup.camera, with_spreads(quantities(setup.estimator.mode, extras))
        self._for_people = style == "table"
        number_formats = {
            # Levels are shown to three digits, which printf would give as 1.03e+03.
            name: quantity.shown if self._for_people and not quantity.is_level else quantity.stored
            for quantity in self._quantities
            for name in quantity.names
        }
        self._rows = RowWriter(stream, style, number_formats)
        self._labels: dict[str, object] = {}
        if not self._for_people:
            self._labels = {
                "mode": setup.estimator.mode,
                "camera": setup.camera_name,
                "calibration": setup.calibration_name,
            }
            if setup.simulated is not None:
                self._labels["simulated"] = setup.simulated

    def write(self, light: Light, more: Mapping[str, Any] | None = None) -> None:
        """One estimate, with the time and flicker of its reading if it has one, and then `more` columns."""
        row = self._columns(light)
        if (reading := light.reading) is not None:
            flicker = {"flicker": reading.flicker_text} if self._for_people else flicker_columns(reading)
            row = {"time": local_time_text(reading.time), **row, **flicker}
        self._rows.write({**row, **(more or {})})

    def write_batch(self, lights: Lights, carried: Mapping[str, Any], level_known: bool = True) -> None:
        """Estimates after columns of the user's own, which get the prefix input_ where a name is taken.

        Without `level_known`, the counts have no known scale, so the level is not even relative.
        """
        ours = self._columns(lights, level_known)
        theirs: dict[str, Any] = {}
        for name, column in carried.items():
            if name_key(name) in ours:
                while name_key(name) in ours or name in carried or name in theirs:
                    name = f"input_{name}"
            theirs[name] = column
        self._rows.write(theirs | ours)

    def _columns(self, light: Light | Lights, level_known: bool = True) -> dict[str, Any]:
        columns: dict[str, Any] = {"status": light.status}
        for quantity in self._quantities:
            columns |= numbers(quantity, light, self._camera)
        scale = "calibrated" if light.level_calibrated else "relative"
        leading = {name: columns[name] for name in _LEADING if name in columns}
        return leading | columns | {"level_scale": scale if level_known else None} | self._labels
