"""The pyserial side, on pseudo-terminals. The USB listing is the only thing made up."""

import errno
import os
from contextlib import ExitStack, closing
from types import SimpleNamespace

import numpy as np
import pytest
import serial
from serial.tools import list_ports
from serial.tools.list_ports_common import ListPortInfo

pytest.importorskip("termios", reason="there are no pseudo-terminals here")

from tests.fixtures.pty_board import behind_pty
from whitepoint.device import errors
from whitepoint.device.ports import SerialPort, open_serial
from whitepoint.errors import InputError
from whitepoint.sensor import open_board
from whitepoint.sim.targets.terminal import Terminal
from whitepoint.sim.virtual.port import VirtualPort
from whitepoint.spectra.grid import WAVELENGTHS_NM

PICO, CH340 = (0x2E8A, 0x0005), (0x1A86, 0x7523)


def virtual(chip="as7343"):
    return VirtualPort(f"sim://{chip}", np.full(len(WAVELENGTHS_NM), 0.01))


@pytest.fixture(autouse=True)
def usb(monkeypatch):
    """The USB listing, which starts empty so that no real port is ever opened."""
    listing = []

    def plug(name, identity, serial_number=None, manufacturer=None):
        port = ListPortInfo(name)
        (port.vid, port.pid), port.serial_number, port.manufacturer = identity, serial_number, manufacturer
        listing.append(port)

    monkeypatch.setattr(list_ports, "comports", lambda: listing)
    return SimpleNamespace(plug=plug, unplug_all=listing.clear)


@pytest.fixture
def board_name():
    with behind_pty(virtual()) as name:
        yield name


@pytest.fixture
def stranger():
    """A port with some other device behind it."""
    with closing(Terminal()) as terminal:
        yield terminal


@pytest.mark.parametrize(
    ("identity", "manufacturer"),
    [
        (PICO, None),
        ((0x303A, 0x4001), None),
        ((0x2E8A, 0x1003), "MicroPython"),
        ((0x239A, 0x80F8), "Microsoft"),
        ((0x1B4F, 0x0026), "Microsoft"),
    ],
)
def test_discovery_finds_the_board_and_leaves_a_bridge_alone(
    usb, board_name, stranger, identity, manufacturer
):
    usb.plug(stranger.name, CH340)
    usb.plug(stranger.name, (0x239A, 0x80F8), manufacturer="Adafruit")  # CircuitPython
    usb.plug(board_name, identity, manufacturer=manufacturer)
    with open_board() as board:
        assert (board.port.name, board.read().chip) == (board_name, "as7343")
    assert stranger.read() == b""


def test_a_bridge_is_listed_and_opened_only_when_named(usb, board_name):
    usb.plug(board_name, CH340)
    with pytest.raises(errors.NoBoardError, match=rf"{board_name} \(CH340\), name it with --port"):
        open_board()
    open_board(board_name).close()


def test_discovery_passes_over_other_micropython_boards(usb, stranger, board_name):
    usb.plug(stranger.name, PICO)
    with pytest.raises(errors.NoAnswerError, match="run `whitepoint flash`"):
        open_board(timeout_s=0.1)
    assert all(line.startswith(b"#") for line in stranger.read().splitlines())  # comments, to a REPL
    usb.plug(board_name, PICO)
    with open_board() as board:
        assert board.port.name == board_name


def test_with_two_boards_the_choice_is_announced(usb, board_name, caplog):
    with behind_pty(virtual("as7341")) as second_name:
        usb.plug(board_name, PICO)
        usb.plug(second_name, PICO)
        with open_board() as first, open_board() as second:
            assert {first.chip, second.chip} == {"as7341", "as7343"}
            assert f"using the board at {first.port.name}; for {second.port.name}" in caplog.text


def test_no_board_is_one_line(run_cli, tmp_path):
    for arguments, advice in (
        ((), "no board found; plug it in"),
        (("--port", tmp_path / "ttyACM9"), "there is no port"),
        (("--port", __file__), "as a serial port"),
    ):
        result = run_cli("read", *arguments)
        assert (result.returncode, result.stdout, result.stderr.count("\n")) == (1, "", 1)
        assert advice in result.stderr


def test_a_busy_port_is_one_line_and_its_owner_is_not_disturbed(run_cli, board_name):
    with open_board(board_name) as owner:
        result = run_cli("read", "--port", board_name)
        assert (result.returncode, result.stderr.count("\n")) == (1, 1)
        assert "is in use; close the program" in result.stderr
        assert owner.read().trouble is None
    assert run_cli("read", "--port", board_name).returncode == 0


def test_no_permission_is_one_line(run_cli, stranger, monkeypatch):
    def deny(path, *arguments, real_open=os.open):  # file modes would not stop root
        if path == stranger.name:
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real_open(path, *arguments)

    monkeypatch.setattr(os, "open", deny)
    result = run_cli("read", "--port", stranger.name)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "usermod -aG" in result.stderr


def test_no_sensor_is_one_line_and_frees_the_port(run_cli):
    port = virtual()
    port.bus.unplug()
    with behind_pty(port) as name:
        result = run_cli("read", "--port", name)
        open_serial(name).close()
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "finds no sensor" in result.stderr


@pytest.mark.parametrize(
    ("cause", "error"),
    [
        (PermissionError(13, "Access is denied."), errors.PortBusyError),
        (FileNotFoundError(2, "The system cannot find the file specified."), errors.NoBoardError),
    ],
)
def test_failures_in_the_words_of_windows(monkeypatch, cause, error):
    def fail(self):
        raise serial.SerialException(f"could not open port 'COM5': {cause!r}")

    monkeypatch.setattr(serial.Serial, "open", fail)
    with pytest.raises(error, match=r"COM5 is in use|there is no port COM5"):
        open_serial("COM5")


@pytest.mark.parametrize(
    ("options", "lines"), [("", (True, True)), ("?rts=0", (True, False)), ("?DTR=0&rts=0", (False, False))]
)
def test_dtr_and_rts_are_configurable(stranger, options, lines):
    with open_serial(stranger.name + options) as connection:
        assert (connection.dtr, connection.rts) == lines
    with pytest.raises(InputError, match="no option 'baud=fast'"):
        open_serial(stranger.name + "?baud=fast")


def test_closing_never_leaves_rts_without_dtr():
    connection = SimpleNamespace(dtr=True, rts=True)
    at_close = []
    connection.close = lambda: at_close.append((connection.dtr, connection.rts))
    SerialPort("ESP32", lambda name: connection).close()
    assert at_close == [(True, False)]


def test_a_stream_follows_its_board_to_a_new_port_name(usb, stranger):
    with ExitStack() as cleanup, behind_pty(virtual()) as new_name:
        with behind_pty(virtual()) as old_name:
            usb.plug(old_name, PICO, "E661")
            board = cleanup.enter_context(open_board())
            board.configure(frames=1, gain=4)
            readings = board.stream(patience_s=60)
            next(readings)
        usb.unplug_all()
        usb.plug(stranger.name, PICO, "0123")
        usb.plug(new_name, PICO, "E661")
        reading = next(reading for reading in readings if "resumed" in reading.flags)
    assert (board.port.name, reading.frames, reading.gain) == (new_name, 1, 4)
    assert reading.missed >= 1
    assert stranger.read() == b""
