"""What a log's counts themselves show: clipping, a repeated pass, darkness, and whether they have a scale.

Counts have shape (rows, channels), with NaN for a channel that the log lacks.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import Chip
from whitepoint.estimation.estimator import LEAST_COUNTS
from whitepoint.spectra.responses import nominal_response

Mask = NDArray[np.bool_]

LARGEST_COUNT = 65535
# Full scale is (ATIME + 1) × (ASTEP + 1). These come from the datasheets' 50 ms setting, and twice that.
_USUAL_FULL_SCALES = (17999, 18000, 35999, 36000)
_LOWEST_FULL_SCALE = 256  # smaller counts tie by chance
_SAME_LIGHT = 1.05  # one light's total varies by less than this factor while its highest count stays the same
_NOISE_COUNTS, _WELL_ABOVE_NOISE = 3, 100
_REPEATABILITY = 0.01  # two integrations of a steady light agree to this share ...
_UNSTEADY_SHARE = 0.05  # ... and beyond this one, the light changed between them
_MOST_DECIMALS = 6
FAINT_BASIC_COUNTS = 0.1  # one count, at the short exposures of a logger that must also bear daylight
_GAP, _FILLED_SHARE = 0.04, 0.5  # of the highest channel; of the channels, at over half of it
_BRIGHTEST_W_M2_NM = 2.0  # a third more than the sun's peak at noon
_ROWS_JUDGED = 500  # of each block, evenly spread
_STRAY_SHARE = 0.01  # of rows, which may be damaged
_NORMALISED_TO = (1, 100)
_COARSE_DECIMALS, _COARSE_ABOVE = 2, 30  # means of raw counts, such as 410.33


def highest(counts: Floats) -> Floats:
    return np.fmax.reduce(counts, axis=1)


def is_whole(counts: Floats) -> Mask:
    """The rows of whole numbers, which are raw counts."""
    return np.count_nonzero(np.abs(counts - counts.round()) > 0, axis=1) == 0


class FullScale:
    """Finds clipped rows in a log that does not give its integration time, and so not its full scale."""

    def __init__(self) -> None:
        self._top = -np.inf  # the highest count so far
        self._totals: list[float] = []  # the lowest and highest total of the rows that reach it
        self._is_full_scale = False

    def clipped(self, counts: Floats) -> Mask:
        peaks = highest(counts)
        ties = (counts == peaks[:, None]).sum(1)
        precise = np.where(is_whole(counts), peaks >= _LOWEST_FULL_SCALE, _has_four_digits(peaks))
        if (top := np.fmax.reduce(peaks)) > self._top:
            self._top, self._totals, self._is_full_scale = top, [], top in _USUAL_FULL_SCALES
        at_top = precise & (peaks == self._top)
        if at_top.any():
            totals = [*self._totals, *np.nansum(counts[at_top], axis=1)]
            self._totals = [min(totals), max(totals)]
            # Clipping shows as two channels at the top, or as one that stays there while the rest move.
            self._is_full_scale |= bool((ties[at_top] > 1).any()) or max(totals) > _SAME_LIGHT * min(totals)
        return (at_top & self._is_full_scale) | (precise & (ties > 2)) | (peaks == LARGEST_COUNT)


def _has_four_digits(values: Floats) -> Mask:
    with np.errstate(all="ignore"):
        three_digits = values / 10 ** (np.floor(np.log10(values)) - 2)
        return np.abs(three_digits - three_digits.round()) > 1e-6


def repeats_a_pass(counts: Floats, chip: Chip, is_raw: Mask) -> Mask:
    """Rows in which two passes read the same diodes, as when a driver fails to switch the multiplexer."""
    repeats = np.zeros(len(counts), bool)
    for passes in combinations(chip.passes, 2):
        pairs = [(a, b) for a, b in zip(*passes, strict=True) if a != b and {a, b} <= set(chip.channels)]
        first, second = (
            counts[:, list(map(chip.channels.index, names))] for names in zip(*pairs, strict=True)
        )
        alike = np.abs(first - second) <= _REPEATABILITY * first + _NOISE_COUNTS * is_raw[:, None]
        repeats |= alike.all(1) & (first.max(1) > _WELL_ABOVE_NOISE * is_raw)
    return repeats


def passes_disagree(counts: Floats, is_raw: Mask) -> Mask:
    """For one diode's counts in each pass, shape (rows, passes): whether the light changed between them."""
    noise = _NOISE_COUNTS * np.sqrt(np.abs(counts.max(1)) + 1) * is_raw
    return np.ptp(counts, axis=1) > _UNSTEADY_SHARE * counts.max(1) + noise


def at_noise_floor(counts: Floats, chip: Chip | None) -> Mask:
    """Rows that hold only a few units of their last decimal place, or a count or two in some channels."""
    floor, peaks = np.zeros(len(counts), bool), highest(counts)
    rows = np.flatnonzero((counts <= 0).any(1) & np.isfinite(peaks))
    units = counts[rows] * 10.0 ** np.arange(_MOST_DECIMALS + 1)[:, None, None]
    whole_units = (np.isclose(units, units.round()) | np.isnan(units)).all(2)
    floor[rows] = (whole_units & (np.nanmean(np.abs(units), axis=2) < LEAST_COUNTS)).any(0)
    if chip:
        # Neighbouring filters overlap, so a light that fills most of them leaves no gap in mid-spectrum.
        middle = [at for at, nm in enumerate(chip.centres_nm.values()) if nm and 440 < nm < 650]
        rows = np.flatnonzero((peaks < FAINT_BASIC_COUNTS) & (counts[:, middle].min(1) < _GAP * peaks))
        floor[rows] |= (counts[rows] > peaks[rows, None] / 2).mean(1) >= _FILLED_SHARE
    return floor


def why_not_basic_counts(counts: Floats, chip: Chip | None) -> str:
    """What shows that values with no exposure are on some other scale, or "" if nothing does."""
    counts = counts[highest(counts) > 0]
    if not len(counts):
        return ""
    top, counts = np.nanmax(counts), counts[:: len(counts) // _ROWS_JUDGED + 1]
    totals = np.nansum(counts, axis=1)
    if is_whole(counts).all():
        return "whole numbers are raw counts"
    if top > _COARSE_ABOVE and is_whole((counts * 10**_COARSE_DECIMALS).round(6)).all():
        return "these look like means of raw counts"
    for norm in _NORMALISED_TO:
        if top == norm or (counts == norm).any(1).all() or np.allclose(totals, norm, rtol=5e-4):
            return f"these values are normalised to {norm}"
    if chip:
        brightest = nominal_response(chip.name).sum(1) * _BRIGHTEST_W_M2_NM
        if ((counts > brightest).mean(1) > 0.5).mean() > _STRAY_SHARE:
            return "these are too high for basic counts, even of sunlight"
    return ""
