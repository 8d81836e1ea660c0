"""Continue a measured spectrum to the ends of the grid, as its kind of light would go on."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import WAVELENGTHS_NM, resample
from whitepoint.spectra.shapes import SECOND_RADIATION_CONSTANT_NM_K, blackbody, lines

KINDS = ("thermal", "daylight", "led", "discharge")
_ANCHOR_BANDS = 6  # a tail joins the mean of this many measured bands, since the last ones are noisy


def continue_spectrum(wavelengths_nm: ArrayLike, power: ArrayLike, kind: str | None = None) -> Floats:
    """A light on the whole grid. `kind` is one of `KINDS`, and is guessed from the shape by default."""
    spectrum = resample(wavelengths_nm, power).clip(0)
    if not np.nansum(spectrum) > 0:
        raise InputError("the spectrum has no power between 350 and 1050 nm")
    kind = kind or kind_of_light(spectrum)
    if kind not in KINDS:
        raise InputError(f"unknown kind of light {kind!r}; choose one of {', '.join(KINDS)}")
    measured = np.flatnonzero(~np.isnan(spectrum))
    for anchor, beyond, decay_nm in (
        (measured[:_ANCHOR_BANDS][::-1], slice(0, measured[0]), 8),
        (measured[-_ANCHOR_BANDS:], slice(measured[-1] + 1, None), 35),
    ):
        if kind in ("thermal", "daylight"):
            model = _smooth_model(spectrum, kind)
            tail = model * spectrum[anchor].sum() / model[anchor].sum()
        else:
            distance_nm = np.abs(WAVELENGTHS_NM - WAVELENGTHS_NM[anchor[-1]])
            tail = spectrum[anchor[-3:]].min() * np.exp(-distance_nm / decay_nm)
        spectrum[beyond] = tail[beyond]
    if kind == "discharge":
        spectrum[measured[-1] + 1 :] += infrared_lines(spectrum)[measured[-1] + 1 :]
    return spectrum


def kind_of_light(spectrum: Floats) -> str:
    """Which of `KINDS` a spectrum on the grid (NaN where unmeasured) looks like."""
    temperature_k, roughness = _planck_fit(spectrum)
    if roughness < 0.13:
        return "thermal" if temperature_k < 3700 or roughness < 0.015 else "daylight"
    visible = np.nan_to_num(spectrum[_between(400, 700)])
    # No LED is as narrow as one band, but gas lines are.
    spikiness = np.abs(np.diff(visible, 2)).max() / (visible.max() + 1e-30)
    return "discharge" if spikiness > 0.5 else "led"


def infrared_lines(spectrum: Floats) -> Floats:
    """The mercury and sodium lines past 780 nm, in rough proportion to their visible ones."""
    mercury, sodium = _excess(spectrum, 430, 440), _excess(spectrum, 565, 570)
    return lines({1014: 0.15 * mercury, 819: 1.5 * sodium if sodium > mercury else 0})


def _excess(spectrum: Floats, first_nm: float, last_nm: float) -> float:
    bands = spectrum[_between(first_nm - 5, last_nm + 5)]
    return max(0.0, float((bands[1:-1] - (bands[0] + bands[-1]) / 2).sum()))


def _between(first_nm: float, last_nm: float) -> NDArray[np.bool_]:
    return (first_nm <= WAVELENGTHS_NM) & (last_nm >= WAVELENGTHS_NM)


def _planck_fit(spectrum: Floats) -> tuple[float, float]:
    """The nearest temperature by Wien's law, and the log residual about a gently bent version of it."""
    used = _between(420, 750) & ~np.isnan(spectrum)
    if used.sum() < _ANCHOR_BANDS:
        raise InputError("the spectrum covers too little of the visible range")
    wavenumber = 560 / WAVELENGTHS_NM[used]
    wien = np.log(spectrum[used] + 1e-4 * np.nanmax(spectrum)) - 5 * np.log(wavenumber)
    slope = min(np.polyfit(wavenumber, wien, 1)[0], -0.5)
    roughness = (wien - np.polyval(np.polyfit(wavenumber, wien, 2), wavenumber)).std()
    return max(500.0, -SECOND_RADIATION_CONSTANT_NM_K / 560 / slope), float(roughness)


def _smooth_model(spectrum: Floats, kind: str) -> Floats:
    temperature_k, _ = _planck_fit(spectrum)
    if kind == "thermal":
        return blackbody(temperature_k)
    return cie_daylight(np.clip(temperature_k, 4000, 25000))
