"""Calibrate one unit from its readings of reference lights."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, optional_channels
from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import CERTAINTIES, Calibration
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.unit_fit import Evidence, UnitFit, fit_units
from whitepoint.spectra.action_spectra import per_lux
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import at_lux
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design, Deviations

if TYPE_CHECKING:
    from whitepoint.device.source import Source

MOST_REFERENCES = 32
_MOST_READINGS = 8
_LEAST_COUNTS = 300  # in an average channel, over a reading's frames
# A reference is refused when the fit's χ² p-value is below this ...
_REFUSAL_P_VALUE = 5e-4
# ... or when its colour is this far from what the uncalibrated model sees, beyond its own uncertainty.
_BOUNDS_APART, _DEGREES_APART = 2.0, 4.0
_ADVICE = "check the reference, and that only its light reaches the sensor"
# A real unit varies in ways that the fit leaves out. Where lights disagree, the model's errors are scaled up
# until the p-value is acceptable.
_ERROR_SCALES = (1.0, 1.7, 3.0, 5.0)
_ACCEPTABLE_P_VALUE = 0.05
_LEAST_LEVEL, _MOST_LEVEL = 0.005, 20  # from a thick diffuser to a lens; beyond, the units are wrong
# Channel ratios that vary more than this between readings did not come from one steady light.
_LARGEST_SPREAD = 0.1

Capture = tuple[ArrayLike, Reference | str | PathLike[str]]


def calibrate(
    sensor: str | Design,
    captures: Sequence[Capture],
    diffuser: str = "",
    lux: float | None = None,
    *,
    ppfd_umol_m2_s: float | None = None,
) -> Calibration:
    """Fit a unit to (basic counts, reference) pairs, taken facing the light or a grey card under it.

    Counts have shape (channels,) or (n, channels). A reference is a spectrum file or a light's name.
    `lux` or `ppfd_umol_m2_s` is a meter's reading of the first light, at the sensor.
    """
    design = Design.of_chip(sensor) if isinstance(sensor, str) else sensor
    if not 1 <= len(captures) <= MOST_REFERENCES:
        raise InputError(f"a calibration takes 1 to {MOST_REFERENCES} reference lights")
    references = [light if isinstance(light, Reference) else Reference.load(light) for _, light in captures]
    rows = [
        _rows(design, counts, light.name) for (counts, _), light in zip(captures, references, strict=True)
    ]
    means, errors = zip(
        *(_mean_shares(counts, light.name) for counts, light in zip(rows, references, strict=True)),
        strict=True,
    )
    parts = (
        means,
        [light.spectrum for light in references],
        [light.error_modes for light in references],
        errors,
    )

    def fit(error_scale: float, chosen: slice = slice(None)) -> UnitFit:
        return fit_units(design, Evidence(*(np.array(part)[None, chosen] for part in parts)), error_scale)

    shipped = Estimator.load(design.name, "incident") if design.name in CHIPS else None
    for index, light in enumerate(references):
        if shipped:
            _check_colour(shipped.estimate_rows(rows[index].mean(0))[0], light)
        if _p_value(alone := fit(_ERROR_SCALES[2], slice(index, index + 1))) < _REFUSAL_P_VALUE:
            raise CalibrationError(
                f"the readings do not look like {light.name} on any {design.name.upper()} (misfit "
                f"{_misfit(alone):.1f}, where about 1 is usual); {_ADVICE}"
            )
    together = fit(_ERROR_SCALES[0]) if len(references) == 1 else _reconciled(fit)
    unit = Deviations.from_vector(together.deviations.as_vector()[0])
    calibration = replace(
        _blank(design.name, design.channels, diffuser),
        references=tuple(light.name for light in references),
        misfit=_misfit(together),
    ).with_fit(unit, together.certainty[0], float(together.typical[0]))
    if lux is None and ppfd_umol_m2_s is None:
        return calibration
    spectrum = references[0].spectrum
    counts_per_lux = design.response_of(unit) @ at_lux(spectrum, 1)
    read_lux = float(np.nanmedian(rows[0].mean(0) / counts_per_lux))
    return _with_level(calibration, read_lux, read_lux * per_lux(spectrum[VISIBLE])[0], lux, ppfd_umol_m2_s)


def calibrate_level(
    estimator: Estimator,
    basic_counts: ArrayLike,
    *,
    lux: float | None = None,
    ppfd_umol_m2_s: float | None = None,
    diffuser: str = "",
) -> Calibration:
    """Set the level alone from a meter's reading of any steady light, and keep what colour is calibrated.

    `estimator` is an incident one, with the unit's present calibration or none.
    """
    counts = _rows(estimator.model.design, basic_counts, "the light")
    _mean_shares(counts, "the light")
    light = estimator.estimate_rows(counts.mean(0))[0]
    if light.lux is None or light.quality.ppfd_umol_m2_s is None:
        raise CalibrationError(
            f"the reading is {light.status}, so it cannot set the level; try another light"
        )
    earlier = estimator.calibration or _blank(estimator.chip, estimator.channels, diffuser)
    earlier = replace(earlier, diffuser=diffuser or earlier.diffuser, name=Calibration.name)
    return _with_level(earlier, light.lux, light.quality.ppfd_umol_m2_s, lux, ppfd_umol_m2_s)


def capture(board: "Source", duration_s: float = 2.0) -> Floats:
    """A few seconds of a board's readings, as basic counts that are fit to calibrate with."""
    readings = [board.read()]
    while (
        len(readings) < _MOST_READINGS
        and readings[-1].device_time_ms - readings[0].device_time_ms < 1000 * duration_s
    ):
        readings.append(board.read())
    return usable_counts(
        np.array([reading.basic_counts for reading in readings]),
        np.array([reading.exposure for reading in readings], float),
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
    counts = np.nanmean(basic_counts[good], 1) * (np.nan if exposure is None else exposure[good])
    if (counts < _LEAST_COUNTS).mean() > 0.5:
        raise CalibrationError("the light is too dim to calibrate with; bring the sensor closer to it")
    return basic_counts[good]


def _rows(design: Design, basic_counts: ArrayLike, name: str) -> Floats:
    """Readings that lack no channel, or just the chip's optional ones."""
    counts = np.atleast_2d(np.asarray(basic_counts, float))
    if counts.ndim != 2 or counts.shape[1] != len(design.channels) or not len(counts):
        raise InputError(f"the readings of {name} must be rows of {len(design.channels)} channels")
    optional = np.isin(design.channels, optional_channels(design.name))
    complete = np.isfinite(counts).all() or (np.isfinite(counts) != optional).all()
    if not complete or not (np.nansum(counts, 1) > 0).all():
        raise CalibrationError(
            f"some readings of {name} are dark or incomplete; take them again in good light"
        )
    return counts


def _mean_shares(counts: Floats, name: str) -> tuple[Floats, Floats]:
    """Each channel's mean share of the total, and its relative standard error."""
    shares = counts / np.nansum(counts, 1, keepdims=True)
    mean, spread = shares.mean(0).clip(1e-6), shares.std(0)
    if np.nansum(spread) > _LARGEST_SPREAD:
        raise CalibrationError(
            f"the readings of {name} differ in colour; take them all under that one steady light"
        )
    return mean, spread / mean / np.sqrt(len(counts))


def _blank(chip: str, channels: tuple[str, ...], diffuser: str) -> Calibration:
    count, created = len(channels), datetime.now().astimezone().isoformat(timespec="seconds")
    nothing = np.zeros(len(CERTAINTIES))
    return Calibration(
        chip, channels, np.ones(count), np.zeros(count), 0.0, nothing, diffuser=diffuser, created=created
    )


def _with_level(
    calibration: Calibration, read_lux: float, read_ppfd: float, lux: float | None, ppfd: float | None
) -> Calibration:
    """Scale the gains by how much of the light the diffuser lets through."""
    if (lux is None) == (ppfd is None):
        raise InputError("give the meter's reading either in lux or as PPFD")
    read, shown, unit = (read_lux, lux, "lux") if ppfd is None else (read_ppfd, ppfd, "µmol/m²/s")
    gains = calibration.gains * (read / shown if shown else np.inf)
    if not _LEAST_LEVEL < np.median(gains) < _MOST_LEVEL:
        raise CalibrationError(
            f"these readings are far from what {shown:g} {unit} gives; are they basic counts?"
        )
    return replace(calibration, gains=gains, level_calibrated=True)


def _misfit(fit: UnitFit) -> float:
    return float(np.sqrt(fit.chi_square[0] / fit.degrees_of_freedom))


def _p_value(fit: UnitFit) -> float:
    """Of the χ² test: how often a unit reads its references at least this far from the fit's prior."""
    return float(np.nan_to_num(chdtrc(fit.degrees_of_freedom, fit.chi_square[0])))


def _reconciled(fit: Callable[[float], UnitFit]) -> UnitFit:
    """The fit to several lights, with the least error scale at which they agree."""
    for error_scale in _ERROR_SCALES:
        if _p_value(together := fit(error_scale)) > _ACCEPTABLE_P_VALUE:
            break
    if _p_value(together) < _REFUSAL_P_VALUE:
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
    tilted = (reference.spectrum + reference.error_modes[0])[VISIBLE] @ default_sensitivities().T
    own_deg = float(angle_deg(tilted, np.array(claimed.white_point(TYPICAL_CAMERA))))
    if apart_deg > _BOUNDS_APART * (seen.uncertainty_deg + own_deg) + _DEGREES_APART:
        colours = [
            f"{light.cct_k:.0f} K" if light.cct_k else "strongly coloured" for light in (seen, claimed)
        ]
        raise CalibrationError(
            f"the readings ({colours[0]}) do not look like {reference.name} "
            f"({colours[1]}, {apart_deg:.0f}° away); {_ADVICE}"
        )
