import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint import Camera, InputError, Light
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.spectra.grid import VISIBLE_NM, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import bell
from whitepoint.spectra.standard_tables import compute_tables, standard_table
from whitepoint.spectra.temperature import cct_duv

CMFS = colour.MultiSpectralDistributions(observer().T, VISIBLE_NM)


@given(st.floats(22, 990), st.floats(-0.049, 0.049))
def test_cct_and_duv_undo_colour_sciences_ohno(mired, duv):
    xy = colour.UCS_uv_to_xy(colour.temperature.CCT_to_uv_Ohno2013([1e6 / mired, duv]))
    cct_k, found_duv = cct_duv(colour.xy_to_XYZ(xy))
    assert 1e6 / cct_k == pytest.approx(mired, abs=0.4)
    assert found_duv == pytest.approx(duv, abs=5e-5)


@given(st.floats(0.001, 0.75), st.floats(0.001, 0.85))
def test_any_cct_that_is_given_leads_back_to_its_colour(x, y):
    cct_k, duv = cct_duv(xyz := colour.xy_to_XYZ([x, y]))
    np.testing.assert_allclose(cct_duv(xyz[None]), [[cct_k, duv]])
    if np.isfinite(cct_k):
        back = colour.temperature.CCT_to_uv_Ohno2013([cct_k, duv])
        np.testing.assert_allclose(back, colour.xy_to_UCS_uv([x, y]), atol=3e-4)


def test_the_stored_tables_are_colour_sciences():
    for name, table in compute_tables().items():
        if name.endswith("_names"):
            assert list(standard_table(name)) == list(table)
        else:
            np.testing.assert_allclose(standard_table(name), table, rtol=1e-6, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("name", ["A", "D65", "FL11", "LED-B3"])
def test_a_known_light_has_its_published_chromaticity(name):
    light = Light.from_spectrum(light_spectrum(name))
    published = colour.CCS_ILLUMINANTS["CIE 1931 2 Degree Standard Observer"][name]
    np.testing.assert_allclose(light.xy, published, atol=2e-4)
    np.testing.assert_allclose(
        colour.XYZ_to_xy(colour.sd_to_XYZ(light.to_colour(), cmfs=CMFS, method="Integration")),
        light.xy,
        atol=1e-4,
    )


def test_a_coloured_light_has_no_cct_and_still_positive_gains():
    light = Light.from_spectrum(bell(530, 20))
    assert light.cct_k is None and light.duv is None and light.xy[1] > 0.7
    assert min(light.gains(Camera.from_matrix(colour.RGB_COLOURSPACES["sRGB"].matrix_XYZ_to_RGB))) > 0


def test_a_matrix_camera_is_near_the_curves_it_was_fitted_to():
    matrix = np.linalg.lstsq(observer().T, default_sensitivities().T)[0].T
    light = Light.from_spectrum(light_spectrum("D55"))
    assert 0 < angle_deg(light.white_point(Camera.from_matrix(matrix)), light.white_point(TYPICAL_CAMERA)) < 2


def test_a_trimmed_camera_sees_its_grey_card_as_white():
    light, camera = (
        Light.from_spectrum(light_spectrum("FL2")),
        Camera.from_sensitivities(VISIBLE_NM, default_sensitivities().T),
    )
    np.testing.assert_allclose(light.gains(camera.trimmed(light, [400, 1000, 500])), [2.5, 1, 2])
    with pytest.raises(InputError, match="three positive"):
        camera.trimmed(light, [0, 1, 1])
