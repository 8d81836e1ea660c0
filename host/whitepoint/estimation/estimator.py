"""From basic counts to lights."""

import logging
from dataclasses import fields
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, MODES, optional_channels
from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import Calibration, unit_input, unit_input_v1
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.fallback import Fallback
from whitepoint.estimation.light import Light, Lights, ModelInfo
from whitepoint.estimation.model import Model, Outputs, conditions_of
from whitepoint.estimation.status import ANSWERED, Status
from whitepoint.locations import MODELS
from whitepoint.spectra.grid import LUMENS_PER_WATT, STEP_NM
from whitepoint.spectra.observer import observer

if TYPE_CHECKING:
    from collections.abc import Sequence

    from whitepoint.device.reading import Reading

_log = logging.getLogger("whitepoint")

LEAST_COUNTS = 6.0  # in an average channel, over all frames; less is dark
_NOISY_COUNTS = 40.0  # below this, noise alone can make a reading that no light gives
MOST_VIEWS = 10  # more would not help: the views from one place have much in common
# Without a known exposure (gain × ms × frames), a reading is dark if it would be so at this one.
# Otherwise it is taken to be well exposed, so that its scale has no effect on its colour.
_LONG_EXPOSURE = 512 * 1000.0
_WELL_EXPOSED_COUNTS = 10_000.0
# Subtracting a dark frame leaves small negative counts; below this share of the sum they are no light's.
_LOWEST_SHARE = -0.002
# An eighth of a candle's power up to 1050 nm is visible. A glowing body has this little below 1750 K.
_LEAST_VISIBLE_SHARE = 0.095
# Without Clear in each pass, neither a change of light nor an overloaded chip shows, so the bound is widened.
_REDUCED_MARGIN = 1.2
_STATUS_TEXT = f"U{max(map(len, Status))}"


def shipped_model_name(chip: str, mode: str, reduced: bool = False) -> str:
    """A `reduced` model does without the chip's optional channels."""
    return f"{chip}-{mode}{'-reduced' if reduced else ''}.onnx"


