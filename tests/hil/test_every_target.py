"""Light in, readings out. Tests marked `short` also run on the emulated Pico."""

from contextlib import closing
from itertools import islice, pairwise

import numpy as np
import pytest

from whitepoint.chips import CHANNELS
from whitepoint.estimation.estimator import Estimator
from whitepoint.sensor import Sensor
from whitepoint.sim.replay import replay_spectra
from whitepoint.spectra.lamps import at_lux, light_spectrum


def daylight(lux):
    return at_lux(light_spectrum("D65"), lux)


def take(stream, count):
    return list(islice(stream, count))


@pytest.mark.short
def test_each_channel_arrives_under_its_own_name(rig, chip):
    levels = 1 + np.arange(len(CHANNELS[chip])) / 4
    rig.board.configure(frames=1, gain=64, integration_ms=50)
    reading = rig.see_counts(levels)
    assert (reading.chip, reading.simulated, reading.flags) == (chip, True, ())
    assert reading.basic_counts == pytest.approx(levels, rel=1e-3)


@pytest.mark.short
def test_replay_agrees_with_the_direct_computation(rig, chip):
    rig.board.configure(frames=1)
    lamps = {name: light_spectrum(name) for name in ("A", "FL11", "LED-B3")}
    replay = replay_spectra(rig, Estimator.load(chip, "incident"), lamps)
    assert replay.direct_deg.max() < 0.1
    assert replay.error_deg.max() < 4


def test_stream_is_unbroken_and_averaged(rig):
    rig.stage.set_irradiance(daylight(1000))
    rig.board.configure(frames=2)
    with closing(rig.board.stream(max_age_s=600)) as stream:
        readings = take(stream, 4)
    assert [reading.frames for reading in readings] == [2] * 4
    for before, after in pairwise(readings):
        assert (after.sequence, after.missed) == (before.sequence + 1, 0)
        assert after.device_time_ms - before.device_time_ms >= 4 * after.integration_ms


def test_ranging_spans_twilight_to_sunlight(rig):
    rig.board.configure(frames=1)
    for lux in (100_000, 20, 3000):
        reading = rig.see(daylight(lux))
        assert reading.flags == ()
        assert reading.basic_counts == pytest.approx(rig.setup.response @ daylight(lux), rel=0.02)


def test_darkness_and_glare_give_no_numbers(rig):
    rig.board.configure(frames=1, integration_ms=50)
    sensor = Sensor(rig.board, calibration=None)
    for lux, status in ((0, "dark"), (1e7, "clipped")):
        rig.stage.set_irradiance(daylight(lux))
        light = sensor.read()
        assert (light.status, light.xy) == (status, None)


def test_flicker_is_measured(rig):
    rig.board.configure(frames=1, flicker=True)
    rig.setup.shine(rig.stage.bus.chip, [rig.setup.lamp(daylight(1000), 120)])
    reading = rig.board.read()
    assert (reading.flicker_hz, reading.flicker_percent) == pytest.approx((120, 30), abs=2)
    rig.board.configure(flicker=False)
    rig.board.read()
    rig.board.configure(flicker="if-steady")
    assert rig.board.read().flicker_hz == pytest.approx(120, abs=2)


def test_stream_resumes_after_the_sensor_is_replugged(rig):
    rig.stage.set_irradiance(daylight(1000))
    rig.board.configure(frames=1)
    with closing(rig.board.stream(max_age_s=600)) as stream:
        before = next(stream)
        rig.stage.bus.plug()  # a power cut too short to miss a transfer
        after = next(reading for reading in islice(stream, 1000) if "resumed" in reading.flags)
    assert after.basic_counts == pytest.approx(before.basic_counts, rel=0.1)


def test_junk_and_overlong_commands_do_no_harm(rig, chip):
    rig.board.port.write(bytes(range(0x80, 0x100)) + b"\rno such command\r" + b"x" * 220 + b"\r#12 half a")
    assert rig.board.identify().chip == chip


def test_commands_are_answered_during_an_exposure(rig):
    started = rig.board.request("read", frames=100, gain=1, integration=5000)
    status = rig.board.request("status")
    assert (status["run"], status["seq"]) == (started["run"], started["seq"])
    assert rig.board.request("stop")["run"] == ""
