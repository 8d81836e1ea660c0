import numpy as np
import pytest

from whitepoint.demo.catalogue import LAMPS as LAMP_NAMES
from whitepoint.demo.catalogue import one_lux_of
from whitepoint.demo.rendering.__main__ import bake_scene
from whitepoint.demo.scene import Scene
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.surfaces import colour_checker

REFLECTANCES, CAMERA = colour_checker(), default_sensitivities()
LAMPS = {name: one_lux_of(name) for name in LAMP_NAMES}


@pytest.fixture(scope="module")
def scene():
    return Scene()


def test_the_stored_scene_is_what_the_renderer_makes(scene, tmp_path):
    bake_scene(tmp_path, width=60, samples=4)
    stored, fresh = (
        each.photograph(LAMPS["FL2"], REFLECTANCES["red"], CAMERA).reshape(4, each.height // 4, 6, -1, 3)
        for each in (scene, Scene(tmp_path))
    )
    assert np.abs(stored.mean((1, 3)) - fresh.mean((1, 3))).max() < 0.025


@pytest.mark.parametrize(("lamp", "paint"), [("FL11", "red"), ("daylight:10000", "foliage")])
def test_the_sensor_and_the_camera_see_the_same_scene(scene, lamp, paint):
    picture = scene.photograph(LAMPS[lamp], REFLECTANCES[paint], CAMERA)
    seen = CAMERA @ (LAMPS[lamp] * scene.mean_reflectance(REFLECTANCES[paint]))[VISIBLE]
    white = CAMERA @ LAMPS[lamp][VISIBLE]
    assert picture.mean((0, 1), dtype=float) == pytest.approx(seen / white[1], rel=1e-4)


def test_each_patch_of_the_chart_has_the_colour_of_its_spectrum(scene):
    picture = scene.photograph(LAMPS["FL11"], REFLECTANCES["neutral 8 (.23 D)"], CAMERA)
    rows, columns = np.divmod(np.arange(24), 6)
    pixels = picture[327 + 45 * rows + columns, 332 + 45 * columns - rows]
    expected = (np.array(list(REFLECTANCES.values())[:24]) * LAMPS["FL11"])[:, VISIBLE] @ CAMERA.T
    assert angle_deg(pixels, expected).max() < 1.5  # the table throws a little of its colour on them
