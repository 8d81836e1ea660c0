import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whitepoint
from tests.fixtures.mosaics import CAMERA, mosaic, sensed, true_white
from whitepoint.errors import InputError
from whitepoint.estimation.camera import SRGB, Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import thumbnail, with_picture
from whitepoint.estimation.pictures.chroma import log_chroma, tinted
from whitepoint.locations import MODELS
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import tilt

LAMPS = ("A", "D65", "FL2", "LED-B3", "daylight:5000", "LED-B1")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def error_deg(light, lamp, camera=CAMERA):
    return angle_deg(light.white_point(camera), true_white(lamp))


def test_the_picture_tells_a_warm_wall_from_a_warm_lamp(chip, rng):
    errors = []
    for lamp in LAMPS * 3:
        alone = sensed(lamp, "scene", tilt(rng.choice([-1.0, 2.0])), chip)
        errors.append(
            [error_deg(each, lamp) for each in (alone, alone.with_picture(mosaic(lamp, rng), CAMERA))]
        )
    sensor_deg, both_deg = np.mean(errors, 0)
    assert both_deg < 0.85 * sensor_deg


def test_the_picture_alone_beats_grey_world(rng):
    pictures = [(lamp, mosaic(lamp, rng)) for lamp in LAMPS * 3]
    ours = [error_deg(whitepoint.from_picture(picture, CAMERA), lamp) for lamp, picture in pictures]
    grey_world = [angle_deg(picture.mean((0, 1)), true_white(lamp)) for lamp, picture in pictures]
    assert np.mean(ours) < 0.7 * np.mean(grey_world)


def test_a_joined_light_is_whole_and_keeps_the_sensors_level(rng):
    alone = sensed("A")
    joined = alone.with_picture(mosaic("A", rng), CAMERA)
    assert (joined.status, joined.mode, joined.lux) == ("ok", "incident", alone.lux)
    assert joined.xy != alone.xy and (joined.spectrum >= 0).all() and joined.xyz[1] == pytest.approx(1)
    assert joined.cct_interval_k[0] < joined.cct_k < joined.cct_interval_k[1]


def test_any_description_of_a_camera_gives_nearly_the_same_light(rng):
    picture, alone = mosaic("LED-B3", rng), sensed("LED-B3", "scene")
    expected = alone.with_picture(picture, CAMERA).white_point(CAMERA)
    gains = [2.0, 1.5, 0.4]
    assert alone.with_picture(picture * gains, CAMERA.scaled(gains)).white_point(CAMERA) == pytest.approx(
        expected, rel=1e-3
    )
    by_matrix = Camera.from_matrix(np.linalg.lstsq(observer().T, CAMERA.sensitivities.T)[0].T)
    assert angle_deg(alone.with_picture(picture, by_matrix).white_point(by_matrix), expected) < 1.5
    in_srgb = mosaic("LED-B3", np.random.default_rng(0), Camera("sRGB", SRGB.response(observer())))
    assert angle_deg(alone.with_picture(in_srgb, SRGB).white_point(CAMERA), expected) < 1.5


@pytest.mark.parametrize(
    "change",
    [
        lambda picture: (picture * 16_000).astype(np.uint16),
        lambda picture: (picture * 1e9).astype(np.int64),
        lambda picture: picture.astype(np.float16),
        lambda picture: picture * 1e-12,
        lambda picture: picture * 1e25,
        lambda picture: picture.tolist(),
        lambda picture: picture.repeat(30, 0).repeat(45, 1),
    ],
)
def test_size_scale_and_number_type_play_no_part(change, rng):
    picture = mosaic("A", rng)
    lights = [whitepoint.from_picture(each, CAMERA) for each in (picture, change(picture))]
    assert angle_deg(*(light.white_point(CAMERA) for light in lights)) < 0.1


@pytest.mark.parametrize("spoiled", [(2, 2, 2), (1.7, 2, 2), (np.nan, 1, 1), (np.inf, 1, 1), (-1, 1, 1)])
def test_clipped_and_broken_pixels_count_as_masked(spoiled, rng):
    masked = mosaic("D65", rng)
    masked[:20] = 0
    picture = masked.copy()
    picture[:20] = spoiled
    assert np.array_equal(thumbnail(picture), thumbnail(masked))


def test_a_flat_white_patch_is_not_clipped(rng):
    picture = mosaic("D65", rng)
    picture[:8, :8] = 1.2 * true_white("D65")
    assert thumbnail(picture).all()


@pytest.mark.parametrize(
    ("picture", "status"),
    [
        (np.zeros((40, 60, 3)), "dark"),
        (np.full((400, 600, 3), 65535, np.uint16), "clipped"),
        (np.ones((40, 60, 3)) * [0.2, 0.3, 0.1], "featureless"),
        (np.random.default_rng(0).normal(1, 0.02, (400, 600, 3)) * [0.2, 0.3, 0.1], "featureless"),
        (np.array([[[0.2, 0.3, 0.1]]]), "featureless"),
    ],
)
def test_a_picture_that_tells_nothing_changes_nothing(picture, status):
    light = sensed("A", "scene")
    assert light.with_picture(picture, CAMERA) is light
    alone = whitepoint.from_picture(picture, CAMERA)
    assert (alone.status, alone.gains(CAMERA)) == (status, None)


