"""What the network's outputs mean, and the loss on them."""

from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.calibration import CERTAINTIES, certainty_of
from whitepoint.estimation.quality import INDICES
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.standard_tables import standard_table
from whitepoint.spectra.temperature import mired_duv
from whitepoint.training.samples import Batch

# The outputs. The first are logarithms: of 81 powers (a softmax makes them a spectrum), the error bound in
# degrees, lux per count, the visible share of the power, and the bounds on mireds and Duv.
BANDS = len(VISIBLE_NM)
BOUND, LEVEL, VISIBLE_SHARE = range(BANDS, BANDS + 3)
TEMPERATURE_BOUNDS = slice(BANDS + 3, BANDS + 5)
# Incident mode adds each index in INDEX_POINTS; then the logarithms of their bounds in points, and of PPFD
# and melanopic EDI per lux.
INDEX = slice(BANDS + 5, BANDS + 5 + len(INDICES))
INDEX_BOUND = slice(INDEX.stop, INDEX.stop + len(INDICES))
PER_LUX = slice(INDEX_BOUND.stop, INDEX_BOUND.stop + 2)
OUTPUT_COUNTS = {"scene": INDEX.start, "incident": PER_LUX.stop}
INDEX_POINTS = 20.0

COVERAGE = 0.9
# The quantile of synthetic errors that gives about COVERAGE on unseen lamps and materials. Real scenes
# surprise more than generated ones do, and real lamps less than the coloured ones. The three are for a unit
# that is uncalibrated, barely calibrated (on halogen, say), and well calibrated. A weak calibration leans on
# the prior's correlations, which few real units have tested.
_QUANTILES = {"scene": (0.915, 0.945, 0.93), "incident": (0.885, 0.96, 0.81)}
_WEAK_AND_GOOD_CERTAINTY = (0.32, 0.44)
_OTHER_QUANTILE = 0.91  # likewise, for the intervals and the indices
# Weights beside the mean angle in degrees, as large as they can be before the angle suffers.
_SPECTRUM_WEIGHT = 60.0
_BOUND_WEIGHT = 2.0
# Two lights at once, or a narrow line, can pass for one usual lamp. Counting them this many times makes the
# bounds hold under them too.
_EMPHASIS = {
    "scene": {"mixed": 4.0, "mixed with tungsten": 4.0, "narrow": 4.0},
    "incident": {"mixed": 3.0, "mixed with tungsten": 12.0, "narrow": 4.0},
}
_LEVEL_WEIGHT, _VISIBLE_SHARE_WEIGHT = 1.0, 0.8
_INDEX_WEIGHTS = np.array([3.0, 2.5, 3.0, 1.0, 1.0], np.float32)
_OTHER_BOUND_WEIGHT, _PER_LUX_WEIGHT = 0.4, 6.0
# The angle is taken in a real camera and in sharpened cones, so that no one camera is favoured.
_CAMERA_WEIGHTS = np.array([0.7, 0.3], np.float32)
_SOFT_DEG = 0.15  # below this the angle's pull fades, which keeps steps small near the answer


class Loss(NamedTuple):
    """Each array has a row for each sample."""

    value: Floats
    gradient: Floats  # by each output
    error_deg: Floats  # in the default camera


