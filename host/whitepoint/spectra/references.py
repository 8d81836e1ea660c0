"""Reference lights for calibration, with how well each is known."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.continuation import continue_spectrum, kind_of_light
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, resample
from whitepoint.spectra.lamps import is_light_name, light_spectrum, read_light_file
from whitepoint.spectra.shapes import SECOND_RADIATION_CONSTANT_NM_K, bell, edge

# Relative standard deviation of a continued tail.
_TAIL_DEVIATION = {"thermal": 0.12, "daylight": 0.3, "led": 0.6, "discharge": 0.8}
_SPECTROMETER_MIRED = 1.0  # the tilt that a calibrated instrument may add
_BASELINE_OF_PEAK = 0.002  # its own stray light


@dataclass(frozen=True)
class Reference:
    name: str
    spectrum: Floats  # (141,)
    # (k, 141): independent ways in which the true light may differ, one standard deviation each. The
    # first is its temperature.
    error_modes: Floats

    @classmethod
    def load(cls, source: str | PathLike[str]) -> "Reference":
        """A spectrum file, or the name of a light that nobody measured."""
        if isinstance(source, str) and is_light_name(source):
            return cls.named(source, light_spectrum(source))
        measured = read_light_file(source)
        return cls.measured(Path(source).name, resample(measured.wavelengths_nm, measured.values))

    @classmethod
    def measured(cls, name: str, on_grid: Floats) -> "Reference":
        """From a spectrometer's values on the grid, NaN outside its range."""
        unmeasured = np.isnan(on_grid)
        kind = kind_of_light(on_grid.clip(0))
        spectrum = continue_spectrum(WAVELENGTHS_NM[~unmeasured], on_grid[~unmeasured], kind)
        return cls(name, spectrum, _error_modes(spectrum, kind, unmeasured, _SPECTROMETER_MIRED, 0.003))

    @classmethod
    def named(cls, name: str, spectrum: Floats) -> "Reference":
        """A light that is only of the same kind as `spectrum`."""
        kind = kind_of_light(spectrum)
        family, _, temperature = name.casefold().partition(":")
        if kind == "thermal":
            # 8 mireds is 70 K. With no temperature, two standard deviations span 2500 to 3300 K.
            mired, ripple = (8 if temperature or family == "a" else 35), 0.01
        elif kind == "daylight":
            mired, ripple = (25 if family == "daylight" and not temperature else 10), 0.025
        else:
            mired, ripple = 10, 0.05
        # Window glass and lamp coatings take an unknown part of the infrared.
        return cls(name, spectrum, _error_modes(spectrum, kind, WAVELENGTHS_NM > 740, mired, ripple))


def _error_modes(spectrum: Floats, kind: str, unmeasured: np.ndarray, mired: float, ripple: float) -> Floats:
    infrared, violet = unmeasured & (WAVELENGTHS_NM > 560), unmeasured & (WAVELENGTHS_NM < 560)
    relative = [
        mired * 1e-6 * SECOND_RADIATION_CONSTANT_NM_K * (1 / WAVELENGTHS_NM - 1 / 560),
        *(ripple * bell(np.arange(400.0, 761, 60)[:, None], 90)),
        _TAIL_DEVIATION[kind] * infrared * edge(800, 40),
        _TAIL_DEVIATION[kind] * violet,
    ]
    # A lamp's heat and stray daylight add infrared in no proportion to the last measured value.
    unseen = {"led": 0.004, "discharge": 0.03}.get(kind, 0) * spectrum[VISIBLE].mean() * infrared
    # A spectrometer's own stray light fills the gaps of a spectrum that has them.
    baseline = (
        _BASELINE_OF_PEAK
        * spectrum.max()
        * ~unmeasured
        * np.array([edge(nm, 30) - edge(nm + 150, 30) for nm in (330, 480, 630)])
    )
    return np.vstack([spectrum * relative, unseen, baseline])
