"""From basic counts to lights."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, MODES
from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import Calibration, context_size, unit_context
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.fallback import Fallback
from whitepoint.estimation.light import Light, Lights, ModelInfo
from whitepoint.estimation.model import BOUND_DEG, LUX, NOVELTY, Model, conditions_of
from whitepoint.estimation.status import ANSWERED, Status
from whitepoint.locations import MODELS
from whitepoint.spectra.grid import LUMENS_PER_WATT, STEP_NM
from whitepoint.spectra.observer import observer

# Dark: fewer counts than this in an average channel, over all frames.
LEAST_COUNTS = 6.0
_NOISY_COUNTS = 40.0  # below this, noise alone can make a reading that no light gives
MOST_VIEWS = 6  # more would not help: the views from one place have much in common
# Without a known exposure (gain × ms × frames), a reading is dark if it would be so at this one.
# Otherwise it is taken to be well exposed, so that its scale has no effect on its colour.
_LONG_EXPOSURE = 512 * 1000.0
_WELL_EXPOSED_COUNTS = 10_000.0
# Subtracting a dark frame leaves small negative counts; below this share of the sum they are no light's.
_LOWEST_SHARE = -0.002
_STATUS_TEXT = f"U{max(map(len, Status))}"


class Estimator:
    """One model, with one unit's calibration or none. Safe to share between threads."""

    def __init__(self, model: Model, calibration: Calibration | None = None) -> None:
        self.model, self.calibration = model, calibration
        self.chip, self.mode, self.channels = model.sensor, model.mode, model.channels
        self.default_camera = TYPICAL_CAMERA
        self.model_info = ModelInfo(model.mode, model.tables["error_modes"])
        self._fallback = Fallback(model.tables["response"], model.tables["matrix"])
        self._unit = np.zeros((1, context_size(len(self.channels))), np.float32)
        self._ungain = np.ones(len(self.channels), np.float32)
        if calibration is not None:
            if (calibration.chip, calibration.channels) != (self.chip, self.channels):
                raise CalibrationError(
                    f"{calibration.name} is for an {calibration.chip.upper()}, "
                    f"not this {self.chip.upper()}; calibrate again"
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
        views: float = 1.0,
        reading: Any = None,
    ) -> Any:
        """A `Light` for shape (channels,), `Lights` for (n, channels).

        `exposure` is gain × ms × frames, which tells how noisy the counts are. `trouble` is a status found
        upstream, such as "clipped". Either is one value, or one for each row. `views` is how many unlike
        views of a scene, under one light, the counts are the mean of.
        """
        measured = self._as_counts(basic_counts)
        views = min(max(views, 1), MOST_VIEWS)
        if measured.ndim == 2:
            return self._estimate_rows(measured, exposure, trouble, views)
        light = None if trouble not in (None, "ok") else self._estimate_usual(measured, exposure, views)
        light = light or self._estimate_rows(measured[None], exposure, trouble, views)[0]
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

    def _estimate_usual(self, measured: Floats, exposure: Any, views: float) -> Light | None:
        """One untroubled reading, in plain floats: on a single row, numpy is mostly overhead."""
        counts = measured * self._ungain
        values = counts.tolist()
        mean_counts = sum(values) / len(values) * (_LONG_EXPOSURE if exposure is None else exposure)
        if not _is_measurable(mean_counts, min(values)):
            return None
        conditions = conditions_of(1, _WELL_EXPOSED_COUNTS if exposure is None else mean_counts, views)
        spectrum, summary = self.model.run(counts[None], self._unit, conditions)
        *_, bound_deg, lux, novelty = summary[0].tolist()
        return (
            Light(self.model_info, Status.OK, spectrum[0], bound_deg, lux, measured) if novelty < 1 else None
        )

    def _estimate_rows(self, measured: Floats, exposure: Any, trouble: Any, views: float) -> Lights:
        for name, given in (("exposure", exposure), ("trouble", trouble)):
            if np.shape(given) not in ((), (len(measured),)):
                raise InputError(f"{name} is one value, or one for each of the {len(measured)} readings")
        status = np.full(len(measured), "ok" if trouble is None else trouble, _STATUS_TEXT)
        with np.errstate(all="ignore"):
            counts = measured * self._ungain
            exposure = np.asarray(exposure, float)
            mean_counts = counts.mean(1) * np.nan_to_num(exposure, nan=_LONG_EXPOSURE)
            conditions = conditions_of(
                len(counts), np.where(np.isnan(exposure), _WELL_EXPOSED_COUNTS, mean_counts), views
            )
            spectrum, summary = self.model.run(counts, self._unit, conditions)
            familiar = summary[:, NOVELTY] < 1
            rows = np.flatnonzero(~(familiar & _is_measurable(mean_counts, counts.min(1)) & (status == "ok")))
            if len(rows):
                found = _name_trouble(counts[rows], mean_counts[rows], familiar[rows])
                status[rows] = np.where(status[rows] == "ok", found, status[rows])
                novel = rows[status[rows] == Status.UNFAMILIAR.value]
                spectrum[novel], summary[novel], status[novel] = self._reconstruct(
                    counts[novel], mean_counts[novel]
                )
                unanswered = rows[~np.isin(status[rows], ANSWERED)]
                spectrum[unanswered] = summary[unanswered] = np.nan
        return Lights(
            self.model_info,
            status,
            spectrum,
            summary[:, BOUND_DEG],
            summary[:, LUX],
            measured,
        )

    def _reconstruct(self, counts: Floats, mean_counts: Floats) -> tuple[Floats, Floats, NDArray[np.str_]]:
        """The spectrum, summary and status of unfamiliar readings."""
        irradiance, possible = self._fallback.reconstruct(counts.clip(0).astype(float))
        xyz = irradiance @ observer().T
        y = xyz[:, 1:2]
        bound_deg = np.full_like(y, self.model.tables["fallback_bound_deg"][0])
        summary = np.hstack([xyz / y, bound_deg, LUMENS_PER_WATT * STEP_NM * y, np.ones_like(y)])
        unexplained = np.where(mean_counts < _NOISY_COUNTS, Status.DARK.value, Status.IMPOSSIBLE.value)
        return (
            irradiance / y,
            summary,
            np.where(possible & (y[:, 0] > 0), Status.UNFAMILIAR.value, unexplained),
        )


def _is_measurable(mean_counts: Any, lowest: Any) -> Any:
    """Anything that is not a number fails too."""
    return (mean_counts >= LEAST_COUNTS) & (lowest >= 0)


def _name_trouble(counts: Floats, mean_counts: Floats, familiar: NDArray[np.bool_]) -> NDArray[np.str_]:
    tests = {
        Status.INVALID: ~np.isfinite(counts.sum(1)),
        Status.DARK: np.abs(mean_counts) < LEAST_COUNTS,
        Status.IMPOSSIBLE: counts.min(1) < _LOWEST_SHARE * counts.sum(1),
        Status.UNFAMILIAR: ~familiar,
    }
    return np.select(list(tests.values()), [status.value for status in tests], "ok")