def loss(outputs: Floats, batch: Batch, mode: str, bounded: Floats | None = None) -> Loss:
    """The white point's angle, cross-entropy on the spectrum, and absolute errors of the other figures.

    Each bound has a quantile loss on the errors of `bounded`, by default `outputs`. Those errors count as
    constants, so that no estimate is bent to suit its bound.
    """
    gradient = np.zeros_like(outputs)
    value, gradient[:, :BANDS], error_deg, spectrum = _spectrum_loss(outputs[:, :BANDS], batch.spectrum)
    if bounded is not None:
        _, _, error_deg, spectrum = _spectrum_loss(bounded[:, :BANDS], batch.spectrum)
    temperature_miss = np.abs(np.transpose(mired_duv(spectrum @ observer().T)) - batch.mired_duv)
    has_temperature = np.isfinite(temperature_miss)
    log_temperature_miss = np.log(np.where(has_temperature, temperature_miss, 1) + 1e-9).astype(outputs.dtype)
    certainty = certainty_of(batch.units)[
        :, CERTAINTIES.index("led")
    ]  # of the visible channels, free of infrared
    calibrated = np.interp(certainty, _WEAK_AND_GOOD_CERTAINTY, _QUANTILES[mode][1:])
    quantile = np.where(batch.units.any(1), calibrated, _QUANTILES[mode][0])
    emphasis = np.select(
        [batch.families == name for name in _EMPHASIS[mode]], list(_EMPHASIS[mode].values()), 1.0
    )
    terms: list[tuple[int | slice, Floats | float, tuple[Floats, Floats]]] = [
        (
            BOUND,
            _BOUND_WEIGHT * emphasis,
            _pinball(outputs[:, BOUND] - np.log(error_deg + 1e-6), quantile),
        ),
        (
            TEMPERATURE_BOUNDS,
            has_temperature * emphasis[:, None] * _OTHER_BOUND_WEIGHT,
            _pinball(outputs[:, TEMPERATURE_BOUNDS] - log_temperature_miss, _OTHER_QUANTILE),
        ),
        (LEVEL, _LEVEL_WEIGHT, _soft_absolute(outputs[:, LEVEL] - batch.log_lux_per_count, 0.05)),
        (
            VISIBLE_SHARE,
            _VISIBLE_SHARE_WEIGHT,
            _soft_absolute(outputs[:, VISIBLE_SHARE] - batch.log_visible_share, 0.2),
        ),
    ]
    if batch.quality is not None:
        indices, per_lux = batch.quality[:, :-2], batch.quality[:, -2:]
        white, wanted = np.isfinite(indices), np.nan_to_num(indices) / INDEX_POINTS
        miss_points = INDEX_POINTS * np.abs((outputs if bounded is None else bounded)[:, INDEX] - wanted)
        terms += [
            (INDEX, white * _INDEX_WEIGHTS, _soft_absolute(outputs[:, INDEX] - wanted, 0.02)),
            (
                INDEX_BOUND,
                white * _OTHER_BOUND_WEIGHT,
                _pinball(outputs[:, INDEX_BOUND] - np.log(miss_points + 1e-3), _OTHER_QUANTILE),
            ),
            (PER_LUX, _PER_LUX_WEIGHT, _soft_absolute(outputs[:, PER_LUX] - np.log(per_lux), 0.01)),
        ]
    for columns, weight, (cost, slope) in terms:
        value += (weight * cost).reshape(len(outputs), -1).sum(1)
        gradient[:, columns] = weight * slope
    return Loss(value, gradient, error_deg)


def first_outputs(batch: Batch, mode: str) -> Floats:
    """A constant answer near the truth, to start from."""
    outputs = np.ones(OUTPUT_COUNTS[mode])
    outputs[:BANDS] = np.log((batch.spectrum / batch.spectrum.mean(1, keepdims=True)).mean(0) + 1e-6)
    outputs[[LEVEL, VISIBLE_SHARE]] = np.median([batch.log_lux_per_count, batch.log_visible_share], 1)
    outputs[TEMPERATURE_BOUNDS] = np.log([30, 0.005])
    if batch.quality is not None:
        usual = np.nanmedian(batch.quality, 0)
        outputs[INDEX], outputs[PER_LUX] = usual[:-2] / INDEX_POINTS, np.log(usual[-2:])
    return outputs


def _spectrum_loss(logits: Floats, spectra: Floats) -> tuple[Floats, ...]:
    """Its value, its gradient, the angle in the default camera, and the estimated spectrum."""
    cameras = np.vstack([default_sensitivities(), standard_table("xyz_to_bradford") @ observer()]).astype(
        logits.dtype
    )
    logits = logits - logits.max(1, keepdims=True)
    powers = np.exp(logits.clip(-30))
    total = powers.sum(1, keepdims=True)
    spectrum, truth = powers / total, spectra / spectra.sum(1, keepdims=True)
    rgb, true_rgb = ((each @ cameras.T).reshape(len(each), -1, 3) for each in (spectrum, truth))
    length = np.sqrt(np.einsum("nkc,nkc->nk", rgb, rgb))[..., None]
    ours, true = rgb / length, true_rgb / np.sqrt(np.einsum("nkc,nkc->nk", true_rgb, true_rgb))[..., None]
    chord_deg = np.degrees(np.sqrt(np.einsum("nkc,nkc->nk", ours - true, ours - true)))
    soft_deg = np.hypot(chord_deg, _SOFT_DEG)
    away = ours * np.einsum("nkc,nkc->nk", ours, true)[..., None] - true
    by_rgb = (_CAMERA_WEIGHTS / soft_deg)[..., None] * np.degrees(np.degrees(away)) / length
    # The angle ignores scale, so its gradient through the softmax needs no correction.
    gradient = (
        spectrum * (by_rgb.reshape(len(rgb), -1) @ cameras + _SPECTRUM_WEIGHT) - _SPECTRUM_WEIGHT * truth
    )
    cross_entropy = np.log(total[:, 0]) - np.einsum("nw,nw->n", truth, logits)
    return soft_deg @ _CAMERA_WEIGHTS + _SPECTRUM_WEIGHT * cross_entropy, gradient, chord_deg[:, 0], spectrum


def _soft_absolute(miss: Floats, softness: float) -> tuple[Floats, Floats]:
    """The pseudo-Huber loss and its slope. Its best answer is near the median."""
    cost = np.hypot(miss, softness)
    return cost, miss / cost


def _pinball(excess: Floats, quantile: Floats | float) -> tuple[Floats, Floats]:
    """The quantile loss and its slope. It balances when a bound exceeds that share of the errors."""
    slope: Floats = (excess > 0) - np.asarray(quantile, excess.dtype)
    return excess * slope, slope
