"""The sensors under study, and what they read (sections 3.2 and 4.1 of the paper)."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, chip_named
from whitepoint.spectra.grid import STEP_NM
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.shapes import bell

FIRST_NM, LAST_NM = 380.0, 700.0
PHOTONS_PER_NM = 20.0
_AREA_PER_FWHM = np.sqrt(np.pi / np.log(16))  # of a Gaussian whose peak is 1


@dataclass(frozen=True)
class SensorDesign:
    name: str
    channels: tuple[str, ...]
    response: Floats  # (channels, 141); each peaks at 1, as the paper assumes

    def read(self, spectra: Floats, noise: Generator | None = None) -> Floats:
        """Equation 8, in photons at the paper's low light: 20 × FWHM in the strongest channel.

        Where widths differ, "strongest" is per nanometre, so that every design has the same exposure.
        `noise` draws Poisson counts; the paper's printed formula is inconsistent, and is not used.
        """
        signal = spectra @ self.response.T
        widths_nm = self.response.sum(1) * STEP_NM / _AREA_PER_FWHM
        photons = signal * PHOTONS_PER_NM / (signal / widths_nm).max(-1, keepdims=True)
        return photons if noise is None else noise.poisson(photons).astype(float)


def noise_source(noisy: bool, seed: int) -> Generator | None:
    return np.random.default_rng(seed) if noisy else None


def gaussian_sensor(
    centres_nm: ArrayLike, widths_nm: ArrayLike, name: str = "Gaussian bands"
) -> SensorDesign:
    """Gaussian bands, whose widths are full widths at half maximum."""
    centres, widths = np.broadcast_arrays(np.asarray(centres_nm, float), np.asarray(widths_nm, float))
    response = bell(centres[:, None], widths[:, None])
    return SensorDesign(name, tuple(f"{centre:.0f}nm" for centre in centres), response)


def even_centres_nm(count: int) -> Floats:
    """The middles of `count` equal parts of 380–700 nm."""
    return FIRST_NM + (np.arange(count) + 0.5) * (LAST_NM - FIRST_NM) / count


def even_sensor(count: int = 14, width_nm: float = 20.0) -> SensorDesign:
    """Evenly spaced bands; by default, the sensor of the paper's tables."""
    return gaussian_sensor(even_centres_nm(count), width_nm, f"{count} × {width_nm:g} nm")


def chip_sensor(chip: str) -> SensorDesign:
    """A real chip's nominal curves, at the same peak efficiency as the Gaussian bands."""
    chip = chip_named(chip)
    response = nominal_response(chip)
    return SensorDesign(chip.upper(), CHANNELS[chip], response / response.max(1, keepdims=True))
