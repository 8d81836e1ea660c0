import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.integrations.given_light import given_light
from whitepoint.integrations.temperature import temperature_and_tint
from whitepoint.spectra.grid import angle_deg


@pytest.mark.parametrize(
    "text",
    [
        "d50",
        "0.3457,0.3585",
        " .3457 .3585",
        "xy: 0,3457; 0,3585",
        "x=0.3457, y=0.3585",
        "5001K+9.6",
        "5001 k tint 9.6",
        "5001,9.6",
    ],
)
def test_spellings_of_one_light(text):
    assert given_light(text).xy == pytest.approx((0.3457, 0.3585), abs=1e-4)


def test_a_spectrum_file(tmp_path):
    lamp = given_light("FL11")
    rows = "".join(f"{nm},{power}\n" for nm, power in zip(lamp.wavelengths_nm, lamp.spectrum, strict=True))
    (tmp_path / "lamp.csv").write_text("wavelength_nm,power\n" + rows)
    assert given_light(tmp_path / "lamp.csv").xy == pytest.approx(lamp.xy)


@given(st.integers(2000, 50000), st.integers(-100, 20))
def test_temperature_and_tint_come_back(temperature_k, tint):
    found_k, found_tint = temperature_and_tint(given_light(f"{temperature_k}K{tint:+}").xy)
    assert (1e6 / found_k, found_tint) == pytest.approx((1e6 / temperature_k, tint), abs=0.2)


@pytest.mark.parametrize("name", ["A", "D50", "D75"])
def test_the_chromaticity_of_a_smooth_light_gives_its_camera_white(name):
    light = given_light(name)
    assert angle_deg(given_light("{},{}".format(*light.xy)).white_point(), light.white_point()) < 0.1


@pytest.mark.parametrize(
    "text", ["56K", "0", "0.9,0.9", "0.05,0.05", "0.0,0.0", "3000K+900", "5,600K", "sunny"]
)
def test_what_is_no_light_is_refused(text):
    with pytest.raises(InputError):
        given_light(text)
