import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light, Status
from whitepoint.integrations.gels import TEMPERATURE_GELS, difference, nearest_gels
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.shapes import bell


def known(name, filtered=1):
    return Light.from_spectrum(light_spectrum(name) * filtered)


@pytest.mark.parametrize(
    ("maker", "gel"),
    [("lee", "LEE 201 Full CTB"), ("Rosco", "Rosco 3202 Full CTB"), ("wratten", "Wratten 80A")],
)
def test_tungsten_to_daylight_takes_a_full_blue(maker, gel):
    found = difference(known("blackbody:3200"), known("blackbody:5600"), maker)
    assert found.mired_shift == pytest.approx(-134, abs=0.3)
    assert [layer.name for layer in found.gels] == [gel]
    assert found.remaining_mired == pytest.approx(found.mired_shift - found.gels[0].shift)
    assert found.duv_shift == pytest.approx(0, abs=1e-4)
    assert not found.tint_gels


def test_a_magenta_dye_of_density_0_3_is_matched_by_a_full_minus_green():
    found = difference(known("FL2"), known("FL2", 10 ** (-0.3 * bell(545, 90))))
    assert found.duv_shift < 0
    assert [gel.name for gel in found.tint_gels] == ["LEE 247 Full Minus Green"]


def test_small_shifts_need_no_gel_and_large_ones_a_stack():
    assert nearest_gels(-5) == ()
    assert [gel.name for gel in nearest_gels(-215)] == ["LEE 201 Full CTB", "LEE 202 Half CTB"]


@given(st.floats(-400, 400), st.sampled_from(list(TEMPERATURE_GELS)))
def test_the_advice_is_no_worse_than_any_single_gel_or_none(shift, maker):
    miss = abs(shift - sum(gel.shift for gel in nearest_gels(shift, maker)))
    assert miss <= min(abs(shift), *(abs(shift - gel.shift) for gel in TEMPERATURE_GELS[maker]))


def test_what_cannot_be_compared_is_named():
    daylight = known("D65")
    with pytest.raises(InputError, match="the light is dark"):
        difference(Light(daylight.model_info, Status.DARK), daylight)
    with pytest.raises(InputError, match="the reference is too strongly coloured"):
        difference(daylight, known("D65", np.abs(WAVELENGTHS_NM - 530) < 20))
    with pytest.raises(InputError, match="lee, rosco, wratten"):
        difference(daylight, daylight, "acme")
