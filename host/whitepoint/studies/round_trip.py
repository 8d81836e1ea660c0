"""The paper's check of its conversion (figure 3): a ColorChecker from spectra to RGB and back."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.surfaces import colour_checker
from whitepoint.studies.reflectances import MIN_SAMPLES, ReflectanceRecovery

# The chart's data, and most cameras' response, end about here.
COMPARED = (WAVELENGTHS_NM >= 400) & (WAVELENGTHS_NM <= 700)
_SAME_SAMPLE_RMS = 0.025


@dataclass(frozen=True, eq=False)
class RoundTrip:
    patches: list[str]
    measured: Floats  # (24, 141)
    recovered: Floats
    rgb_error_percent: Floats  # in each patch's worst channel

    @property
    def spectral_rms(self) -> Floats:
        return _rms(self.recovered - self.measured)


def colour_checker_round_trip(sensitivities: Floats, library: Floats) -> RoundTrip:
    """Under illuminant E. Samples that all but equal a patch are left out, or they would be the answer."""
    chart = colour_checker()
    measured = np.array(list(chart.values()))
    others = library[_rms(library[:, None] - measured).min(1) > _SAME_SAMPLE_RMS]
    if len(others) < MIN_SAMPLES:
        raise InputError(f"the library needs {MIN_SAMPLES} reflectances that are not the ColorChecker's own")
    recovery = ReflectanceRecovery(np.ones_like(WAVELENGTHS_NM), sensitivities, others)
    colours = recovery.colours(measured)
    recovered = recovery.reflectances(colours)
    missed = np.abs(recovery.colours(recovered) / colours - 1).max(1)
    return RoundTrip([name.split(" (")[0] for name in chart], measured, recovered, 100 * missed)


def _rms(differences: Floats) -> Floats:
    return np.sqrt((differences[..., COMPARED] ** 2).mean(-1))
