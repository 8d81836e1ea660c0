"""Flicker, from the emulated diode through the FIFO and the wire to the host's analysis."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.sim.rig import Rig, each_register_map, every_chip
from whitepoint.sensor import open_board
from whitepoint.sim.quirks import Quirks
from whitepoint.sim.virtual.setup import Lamp
from whitepoint.spectra.lamps import at_lux, light_spectrum


def measured(chip, options):
    board = open_board(f"sim://{chip}?clock=fast&light=LED-B3&{options}")
    board.configure(frames=1, flicker=True)
    return board.read()


def rippling(chip, hz, quirks=None):
    rig = Rig(chip, quirks, noise=1)
    rig.shine(rig.pattern, ripple_hz=hz, ripple_depth=0.3 * bool(hz))
    return rig


@given(st.sampled_from(["as7341", "as7343"]), st.floats(20, 2000), st.floats(3, 100), st.floats(2, 4.3))
def test_frequency_is_within_2_percent_and_depth_within_3_points(chip, hz, percent, log_lux):
    reading = measured(chip, f"flicker={hz}&flicker_percent={percent}&lux={10**log_lux}")
    assert reading.flicker_hz == pytest.approx(hz, rel=0.02)
    assert reading.flicker_percent == pytest.approx(percent, abs=3)


@every_chip
@pytest.mark.parametrize(
    ("options", "text"),
    [
        ("flicker=100&lux=10", "100 Hz, "),
        ("flicker=120", "120 Hz, "),
        ("lux=1000", "none from 20 to 2000 Hz"),
        ("flicker=3100&flicker_percent=100", "none from 20 to 2000 Hz"),  # not its alias
        ("flicker=100&lux=0.3", "too dim to tell"),
        ("lux=0", "too dim to tell"),
        ("flicker=100&lux=1000000", "too bright to tell"),
    ],
)
def test_what_is_said(chip, options, text):
    assert measured(chip, options).flicker_text.startswith(text)


def test_two_lamps_give_the_stronger_frequency_and_their_joint_depth():
    board = open_board("sim://as7343?clock=fast")
    board.configure(frames=1, flicker=True)
    light = at_lux(light_spectrum("LED-B3"), 100)
    board.port.set_lamps([Lamp(3 * light), Lamp(light, 100, 80)])
    assert (board.read().flicker_hz, board.read().flicker_percent) == (100, pytest.approx(20, abs=3))
    board.port.set_lamps([Lamp(light, 100, 20), Lamp(light, 737, 60)])
    reading = board.read()
    assert (reading.flicker_hz, reading.flicker_percent) == pytest.approx((737, 40), abs=3)


def test_a_slow_bus_narrows_the_range_and_says_so():
    rig = rippling("as7343", 300)
    board = rig.connect(flicker=True)
    rig.bus.frequency_hz = 100_000
    reading = board.read()
    assert (reading.flicker_hz, reading.flicker_range_hz) == (pytest.approx(300, abs=2), (20, 1000))


@every_chip
def test_a_fifo_that_stays_empty_costs_no_reading(chip):
    rig = Rig(chip)
    rig.chip.jammed.add("FIFO")
    reading = rig.connect(flicker=True).read()
    assert (reading.flicker_hz, reading.flicker_trouble, rig.is_right(reading)) == (None, "lost", True)


def test_a_lost_line_of_samples_gives_no_figure():
    rig = rippling("as7341", 100)
    read = rig.read
    rig.read = lambda wait: read(wait).replace(b" at=512 ", b" at=5l2 ")
    assert rig.connect(flicker=True).read().flicker_trouble == "lost"


@every_chip
def test_protocol_1s_own_field_follows_the_light_at_once_whatever_the_chips_detector_holds(chip):
    rig = Rig(chip, Quirks(flicker_bits_stick=True), noise=1)
    for hz, field in ((100, "100"), (0, "0"), (120, "120"), (1000, "0")):
        rig.shine(rig.pattern, ripple_hz=hz, ripple_depth=0.3 * bool(hz))
        kind, fields = rig.type("read frames=1 flicker=1", seconds=3)[-1]
        assert (kind, fields["flicker"]) == ("reading", field)


@every_chip
@pytest.mark.parametrize("hz", [0, 100])
def test_flicker_is_found_if_the_light_is_steady(chip, hz):
    board = rippling(chip, hz).connect(frames=1, flicker="if-steady")
    assert [board.read().flicker_hz for _ in range(3)] == [None, hz, hz]


@each_register_map
def test_no_change_of_light_waits_for_a_check_made_if_steady(chip):
    def longest_wait_s(flicker):
        waits_s = []
        for delay_s in np.arange(0, 0.7, 0.047):
            rig = Rig(chip)
            board = rig.connect(frames=1)
            board.read()
            board.configure(flicker=flicker)
            rig.shine(rig.pattern[::-1] * 0.8, at_s=(changed_s := rig.clock.now_s + delay_s))
            while not rig.is_right(board.read()):
                board.configure(flicker=False)
            waits_s.append(rig.clock.now_s - changed_s)
        return max(waits_s)

    assert longest_wait_s("if-steady") <= longest_wait_s(False) + 0.03 < longest_wait_s(True) - 0.3
