"""Joins a file of readings to the estimator that suits it, as `sensor` does for a board."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal, Unpack

from whitepoint.chips import CHANNELS, chip_named
from whitepoint.errors import InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Lights
from whitepoint.formats.readings import ReadingBlock, ReadingsFile, read_readings
from whitepoint.formats.table_hints import TableHints
from whitepoint.textio.text import FilePath

log = logging.getLogger("whitepoint")


def open_readings(
    path: FilePath,
    *,
    mode: str | None = None,
    calibration: Calibration | FilePath | Literal["none"] | None = None,
    model: FilePath | None = None,
    **hints: Unpack[TableHints],
) -> tuple[ReadingsFile, Estimator]:
    """Open a file as `read_readings` does, with the estimator for its chip.

    A recording brings its own mode and calibration, unless others are given; "none" is uncalibrated.
    Any other file needs `mode`, or a `model`, which has one.
    """
    own, channels = Estimator.load(model, mode) if model else None, None
    if own:
        if (chip := hints.get("chip")) and chip_named(chip) != own.chip:
            raise InputError(f"{model} is a model of {own.chip.upper()}, not of {chip.upper()}")
        hints["chip"], mode = own.chip, own.mode
        channels = None if own.channels == CHANNELS.get(own.chip) else own.channels
    readings = read_readings(path, channels=channels, **hints)
    if readings.recording:
        mode = mode or readings.recording.mode
        calibration = calibration or readings.recording.calibration
    if mode is None:
        raise InputError(
            f"{path} does not say where the sensor faced: add --mode incident if it faced the light "
            "or a grey card, or --mode scene if it faced the scene as a camera does"
        )
    log.debug("%s: %s in %s mode", path, readings.chip, mode)
    return readings, Estimator.load(
        model or readings.chip, mode, None if calibration == "none" else calibration
    )


def estimate_blocks(
    blocks: Iterable[ReadingBlock], estimator: Estimator, smooth: bool = False
) -> Iterator[tuple[ReadingBlock, Lights]]:
    """Each block with its lights; with `smooth`, each fused with the earlier ones as `Sensor.stream` does."""
    smoother = None
    for block in blocks:
        lights = block.estimate(estimator)
        if smooth:
            from whitepoint.estimation.smoothing import Smoother

            for row, reading in enumerate(block.readings(block.times)):
                if smoother is None or "resumed" in reading.flags:
                    smoother = Smoother(estimator)
                fused = smoother.update(replace(lights[row], reading=reading))
                for name in ("spectrum", "uncertainty_deg", "lux_at_sensor", "model_quality"):
                    if getattr(lights, name) is not None and getattr(fused, name) is not None:
                        getattr(lights, name)[row] = getattr(fused, name)
        yield block, lights
