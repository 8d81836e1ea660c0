import threading
from datetime import timedelta
from itertools import islice

import numpy as np
import pytest

from tests.device.faults import NOISE, FaultyRig
from tests.sim.rig import MS, Rig
from whitepoint.device.board import Board
from whitepoint.device.errors import AtPromptError, NoAnswerError, WrongProtocolError
from whitepoint.errors import DeviceError, InputError


def test_a_reading_has_its_settings_and_units():
    rig = Rig("as7341")
    reading = rig.connect(frames=5, gain=64).read()
    assert (reading.chip, reading.frames, reading.gain, reading.integration_ms) == ("as7341", 5, 64, MS)
    assert reading.basic_counts == pytest.approx(rig.light, abs=2e-4)
    assert reading.exposure == pytest.approx(5 * 64 * MS)
    assert (reading.sequence, reading.missed, reading.flags, reading.simulated) == (1, 0, (), True)
    assert reading.device_time_ms == pytest.approx(1000 * rig.clock.now_s, abs=1)
    assert isinstance(reading.time.utcoffset(), timedelta)


@pytest.mark.parametrize(
    ("protocol", "advice"), [(0, "; run `whitepoint flash`"), (2, "; upgrade whitepoint")]
)
def test_another_protocol_version_gets_a_message_that_says_what_to_do(protocol, advice):
    rig = Rig("as7343")
    rig.board.app.commands["identify"] = lambda fields: f"protocol={protocol} colour=blue"
    with pytest.raises(WrongProtocolError, match=f"speaks protocol {protocol}.*{advice}"):
        Board(rig)


def test_a_board_at_the_prompt_is_told_apart_and_not_rebooted():
    rig = Rig("as7343")
    rig.write(b"\x03")
    rig.board.output.clear()
    with pytest.raises(AtPromptError, match="reset or replug"):
        Board(rig)
    assert rig.board.app is None


def test_the_handshake_outlasts_a_board_that_reboots_when_its_port_opens():
    rig = FaultyRig("as7343")
    for _ in range(3):  # the first seconds' commands fall on a bootloader
        rig.damage_input(lambda data: b"")
    rig.board.output[:0] = NOISE[3] + NOISE[4]
    assert rig.is_right(Board(rig).read())


def test_silence_is_given_up_on():
    rig = FaultyRig("as7343")
    for _ in range(100):
        rig.damage_input(lambda data: b"")
    with pytest.raises(NoAnswerError):
        Board(rig)
    assert rig.clock.now_s < 6
    assert len(rig._damage_input) >= 95  # more tries would swamp a board that is only slow


def test_a_lost_single_reading_is_taken_again():
    rig = FaultyRig("as7343")
    board = rig.connect()
    rig.damage_output(lambda reply: reply)
    rig.damage_output(lambda reading: b"")
    reading = board.read()
    assert rig.is_right(reading)
    assert reading.sequence == 2


@pytest.mark.parametrize(
    "settings",
    [{"frames": 0}, {"frames": 2.5}, {"frames": "3"}, {"gain": 3}, {"gain": 1024}, {"integration_ms": 1e4}],
    ids=str,
)
def test_impossible_settings_are_refused_and_the_old_ones_kept(settings):
    board = Rig("as7341").connect(frames=2)
    with pytest.raises(InputError):
        board.configure(**settings)
    assert board.read().frames == 2


def test_settings_may_be_numpy_numbers_or_whole_floats():
    reading = Rig("as7341").connect(frames=np.int64(2), gain=np.float32(0.5), integration_ms=100.0).read()
    assert (reading.frames, reading.gain, reading.integration_ms) == (2, 0.5, 2 * MS)


def test_a_command_cannot_be_smuggled_in_a_value():
    with pytest.raises(InputError, match="cannot be sent"):
        Rig("as7341").connect().request("configure", frames="1\rstart")


def test_an_open_stream_carries_on_after_configure_and_read():
    board = Rig("as7343").connect(frames=1)
    readings = board.stream(patience_s=0)
    next(readings)
    board.configure(frames=2)
    assert board.read().frames == 2
    assert [(reading.frames, reading.missed, reading.flags) for reading in islice(readings, 2)] == [
        (2, 0, ())
    ] * 2


def test_leaving_a_stream_or_closing_stops_the_chip():
    rig = Rig("as7343")
    board = rig.connect()
    for _ in board.stream():
        break
    rig.board.run_for(0.1)
    assert not rig.chip.measuring
    readings = board.stream()
    next(readings)
    board.close()
    rig.board.run_for(0.1)
    assert not rig.chip.measuring
    assert list(readings) == []
    with pytest.raises(DeviceError, match="has been closed"):
        board.read()


def test_another_thread_can_end_a_stream_that_waits_for_its_board():
    rig = Rig("as7343")
    board = rig.connect()
    rig.unplug()
    closer = threading.Timer(0.05, board.close)
    closer.start()
    assert list(board.stream()) == []
    closer.join()


def test_ctrl_c_on_the_host_is_not_taken_for_a_lost_port():
    def interrupt(wait):
        del rig.read
        raise KeyboardInterrupt

    rig = Rig("as7343")
    readings = rig.connect().stream()
    next(readings)
    rig.read, rig.reopen = interrupt, pytest.fail
    with pytest.raises(KeyboardInterrupt):
        next(readings)
    assert not rig.chip.measuring
