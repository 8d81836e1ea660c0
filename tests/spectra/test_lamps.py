import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint import InputError, Light
from whitepoint.spectra.continuation import continue_spectrum, kind_of_light
from whitepoint.spectra.grid import STEP_NM, VISIBLE, VISIBLE_NM, WAVELENGTHS_NM, angle_deg, resample
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.surfaces import continue_reflectance, surface_reflectance


@given(st.floats(400, 900), st.sampled_from([0.25, 0.5, 1.0]))
def test_resampling_keeps_a_narrow_lines_energy(line_nm, step_nm):
    nm = np.arange(340, 1060, step_nm)
    line = np.exp(-((nm - line_nm) ** 2))
    assert resample(nm, line).sum() * STEP_NM == pytest.approx(np.trapezoid(line, nm))


@given(st.lists(st.floats(0.01, 10), min_size=6, max_size=6), st.floats(0.01, 100))
def test_the_angle_is_symmetric_and_ignores_scale(numbers, scale):
    a, b = np.reshape(numbers, (2, 3))
    assert angle_deg(a, b) == pytest.approx(angle_deg(scale * b, a), abs=1e-9)
    assert angle_deg([1, 0, 0], [1, 1, 0]) == pytest.approx(45)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("A", "thermal"),
        ("D50", "daylight"),
        ("D75", "daylight"),
        ("LED-B1", "led"),
        ("LED-V2", "led"),
        ("LED-RGB1", "led"),
        ("FL2", "discharge"),
        ("FL11", "discharge"),
        ("HP1", "discharge"),
    ],
)
def test_the_kind_of_light_is_told_from_its_visible_part(name, kind):
    assert kind_of_light(resample(VISIBLE_NM, light_spectrum(name)[VISIBLE])) == kind


@given(st.floats(2000, 3400))
def test_a_filament_is_continued_by_plancks_law(kelvin):
    whole = blackbody(kelvin)
    np.testing.assert_allclose(continue_spectrum(VISIBLE_NM, whole[VISIBLE]), whole, rtol=0.03)


def test_continued_daylight_is_near_the_measured_infrared(shared_data):
    nm, *days = np.loadtxt(shared_data / "illuminants/granada_daylight.csv", delimiter=",", skiprows=1).T
    infrared, ratios = WAVELENGTHS_NM > 780, []
    for day in days[::50]:
        whole = resample(nm, day)
        ratios.append(continue_spectrum(VISIBLE_NM, whole[VISIBLE])[infrared].sum() / whole[infrared].sum())
    assert np.median(np.abs(np.log(ratios))) < 0.15


def test_an_led_has_no_infrared():
    led = light_spectrum("led-b3")
    assert led[WAVELENGTHS_NM > 850].max() < 0.003 * led.max()


@pytest.mark.parametrize(("name", "cct_k"), [("Halogen:2900K", 2900), ("daylight:5000", 5000), ("fl2", 4224)])
def test_names_give_their_temperature(name, cct_k):
    assert Light.from_spectrum(light_spectrum(name)).cct_k == pytest.approx(cct_k, rel=0.003)


@pytest.mark.parametrize(
    ("name", "hint"), [("LED-B33", "LED-B3"), ("halogen:hot", "1500 to 3600"), ("", "D65")]
)
def test_a_wrong_name_gets_a_hint(name, hint):
    with pytest.raises(InputError, match=hint):
        light_spectrum(name)


def test_illuminance_agrees_with_colour_science():
    spectrum = colour.SpectralDistribution(at_lux(light_spectrum("D65"), 500), WAVELENGTHS_NM)
    assert colour.luminous_flux(spectrum) == pytest.approx(500, rel=0.002)


def test_reflectances_come_by_name_or_in_percent():
    assert surface_reflectance("Light_Skin")[60] > surface_reflectance("dark skin")[60]
    np.testing.assert_allclose(continue_reflectance([400, 700], [18, 18]), surface_reflectance("grey"))
