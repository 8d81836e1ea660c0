"""Serial ports: which ones may be a board, and opening one with a plain message when that fails."""

import errno
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import serial
from serial.tools import list_ports

from whitepoint.device.errors import ConnectionLostError, NoBoardError, PortBusyError, PortPermissionError
from whitepoint.errors import DeviceError, InputError

READ_WAIT_S = 0.25

_MICROPYTHON_IDS = {(0x2E8A, 0x0005), (0x303A, 0x4001), (0x303A, 0x1001)}
_BRIDGE_OF_VENDOR = {0x1A86: "CH340", 0x10C4: "CP210x", 0x0403: "FTDI"}
# pyserial lets termios.error through, which is no OSError, when a port vanishes.
_PORT_ERRORS: tuple[type[Exception], ...] = (OSError,)
if os.name == "posix":
    import termios

    _PORT_ERRORS += (termios.error,)


class Port(Protocol):
    """A byte stream to a board, with the clock by which that board is judged."""

    name: str
    simulated: bool

    def read(self, wait: bool) -> bytes:
        """All that has arrived; with `wait`, after up to `READ_WAIT_S` for something to arrive."""

    def write(self, data: bytes) -> None: ...

    def reopen(self) -> None:
        """After `ConnectionLostError`: pause, then try once to open the same board again."""

    def close(self) -> None: ...

    def monotonic_s(self) -> float: ...

    def wall_s(self) -> float: ...


@dataclass(frozen=True)
class UsbPort:
    device: str
    vid: int
    pid: int
    serial_number: str | None = None
    manufacturer: str | None = None

    @property
    def is_micropython(self) -> bool:
        return (self.vid, self.pid) in _MICROPYTHON_IDS or self.manufacturer == "MicroPython"

    def __str__(self) -> str:
        return f"{self.device} ({_BRIDGE_OF_VENDOR.get(self.vid, f'USB {self.vid:04X}:{self.pid:04X}')})"


def usb_ports() -> list[UsbPort]:
    """Every USB serial port. None is opened."""
    return [
        UsbPort(port.device, port.vid, port.pid, port.serial_number, port.manufacturer)
        for port in sorted(list_ports.comports())
        if port.vid is not None and port.pid is not None
    ]


def no_board_advice(other_ports: Iterable[UsbPort]) -> str:
    others = ", ".join(map(str, other_ports))
    return f"if it is one of {others}, name it with --port" if others else "plug it in with a USB data cable"


def open_serial(name: str) -> serial.Serial:
    """Open a port for this program alone, with DTR and RTS high unless its name ends in "?dtr=0&rts=0"."""
    name, _, query = name.partition("?")
    options = set(query.lower().split("&")) - {""}
    if unknown := options - {"dtr=0", "dtr=1", "rts=0", "rts=1"}:
        raise InputError(f"a serial port has no option {min(unknown)!r}; it takes ?dtr=0, ?rts=0 or both")
    connection = serial.Serial(None, 115200, timeout=READ_WAIT_S, write_timeout=2, exclusive=True)
    connection.port, connection.dtr, connection.rts = name, "dtr=0" not in options, "rts=0" not in options
    try:
        connection.open()
    except _PORT_ERRORS as error:
        raise _explain(name, error) from error
    return connection


def _explain(name: str, error: Exception) -> DeviceError:
    code = getattr(error, "errno", None)
    # On Windows pyserial keeps only the text of the cause, and "access denied" means busy.
    if code in (errno.EBUSY, errno.EAGAIN) or (code is None and "PermissionError" in str(error)):
        return PortBusyError(
            f"{name} is in use; close the program that has it open (Thonny, mpremote, whitepoint)"
        )
    if code in (errno.EACCES, errno.EPERM):
        return PortPermissionError(
            f"no permission to open {name}; run `sudo usermod -aG {_group_of(name)} $USER`, then log in again"
        )
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        present = ", ".join(map(str, usb_ports()))
        advice = f"name one of {present}" if present else "plug the board in with a USB data cable"
        return NoBoardError(f"there is no port {name}; {advice}, or try --port sim://as7343")
    return NoBoardError(f"cannot open {name} as a serial port ({error}); check the name, or replug the board")


def _group_of(name: str) -> str:
    import grp

    with suppress(OSError, KeyError):
        if gid := os.stat(name).st_gid:  # noqa: PTH116
            return grp.getgrgid(gid).gr_name
    return "dialout"


class SerialPort:
    """A `Port` on pyserial, or on whatever serial-like object `opener` makes from a name."""

    simulated = False
    monotonic_s = staticmethod(time.monotonic)
    wall_s = staticmethod(time.time)

    def __init__(self, name: str, opener: Callable[[str], serial.Serial] = open_serial) -> None:
        self.name = name.partition("?")[0]
        self._options = name.removeprefix(self.name)
        self._opener = opener
        self._serial = opener(name)
        self._usb = next((port for port in usb_ports() if port.device == self.name), None)

    def read(self, wait: bool) -> bytes:
        try:
            first = self._serial.read(1) if wait else b""
            waiting = self._serial.in_waiting
            return first + self._serial.read(waiting) if waiting else first
        except _PORT_ERRORS as error:
            raise self._lost() from error

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except _PORT_ERRORS as error:
            raise self._lost() from error

    def reopen(self) -> None:
        self.close()
        time.sleep(READ_WAIT_S)
        if self._usb is not None:
            # The board may come back under another name, and another device may take the old one.
            identity = (self._usb.vid, self._usb.pid, self._usb.serial_number)
            same = [
                port.device for port in usb_ports() if (port.vid, port.pid, port.serial_number) == identity
            ]
            if self.name not in same:
                if not (same and self._usb.serial_number and self._usb.is_micropython):
                    raise self._lost()
                self.name = same[0]
        self._serial = self._opener(self.name + self._options)

    def close(self) -> None:
        # RTS without DTR resets an ESP32, so RTS goes first. A pty or a lost port has neither.
        with suppress(*_PORT_ERRORS):
            self._serial.rts = False
        with suppress(*_PORT_ERRORS):
            self._serial.close()

    def _lost(self) -> ConnectionLostError:
        return ConnectionLostError(f"lost the board at {self.name}; check its USB cable")
