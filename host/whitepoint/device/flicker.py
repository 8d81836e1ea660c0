"""The frequency and depth of a light's ripple, from two bursts of samples at different rates.

A ripple is a peak of the Hann-windowed periodogram that both bursts show at one frequency; an alias
of a faster ripple falls at a different frequency in each. Depth is percent flicker,
100 × (max − min) ÷ (max + min), also called modulation depth.
"""

from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats

LOWEST_HZ = 20  # four periods in a burst
_HIGHEST_SHARE = 0.4  # of the faster sample rate; the slower burst's Nyquist frequency is at 0.45
_EDGE = 0.05  # the search goes this far past either end, so that a ripple on it is found
_PADDING = 16  # of the FFT, which makes its bins 0.3 Hz wide
_NOISE_MEDIANS = 4.0  # the amplitude of noise passes this many times its median in 1 bin of 65,000
_LEAST_DEPTH = 0.01  # a weaker ripple counts as none
_LEAST_SHARE = 0.05  # of the strongest peak; the window's side lobes reach 0.027
_ROUNDING_COUNTS = 0.5  # a smaller ripple can vanish in rounding
_WORST_DEPTH_SEEN = 0.03  # if noise could hide a deeper ripple, the light is too dim to tell
_SAMPLES_FOR_SHAPE = 4  # with so many in a period, the samples themselves show its extremes
_SAME_FREQUENCY = 0.01  # relative; allows for an unknown pause between samples


class Burst(NamedTuple):
    counts: Floats
    period_s: float  # each sample integrates for the whole period


class Flicker(NamedTuple):
    """The flicker fields of a `Reading`."""

    hz: float | None = None
    percent: float | None = None
    range_hz: tuple[float, float] | None = None
    trouble: str | None = None


class _Peaks(NamedTuple):
    hz: Floats
    phasors: np.ndarray  # complex amplitudes in counts, corrected for the integration of each sample
    mean: float
    least_seen: float  # the smallest amplitude that stands out of the noise, in counts


def analyse(first: Burst, second: Burst) -> Flicker:
    """`first` has the faster rate."""
    highest_hz = float(f"{_HIGHEST_SHARE / first.period_s:.1g}")
    peaks, others = _peaks(first, highest_hz), _peaks(second, highest_hz)
    if peaks.least_seen >= _WORST_DEPTH_SEEN * first.counts.max():
        return Flicker(trouble="dim")
    range_hz = (float(LOWEST_HZ), highest_hz)
    apart_hz = np.abs(peaks.hz[:, None] - others.hz)
    in_both = (apart_hz <= 1 + _SAME_FREQUENCY * peaks.hz[:, None]).any(axis=1)
    if not in_both.any():
        return Flicker(0.0, 0.0, range_hz)
    hz, phasors = peaks.hz[in_both], peaks.phasors[in_both]
    strongest_hz = float(hz[np.abs(phasors).argmax()])
    times_s = np.arange(0, len(first.counts), 0.25) * first.period_s
    depth = _depth(peaks.mean + (np.exp(2j * np.pi * np.outer(times_s, hz)) @ phasors).real)
    if len(hz) > 1 and strongest_hz * first.period_s < 1 / _SAMPLES_FOR_SHAPE:
        # The sum of sinusoids overshoots at a dimmer's sharp edges (Gibbs), and the samples do not.
        depth = min(depth, _depth(first.counts))
    digits = 0 if strongest_hz >= 50 else 1
    return Flicker(round(strongest_hz, digits), round(100 * min(depth, 1.0), 1), range_hz)


def _peaks(burst: Burst, highest_hz: float) -> _Peaks:
    window = np.hanning(len(burst.counts))
    mean = float(np.average(burst.counts, weights=window))
    size = _PADDING * len(window)
    hz = np.fft.rfftfreq(size, burst.period_s)
    phasors = 2 * np.fft.rfft((burst.counts - mean) * window, size) / window.sum()
    heights = np.abs(phasors)
    noise = _NOISE_MEDIANS * float(np.median(heights))
    phasors /= np.sinc(hz * burst.period_s)
    found = (
        (heights > np.roll(heights, 1))
        & (heights >= np.roll(heights, -1))
        & (heights > max(noise, _LEAST_SHARE * heights.max()))
        & (np.abs(phasors) > _LEAST_DEPTH * mean)
        & (hz >= LOWEST_HZ * (1 - _EDGE))
        & (hz <= highest_hz * (1 + _EDGE))
    )
    return _Peaks(hz[found], phasors[found], mean, max(noise, _ROUNDING_COUNTS))


def _depth(levels: Floats) -> float:
    return float((levels.max() - levels.min()) / (levels.max() + max(levels.min(), 0)))
