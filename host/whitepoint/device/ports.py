"""Serial ports: which ones may be a board, and opening one with a plain message when that fails."""

import errno
import os
import re
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

import serial
from serial.tools import list_ports

from whitepoint.device.errors import ConnectionLostError, NoBoardError, PortBusyError, PortPermissionError
from whitepoint.errors import DeviceError, InputError

BAUD = 115_200
READ_WAIT_S = 0.25

_MICROPYTHON_IDS = {(0x2E8A, 0x0005), (0x303A, 0x4001), (0x303A, 0x1001)}
# MicroPython's builds for Adafruit's and SparkFun's boards. Other firmware shares these numbers, and
# only the maker's name tells it apart; Windows gives that of its driver instead.
_SHARED_IDS = {(0x239A, pid) for pid in (0x80F2, 0x80F8, 0x80FE, 0x8106)}
_SHARED_IDS |= {(0x1B4F, pid) for pid in (0x0025, 0x0026, 0x0038, 0x0039, 0x0046, 0x0047)}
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
        if self.manufacturer == "MicroPython" or (self.vid, self.pid) in _MICROPYTHON_IDS:
            return True
        maker_is_unknown = os.name == "nt" or self.manufacturer in (None, "Microsoft")
        return maker_is_unknown and (self.vid, self.pid) in _SHARED_IDS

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
    """Open a port for this program alone. Its name may end in options, as in "COM5?baud=9600&dtr=0&rts=0"."""
    name, _, query = name.partition("?")
    options = dict(option.partition("=")[::2] for option in query.lower().split("&") if option)
    for key, value in options.items():
        if not re.fullmatch(r"(dtr|rts)=[01]|baud=[1-9]\d{0,7}", f"{key}={value}"):
            raise InputError(
                f"a serial port has no option '{key}={value}'; it takes ?dtr=0, ?rts=0 and ?baud=9600"
            )
    baud = int(options.get("baud", BAUD))
    connection = serial.Serial(None, baud, timeout=READ_WAIT_S, write_timeout=2, exclusive=True)
    connection.port, connection.dtr, connection.rts = (
        name,
        options.get("dtr") != "0",
        options.get("rts") != "0",
    )
    try:
        connection.open()
    except ValueError as error:
        raise InputError(f"{name} cannot run at {baud} baud; choose another speed") from error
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
        return PortPermissionError(permission_advice(name, usual_group="dialout"))
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        present = ", ".join(map(str, usb_ports()))
        advice = f"name one of {present}" if present else "plug the board in with a USB data cable"
        return NoBoardError(f"there is no port {name}; {advice}, or try --port sim://as7343")
    return NoBoardError(f"cannot open {name} as a serial port ({error}); check the name, or replug the board")


def permission_advice(path: str, usual_group: str) -> str:
    """For a device file that this user may not open."""
    import grp

    group = usual_group
    with suppress(OSError, KeyError):
        if gid := os.stat(path).st_gid:  # noqa: PTH116
            group = grp.getgrgid(gid).gr_name
    return f"no permission to open {path}; run `sudo usermod -aG {group} $USER`, then log in again"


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
        self.usb = next((port for port in usb_ports() if port.device == self.name), None)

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
        if self.usb is not None:
            # The board may come back under another name, and another device may take the old one.
            identity = (self.usb.vid, self.usb.pid, self.usb.serial_number)
            same = [
                port.device for port in usb_ports() if (port.vid, port.pid, port.serial_number) == identity
            ]
            if self.name not in same:
                if not (same and self.usb.serial_number and self.usb.is_micropython):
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