class Estimator:
    """One model, with one unit's calibration or none. Safe to share between threads."""

    default_camera = TYPICAL_CAMERA

    def __init__(self, model: Model, calibration: Calibration | None = None) -> None:
        self.model, self.calibration = model, calibration
        self.chip, self.mode, self.channels = model.sensor, model.mode, model.channels
        level_calibrated = calibration is not None and calibration.level_calibrated
        self.model_info = ModelInfo(model.mode, model.tables["error_modes"], level_calibrated)
        self._fallback = Fallback(model.tables["response"], model.tables["matrix"])
        self._gains, self._unit = _calibration_inputs(model, calibration)
        self._optional = np.isin(self.channels, optional_channels(self.chip))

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
        shipped = isinstance(sensor, str) and sensor.lower() in CHIPS
        path = MODELS / shipped_model_name(str(sensor).lower(), mode or "scene") if shipped else Path(sensor)
        if not path.is_file():
            raise InputError(f"{str(sensor)!r} is neither a model file nor a sensor ({', '.join(CHIPS)})")
        model = Model.load(path)
        if mode not in (None, model.mode):
            raise InputError(f"{path} was trained for {model.mode} mode, not {mode} mode")
        if calibration is not None and not isinstance(calibration, Calibration):
            calibration = Calibration.load(calibration)
        _log.debug("Model %s; %s", path, calibration.name if calibration else "uncalibrated")
        return cls(model, calibration)

    @overload
    def estimate(
        self,
        basic_counts: "np.ndarray[tuple[int], Any] | Sequence[float]",
        *,
        exposure: float | None = None,
        trouble: str | None = None,
        views: float = 1.0,
        reading: "Reading | None" = None,
    ) -> Light: ...
    @overload
    def estimate(
        self,
        basic_counts: "np.ndarray[tuple[int, int], Any] | Sequence[ArrayLike]",
        *,
        exposure: ArrayLike | None = None,
        trouble: ArrayLike | None = None,
        views: float = 1.0,
        reading: None = None,
    ) -> Lights: ...
    def estimate(
        self,
        basic_counts: "ArrayLike | Sequence[ArrayLike]",
        *,
        exposure: ArrayLike | None = None,
        trouble: ArrayLike | None = None,
        views: float = 1.0,
        reading: "Reading | None" = None,
    ) -> Light | Lights:
        """A `Light` for shape (channels,), `Lights` for (n, channels); in counts ÷ gain ÷ ms.

        `exposure` is gain × ms × frames, which tells how noisy the counts are. `trouble` is a status found
        upstream, such as "clipped". Either is one value, or one for each row. `views` is how many unlike
        views of a scene, under one light, the counts are the mean of. An AS7341's Clear and NIR may both
        be NaN, at the cost of a wider bound.
        """
        measured = self._as_counts(basic_counts)
        lights = self.estimate_rows(np.atleast_2d(measured), exposure=exposure, trouble=trouble, views=views)
        if measured.ndim == 2:
            return lights
        light = lights[0]
        light.reading = reading
        return light

    def estimate_rows(
        self,
        basic_counts: ArrayLike,
        *,
        exposure: ArrayLike | None = None,
        trouble: ArrayLike | None = None,
        views: ArrayLike = 1.0,
    ) -> Lights:
        """`estimate` for shape (n, channels), where `views` too may differ from row to row."""
        measured = np.atleast_2d(self._as_counts(basic_counts))
        for name, given in (("exposure", exposure), ("trouble", trouble), ("views", views)):
            if given is not None and np.shape(given) not in ((), (len(measured),)):
                raise InputError(f"{name} is one value, or one for each of the {len(measured)} readings")
        status = _given_status(trouble, len(measured))
        exposure, views = np.asarray(exposure, float), np.minimum(np.maximum(views, 1), MOST_VIEWS)
        with np.errstate(all="ignore"):
            counts, unknown = measured / self._gains, np.isnan(exposure)
            mean_counts = counts.sum(1) * np.where(unknown, _LONG_EXPOSURE, exposure) / len(self.channels)
            conditions = conditions_of(
                len(counts), np.where(unknown, _WELL_EXPOSED_COUNTS, mean_counts), views
            )
            outputs = self.model.run(counts, self._unit, conditions)
            lights = Lights(
                self.model_info,
                status,
                outputs.spectrum,
                outputs.bound_deg,
                outputs.lux,
                measured,
                outputs.quality,
            )
            if outputs.temperature_bounds is not None:
                lights.temperature_per_deg = outputs.temperature_bounds / outputs.bound_deg[:, None]
            # Each test is written so that NaN fails it.
            usual = (outputs.novelty < 1) & (outputs.visible_share >= _LEAST_VISIBLE_SHARE)
            usual &= (mean_counts >= LEAST_COUNTS) & (counts.min(1) >= 0) & (status == "ok")
            if not usual.all():
                self._settle(lights, np.flatnonzero(~usual), counts, mean_counts, outputs)
                self._answer_reduced(lights, exposure, views)
        return lights

    def _as_counts(self, basic_counts: object) -> Floats:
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

    def _settle(
        self, lights: Lights, rows: NDArray[np.intp], counts: Floats, mean_counts: Floats, outputs: Outputs
    ) -> None:
        """Name the trouble in these rows; then reconstruct the unfamiliar ones, and blank the rest."""
        tests = {
            Status.INVALID: ~np.isfinite(counts[rows].sum(1)),
            Status.DARK: np.abs(mean_counts[rows]) < LEAST_COUNTS,
            Status.IMPOSSIBLE: counts[rows].min(1) < _LOWEST_SHARE * counts[rows].sum(1),
            Status.INFRARED: outputs.visible_share[rows] < _LEAST_VISIBLE_SHARE,
            Status.UNFAMILIAR: ~(outputs.novelty[rows] < 1),
        }
        found = np.select(list(tests.values()), [status.value for status in tests], "ok")
        lights.status[rows] = np.where(lights.status[rows] == "ok", found, lights.status[rows])
        if len(novel := rows[lights.status[rows] == Status.UNFAMILIAR.value]):
            irradiance, possible = self._fallback.reconstruct(counts[novel].clip(0).astype(float))
            luminance = irradiance @ observer()[1]
            lights.spectrum[novel] = irradiance / luminance[:, None]
            lights.uncertainty_deg[novel] = self.model.tables["fallback_bound_deg"][0]
            lights.lux_at_sensor[novel] = LUMENS_PER_WATT * STEP_NM * luminance
            lights.status[novel] = np.where(
                possible & (luminance > 0),
                Status.UNFAMILIAR.value,
                np.where(mean_counts[novel] < _NOISY_COUNTS, Status.DARK.value, Status.IMPOSSIBLE.value),
            )
        unanswered = rows[~np.isin(lights.status[rows], ANSWERED)]
        for figures in (lights.spectrum, lights.uncertainty_deg, lights.lux_at_sensor):
            figures[unanswered] = np.nan
        for network_only in (lights.model_quality, lights.temperature_per_deg):
            if network_only is not None:
                network_only[rows[lights.status[rows] != "ok"]] = np.nan

    def _answer_reduced(self, lights: Lights, exposure: Floats, views: Floats) -> None:
        """Rows that lack just the optional channels go to the shipped model that does without them."""
        rows = (np.isnan(lights.basic_counts) == self._optional).all(1) & (lights.status == "invalid")
        if not (self._optional.any() and rows.any()):
            return
        exposure, views = (np.broadcast_to(each, rows.shape)[rows] for each in (exposure, views))
        answers = self._reduced.estimate_rows(
            lights.basic_counts[rows][:, ~self._optional], exposure=exposure, views=views
        )
        answers.uncertainty_deg *= _REDUCED_MARGIN
        for name in {field.name for field in fields(Lights)} - {"model_info", "basic_counts"}:
            if (figures := getattr(lights, name)) is not None:
                figures[rows] = getattr(answers, name)

    @cached_property
    def _reduced(self) -> "Estimator":
        return Estimator.load(MODELS / shipped_model_name(self.chip, self.mode, True), None, self.calibration)


