"""Makes MicroPython's unix port behave as a board. It runs there, started by `sim/targets/unix_port.py`."""
# ruff: noqa: PTH208, SIM115

import os
import select
import struct
import sys
import time

import vfs  # type: ignore[import-not-found]

_SENSOR_PINS = (4, 5)
_REPLY_BYTES = 64  # tag, error number, data, padding
_TICKS_PERIOD = 1 << 30
_IDLE_MS = 1000  # the firmware waits this long only when it has nothing to do


class Host:
    """The pipes to the supervisor, which has the sensor."""

    def __init__(self, requests: int, replies: int) -> None:
        self._requests, self._replies = open(requests, "wb"), open(replies, "rb")
        self._tag = 0

    def ask(self, kind: bytes, address: int = 0, written: bytes = b"", count: int = 0) -> bytes:
        ticks_ms = sys.modules["time"].ticks_ms() % _TICKS_PERIOD
        self._tag = (self._tag + 1) % 256
        header = struct.pack("<BBIBBB", self._tag, kind[0], ticks_ms, address, len(written), count)
        self._requests.write(header + written)
        reply = self._replies.read(_REPLY_BYTES)
        while reply[0] != self._tag:  # it answers a request that Ctrl-C cut short
            reply = self._replies.read(_REPLY_BYTES)
        if reply[1]:
            raise OSError(reply[1])
        return reply[2 : 2 + count]


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP, PULL_DOWN = range(5)

    def __init__(self, number: int, mode: int = 0, pull: int | None = None, value: int = 1) -> None:
        self.number, self._pull = number, pull

    def value(self, level: int | None = None) -> bool:
        return self.number in _SENSOR_PINS or self._pull == Pin.PULL_UP


class I2C:
    def __init__(self, host: Host, sda: Pin, scl: Pin) -> None:
        self._host, self._wired = host, (sda.number, scl.number) == _SENSOR_PINS

    def writeto_mem(self, address: int, register: int, data: bytes) -> None:
        self._transfer(address, bytes([register]) + data, 0)

    def readfrom_mem_into(self, address: int, register: int, buffer: bytearray) -> None:
        buffer[:] = self._transfer(address, bytes([register]), len(buffer))

    def _transfer(self, address: int, written: bytes, count: int) -> bytes:
        if not self._wired:
            raise OSError(5)
        return self._host.ask(b"I", address, written, count)


class Machine:
    SIMULATED = True
    Pin = Pin

    def __init__(self, host: Host) -> None:
        self.I2C = lambda number, sda, scl, freq=0: I2C(host, sda, scl)
        self.reset = lambda: host.ask(b"R")
        self.bootloader = lambda: host.ask(b"B")
        self.unique_id = lambda: b"unixport"


class FastTime:
    """Stands in for both `time` and `select`: waits take no real time, and the ticks soon wrap."""

    POLLIN = select.POLLIN

    def __init__(self) -> None:
        self._now_ms = _TICKS_PERIOD - 60_000
        self._poller = select.poll()
        self.register = self._poller.register

    def ticks_ms(self) -> int:
        return self._now_ms % _TICKS_PERIOD

    def ticks_us(self) -> int:
        return self._now_ms * 1000 % _TICKS_PERIOD

    def ticks_diff(self, new: int, old: int) -> int:
        return (new - old + _TICKS_PERIOD // 2) % _TICKS_PERIOD - _TICKS_PERIOD // 2

    def sleep_ms(self, duration_ms: int) -> None:
        self._now_ms += duration_ms

    def sleep_us(self, duration_us: int) -> None:
        pass

    def poll(self, wait_ms: int | None = None) -> object:
        if wait_ms is None:  # select.poll(), which makes a poller
            return self
        events = self._poller.poll(wait_ms if wait_ms >= _IDLE_MS else 0)
        if not events:
            self._now_ms += wait_ms
        return events


def boot(root: str, requests: int, replies: int, fast: bool, run_main: bool) -> None:
    modules: dict = sys.modules
    modules["time"] = time
    if fast:
        modules["time"] = modules["select"] = FastTime()
    modules["machine"] = Machine(Host(requests, replies))
    files = vfs.VfsPosix(root)
    vfs.umount("/")
    vfs.mount(files, "/")
    os.chdir("/")
    sys.path[:] = ["", ".frozen", "/lib"]
    for name in ("boot", "main") if run_main else ("boot",):
        if name + ".py" in os.listdir():
            __import__(name)
