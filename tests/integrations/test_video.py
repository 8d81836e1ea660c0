import gc
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fixtures.footage import GREY, Patchwork, StandInSensor, encode_bgr
from whitepoint import Estimator
from whitepoint.chips import MODES
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.integrations.frame_pixels import linear_thumbnail, transform_bgr
from whitepoint.integrations.video import VideoBalancer
from whitepoint.spectra.grid import angle_deg

DAY, NIGHT = Patchwork("D65"), Patchwork("A")


def sensor_under(scene, mode="scene"):
    estimator = Estimator.load("as7343", mode)
    return StandInSensor(estimator, scene.read(estimator))


def cast_deg(frame):
    linear = linear_thumbnail(frame) if frame.dtype == np.uint8 else frame
    return angle_deg(linear[GREY].mean((0, 1)), np.ones(3))


@pytest.mark.parametrize(("dtype", "scale"), [("u2", 4095), ("f4", 1), ("f8", 7)])
def test_a_raw_frame_gets_the_lights_gains_and_matrix(dtype, scale):
    balancer, raw = VideoBalancer(sensor_under(NIGHT), TYPICAL_CAMERA), (scale * NIGHT.raw).astype(dtype)
    result, light = balancer.balance(raw), balancer.light
    expected = raw * light.gains(TYPICAL_CAMERA) @ light.colour_matrix(TYPICAL_CAMERA).T
    assert result.dtype == dtype
    assert result.clip(0) == pytest.approx(expected.clip(0), abs=scale / 2000)
    assert light.status == "ok" and cast_deg(result) < 5


def test_blown_highlights_stay_white():
    raw = (4095 * (3 * DAY.raw).clip(0, 1)).astype("u2")
    raw[32:, 32:] = 4095
    assert np.ptp(VideoBalancer(sensor_under(DAY), TYPICAL_CAMERA).balance(raw)[-1, -1]) <= 2
    frame = NIGHT.finished(DAY.white)
    frame[-8:] = 255
    assert VideoBalancer(sensor_under(NIGHT)).balance(frame)[-1, -1].min() >= 250


@pytest.mark.parametrize("mode", [*MODES, None])
@pytest.mark.parametrize("lamp", ["A", "FL2", "D75"])
@pytest.mark.parametrize(
    "balanced_for", ["D65", "blackbody:3200", None], ids=["daylight", "tungsten", "automatic"]
)
def test_a_finished_frame_comes_out_neutral_whatever_its_camera_did(mode, lamp, balanced_for):
    scene = Patchwork(lamp)
    frame = scene.finished(Patchwork(balanced_for or lamp).white)
    result = VideoBalancer(mode and sensor_under(scene, mode)).balance(frame)
    assert (result.shape, result.dtype) == (frame.shape, frame.dtype)
    assert cast_deg(result) < np.clip(0.9 * cast_deg(frame), 5.5, 11)


def test_a_change_is_eased_by_the_time_constant():
    sensor = sensor_under(DAY, "incident")
    balancer = VideoBalancer(sensor, TYPICAL_CAMERA, smoothing_s=0.5)
    card = np.ones((4, 4, 3)) / 3

    def blue_gain(time_s):
        result = balancer.balance(card, time_s)[0, 0]
        return math.log(result[2] / result[1])

    start = blue_gain(0)
    sensor.light = NIGHT.read(sensor.estimator)
    steps = [blue_gain(time_s) for time_s in np.arange(1, 300) / 60]
    assert (np.diff(steps) >= 0).all()
    assert np.diff([start, *steps]).max() < 0.06 * (steps[-1] - start)
    assert steps[-1] - steps[200] < 0.01 * (steps[-1] - start)


@pytest.mark.parametrize("kind", ["raw", "finished"])
def test_trouble_holds_the_balance_until_the_pictures_show_another_light(kind, caplog):
    night, day = (each.raw if kind == "raw" else each.finished(DAY.white) for each in (NIGHT, DAY))
    sensor = sensor_under(NIGHT)
    balancer = VideoBalancer(sensor, TYPICAL_CAMERA, smoothing_s=0)
    good = balancer.balance(night, 0)
    for time_s, trouble in enumerate([sensor.estimator.estimate(np.zeros(12)), None, None], 1):
        sensor.light = trouble
        assert (balancer.balance(night, time_s) == good).all()
        assert balancer.light.status == "picture_only"
    balancer.balance(0 * night, 4)
    assert balancer.light.status == "dark"
    assert (balancer.balance(night, 4.01) == good).all()
    assert cast_deg([balancer.balance(day, time_s) for time_s in (5, 6, 7)][-1]) < 6
    assert caplog.text.count("pictures alone") == 1


def test_frames_pass_before_anything_is_known():
    black = np.zeros((2, 2, 3), "u1")
    for frame in (black, black.astype("u2"), np.full((1, 1, 3), np.nan)):
        assert VideoBalancer(None, TYPICAL_CAMERA).balance(frame).shape == frame.shape


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (None, "NoneType"),
        (np.zeros((4, 4), "u2"), "Bayer"),
        (np.zeros((4, 4, 3), "i8"), "uint16 or float32"),
        (np.zeros((4, 4, 3), "u2"), "need the camera"),
    ],
)
def test_an_unusable_frame_is_explained(frame, message):
    with pytest.raises(InputError, match=message):
        VideoBalancer(None).balance(frame)


@given(st.lists(st.floats(-0.4, 0.4), min_size=9, max_size=9))
def test_eight_bit_frames_are_mixed_in_linear_light(changes):
    matrix = np.eye(3) + np.reshape(changes, (3, 3))
    matrix += np.diag(1 - matrix.sum(1))
    frame, gains = (
        np.random.default_rng(0).integers(0, 256, (64, 128, 3), "u1")[:, ::2],
        np.diag([1, 1.2, 1.5]),
    )
    assert (transform_bgr(frame, np.eye(3), np.eye(3)) == frame).all()
    linear = linear_thumbnail(frame) @ gains
    misses = transform_bgr(frame, gains, matrix).astype(int) - encode_bgr(linear @ matrix.T)
    assert np.abs(misses[linear.max(-1) < 1]).max() <= 1


def test_memory_is_flat():
    sensor, scenes = sensor_under(DAY), [Patchwork(lamp, seed) for lamp in ("A", "D65") for seed in range(10)]
    balancer, sizes = VideoBalancer(sensor, TYPICAL_CAMERA), []
    tracemalloc.start()
    for lap in range(8):
        for step, scene in enumerate(scenes):
            sensor.light = scene.read(sensor.estimator)
            balancer.balance(scene.raw, 20 * lap + step)
        gc.collect()
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[-1] - sizes[3] < 20_000
