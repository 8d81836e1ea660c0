import json
import math
import time
from types import SimpleNamespace

import numpy as np
import pytest

import whitepoint
from tests.fixtures.pi_stand_in import CURVE, MATRICES, TUNING, Picamera2
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light, Status
from whitepoint.integrations import picamera
from whitepoint.integrations.given_light import given_light, light_at
from whitepoint.integrations.picamera import PiWhiteBalance, follow
from whitepoint.integrations.tuned_camera import TunedCamera
from whitepoint.spectra.lamps import at_lux, light_spectrum
from whitepoint.spectra.observer import default_sensitivities

AT_4640_K = pytest.approx((1.935, 1.845), abs=0.002)


@pytest.fixture
def picam2():
    return Picamera2()


def gains(tuning, light):
    light = given_light(light)
    return np.array(light.gains(TunedCamera.load(tuning).at(light)))[::2]


def frame_gains(picam2):
    return picam2.capture_metadata()["ColourGains"]


@pytest.mark.parametrize(("temperature_k", "red", "blue"), np.reshape(CURVE, (-1, 3)))
def test_a_blackbody_gives_the_curve_back(temperature_k, red, blue):
    assert gains(TUNING, f"{temperature_k}K") == pytest.approx([1 / red, 1 / blue], 1e-3)


def test_gains_go_on_past_the_curve_and_off_it():
    (end_red, end_blue), (red, blue) = gains(TUNING, "2964K"), gains(TUNING, "2700K")
    assert red < 0.97 * end_red
    assert blue > 1.03 * end_blue
    assert (gains(TUNING, "4640K+30") > 1.03 * gains(TUNING, "4640K")).all()


def test_version_1_sensitivity_factors_and_disabled_blocks(tmp_path):
    tuning = {
        "rpi.nn.awb": {"enabled": False, "ct_curve": [2000, 1, 1, 9000, 1, 1]},
        "rpi.awb": {"ct_curve": CURVE, "sensitivity_r": 1.05, "sensitivity_b": 1.05},
        "rpi.ccm": {"ccms": MATRICES},
    }
    (tmp_path / "old.json").write_text(json.dumps(tuning))
    assert tuple(gains(tmp_path / "old.json", "4640K") / 1.05) == AT_4640_K


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(TUNING)[:50], "damaged"),
        ('{"algorithms": 3}', "damaged"),
        (json.dumps(TUNING).replace("3610", "100"), "do not rise"),
        (json.dumps(TUNING).replace("0.7451", "0"), "no camera"),
        (json.dumps(TUNING | {"version": 3}), "version 3"),
        (json.dumps({"version": 2, "algorithms": [{"rpi.awb": {"bayes": 0}}]}), "NoIR"),
    ],
)
def test_an_unusable_tuning_is_explained(tmp_path, text, message):
    (tmp_path / "tuning.json").write_text(text)
    with pytest.raises(InputError, match=message):
        TunedCamera.load(tmp_path / "tuning.json")


def test_a_grey_card_trims_every_temperature():
    trimmed = TunedCamera.load(TUNING).trimmed(
        given_light("4640K"), 900 * np.array([0.5168 * 1.1, 1, 0.5419])
    )
    warm = given_light("3610K")
    assert warm.white_point(trimmed.at(warm)) == pytest.approx((0.6119 * 1.1, 1, 0.4443), 1e-3)


def test_sensitivities_replace_the_tuning(picam2):
    camera, light = Camera("any", default_sensitivities()), given_light("FL2")
    PiWhiteBalance(picam2, camera).apply(light)
    assert frame_gains(picam2) == pytest.approx(light.gains(camera)[::2])


def test_the_lights_matrix_is_set_where_libcamera_takes_one(picam2):
    camera, light = Camera("any", default_sensitivities()), given_light("FL2")
    with PiWhiteBalance(picam2, camera) as balance:
        balance.apply(light)
        sent = picam2.capture_metadata()["ColourCorrectionMatrix"]
        assert sent == pytest.approx(light.colour_matrix(camera).ravel())
    assert picam2.capture_metadata()["ColourCorrectionMatrix"] is None
    del picam2.camera_controls["ColourCorrectionMatrix"]
    PiWhiteBalance(picam2, camera).apply(light)
    assert frame_gains(picam2) == pytest.approx(light.gains(camera)[::2])


def test_the_last_good_gains_are_held(picam2):
    balance, good = PiWhiteBalance(picam2), given_light("4640K")
    balance.apply(Light(good.model_info, Status.DARK))
    picam2.capture_metadata()
    assert picam2.automatic
    for light in (good, Light(good.model_info, Status.CLIPPED), light_at((0.2, 0.6))):
        balance.apply(light)
        assert frame_gains(picam2) == AT_4640_K


def test_gains_stay_in_range_and_are_never_zero(picam2):
    PiWhiteBalance(picam2, Camera.from_matrix(np.diag([100, 1, 1e-2]))).apply(given_light("A"))
    assert frame_gains(picam2) == (1 / 32, 32)
    assert not picam2.automatic


def test_a_change_is_eased_by_the_time_constant(picam2, monkeypatch):
    monkeypatch.setattr(picamera, "time", SimpleNamespace(monotonic=iter([10, 10.5, 20]).__next__))
    balance = PiWhiteBalance(picam2, smoothing_s=0.5)
    start, end = gains(TUNING, "A"), gains(TUNING, "D65")
    for light, expected in [("A", start), ("D65", end * (start / end) ** (1 / math.e)), ("D65", end)]:
        balance.apply(given_light(light))
        assert frame_gains(picam2) == pytest.approx(expected)


def test_automatic_balance_returns_after_an_error_with_gains_still_waiting(picam2):
    with pytest.raises(KeyError), PiWhiteBalance(picam2) as balance:
        balance.apply(given_light("A"))
        picam2.capture_metadata()
        balance.apply(given_light("D65"))
        raise KeyError
    picam2.capture_metadata()
    assert picam2.automatic


def test_cameras_that_cannot_follow_are_explained(picam2):
    picam2.camera_properties["Model"] = "ov9999"
    with pytest.raises(InputError, match=r"ov9999\.json"):
        PiWhiteBalance(picam2)
    del picam2.camera_controls["ColourGains"]
    with pytest.raises(InputError, match="monochrome"):
        PiWhiteBalance(picam2)


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


def test_follow_tracks_a_virtual_board_through_a_pulled_cable(picam2, caplog):
    with whitepoint.connect("sim://as7343?light=A", frames=1) as sensor:
        port = sensor.board.port
        with follow(picam2, sensor, smoothing_s=0):
            assert frame_gains(picam2)[1] > 2.5
            port.unplug()
            port.set_irradiance(at_lux(light_spectrum("D65"), 1000))
            wait_until(lambda: "still trying" in caplog.text)
            assert frame_gains(picam2)[1] > 2.5
            port.plug()
            wait_until(lambda: frame_gains(picam2)[1] < 1.8)
            assert not picam2.automatic
            port.unplug()
        picam2.capture_metadata()
        assert picam2.automatic
