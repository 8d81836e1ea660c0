"""Calibrate one unit from its readings of reference lights."""

from collections.abc import Sequence
from datetime import datetime
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtri

from whitepoint.errors import CalibrationError, InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.unit_fit import UnitFit, fit_units
from whitepoint.spectra.grid import Floats
from whitepoint.spectra.references import Reference
from whitepoint.spectra.units import Design

MOST_REFERENCES = 32
# A reference is refused when a unit would read it this strangely less often than this.
_REFUSAL_CHANCE = 1e-5
# Channel ratios that vary more than this between readings did not come from one steady light.
_LARGEST_SPREAD = 0.1

Capture = tuple[ArrayLike, Reference | str | PathLike[str]]


def calibrate(sensor: str | Design, captures: Sequence[Capture], diffuser: str = "") -> Calibration:
    """Fit a unit to (basic counts, reference) pairs, taken facing the light or a grey card under it.

    Counts have shape (channels,) or (n, channels). A reference is a spectrum file or a light's name.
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

    def fit(chosen: list[int]) -> UnitFit:
        parts = (
            means,
            [light.spectrum for light in references],
            [light.doubts for light in references],
            errors,
        )
        return fit_units(design, *(np.array(part)[chosen][None] for part in parts))

    for index, light in enumerate(references):
        if _is_unlikely(alone := fit([index])):
            raise CalibrationError(
                f"the readings do not look like {light.name} on any {design.name.upper()} (misfit {_misfit(alone):.1f}, "
                "where about 1 is usual); check the reference, and that only its light reaches the sensor"
            )
    if _is_unlikely(together := fit(list(range(len(references))))):
        raise CalibrationError(
            f"no one unit explains all these references together (misfit {_misfit(together):.1f}); "
            "check that each goes with its readings, and that the diffuser stayed the same"
        )
    return Calibration(
        design.name,
        design.channels,
        together.gains[0],
        together.shifts_nm[0],
        float(together.stray[0]),
        together.certainty[0],
        tuple(light.name for light in references),
        _misfit(together),
        diffuser,
        datetime.now().astimezone().isoformat(timespec="seconds"),
    )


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


def _misfit(fit: UnitFit) -> float:
    return float(np.sqrt(fit.chi_square[0] / fit.degrees_of_freedom))


def _is_unlikely(fit: UnitFit) -> bool:
    return not fit.chi_square[0] < chdtri(fit.degrees_of_freedom, _REFUSAL_CHANCE)
