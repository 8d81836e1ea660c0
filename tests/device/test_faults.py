"""No fault may give a wrong reading, and after each the stream must resume and own up to the gap."""

import logging
import random
from itertools import islice, pairwise

import numpy as np
import pytest

from tests.device.faults import NOISE, FaultyRig, random_damage
from tests.sim.rig import Rig, each_register_map
from whitepoint.device.errors import ConnectionLostError, NoSensorError
from whitepoint.device.protocol import WRAP
from whitepoint.errors import DeviceError

SETTINGS = {"frames": 2, "integration_ms": 20}  # not the firmware's own, so a reset would show


class Watch:
    """Follows a stream, and checks every reading against the light and the one before."""

    def __init__(self, chip, **settings):
        self.rig = FaultyRig(chip)
        self.settings = SETTINGS | settings
        self.board = self.rig.connect(**self.settings)
        self.readings = self.board.stream(patience_s=30)
        self.last = next(self.readings)

    def take(self):
        last, reading = self.last, next(self.readings)
        assert self.rig.is_right(reading)
        assert (reading.frames, round(reading.integration_ms)) == (2, 20)
        assert 0 <= self.rig.wall_s() - reading.time.timestamp() + 1e-5 <= 1.01
        if "resumed" in reading.flags:
            assert 1 <= reading.missed < 1000
        else:
            assert reading.sequence == last.sequence + reading.missed + 1
        self.last = reading
        return reading

    def outlast(self):
        """The readings until the fault has passed and the host has caught up."""
        taken = []
        while True:
            armed, before_s = self.rig.armed, self.rig.clock.now_s
            taken.append(self.take())
            if not armed and self.rig.clock.now_s > before_s + 0.05:
                return taken
            assert len(taken) < 200


@each_register_map
@pytest.mark.parametrize("reaches_chip", [False, True])
@pytest.mark.parametrize("flicker", [False, True])
def test_failure_of_each_i2c_transaction_in_turn(chip, reaches_chip, flicker):
    def take_readings(failing):
        rig = Rig(chip)
        rig.bus.failing, rig.bus.failures_reach_chip = failing, reaches_chip
        for reading in islice(rig.connect(frames=1, flicker=flicker).stream(patience_s=5), 2 - flicker):
            assert rig.is_right(reading)
            assert (reading.flicker_hz, rig.chip.bank, rig.chip.led_on) == (0 if flicker else None, 0, False)
        return rig.bus.transactions

    # Hundreds of the FIFO's transactions are alike.
    for transaction in range(0, take_readings(set()), 29 if flicker else 1):
        take_readings({transaction})


@each_register_map
def test_a_frame_with_a_failed_transaction_never_comes_out(chip):
    for transaction in range(6):
        rig = Rig(chip)
        rig.type("identify")
        rig.bus.failing = {rig.bus.transactions + 1 + transaction}
        assert [message.kind for message in rig.type("read", seconds=5)] == ["ok", "fault"]


@each_register_map
def test_a_power_dip_of_the_sensor_before_each_transaction_in_turn(chip):
    watch = Watch(chip, gain=256)  # the chip's gain after a reset, so the status cannot give it away
    for transaction in range(40):
        watch.rig.dip_sensor_power(transaction)
        assert any("resumed" in reading.flags for reading in watch.outlast())


@each_register_map
def test_a_bus_that_sticks_mid_stream_is_freed(chip):
    watch = Watch(chip)
    watch.rig.stick_bus(3, clocks=9)
    assert "resumed" in watch.outlast()[0].flags


@each_register_map
def test_an_unplugged_sensor_is_reported_and_set_up_again(chip, caplog):
    watch = Watch(chip)
    period_s = -(watch.last.device_time_ms - watch.take().device_time_ms) / 1000
    watch.rig.unplug_sensor(3, seconds=20)
    assert watch.outlast()[0].missed == pytest.approx(20 / period_s, rel=0.06)
    assert [record.message.split()[-1] for record in caplog.records] == ["trying)", "missed"]