def _given_status(trouble: Any, count: int) -> NDArray[np.str_]:
    status = np.full(count, "ok" if trouble is None else trouble, _STATUS_TEXT)
    if trouble is not None and (unknown := set(status[status != "ok"].tolist()) - set(Status)):
        raise InputError(f"unknown trouble {min(unknown)!r}; a status is one of {', '.join(Status)}")
    return status


def _calibration_inputs(model: Model, calibration: Calibration | None) -> tuple[Floats, Floats]:
    """The gains that divide the counts, and the model's `unit` input."""
    gains, unit = np.ones(len(model.channels), np.float32), np.zeros((1, model.unit_input_size), np.float32)
    if calibration is None:
        return gains, unit
    if calibration.chip != model.sensor or not set(model.channels) <= set(calibration.channels):
        raise CalibrationError(
            f"{calibration.name} is for an {calibration.chip.upper()}, "
            f"not this {model.sensor.upper()}; calibrate again"
        )
    calibration = calibration.for_channels(model.channels)
    if calibration.has_colour and model.version == 1:
        unit[0] = unit_input_v1(calibration)
    elif calibration.has_colour:
        if calibration.leakage is None:
            from whitepoint.estimation.calibration_upgrade import with_leakage

            calibration = with_leakage(calibration, model.design)
        assert calibration.leakage
        unit[0] = unit_input(calibration.deviations, calibration.certainty, calibration.leakage.typical)
    gains[:] = calibration.gains
    return gains, unit
