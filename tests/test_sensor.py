import time
from itertools import islice

import numpy as np
import pytest

import whitepoint
from tests.sim.rig import every_chip
from whitepoint import calibration_store
from whitepoint.calibrating import calibrate
from whitepoint.estimation.calibration_file import write_calibration
from whitepoint.locations import MODELS
from whitepoint.spectra.lamps import at_lux, light_spectrum


def connect(options="", chip="as7343", **settings):
    return whitepoint.connect(f"sim://{chip}?clock=fast&{options}", **settings)


def test_every_public_name_resolves():
    assert [getattr(whitepoint, name).__name__ for name in dir(whitepoint)] == sorted(whitepoint.__all__)
    assert not hasattr(whitepoint, "Sensors")


@every_chip
@pytest.mark.parametrize(("name", "cct_k"), [("A", 2856), ("D65", 6504), ("FL2", 4225), ("LED-B3", 4103)])
def test_light_on_the_chip_becomes_a_white_point(chip, name, cct_k):
    with connect(f"light={name}&lux=500", chip, mode="incident") as sensor:
        light = sensor.read()
    assert (light.status, light.mode, sensor.simulated) == ("ok", "incident", True)
    assert light.cct_k == pytest.approx(cct_k, rel=0.05)
    assert light.lux == pytest.approx(500, rel=0.15)
    assert (light.reading.chip, light.reading.simulated) == (chip, True)


@every_chip
@pytest.mark.parametrize(("lux", "status"), [(0, "dark"), (5e6, "clipped")])
def test_dark_or_blinding_light_gives_no_estimate(chip, lux, status):
    light = connect(f"lux={lux}", chip).read()
    assert (light.status, light.xy, light.cct_k, light.gains()) == (status, None, None, None)


def test_settings_reach_the_board():
    reading = connect("flicker=100", frames=5, gain=32, integration_ms=100, flicker=True).read().reading
    assert (reading.frames, reading.gain, round(reading.integration_ms), reading.flicker_hz) == (
        5,
        32,
        100,
        100,
    )


def test_a_stream_follows_a_change_of_lamp_and_of_mode():
    sensor = connect("light=A")
    lights = sensor.stream()
    assert next(lights).mode == "scene"
    sensor.set_mode("incident")
    assert next(lights).cct_k == pytest.approx(2856, rel=0.05)
    sensor.board.port.set_irradiance(at_lux(light_spectrum("D65"), 300))
    assert next(lights).cct_k == pytest.approx(6504, rel=0.05)
    sensor.close()
    assert list(lights) == []


def test_smoothing_steadies_a_noisy_stream():
    def scatter(smooth):
        lights = islice(connect("noise=3&lux=300", mode="incident").stream(smooth), 10, 60)
        return np.std(np.diff([light.cct_k for light in lights]))

    assert scatter(True) < scatter(False) / 2


def test_the_stored_calibration_is_applied_unless_another_or_none_is_asked_for(tmp_path):
    sensor = connect("unit=3&light=A")
    calibration = calibrate("as7343", [(np.array([sensor.board.read().basic_counts for _ in range(3)]), "A")])
    assert sensor.estimator.calibration is None
    calibration_store.save(sensor.board.identity.board_id, calibration)
    write_calibration(tmp_path / "unit.json", calibration)

    stored = connect("unit=3")
    stored.set_mode("incident")
    assert stored.estimator.calibration.gains == pytest.approx(calibration.gains, rel=1e-3)
    assert connect("unit=3", calibration=None).estimator.calibration is None
    assert connect("unit=4").estimator.calibration is None
    assert connect("unit=4", calibration=tmp_path / "unit.json").estimator.calibration is not None
    with pytest.raises(whitepoint.CalibrationError, match="AS7343"):
        connect(chip="as7341", calibration=calibration)


def test_a_model_file_must_be_of_the_boards_chip():
    assert connect(model=MODELS / "as7343-incident.onnx").read().mode == "incident"
    with pytest.raises(whitepoint.InputError, match="not of this AS7343"):
        connect(model=MODELS / "as7341-scene.onnx")


def test_a_failed_connection_closes_the_board():
    board = connect().board
    with pytest.raises(whitepoint.InputError, match="unknown mode"):
        whitepoint.connect(board, mode="reflective")
    with pytest.raises(whitepoint.DeviceError, match="closed"):
        board.read()


def wait_for(condition):
    deadline_s = time.monotonic() + 20
    while not (found := condition()):
        assert time.monotonic() < deadline_s
        time.sleep(0.005)
    return found


def test_latest_never_waits_and_gives_nothing_stale():
    with whitepoint.connect("sim://as7343?light=A", mode="incident", frames=1) as sensor:
        assert sensor.latest() is None  # a frame takes 160 ms
        assert wait_for(sensor.latest).cct_k == pytest.approx(2856, rel=0.05)
        assert sensor.read().cct_k == pytest.approx(2856, rel=0.05)

        sensor.board.port.unplug()
        wait_for(lambda: sensor.problem)
        assert sensor.latest() is None and "unplugged" in sensor.problem

        sensor.board.port.set_irradiance(at_lux(light_spectrum("D65"), 300))
        sensor.board.port.plug()
        assert wait_for(sensor.latest).cct_k == pytest.approx(6504, rel=0.05)
    assert sensor.latest() is None


def test_after_a_fault_a_reading_is_marked_and_another_board_is_refused():
    sensor = connect()
    sensor.read()

    def replug(unique_id):
        sensor.board.port.unplug()
        with pytest.raises(whitepoint.DeviceError, match="unplugged"):
            sensor.read()
        sensor.board.port.board.unique_id = unique_id
        sensor.board.port.plug()

    replug(bytes.fromhex(sensor.board_id))
    assert [sensor.read().reading.flags for _ in range(2)] == [("resumed",), ()]
    replug(b"stranger")
    for _ in range(2):
        with pytest.raises(whitepoint.DeviceError, match="another board"):
            sensor.read()


def test_a_virtual_board_tells_the_light_that_it_was_asked_for():
    sensor = connect("light=FL2&lux=200&scene=foliage")
    name, spectrum, lux = sensor.simulated_light
    assert (name, lux) == ("FL2", 200) and np.array_equal(spectrum, light_spectrum("FL2"))
    sensor.board.port.set_irradiance(at_lux(light_spectrum("D65"), 300))
    assert sensor.simulated_light is None


def test_an_unknown_scheme_is_refused():
    with pytest.raises(whitepoint.InputError, match="i2c://, listen://, sim://"):
        whitepoint.connect("simm://as7343")
