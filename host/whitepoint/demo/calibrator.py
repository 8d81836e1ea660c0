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
        self._board_id = instrument.sensor.board.identity.board_id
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
        calibration = calibrate(self._instrument.sensor.board.chip, captures)
        self._instrument.set_calibration(calibration)
        self._captures, self.would_replace = captures, False
        if not self._stores:
            return calibration.report()
        return [*calibration.report(), f"stored in {calibration_store.save(self._board_id, calibration)}"]

    def clear(self) -> list[str]:
        self._instrument.set_calibration(None)
        self._captures, self.would_replace = [], self._has_stored()
        kept = " The stored one is kept for the next run." if self.would_replace else ""
        return [f"No calibration is in use.{kept}"]

    def _has_stored(self) -> bool:
        try:
            return self._stores and bool(
                calibration_store.load(self._board_id, self._instrument.sensor.board.chip)
            )
        except InputError:  # damaged, or from a later version
            return True

    def _measure(self) -> Floats:
        instrument = self._instrument
        instrument.check_not_recording()
        instrument.face("incident")
        try:
            revision = instrument.revision
            samples = [instrument.next_sample() for _ in range(1 + READINGS)][1:]  # the first began too early
        finally:
            instrument.face(instrument.sensor.estimator.mode)
        if any(sample.revision != revision for sample in samples):
            raise CalibrationError("the studio changed during the measurement; try again")
        for sample in samples:
            if sample.light.status in ("dark", "clipped", "unsteady"):
                raise CalibrationError(f"a reading was {sample.light.status}; use a steady, moderate light")
        return np.array([sample.light.reading.basic_counts for sample in samples])
