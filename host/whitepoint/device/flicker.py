"""The frequency and depth of a light's ripple, from two bursts of samples at different rates.

A ripple is a peak of the Hann-windowed periodogram that both bursts show at one frequency; an alias
of a faster ripple falls at a different frequency in each. Depth is percent flicker,
100 × (max − min) ÷ (max + min), also called modulation depth.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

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
_SAME_FREQUENCY = 0.01  # relative; allows for an unknown pause between samples
_EQUALLY_STRONG = 0.9  # the harmonics of short pulses are about as strong as their fundamental
_ALIASED_HARMONICS = 3  # the last that is sought above the Nyquist frequency
_FOLD_SAMPLES = 15  # neighbours in phase whose median is one point of the waveform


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
    amplitudes: Floats  # in counts, corrected for the integration of each sample
    mean: float
    least_seen: float  # the smallest amplitude that stands out of the noise, in counts


def analyse(first: Burst, second: Burst) -> Flicker:
    """`first` has the faster rate."""
    highest_hz = float(f"{_HIGHEST_SHARE / first.period_s:.1g}")
    peaks, others = _peaks(first), _peaks(second)
    if peaks.least_seen >= _WORST_DEPTH_SEEN * first.counts.max():
        return Flicker(trouble="dim")
    range_hz = (float(LOWEST_HZ), highest_hz)
    is_ripple = _is_among(peaks.hz, others.hz) & (peaks.hz <= highest_hz * (1 + _EDGE))
    if not is_ripple.any():
        return Flicker(0.0, 0.0, range_hz)
    ripples_hz, amplitudes = peaks.hz[is_ripple], peaks.amplitudes[is_ripple]
    hz = float(ripples_hz[np.argmax(amplitudes >= _EQUALLY_STRONG * amplitudes.max())])
    depth = (_depth(first, peaks, hz, ripples_hz) + _depth(second, others, hz, ripples_hz)) / 2
    return Flicker(round(hz, 0 if hz >= 50 else 1), round(100 * depth, 1), range_hz)


def _depth(burst: Burst, peaks: _Peaks, main_hz: float, ripples_hz: Floats) -> float:
    main = np.abs(peaks.hz - main_hz).argmin()
    main_hz, amplitude, rate_hz = peaks.hz[main], peaks.amplitudes[main], 1 / burst.period_s
    harmonics_hz = main_hz * np.arange(2, max(rate_hz / 2 / main_hz, _ALIASED_HARMONICS + 1))
    is_harmonic = _is_among(peaks.hz, np.abs(harmonics_hz - rate_hz * np.round(harmonics_hz / rate_hz)))
    is_harmonic[main] = False
    if is_harmonic.any():
        low, high = _folded_extremes(burst, main_hz)
    else:
        low, high = peaks.mean - amplitude, peaks.mean + amplitude
    # Other lamps' ripples drift through every phase of this one.
    others = peaks.amplitudes[_is_among(peaks.hz, ripples_hz) & ~is_harmonic].sum() - amplitude
    return min(float((high - low + 2 * others) / (high + low)), 1.0)


def _peaks(burst: Burst) -> _Peaks:
    window = np.hanning(len(burst.counts))
    mean = float(np.average(burst.counts, weights=window))
    size = _PADDING * len(window)
    hz = np.fft.rfftfreq(size, burst.period_s)
    heights = 2 * np.abs(np.fft.rfft((burst.counts - mean) * window, size)) / window.sum()
    noise = _NOISE_MEDIANS * float(np.median(heights))
    amplitudes = heights / np.sinc(hz * burst.period_s)
    found = (
        (heights > np.roll(heights, 1))
        & (heights >= np.roll(heights, -1))
        & (heights > max(noise, _LEAST_SHARE * heights.max()))
        & (amplitudes > _LEAST_DEPTH * mean)
        & (hz >= LOWEST_HZ * (1 - _EDGE))
    )
    return _Peaks(hz[found], amplitudes[found], mean, max(noise, _ROUNDING_COUNTS))


def _is_among(hz: Floats, others_hz: Floats) -> NDArray[np.bool_]:
    near = np.abs(hz[:, None] - others_hz) <= 1 + _SAME_FREQUENCY * hz[:, None]
    return near.sum(axis=1) > 0


def _folded_extremes(burst: Burst, hz: float) -> tuple[float, float]:
    """Of a waveform that is no sinusoid, by epoch folding: its samples in order of phase, smoothed."""
    phases = np.arange(len(burst.counts)) * burst.period_s * hz % 1
    folded = np.pad(burst.counts[phases.argsort()], _FOLD_SAMPLES // 2, "wrap")
    waveform = np.median(sliding_window_view(folded, _FOLD_SAMPLES), axis=1)
    return float(waveform.min()), float(waveform.max())
