"""The two drivers, judged by what reaches the host. Most tests are faults that other drivers have had."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from tests.sim.rig import MS, Rig, each_register_map, every_chip
from whitepoint.chips import CHIPS
from whitepoint.device.errors import NoSensorError
from whitepoint.device.settings import MAX_INTEGRATION_MS
from whitepoint.sim.emulators.as7341 import DIODES
from whitepoint.sim.quirks import Quirks
from whitepoint.spectra.grid import WAVELENGTHS_NM

OTHER_QUIRKS = {
    "avalid_cleared_by": ["read", "nothing"],
    "avalid_after_first_cycle": [True],
    "astatus_late_reads": [0, 2],
    "astatus_clears_on_read": [False],
    "status2_shows_saturation": [False],
    "gain_lags": [True],
    "data_needs_latch": [False],
    "auto_zero_ms": [0, 15],
    "auto_zero_at_every_start": [False],
    "step_us": [2.78 * 0.95, 2.78 * 1.05],
    "clip_shortfall": [0, 3],
    "analog_limit": [0.4, 100],
    "smux_ms": [0, 5],
    "smux_rom": [bytes([0x11] * 20)],
    "flicker_ms": [50],
    "flicker_bits_stick": [True],
    "fd_extra_steps": [0],
    "power_up_ms": [1.5],
    "reset_ms": [500],
    "reset_is_acknowledged": [False],
    "unlisted_value": [0x24, 0x81, 0xFF],
}


@pytest.mark.parametrize("diode", sorted(DIODES))
def test_each_as7341_diode_lights_only_its_own_channel(diode):
    rig = Rig("as7341")
    rig.chip.shine({diode: 1.0})
    counts = rig.connect(gain=64, integration_ms=50).read().counts
    assert counts.tolist() == [round(64 * MS) * (name == diode.split()[0]) for name in rig.channels]


@every_chip
def test_every_channel_arrives_under_its_own_name(chip):
    rig = Rig(chip)
    for reading in islice(rig.connect(frames=1).stream(), 3):  # the AS7341's passes alternate
        assert rig.is_right(reading)
        assert len(set(reading.counts)) == len(rig.channels)


@pytest.mark.parametrize(("nm", "word", "channel"), [(550, 15, "F5"), (690, 13, "F7"), (745, 14, "F8")])
def test_narrow_lines_peak_in_the_right_words_of_the_third_cycle(nm, word, channel):
    rig = Rig("as7343")
    rig.set_irradiance(0.1 * (nm == WAVELENGTHS_NM))
    counts = dict(zip(rig.channels, rig.connect().read().counts, strict=True))
    words = np.frombuffer(rig.bus.transfer(0x39, b"\x94", 37)[1:], "<u2")
    assert 12 + words[12:16].argmax() == word
    assert max(["F1", "F5", "F7", "F8"], key=counts.get) == channel


@every_chip
def test_sixteen_bit_values_keep_their_byte_order(chip):
    rig = Rig(chip)
    counts = np.resize([1, 255, 256, 300], len(rig.channels))
    rig.shine(counts / (64 * MS))
    assert rig.connect(gain=64, integration_ms=50).read().counts.tolist() == counts.tolist()
    assert (rig.chip.registers["ASTEP_L"], rig.chip.registers["ASTEP_H"]) == (0x57, 0x02)


@every_chip
def test_darkness_is_near_zero_at_every_gain(chip):
    board = Rig(chip, noise=1, level=0).connect(integration_ms=50)
    for gain in CHIPS[chip].gains:
        board.configure(gain=gain)
        reading = board.read()
        assert (reading.gain, reading.trouble) == (gain, None)
        assert reading.counts.max() < 3


@every_chip
def test_the_longest_exposure_finishes(chip):
    rig = Rig(chip)
    reading = rig.connect(frames=1, gain=1, integration_ms=MAX_INTEGRATION_MS).read()
    assert reading.integration_ms == pytest.approx(5004)
    assert rig.is_right(reading)


@every_chip
def test_start_up_from_whatever_another_program_left(chip):
    rig = Rig(chip)
    left = rig.chip.registers
    left.update(CFG1=3, ATIME=9, LED=0xFF, CFG3=0x1C, INTENAB=0x08)
    rig.bus.transfer(rig.chip.address, b"\x80\x03")
    rig.clock.now_s += 3600
    assert rig.bus.transfer(rig.chip.address, bytes([0xA3 if chip == "as7341" else 0x90]), 1)[0] & 0x40
    left.update(CFG0=0x34, **({"CONFIG": 0x09, "CFG8": 0x8C} if chip == "as7341" else {}))

    board = rig.connect(frames=1, integration_ms=50)
    assert (rig.chip.bank, rig.chip.led_on, rig.chip.registers["CFG3"]) == (0, False, 0x0C)
    for gain in (0.5, 256, 1, 64):
        board.configure(gain=gain)
        reading = board.read()
        assert reading.gain == gain
        assert rig.is_right(reading)


@every_chip
def test_the_bank_is_closed_after_a_failure_of_any_start_up_transaction(chip):
    clean = Rig(chip)
    clean.type("identify")
    for transaction in range(clean.bus.transactions):
        rig = Rig(chip)
        rig.bus.failing = {transaction}
        assert rig.type("identify")[0].fields["chip"] == chip
        assert rig.chip.bank == 0


@pytest.mark.parametrize(("chip", "bit"), [("as7341", "AVALID"), ("as7341", "SMUXEN"), ("as7343", "AVALID")])
@pytest.mark.parametrize("integration_ms", [10, 2000])
def test_a_chip_that_never_finishes_is_reported_within_a_bound_set_by_the_exposure(chip, bit, integration_ms):
    rig = Rig(chip)
    rig.chip.jammed.add(bit)
    messages = rig.type(f"read integration={integration_ms}", seconds=1.3 * 3 * integration_ms / 1000 + 0.15)
    assert [(kind, fields.get("cause")) for kind, fields in messages] == [("ok", None), ("fault", "timeout")]
    with pytest.raises(NoSensorError, match="does not finish its measurement"):
        rig.connect(integration_ms=integration_ms).read()


@every_chip
def test_no_integration_is_used_twice(chip):
    rig = Rig(chip, Quirks(avalid_cleared_by="nothing"))
    readings = rig.connect(frames=4, gain=64, integration_ms=50).stream()
    next(readings)
    for level in (0.5, 0.51, 2):
        rig.shine(level * rig.pattern)
        starts = rig.chip.starts
        assert rig.is_right(next(readings))
        assert rig.chip.starts - starts == (8 if chip == "as7341" else 4)


@every_chip
@pytest.mark.parametrize("shortfall", [0, 1, 3])
def test_clipping_at_the_true_full_scale_is_flagged(chip, shortfall):
    rig = Rig(chip, Quirks(clip_shortfall=shortfall, analog_limit=100, astatus_late_reads=2))
    board = rig.connect(gain=64, integration_ms=50)
    for channel in range(len(rig.channels)):
        rig.shine(np.where(np.arange(len(rig.channels)) == channel, 20_000, 100) / (64 * MS))
        reading = board.read()
        assert (reading.counts[channel], reading.trouble) == (18_000 - shortfall, "clipped")
    rig.shine(17_500 * rig.pattern / (64 * MS))
    assert rig.is_right(board.read())


def test_a_clipped_flicker_diode_does_not_spoil_a_frame():
    rig = Rig("as7343")
    reading = rig.connect().read()
    assert rig.chip.registers["STATUS2"] & 0x18
    assert rig.is_right(reading)


@every_chip
def test_analog_overload_below_full_scale_is_flagged(chip):
    rig = Rig(chip, Quirks(analog_limit=0.5), level=4)
    reading = rig.connect(gain=64, integration_ms=50).read()
    assert reading.counts.max() == 9000
    assert reading.trouble == "clipped"


@every_chip
@pytest.mark.parametrize("integration_ms", [50, 1000])
def test_the_advertised_frame_period_is_the_true_one(chip, integration_ms):
    board = Rig(chip).connect(frames=1, gain=1, integration_ms=integration_ms)
    advertised_ms = int(board.request("status")["frame_ms"])
    times_ms = [reading.device_time_ms for reading in islice(board.stream(), 11)]
    assert (times_ms[-1] - times_ms[0]) / 10 == pytest.approx(advertised_ms, rel=0.02)


def test_the_as7343_is_reset_at_first_contact_and_after_a_fault():
    rig = Rig("as7343")
    rig.chip.stale_routing = True
    board = rig.connect()
    assert rig.is_right(board.read())
    rig.chip.stale_routing, rig.bus.failing = True, {rig.bus.transactions + 3}
    assert rig.is_right(board.read())


@every_chip
@pytest.mark.parametrize("late_reads", [0, 1])
def test_a_gain_that_lags_is_measured_again(chip, late_reads):
    rig = Rig(chip, Quirks(gain_lags=True, astatus_late_reads=late_reads))
    board = rig.connect(frames=1)
    assert rig.is_right(next(board.stream(patience_s=0)))
    for gain in (0.5, 64, 1):  # ASTATUS is also 0 when it is late
        board.configure(gain=gain)
        assert rig.is_right(next(board.stream(patience_s=0)))


@every_chip
@pytest.mark.parametrize("late_reads", [0, 1])
def test_saturation_counts_whichever_read_of_astatus_shows_it(chip, late_reads):
    quirks = Quirks(analog_limit=0.5, status2_shows_saturation=False, astatus_late_reads=late_reads)
    assert Rig(chip, quirks, level=4).connect(gain=64, integration_ms=50).read().trouble == "clipped"


def test_every_quirk_is_tried():
    assert set(OTHER_QUIRKS) == set(vars(Quirks()))


@each_register_map
@pytest.mark.parametrize(
    "changes", [{name: v} for name, values in OTHER_QUIRKS.items() for v in values], ids=str
)
def test_readings_are_right_whatever_the_undocumented_behaviour(chip, changes):
    rig = Rig(chip, replace(Quirks(), **changes))
    board = rig.connect(frames=2)
    assert board.chip == chip
    for settings in (
        {},
        {"flicker": "if-steady"},
        {"flicker": False, "integration_ms": 3},
    ):
        board.configure(**settings)
        readings = board.stream(patience_s=0)
        for level in (1, 1.05, 100, 0.003, 0.2):
            rig.shine(level * rig.pattern)
            assert rig.is_right(next(readings))
    board.configure(frames=1, flicker=True, integration_ms=None)
    for hz in (100, 0, 1900):
        rig.shine(rig.pattern, ripple_hz=hz, ripple_depth=0.3 * bool(hz))
        reading = board.read()
        assert reading.flicker_hz == pytest.approx(hz, rel=0.02)
        assert reading.flicker_percent == pytest.approx(30 * bool(hz), abs=3)