@pytest.mark.parametrize("mode", ["scene", "incident"])
@pytest.mark.parametrize(
    "fault",
    [
        lambda picture: picture / true_white("D65"),
        lambda picture: picture ** (1 / 2.2),
        lambda picture: picture[..., ::-1],
        lambda picture: picture / true_white("D65") * true_white("A"),
    ],
    ids=["balanced", "gamma", "BGR", "another light"],
)
def test_a_picture_that_does_not_belong_is_named_and_left_out(mode, fault, rng):
    light = sensed("D65", mode)
    joined = light.with_picture(fault(mosaic("D65", rng)), CAMERA)
    assert (joined.status, joined.xy, joined.uncertainty_deg) == (
        "picture_mismatch",
        light.xy,
        light.uncertainty_deg,
    )


def test_the_picture_carries_on_without_the_sensor(rng):
    picture, dark = mosaic("A", rng), whitepoint.Estimator.load("as7343").estimate(np.zeros(12))
    for light in (dark, None):
        carried = with_picture(light, picture, CAMERA)
        assert (carried.status, carried.xy) == ("picture_only", whitepoint.from_picture(picture, CAMERA).xy)
    assert dark.with_picture(0 * picture, CAMERA) is dark


def test_a_sure_light_is_hardly_moved(rng):
    known = Light.from_spectrum(light_spectrum("A"))
    assert known.with_picture(mosaic("A", rng), CAMERA) is known
    sure = known.with_spectrum(known.spectrum, 0.5)
    assert error_deg(sure.with_picture(mosaic("A", rng), CAMERA), "A") < 0.25


@pytest.mark.parametrize("lamp", ["LPS", "HPS", "blackbody:1700"])
def test_a_light_at_the_edge_of_a_colour_space_stays_finite(lamp, rng):
    light = Light.from_spectrum(light_spectrum(lamp))
    light = light.with_spectrum(light.spectrum, 3.0)
    for camera in (CAMERA, SRGB):
        picture = mosaic(lamp, rng)
        for found in (light.with_picture(picture, camera), whitepoint.from_picture(picture, camera)):
            assert found.spectrum is None or np.isfinite([*found.spectrum, found.uncertainty_deg]).all()


@pytest.mark.parametrize(
    "picture", [np.ones((4, 4)), np.ones((4, 4, 4)), np.ones((0, 4, 3)), "a.png", [[1], []]]
)
def test_what_is_no_picture_is_refused(picture):
    with pytest.raises(InputError, match="a picture"):
        whitepoint.from_picture(picture, CAMERA)


def test_a_picture_needs_its_camera(rng):
    with pytest.raises(InputError, match="camera that took it"):
        whitepoint.from_picture(mosaic("A", rng), None)


def test_the_model_is_small_and_another_can_be_named(tmp_path, monkeypatch, rng):
    assert (MODELS / "picture.onnx").stat().st_size <= 200_000
    monkeypatch.setenv("WHITEPOINT_PICTURE_MODEL", str(MODELS / "as7343-scene.onnx"))
    with pytest.raises(InputError, match="not a picture model"):
        whitepoint.from_picture(mosaic("A", rng), CAMERA)


@given(st.sampled_from(LAMPS), st.floats(-0.4, 0.4), st.floats(-0.4, 0.4))
def test_a_tint_reaches_its_colour(lamp, red, blue):
    wanted = log_chroma(true_white(lamp)) + np.array([red, blue])
    spectrum = tinted(light_spectrum(lamp)[VISIBLE], CAMERA.sensitivities, wanted)
    assert log_chroma(CAMERA.sensitivities @ spectrum) == pytest.approx(wanted, abs=2e-3)


@given(st.integers(1, 200), st.integers(1, 200), st.integers(0, 99))
def test_any_picture_gives_numbers_or_a_reason(height, width, seed):
    rng = np.random.default_rng(seed)
    picture = rng.lognormal(0, rng.uniform(0, 4), (height, width, 3)) * (rng.random((height, width, 1)) < 0.7)
    light = whitepoint.from_picture(picture, CAMERA)
    assert light.status != "ok" or np.isfinite([*light.gains(CAMERA), light.uncertainty_deg]).all()


@pytest.mark.parametrize("gains", [(1.12, 1, 0.88), (0.9, 1, 0.9)])
def test_self_trimming_finds_a_wrong_description(gains, rng, tmp_path):
    wrong = CAMERA.scaled(gains)
    pairs = ((sensed(lamp), mosaic(lamp, rng)) for lamp in LAMPS * 6)
    whitepoint.self_trimmed(wrong, pairs).save(tmp_path / "trimmed.json")
    wrong_deg, trimmed_deg = (
        np.mean([error_deg(sensed(lamp), lamp, camera) for lamp in LAMPS])
        for camera in (wrong, Camera.load(tmp_path / "trimmed.json"))
    )
    assert trimmed_deg < 0.75 * wrong_deg


def test_self_trimming_learns_nothing_from_one_scene_or_from_nothing(rng):
    scene, light = mosaic("A", rng) * [1.1, 1, 0.9], sensed("A")
    views = [scene[top : top + 48, left : left + 48] for top, left in rng.integers(16, size=(60, 2))]
    for pictures in (views, [], [0 * scene] * 40, [mosaic("D65", rng) for _ in range(20)]):
        assert whitepoint.self_trimmed(CAMERA, [(light, picture) for picture in pictures]) is CAMERA
