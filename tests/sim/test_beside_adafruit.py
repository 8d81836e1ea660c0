"""Drivers written by others for the real chips are the outside check on our emulators."""

import pytest

from benchmarks.drivers import GAIN, adafruit_driver, compare, slowest_settling
from tests.sim.rig import MS, each_register_map
from whitepoint.chips import CHANNELS
from whitepoint.device.board import Board
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.port import VirtualPort


@each_register_map
@pytest.mark.parametrize("light", ["A", "FL2"])
def test_their_drivers_read_the_light_and_agree_with_ours(chip, light):
    url = f"sim://{chip}?light={light}&noise=0&clock=fast"
    port = VirtualPort(url)
    with adafruit_driver(port) as take_frame:
        theirs = take_frame()
    board = Board(VirtualPort(url))
    board.configure(gain=GAIN, integration_ms=50)
    ours = dict(zip(CHANNELS[chip], board.read().counts, strict=True))
    expected = dict(
        zip(CHANNELS[chip], port.setup.response @ port.setup.irradiance() * GAIN * MS, strict=True)
    )
    assert len(theirs) >= 8
    for name, count in theirs.items():
        assert (
            count == ours[name] == pytest.approx(expected[name], rel=0.02, abs=1)
        )  # true gain is not nominal


@each_register_map
@pytest.mark.parametrize("auto_zero_ms", [0, 12])
def test_a_quarter_of_their_bus_traffic_at_no_lower_a_frame_rate(chip, auto_zero_ms):
    ours, theirs = compare(chip, Quirks(auto_zero_ms=auto_zero_ms))  # on the virtual clock
    assert ours.bytes_per_frame <= theirs.bytes_per_frame / 4
    assert ours.frames_per_s >= theirs.frames_per_s


@each_register_map
def test_ranging_settles_within_three_frames_of_a_thousandfold_step(chip):
    assert max(slowest_settling(chip)) <= 3
