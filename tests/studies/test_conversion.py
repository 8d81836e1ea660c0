from collections import Counter
from functools import cache

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from whitepoint.errors import InputError
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.surfaces import colour_checker
from whitepoint.studies.illuminants import illuminant_library, lights_with_white_points
from whitepoint.studies.photo_spectra import mean_reflectance, photo_scenes, photo_spectra, unmatched
from whitepoint.studies.reflectances import ReflectanceRecovery, reflectance_library
from whitepoint.studies.round_trip import colour_checker_round_trip
from whitepoint.training.photo_sets import Photos, read_photos

any_lamp = st.integers(0, 99)


def raw(spectra, camera):
    return np.einsum("...w,cw->...c", spectra[..., VISIBLE], camera)


@cache
def recovery_under(lamp):
    light = illuminant_library().spectra[lamp]
    return ReflectanceRecovery(light, default_sensitivities(), reflectance_library())


def test_the_library_has_the_papers_hundred_lights():
    library = illuminant_library()
    assert Counter(library.families) == {"daylight": 70, "LED": 13, "incandescent": 9, "fluorescent": 8}
    assert library.spectra.min() >= 0


def test_a_library_light_is_found_from_its_own_white_point(camera):
    library = illuminant_library()
    found = lights_with_white_points(7 * raw(library.spectra, camera), camera)
    np.testing.assert_allclose(found.spectra, library.spectra)
    assert (found.families == library.families).all()


@given(any_lamp, st.floats(0.6, 1.6), st.floats(0.6, 1.6))
def test_a_refined_light_gives_the_white_point(camera, lamp, red, blue):
    white = raw(illuminant_library().spectra[lamp], camera) * [red, 1, blue]
    (light,) = lights_with_white_points(white[None], camera).spectra
    assert light.min() >= 0
    assert np.ptp(np.log(raw(light, camera) / white)) < 1e-5


def test_refinement_is_linear_on_each_side_of_530_nm(camera):
    start = illuminant_library().spectra[69]
    (light,) = lights_with_white_points(raw(start, camera)[None] * [0.99, 1, 1.02], camera).spectra
    bends = np.abs(np.diff(light / start, 2)) > 1e-9
    assert WAVELENGTHS_NM[1:-1][bends].tolist() == [380, 530, 700]


@given(any_lamp, st.tuples(*[st.floats(0.01, 1)] * 3), st.floats(1e-4, 1e5))
def test_a_reflectance_gives_its_colour_within_a_thousandth(camera, lamp, colour, level):
    colour, light = np.array(colour) * level, illuminant_library().spectra[lamp]
    assume(recovery_under(lamp).in_gamut(colour))
    reflectance = recovery_under(lamp).reflectances(colour)
    assert reflectance.min() >= 0
    np.testing.assert_allclose(raw(light * reflectance, camera) / raw(light, camera), colour, rtol=1e-3)


@pytest.mark.parametrize("lamp", [35, 76, 93])
def test_every_possible_pixel_of_an_image_is_reproduced(lamp):
    recovery, image = recovery_under(lamp), np.random.default_rng(0).random((100, 100, 3))
    possible = recovery.in_gamut(image)
    assert possible.mean() > 0.8
    spectra = recovery.reflectances(image)
    np.testing.assert_allclose(recovery.colours(spectra)[possible], image[possible], rtol=1e-3)


def test_masked_and_impossible_pixels_give_finite_spectra():
    spectra = recovery_under(40).reflectances(np.array([[0, 0, 0], [0, 1, 0], [-0.1, 0, 1.0]]))
    assert not spectra[0].any()
    assert np.isfinite(spectra).all()
    assert spectra.min() >= 0


def test_a_library_sample_is_recovered_from_its_colour():
    recovery, patch = recovery_under(40), colour_checker()["moderate red"]
    np.testing.assert_allclose(recovery.reflectances(recovery.colours(patch)), patch, atol=0.005)


def test_a_large_images_average_gives_its_mean_colour():
    recovery, pixels = recovery_under(40), np.random.default_rng(0).random((30_000, 3)) ** [1, 2, 3]
    colour = recovery.colours(mean_reflectance(pixels, recovery))
    np.testing.assert_allclose(colour / colour.mean(), pixels.mean(0) / pixels.mean(), rtol=1e-3)


def test_the_round_trip_is_exact_in_rgb_and_does_not_look_the_answer_up(camera):
    trip = colour_checker_round_trip(camera, reflectance_library())
    assert trip.rgb_error_percent.max() < 0.1
    assert 0.01 < trip.spectral_rms.mean() < 0.06


def test_photo_spectra_give_the_tables_colours(photo_table, camera_file, camera, scenes):
    lights, reflectances = photo_spectra(photo_table, camera_file, camera_name="B")
    assert lights.shape == reflectances.shape == (48, 141)
    assert angle_deg(raw(lights, camera), scenes.white_points[:48]).max() < 0.01
    assert angle_deg(raw(lights * reflectances, camera), scenes.mean_colours[:48]).max() < 0.06


def test_photo_spectra_give_the_images_colours(image_folder, camera_file, camera):
    lights, reflectances = photo_spectra(image_folder, f"{camera_file}:A")
    means = [image.read().mean((0, 1)) for image in read_photos(image_folder).images]
    assert angle_deg(raw(lights * reflectances, camera), means).max() < 0.06


def test_gains_given_for_white_points_are_refused(scenes, camera):
    photos = Photos([], 1 / scenes.white_points, scenes.mean_colours, None)
    with pytest.raises(InputError, match="not gains"):
        photo_scenes(photos, camera, reflectance_library())


def test_an_impossible_photo_is_named(scenes, camera):
    means = np.vstack([scenes.mean_colours[:2], [1e-4, 1, 1e-4]])
    photos = Photos(["a", "b", "c"], scenes.white_points[:3], means, None)
    assert unmatched(photo_scenes(photos, camera, reflectance_library()), photos) == ["c"]


def test_a_library_from_a_file(tmp_path):
    path = tmp_path / "library.csv"
    samples = np.array(list(colour_checker().values()))
    np.savetxt(path, np.column_stack([WAVELENGTHS_NM, 100 * samples.T]), "%.4f", ",")
    np.testing.assert_allclose(reflectance_library(path), samples, atol=1e-5)
    np.savetxt(path, np.column_stack([WAVELENGTHS_NM, samples[:3].T]), "%.4f", ",")
    with pytest.raises(InputError, match="3 usable reflectances"):
        reflectance_library(path)
