"""Calibration from the page: measure reference lights one after another, and fit them together."""

from typing import TYPE_CHECKING

import numpy as np

from whitepoint import calibration_store
from whitepoint.arrays import Floats
from whitepoint.demo.instrument import Instrument
from whitepoint.errors import CalibrationError, InputError

if TYPE_CHECKING:
    from whitepoint.spectra.references import Reference

READINGS = 6


class Calibrator:
    def __init__(self, instrument: Instrument) -> None:
        self._instrument = instrument
        self._board_id = instrument.sensor.board_id
        self._stores = instrument.studio is None
        self._captures: list[tuple[Floats, Reference]] = []
        # Whether a stored calibration is at stake that the present captures did not make.
        self.would_replace = self._has_stored()

    def add(self, reference: "Reference", replace: bool = False) -> list[str]:
        """Measure the light that the sensor faces, fit the unit, and report."""
        from whitepoint.calibrating import calibrate  # brings in scipy

        if self.would_replace and not replace:
            raise InputError("this board has a stored calibration; tick the box to replace it")
        captures = [*self._captures, (self._measure(), reference)]
        calibration = calibrate(self._instrument.sensor.chip, captures)
        report = calibration.report()
        with self._instrument.changing():
            self._instrument.check_not_recording()
            if self._stores:  # first, so that a failure to store it changes nothing
                report.append(f"stored in {calibration_store.save(self._board_id, calibration)}")
            self._instrument.set_calibration("stored" if self._stores else calibration)
            self._captures, self.would_replace = captures, False
        return report

    def clear(self) -> list[str]:
        self._instrument.set_calibration(None)
        self._captures, self.would_replace = [], self._has_stored()
        kept = " The stored one is kept for the next run." if self.would_replace else ""
        return [f"No calibration is in use.{kept}"]

    def _has_stored(self) -> bool:
        try:
            return self._stores and bool(calibration_store.load(self._board_id, self._instrument.sensor.chip))
        except InputError:  # damaged, or from a later version
            return True

    def _measure(self) -> Floats:
        from whitepoint.calibrating import usable_counts

        instrument = self._instrument
        instrument.check_not_recording()
        instrument.face("incident")
        try:
            revision = instrument.revision
            samples = [instrument.next_sample() for _ in range(1 + READINGS)][1:]  # the first began too early
        finally:
            instrument.face(instrument.mode)
        if any(sample.revision != revision for sample in samples):
            raise CalibrationError("the studio changed during the measurement; try again")
        return usable_counts(
            np.array([sample.reading.basic_counts for sample in samples]),
            np.array([sample.reading.exposure for sample in samples], float),
            np.array([sample.reading.trouble or "ok" for sample in samples]),
        )