def test_a_sensor_that_stays_away_ends_a_read_or_an_impatient_stream():
    rig = Rig("as7343")
    board = rig.connect()
    rig.bus.unplug()
    with pytest.raises(NoSensorError, match="does not answer; check its four wires"):
        board.read()
    with pytest.raises(NoSensorError):
        next(board.stream(patience_s=3))
    assert 3 < rig.clock.now_s < 5
    rig.bus.plug()
    assert rig.is_right(board.read())


@each_register_map
@pytest.mark.parametrize("hello_is_lost", [False, True])
def test_after_a_reset_the_settings_are_restored_and_the_gap_reported(chip, hello_is_lost):
    watch = Watch(chip)
    watch.take()
    watch.rig.reset_board(3, stuck_clocks=4, banner=NOISE[3])
    if hello_is_lost:
        watch.rig.damage_output(lambda data: b"")
    first = watch.outlast()[0]
    assert (first.flags, first.sequence) == (("resumed",), 1)


def test_a_reset_between_single_readings_does_not_lose_the_settings():
    rig = Rig("as7343")
    board = rig.connect(frames=7, gain=2)
    rig.board.reset()
    reading = board.read()
    assert (reading.frames, reading.gain, reading.missed) == (7, 2, 0)


def test_lost_usb_is_waited_for(caplog):
    watch = Watch("as7343")
    watch.take()
    watch.rig.lose_usb(0.05, seconds=15)
    assert watch.outlast()[0].missed == pytest.approx(15 / 0.147, rel=0.06)
    assert "is unplugged (still trying)" in caplog.text
    watch.rig.unplug()
    with pytest.raises(ConnectionLostError, match="is unplugged"):
        next(watch.readings)


def test_a_stray_ctrl_c_is_recovered_from():
    watch = Watch("as7341")
    watch.rig.send_junk(0.01, b"\x03")
    assert "resumed" in watch.outlast()[0].flags


@pytest.mark.parametrize("exchanged", ["board", "sensor"])
def test_another_board_or_sensor_is_not_passed_off_as_the_first(exchanged):
    watch = Watch("as7343")
    if exchanged == "board":
        watch.rig.board.unique_id = b"another"
    else:
        watch.rig.bus.chip = watch.rig.setup.from_url("sim://as7341").emulator(watch.rig.clock)
    watch.rig.board.reset()
    with pytest.raises(DeviceError, match=r"(another board|now the AS7341).*connect again"):
        next(watch.readings)


def test_deleting_any_byte_costs_at_most_two_readings():
    watch = Watch("as7343")
    for position in range(260):
        watch.rig.damage_output(lambda data, at=position: data[:at] + data[at + 1 :])
        assert sum(reading.missed for reading in watch.outlast()) <= 2


@pytest.mark.parametrize("noise", NOISE, ids=range(len(NOISE)))
def test_banners_and_tracebacks_between_lines_cost_nothing(noise):
    watch = Watch("as7343")
    watch.rig.damage_output(lambda data: noise + data)
    assert [reading.missed for reading in watch.outlast()] == [0, 0]


@each_register_map
@pytest.mark.parametrize("away_s", [3, 60])
def test_a_host_that_comes_back_gets_the_present_light_and_the_size_of_the_gap(chip, away_s):
    watch = Watch(chip)
    watch.rig.board.run_for(away_s - 1.5)
    watch.rig.shine(0.7 * watch.rig.pattern[::-1])
    watch.rig.board.run_for(1.5)
    returned_s = watch.rig.wall_s()
    reading = watch.take()
    assert reading.time.timestamp() >= returned_s
    assert reading.missed > 10


def test_a_reader_slower_than_the_board_never_falls_behind():
    watch = Watch("as7343")
    for _ in range(100):
        reading = watch.take()
        assert watch.rig.clock.now_s - reading.device_time_ms / 1000 < 1.05
        watch.rig.board.run_for(0.2)


