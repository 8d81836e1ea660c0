"""`i2c://N`: a sensor on this computer's own bus, such as a Raspberry Pi's pins.

The firmware's files run in a thread, with smbus2 as their bus, and a `Board` talks to them as to any.
"""

import errno
import re
import sys
import threading
import time
from collections import deque
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, Self

from whitepoint.chips import CHIPS
from whitepoint.device.board import Board
from whitepoint.device.errors import NoBoardError, NoSensorError, PortBusyError, PortPermissionError
from whitepoint.device.firmware_runtime import PACKAGE, Runtime, console_modules, time_module
from whitepoint.device.ports import READ_WAIT_S, permission_advice
from whitepoint.device.source import DEFAULT_TIMEOUT_S
from whitepoint.errors import InputError

if TYPE_CHECKING:
    from smbus2 import SMBus

_MOST_UNREAD_LINES = 512  # over a minute of readings; older ones are dropped, and counted as missed


class I2CSource(Board):
    @classmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        found = re.fullmatch(r"i2c://(?:/dev/i2c-)?([0-9]{1,4})/?", url, re.IGNORECASE)
        if not found:
            raise InputError(f"{url} names no bus; give its number, which on a Raspberry Pi is i2c://1")
        return cls(I2CPort(int(found[1])), need_sensor=False, timeout_s=timeout_s)

    @property
    def board_id(self) -> str:
        """The chips have no serial number, so a calibration belongs to the bus."""
        return self.name.replace("://", "-")

    def _no_sensor(self) -> NoSensorError:
        addresses = " or ".join(sorted({f"{chip.address:#04x}" for chip in CHIPS.values()}))
        return NoSensorError(
            f"no sensor answers at {addresses} on {self.name}; "
            "check 3V3, GND, SDA and SCL, which on a Raspberry Pi are pins 1, 6, 3 and 5"
        )


class I2CPort:
    """A `Port` to the firmware's console."""

    simulated = False
    monotonic_s = staticmethod(time.monotonic)
    wall_s = staticmethod(time.time)

    def __init__(self, number: int) -> None:
        self.name = f"i2c://{number}"
        self._bus = _open_bus(number)
        self._changed = threading.Condition()
        self._input = bytearray()
        self._output: deque[bytes] = deque(maxlen=_MOST_UNREAD_LINES)
        self._closed = False
        stand_ins = {
            "machine": SimpleNamespace(I2C=_MachineI2C, Pin=None, unique_id=lambda: bytes([number % 256])),
            "time": time_module(time.monotonic, time.sleep),
            **console_modules(sys.platform, "this computer", self._poll, self._input, self._print),
        }
        runtime, i2c = Runtime(stand_ins, files={}), _MachineI2C(self._bus)
        detect = runtime.module(f"{PACKAGE}.drivers").detect
        app = runtime.module(f"{PACKAGE}.app").App(lambda: detect(i2c), is_real=True)
        self._thread = threading.Thread(target=self._run, args=[app], name=self.name, daemon=True)
        self._thread.start()

    def read(self, wait: bool) -> bytes:
        with self._changed:
            self._changed.wait_for(lambda: self._output, READ_WAIT_S if wait else 0)
            data = b"".join(self._output)
            self._output.clear()
        return data

    def write(self, data: bytes) -> None:
        with self._changed:
            self._input += data
            self._changed.notify_all()

    def reopen(self) -> None:
        """The bus is never lost; the firmware itself looks for a lost sensor."""

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._thread.join()
        self._bus.close()

    def _run(self, app: Any) -> None:
        while self._input or not self._closed:  # the last command stops the chip
            app.step()

    def _poll(self, timeout_ms: int) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._input or self._closed, timeout_ms / 1000)
            return bool(self._input)

    def _print(self, line: bytes) -> int:
        with self._changed:
            self._output.append(line)
            self._changed.notify_all()
        return len(line)


class _MachineI2C:
    """The two methods of MicroPython's I2C that the drivers use. SMBus's own blocks are too short."""

    def __init__(self, bus: "SMBus") -> None:
        from smbus2 import i2c_msg

        self._bus, self._message = bus, i2c_msg

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._bus.i2c_rdwr(self._message.write(address, bytes([register]) + data))

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        reply = self._message.read(address, len(buffer))
        self._bus.i2c_rdwr(self._message.write(address, [register]), reply)
        buffer[:] = bytes(reply)


def _open_bus(number: int) -> "SMBus":
    if sys.platform != "linux":
        raise NoBoardError("i2c:// needs Linux; on this computer, put the sensor on a USB board")
    import fcntl

    import smbus2

    path, bus = f"/dev/i2c-{number}", smbus2.SMBus()
    try:
        bus.open(number)
        fcntl.flock(bus.fd, fcntl.LOCK_EX | fcntl.LOCK_NB)  # type: ignore[arg-type]
    except OSError as error:
        bus.close()
        if isinstance(error, PermissionError):
            raise PortPermissionError(permission_advice(path, usual_group="i2c")) from error
        if error.errno == errno.EAGAIN:
            raise PortBusyError(f"{path} is in use; stop the other whitepoint that reads it") from error
        raise NoBoardError(
            f"cannot open {path} ({error.strerror}); on a Raspberry Pi, switch it on with "
            "`sudo raspi-config nonint do_i2c 0`, and list the buses with `ls /dev/i2c-*`"
        ) from error
    return bus
