"""Joins a file of readings to the estimator that suits it, as `sensor` does for a board."""

from typing import Literal

from whitepoint.chips import CHANNELS, chip_named
from whitepoint.errors import InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.readings import ReadingsFile, read_readings
from whitepoint.textio.text import FilePath


def open_readings(
    path: FilePath,
    chip: str | None = None,
    *,
    pattern: str | None = None,
    mode: str | None = None,
    calibration: Calibration | FilePath | Literal["none"] | None = None,
    model: FilePath | None = None,
) -> tuple[ReadingsFile, Estimator]:
    """A recording brings its own mode and calibration, unless others are given; "none" is uncalibrated."""
    own = Estimator.load(model, mode) if model else None
    if own and chip and chip_named(chip) != own.chip:
        raise InputError(f"{model} is a model of {own.chip.upper()}, not of {chip.upper()}")
    channels = own.channels if own and own.channels != CHANNELS.get(own.chip) else None
    readings = read_readings(path, own.chip if own else chip, channels=channels, pattern=pattern)
    if readings.recording:
        mode = mode or (own.mode if own else readings.recording.mode)
        calibration = calibration or readings.recording.calibration
    return readings, Estimator.load(
        model or readings.chip, mode, None if calibration == "none" else calibration
    )
