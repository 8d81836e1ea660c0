from dataclasses import replace

import numpy as np
import pytest

from whitepoint.cli.study_inputs import REGRESSORS
from whitepoint.spectra.grid import WAVELENGTHS_NM, angle_deg
from whitepoint.spectra.shapes import bell
from whitepoint.studies import band_search
from whitepoint.studies.channels import channel_importance
from whitepoint.studies.compare import cross_dataset, cross_validate, summary
from whitepoint.studies.grayness import grayness_white_point
from whitepoint.studies.illuminants import camera_colours
from whitepoint.studies.regressors import METHODS, Regressor
from whitepoint.studies.sensors import even_centres_nm, even_sensor, gaussian_sensor

FLAT = np.ones((1, len(WAVELENGTHS_NM)))


def test_bands_cover_380_to_700_nm_at_their_stated_width():
    assert even_centres_nm(4).tolist() == [420, 500, 580, 660]
    (response,) = gaussian_sensor([500], [20]).response
    assert np.interp([490, 500, 510], WAVELENGTHS_NM, response) == pytest.approx([0.5, 1, 0.5])


@pytest.mark.parametrize("width_nm", [10, 20, 30])
def test_noise_is_poisson_with_twenty_photons_per_nanometre(scenes, width_nm):
    spectra = np.tile(scenes.spectra[0], (4000, 1))
    counts = even_sensor(8, width_nm).read(spectra, np.random.default_rng(0))
    assert counts.mean(0).max() == pytest.approx(20 * width_nm, rel=0.01)
    assert counts.var(0) == pytest.approx(counts.mean(0), rel=0.1)


def test_bands_of_mixed_width_share_one_exposure():
    assert gaussian_sensor([450, 600], [10, 40]).read(FLAT)[0] == pytest.approx([200, 800], rel=1e-3)


@pytest.mark.parametrize("method", REGRESSORS)
def test_each_regressor_learns_at_any_level_of_light(scenes, method):
    readings, truth = even_sensor().read(scenes.spectra), scenes.white_points
    regressor = Regressor(method, readings[:60], truth[:60])
    errors = regressor.errors_deg(readings[60:], truth[60:])
    assert errors.mean() < 0.6 * angle_deg(truth[:60].mean(0), truth[60:]).mean()
    assert regressor.errors_deg(readings[60:] / 1024, truth[60:]) == pytest.approx(errors, abs=1e-3)


def test_the_command_offers_every_regressor():
    assert tuple(METHODS) == REGRESSORS


def test_cross_validation_cannot_learn_shuffled_answers(scenes):
    shuffled = replace(scenes, white_points=np.random.default_rng(0).permutation(scenes.white_points))
    (errors,) = cross_validate(shuffled, even_sensor(), ["kernel-ridge"]).values()
    assert errors.mean() > 0.9 * angle_deg(scenes.white_points.mean(0), scenes.white_points).mean()


def test_another_data_set_is_judged_in_its_own_cameras_space(scenes, camera):
    other = camera * [[2], [1], [0.5]]
    test = replace(scenes, sensitivities=other, white_points=camera_colours(scenes.lights, other))
    (errors,) = cross_dataset(scenes, test, even_sensor(), ["kernel-ridge"]).values()
    assert errors.mean() < 2 < angle_deg(scenes.white_points, test.white_points).min()


def test_summary():
    columns = summary({"a": np.append(np.arange(100.0), 201)})
    assert [columns[name][0] for name in ("method", "mean", "median", "p95")] == ["a", 51, 50, 95]


def test_the_channel_that_tells_lights_apart_ranks_first(scenes, camera):
    lights = FLAT + np.random.default_rng(0).uniform(0, 3, (len(scenes), 1)) * bell(580, 20)
    marked = replace(
        scenes,
        lights=lights,
        reflectances=np.random.default_rng(1).uniform(0.95, 1, lights.shape),
        white_points=camera_colours(lights, camera),
    )
    families = channel_importance(marked, even_sensor(4), "kernel-ridge")
    assert sum(family.scenes for family in families) == len(scenes)
    assert {family.increase_percent.argmax() for family in families} == {2}


def test_the_search_improves_on_even_bands_without_seeing_the_lamps_left_out(scenes, monkeypatch):
    withheld, generate = [], band_search.generated_scenes
    monkeypatch.setattr(
        band_search, "generated_scenes", lambda *given: withheld.extend(given[-1]) or generate(*given)
    )
    monkeypatch.setattr(band_search, "SEARCH_SCENES", 200)
    result = band_search.search_bands(3, scenes)
    assert result.found.searched_deg < result.even.searched_deg
    assert len(withheld) >= len(result.found.left_out_deg) > 30
    assert 10 <= result.found.widths_nm.min() <= result.found.widths_nm.max() <= 60


def test_grayness_of_a_featureless_image_is_its_colour():
    image = np.full((20, 20, 3), [0.2, 0.5, 0.3])
    assert angle_deg(grayness_white_point(image), [2, 5, 3]) < 1e-3