def test_a_recorder_may_keep_readings_that_waited_with_their_true_times():
    rig = Rig("as7343")
    readings = rig.connect(frames=1).stream(max_age_s=60)
    taken = [next(readings)]
    rig.board.run_for(2)
    taken += islice(readings, 15)
    for earlier, later in pairwise(taken):
        assert later.missed == 0
        assert (later.time - earlier.time).total_seconds() == pytest.approx(0.164, abs=0.003)


def test_a_single_reading_ignores_what_an_earlier_client_left():
    rig = Rig("as7343")
    rig.write(b"start\r")
    rig.board.run_for(30)
    rig.shine(rig.pattern[::-1])
    assert rig.is_right(rig.connect().read())


@each_register_map
def test_ticks_and_sequence_numbers_wrap_unnoticed(chip):
    for before_wrap_ms in range(600, 760, 7):
        rig = Rig(chip)
        rig.board.reset(first_tick_ms=WRAP - before_wrap_ms)
        rig.board.app._meter.sequence = WRAP - 3
        readings = list(islice(rig.connect(frames=1, gain=16).stream(patience_s=0), 8))
        assert readings[0].device_time_ms < WRAP < readings[-1].device_time_ms
        assert all(rig.is_right(reading) and not reading.missed for reading in readings)
        assert np.ptp(np.diff([reading.device_time_ms for reading in readings])) <= 3


def test_device_time_counts_the_wraps_of_an_idle_month_and_restarts_with_the_board():
    rig = Rig("as7343")
    board = rig.connect()
    board.read()
    rig.clock.now_s += 30 * 86_400
    assert board.read().device_time_ms == pytest.approx(1000 * rig.clock.now_s, abs=5)
    rig.board.reset()
    assert board.read().device_time_ms < 1000


def strike_at_random(watch, rng):
    rig, transaction, delay_s = watch.rig, rng.randrange(40), rng.uniform(0, 0.3)
    match rng.randrange(12):
        case 0:
            rig.fail_transaction(transaction, reaches_chip=rng.random() < 0.5)
        case 1:
            rig.stick_bus(transaction, rng.randint(1, 9))
        case 2:
            rig.dip_sensor_power(transaction)
        case 3:
            rig.unplug_sensor(transaction, rng.expovariate(2))
        case 4:
            rig.jam(transaction, rng.uniform(0, 0.6))
        case 5:
            rig.reset_board(transaction, rng.choice([0, rng.randint(1, 9)]), rng.choice(NOISE))
        case 6:
            rig.lose_usb(delay_s, rng.uniform(0, 3))
        case 7:
            rig.send_junk(delay_s, rng.choice([rng.randbytes(rng.randint(1, 600)), b"start " * 99 + b"\r"]))
        case 8:  # a damaged command, during recovery from a reset
            rig.damage_input(random_damage(rng))
            rig.reset_board(transaction, 0, b"")
        case 9 if not rig.armed:  # the host looks away, and the light changes meanwhile
            rig.board.run_for(rng.uniform(0, 2))
            rig.shine(rig.light[::-1])
            rig.board.run_for(rng.uniform(1.05, 1.5))
        case _:
            rig.damage_output(random_damage(rng))


@each_register_map
@pytest.mark.parametrize("seed", range(5))
def test_ten_thousand_seeded_faults_in_all(chip, seed, caplog):
    caplog.set_level(logging.ERROR)
    rng = random.Random(f"{chip} {seed}")
    watch, struck, resumed = Watch(chip), 0, 0
    while struck < 1000:
        level = 10 ** rng.uniform(-1, 2)
        watch.rig.shine([level * rng.uniform(0.2, 1) for _ in watch.rig.channels])
        strike_at_random(watch, rng)
        struck += 1
        if watch.rig.armed and rng.random() < 0.3:  # a second fault, on top of the first
            strike_at_random(watch, rng)
            struck += 1
        resumed += any("resumed" in reading.flags for reading in watch.outlast())
    assert resumed > 300
