import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fixtures.raw_files import fitted_matrix
from whitepoint.estimation.camera import SRGB, TYPICAL_CAMERA, Camera
from whitepoint.estimation.camera_curves import chart_reflectances
from whitepoint.estimation.light import Light
from whitepoint.integrations.given_light import given_light
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import observer
from whitepoint.spectra.science import colour
from whitepoint.spectra.shapes import bell

DAYLIGHT = given_light("D65")
CAMERAS = [TYPICAL_CAMERA, SRGB, Camera.from_matrix(fitted_matrix("D65"))]


def delta_e(matrix, camera, light):
    lit = camera.response(observer()) * light.spectrum
    shown = chart_reflectances() @ lit.T / lit.sum(1) @ matrix.T @ np.linalg.inv(SRGB.xyz_to_camera).T
    wanted = chart_reflectances() * DAYLIGHT.spectrum @ observer().T
    return colour.delta_E(colour.XYZ_to_Lab(shown), colour.XYZ_to_Lab(wanted)).mean()


@pytest.mark.parametrize("name", ["FL2", "FL4", "LED-B1", "LED-B3"])
@pytest.mark.parametrize("camera", CAMERAS[:2])
def test_it_beats_the_matrix_of_a_smooth_light_of_the_same_colour(camera, name):
    light = given_light(name)
    smooth = given_light("{},{}".format(*light.xy))
    ours, usual = (delta_e(each.colour_matrix(camera), camera, light) for each in (light, smooth))
    assert ours < 0.85 * usual


def test_srgb_needs_none_in_daylight():
    assert DAYLIGHT.colour_matrix(SRGB) == pytest.approx(np.eye(3), abs=0.005)


@given(st.floats(400, 700), st.floats(400, 700), st.floats(5, 200), st.sampled_from(CAMERAS))
def test_under_any_light_it_keeps_white_and_stays_tame(one_nm, other_nm, width_nm, camera):
    matrix = Light.from_spectrum(bell(one_nm, width_nm) + bell(other_nm, 20)).colour_matrix(camera)
    assert matrix.sum(1) == pytest.approx(1)
    assert np.abs(matrix - DAYLIGHT.colour_matrix(camera)).max() < 1.01


def test_sodium_gets_the_daylight_matrix():
    assert given_light("LPS").colour_matrix(TYPICAL_CAMERA) == pytest.approx(
        DAYLIGHT.colour_matrix(TYPICAL_CAMERA), abs=0.02
    )


@pytest.mark.parametrize(
    "space", ["sRGB", "Adobe RGB (1998)", "ITU-R BT.2020", "ProPhoto RGB", "ACEScg", None]
)
def test_a_colour_spaces_matrix_is_exact(space):
    matrix = colour.RGB_COLOURSPACES[space].matrix_XYZ_to_RGB if space else np.eye(3)
    light = given_light("FL11")
    assert angle_deg(light.white_point(Camera.from_matrix(matrix)), matrix @ light.xyz) < 1e-6


def test_real_cameras_are_known_better_by_bent_curves_than_by_their_matrices(shared_data):
    lamps = np.array(
        [given_light(name).spectrum for name in ("FL2", "FL7", "FL11", "LED-B2", "LED-B4", "LED-V1")]
    )
    patches = chart_reflectances() * DAYLIGHT.spectrum
    bent, plain = [], []
    for name in ("Canon EOS R5", "Fujifilm X-T4", "Nikon D850", "Sony ILCE-7M3"):
        curves = Camera.load(shared_data / "cameras/rawtoaces.csv", name).sensitivities
        matrix = np.linalg.lstsq(patches @ observer().T, patches @ curves.T)[0].T
        camera = Camera.from_matrix(matrix)
        assert angle_deg(DAYLIGHT.white_point(camera), matrix @ DAYLIGHT.xyz) < 0.02
        bent.append(angle_deg(lamps @ camera.sensitivities.T, lamps @ curves.T))
        plain.append(angle_deg(lamps @ (matrix @ observer()).T, lamps @ curves.T))
    assert np.mean(bent) < 0.7 * np.mean(plain)
