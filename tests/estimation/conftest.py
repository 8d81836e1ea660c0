import pytest

from whitepoint.chips import CHANNELS
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.surfaces import surface_reflectance


@pytest.fixture(params=CHANNELS)
def chip(request):
    return request.param


@pytest.fixture
def counts_of(chip):
    """Basic counts of a named light on a named surface, through the typical unit or another."""

    def counts(light, surface="grey", lux=500, response=None):
        arriving = at_lux(light_spectrum(light) * surface_reflectance(surface), lux)
        return (nominal_response(chip) if response is None else response) @ arriving

    return counts
