"""Calibrate one unit from its readings of reference lights."""

from collections.abc import Callable, Sequence
from datetime import datetime
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS
from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.model import Model
from whitepoint.estimation.unit_fit import UnitFit, fit_units
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.lamps import at_lux
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design

if TYPE_CHECKING:
    from whitepoint.device.board import Board

MOST_REFERENCES = 32
_MOST_READINGS = 8
_LEAST_COUNTS = 300  # in an average channel, over a reading's frames
# A reference is refused when a unit would read it this strangely less often than this ...
_REFUSAL_CHANCE = 5e-4
# ... or when its colour is this far from what the uncalibrated model sees.
_BOUNDS_APART, _DEGREES_APART = 2.0, 4.0
_ADVICE = "check the reference, and that only its light reaches the sensor"
# A real unit is more than gains, shifts and stray light. Where lights disagree, each is trusted less.
_SLACKS = (1.0, 1.7, 3.0, 5.0)
_COMFORTABLE_CHANCE = 0.05
# Channel ratios that vary more than this between readings did not come from one steady light.
_LARGEST_SPREAD = 0.1

Capture = tuple[ArrayLike, Reference | str | PathLike[str]]


def calibrate(
    sensor: str | Design, captures: Sequence[Capture], diffuser: str = "", lux: float | None = None
) -> Calibration:
    """Fit a unit to (basic counts, reference) pairs, taken facing the light or a grey card under it.

    Counts have shape (channels,) or (n, channels). A reference is a spectrum file or a light's name.
    `lux` is the illuminance at the sensor under the first light, if a meter has shown it.
    """
    design = Design.of_chip(sensor) if isinstance(sensor, str) else sensor
    if not 1 <= len(captures) <= MOST_REFERENCES:
        raise InputError(f"a calibration takes 1 to {MOST_REFERENCES} reference lights")
    references = [light if isinstance(light, Reference) else Reference.load(light) for _, light in captures]
    means, errors = zip(
        *(
            _mean_shares(design, counts, light.name)
            for (counts, _), light in zip(captures, references, strict=True)
        ),
        strict=True,
    )

    spectra, doubts = [light.spectrum for light in references], [light.doubts for light in references]
    evidence = [np.array(part)[None] for part in (means, spectra, doubts, errors)]

    def fit(slack: float, chosen: slice = slice(None)) -> UnitFit:
        counts, spectra, doubts, noise = (part[:, chosen] for part in evidence)
        return fit_units(design, counts, spectra, doubts, noise, slack)

    shipped = Estimator.load(design.name, "incident") if design.name in CHANNELS else None
    for index, light in enumerate(references):
        if shipped:
            _check_colour(shipped.estimate(means[index]), light)
        if _chance(alone := fit(_SLACKS[2], slice(index, index + 1))) < _REFUSAL_CHANCE:
            raise CalibrationError(
                f"the readings do not look like {light.name} on any {design.name.upper()} (misfit "
                f"{_misfit(alone):.1f}, where about 1 is usual); {_ADVICE}"
            )
    together = fit(_SLACKS[0]) if len(references) == 1 else _reconciled(fit)
    level = 1.0 if lux is None else _level(design, together, captures[0][0], references[0], lux)
    return Calibration(
        design.name,
        design.channels,
        together.gains[0] * level,
        together.shifts_nm[0],
        float(together.stray[0]),
        together.certainty[0],
        tuple(light.name for light in references),
        _misfit(together),
        diffuser,
        datetime.now().astimezone().isoformat(timespec="seconds"),
    )


def design_of(model: Model) -> Design:
    """The sensor that a model was trained for."""
    if model.sensor in CHANNELS:
        return Design.of_chip(model.sensor)
    return Design.of_responses(model.sensor, dict(zip(model.channels, model.tables["response"], strict=True)))


def capture(board: "Board", duration_s: float = 2.0) -> Floats:
    """A few seconds of a board's readings, as basic counts that are fit to calibrate with."""
    readings = [board.read()]
    while (
        len(readings) < _MOST_READINGS
        and readings[-1].device_time_ms - readings[0].device_time_ms < 1000 * duration_s
    ):
        readings.append(board.read())
    return usable_counts(
        np.array([reading.basic_counts for reading in readings]),
        np.array([reading.exposure for reading in readings]),
        np.array([reading.trouble or "ok" for reading in readings]),
    )


