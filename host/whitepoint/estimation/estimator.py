"""From basic counts to lights."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.chips import CHANNELS, MODES
from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import Calibration, context_size, unit_context
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.fallback import Fallback
from whitepoint.estimation.light import Lights, Origin
from whitepoint.estimation.model import BOUND_DEG, LUX, NOVELTY, XYZ, Model
from whitepoint.estimation.status import ANSWERED, Status
from whitepoint.locations import MODELS
from whitepoint.spectra.grid import LUMENS_PER_WATT, STEP_NM, Floats

# Dark: fewer counts than this in an average channel, over all frames.
LEAST_COUNTS = 6.0
# Without a known exposure (gain × ms × frames), readings are taken to be well exposed.
_ASSUMED_EXPOSURE = 512 * 1000.0
# Subtracting a dark frame leaves small negative counts; below this share of the sum they are no light's.
_LOWEST_SHARE = -0.002
_STATUS_TEXT = f"U{max(map(len, Status))}"


class Estimator:
    """One model, with one unit's calibration or none. Safe to share between threads."""

    def __init__(self, model: Model, calibration: Calibration | None = None) -> None:
        self.model, self.calibration = model, calibration
        self.chip, self.mode, self.channels = model.sensor, model.mode, model.channels
        self.default_camera = Camera(model.colorimetry.camera_name, model.colorimetry.camera_sensitivities)
        self.origin = Origin(model.colorimetry, model.mode, model.tables["error_modes"])
        self._fallback = Fallback(model.tables["response"], model.tables["matrix"])
        self._unit = np.zeros((1, context_size(len(self.channels))), np.float32)
        self._ungain = np.ones(len(self.channels), np.float32)
        if calibration is not None:
            if (calibration.chip, calibration.channels) != (self.chip, self.channels):
                raise CalibrationError(
                    f"{calibration.name} is for an {calibration.chip.upper()}, not this {self.chip.upper()}; calibrate again"
                )
            self._unit[0] = unit_context(
                calibration.shifts_nm, np.array(calibration.stray), calibration.certainty
            )
            self._ungain /= calibration.gains

    @classmethod
    def load(
        cls,
        sensor: str | PathLike[str],
        mode: str | None = None,
        calibration: Calibration | str | PathLike[str] | None = None,
    ) -> "Estimator":
        """A shipped model by its chip's name (scene mode by default), or a model from `whitepoint train`."""
        if mode is not None and mode not in MODES:
            raise InputError(f"unknown mode {mode!r}; choose {' or '.join(MODES)}")
        shipped = isinstance(sensor, str) and sensor.lower() in CHANNELS
        path = MODELS / f"{str(sensor).lower()}-{mode or 'scene'}.onnx" if shipped else Path(sensor)
        if not path.is_file():
            raise InputError(
                f"{str(sensor)!r} is neither a model file nor a sensor ({' or '.join(CHANNELS)})"
            )
        model = Model.load(path)
        if mode not in (None, model.mode):
            raise InputError(f"{path} was trained for {model.mode} mode, not {mode} mode")
        if calibration is not None and not isinstance(calibration, Calibration):
            calibration = Calibration.load(calibration)
        return cls(model, calibration)

    def estimate(
        self,
        basic_counts: ArrayLike,
        *,
        exposure: ArrayLike | None = None,
        trouble: ArrayLike | None = None,
        reading: Any = None,
    ) -> Any:
        """A `Light` for shape (channels,), `Lights` for (n, channels).

        `exposure` is gain × ms × frames, which tells how noisy the counts are. `trouble` is a status found
        upstream, such as "clipped". Either is one value, or one for each row.
        """
        counts = self._as_counts(basic_counts)
        if counts.ndim == 2:
            return self._estimate_rows(counts, exposure, trouble)
        light = self._estimate_rows(counts[None], exposure, trouble)[0]
        light.reading = reading
        return light

    def _as_counts(self, basic_counts: ArrayLike) -> Floats:
        try:
            counts = np.asarray(basic_counts, np.float32)
        except (TypeError, ValueError) as error:
            raise InputError(f"basic counts must be numbers: {error}") from error
        if counts.ndim not in (1, 2) or counts.shape[-1] != len(self.channels):
            raise InputError(
                f"{self.chip.upper()} readings have {len(self.channels)} channels "
                f"({', '.join(self.channels)}), but these have shape {counts.shape}"
            )
        return counts

    def _estimate_rows(
        self, measured: Floats, exposure: ArrayLike | None, trouble: ArrayLike | None
    ) -> Lights:
        counts = measured * self._ungain
        exposure = _ASSUMED_EXPOSURE if exposure is None else np.fmin(exposure, 1e30)
        with np.errstate(all="ignore"):
            total = counts.sum(1)
            mean_counts = total * (exposure / len(self.channels))
            noise = (mean_counts**-0.5).astype(np.float32)[:, None]
            spectrum, summary = self.model.run(counts, self._unit, noise)
            # Anything that is not a number fails these tests too.
            usual = (summary[:, NOVELTY] < 1) & (mean_counts >= LEAST_COUNTS) & (counts.min(1) >= 0)
            status = np.full(len(counts), "ok" if trouble is None else trouble, _STATUS_TEXT)
            if trouble is not None:
                usual &= status == "ok"
            if not usual.all():
                rows = np.flatnonzero(~usual)
                status[rows] = self._name_trouble(
                    counts[rows], mean_counts[rows], summary[rows], status[rows]
                )
                self._answer_unusual(rows, counts, status, spectrum, summary)
        return Lights(
            self.origin, status, spectrum, summary[:, XYZ], summary[:, BOUND_DEG], summary[:, LUX], measured
        )

    @staticmethod
    def _name_trouble(
        counts: Floats, mean_counts: Floats, summary: Floats, upstream: NDArray[np.str_]
    ) -> NDArray[np.str_]:
        tests = {
            Status.INVALID: ~np.isfinite(counts.sum(1)),
            Status.DARK: np.abs(mean_counts) < LEAST_COUNTS,
            Status.IMPOSSIBLE: counts.min(1) < _LOWEST_SHARE * counts.sum(1),
            Status.UNFAMILIAR: ~(summary[:, NOVELTY] < 1),
        }
        found = np.select(list(tests.values()), [status.value for status in tests], "ok")
        return np.where(upstream == "ok", found, upstream)

    def _answer_unusual(
        self,
        rows: NDArray[np.intp],
        counts: Floats,
        status: NDArray[np.str_],
        spectrum: Floats,
        summary: Floats,
    ) -> None:
        """Replace the network's answers for these rows where it has none to give."""
        novel = rows[status[rows] == Status.UNFAMILIAR.value]
        if len(novel):
            irradiance, possible = self._fallback.reconstruct(counts[novel].clip(0).astype(float))
            xyz = irradiance @ self.model.colorimetry.observer.T
            spectrum[novel], summary[novel, XYZ] = irradiance / xyz[:, 1:2], xyz / xyz[:, 1:2]
            summary[novel, LUX] = LUMENS_PER_WATT * STEP_NM * xyz[:, 1]
            summary[novel, BOUND_DEG] = self.model.tables["fallback_bound_deg"]
            status[novel[~(possible & (xyz[:, 1] > 0))]] = Status.IMPOSSIBLE.value
        unanswered = rows[~np.isin(status[rows], ANSWERED)]
        spectrum[unanswered] = summary[unanswered] = np.nan