def usable_counts(basic_counts: Floats, exposure: Floats | None, trouble: NDArray[np.str_]) -> Floats:
    """The rows without trouble, provided that they are most of the rows and bright enough."""
    good = trouble == "ok"
    if good.sum() * 2 <= len(good):
        raise CalibrationError(
            f"most readings are {' or '.join(sorted(set(trouble[~good])))}; "
            "take them again in steady light that does not clip"
        )
    if exposure is not None and np.median(basic_counts[good].mean(1) * exposure[good]) < _LEAST_COUNTS:
        raise CalibrationError("the light is too dim to calibrate with; bring the sensor closer to it")
    return basic_counts[good]


def _mean_shares(design: Design, basic_counts: ArrayLike, name: str) -> tuple[Floats, Floats]:
    """Each channel's mean share of the total, and its relative standard error."""
    counts = np.atleast_2d(np.asarray(basic_counts, float))
    if counts.ndim != 2 or counts.shape[1] != len(design.channels) or not len(counts):
        raise InputError(f"the readings of {name} must be rows of {len(design.channels)} channels")
    if not np.isfinite(counts).all() or not (counts.sum(1) > 0).all():
        raise CalibrationError(
            f"some readings of {name} are dark or incomplete; take them again in good light"
        )
    shares = counts / counts.sum(1, keepdims=True)
    mean, spread = shares.mean(0).clip(1e-6), shares.std(0)
    if spread.sum() > _LARGEST_SPREAD:
        raise CalibrationError(
            f"the readings of {name} differ in colour; take them all under that one steady light"
        )
    return mean, spread / mean / np.sqrt(len(counts))


def _level(design: Design, fit: UnitFit, basic_counts: ArrayLike, reference: Reference, lux: float) -> float:
    """How much of the light the diffuser lets through."""
    response = design.shifted(fit.shifts_nm[0]) + fit.stray[0] * design.stray_response
    measured = np.atleast_2d(np.asarray(basic_counts, float)).mean(0) / fit.gains[0]
    level = np.median(measured / (response @ at_lux(reference.spectrum, lux))) if lux > 0 else 0
    if not 0.005 < level < 20:
        raise CalibrationError(f"these readings are far from what {lux:g} lux gives; are they basic counts?")
    return float(level)


def _misfit(fit: UnitFit) -> float:
    return float(np.sqrt(fit.chi_square[0] / fit.degrees_of_freedom))


def _chance(fit: UnitFit) -> float:
    """That a unit reads its references at least this strangely."""
    return float(np.nan_to_num(chdtrc(fit.degrees_of_freedom, fit.chi_square[0])))


def _reconciled(fit: Callable[[float], UnitFit]) -> UnitFit:
    """The fit to several lights, with the least slack at which they agree."""
    for slack in _SLACKS:
        if _chance(together := fit(slack)) > _COMFORTABLE_CHANCE:
            break
    if _chance(together) < _REFUSAL_CHANCE:
        raise CalibrationError(
            f"no one unit explains all these references together (misfit {_misfit(together):.1f}); "
            "check that each goes with its readings, and that the diffuser stayed the same"
        )
    return together


def _check_colour(seen: Light, reference: Reference) -> None:
    """The shipped model knows real lamps, so it tells a wrong reference sooner than gains and shifts can."""
    claimed = Light.from_spectrum(reference.spectrum)
    if seen.uncertainty_deg is None:
        raise CalibrationError(
            f"no light gives the readings of {reference.name} on a working sensor; run `whitepoint doctor`"
        )
    apart_deg = float(
        angle_deg(np.array(seen.white_point(TYPICAL_CAMERA)), np.array(claimed.white_point(TYPICAL_CAMERA)))
    )
    if apart_deg > _BOUNDS_APART * seen.uncertainty_deg + _DEGREES_APART:
        colours = [
            f"{light.cct_k:.0f} K" if light.cct_k else "strongly coloured" for light in (seen, claimed)
        ]
        raise CalibrationError(
            f"the readings ({colours[0]}) do not look like {reference.name} "
            f"({colours[1]}, {apart_deg:.0f}° away); {_ADVICE}"
        )
