"""Commands and messages over a port that may drop, damage or delay them."""

import random
import threading
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from whitepoint.device.errors import AtPromptError, ConnectionLostError, NoAnswerError, NoSensorError
from whitepoint.device.ports import Port
from whitepoint.device.protocol import LineSplitter, Message, encode_command, parse_line
from whitepoint.errors import DeviceError, InputError, WhitepointError

_RESEND_S = 0.5
_MOST_HELD = 4096
_TAGS = range(100_000, 1_000_000)


class ClosedError(DeviceError):
    """The board is used after `close`."""


class Arrival(NamedTuple):
    message: Message
    not_before_s: float  # wall time: the port was seen empty then, so the message came later


class Link:
    """For one thread at a time, except that any may call `close`."""

    def __init__(self, port: Port, timeout_s: float) -> None:
        self.port = port
        self.timeout_s = timeout_s
        self.closed = False
        self.last_tag = random.SystemRandom().choice(_TAGS)  # so no earlier client's reply passes for ours
        self._lock = threading.Lock()
        self._lines = LineSplitter()
        self._held: deque[Arrival] = deque(maxlen=_MOST_HELD)
        self._empty_at_s = port.wall_s()
        self._saw_prompt = False
        self._lost = False

    def send(self, verb: str, fields: Mapping[str, object] = {}) -> bytes:
        """Send a command under a new tag, without waiting for the reply."""
        self.last_tag = self.last_tag + 1 if self.last_tag + 1 in _TAGS else _TAGS[0]
        command = encode_command(self.last_tag, verb, fields)
        self._write(command)
        return command

    def request(self, verb: str, fields: Mapping[str, object] = {}) -> dict[str, str]:
        """Send a command until it is answered, and return the reply. All that precedes it is dropped."""
        self._saw_prompt = False
        command = self.send(verb, fields)
        started_s = sent_s = self.port.monotonic_s()
        while True:
            now_s = self.port.monotonic_s()
            # Look again after noting the time: a host that was held up must not blame the board.
            while arrival := self.receive():
                kind, reply = arrival.message
                if reply.get("tag") == str(self.last_tag):
                    if kind != "ok":
                        raise _refusal(verb, reply.get("cause"))
                    return reply
                if not self._held:
                    break
            if self._saw_prompt:
                raise AtPromptError(
                    f"{self.port.name} is at the MicroPython prompt; reset or replug the board, "
                    "or run `whitepoint flash` if it has no whitepoint firmware"
                )
            if now_s - started_s > self.timeout_s:
                raise NoAnswerError(
                    f"no whitepoint firmware answers at {self.port.name}; "
                    "replug the board, or run `whitepoint flash`"
                )
            if self.port.monotonic_s() - sent_s >= _RESEND_S:
                self._write(command)
                sent_s = self.port.monotonic_s()

    def receive(self) -> Arrival | None:
        """The next intact message, or None after a short wait."""
        if not self._held:
            for line in self._lines.feed(self._read()):
                if message := parse_line(line):
                    self._held.append(Arrival(message, self._empty_at_s))
                elif b">>> #" in line:  # the prompt, and its echo of our command
                    self._saw_prompt = True
        return self._held.popleft() if self._held else None

    def restart_firmware(self) -> None:
        """From the prompt: leave raw mode, clear the line and reboot into main.py."""
        with suppress(ConnectionLostError):
            self._write(b"\x03\x02\x04")

    def close(self) -> None:
        self.closed = True
        with self._lock:
            self.port.close()

    def _read(self) -> bytes:
        with self._lock:
            self._make_ready()
            now_s = self.port.wall_s()
            data = self.port.read(wait=False)
            if not data:
                self._empty_at_s = now_s
                data = self.port.read(wait=True)
            self._lost = False
            return data

    def _write(self, data: bytes) -> None:
        with self._lock:
            self._make_ready()
            self.port.write(data)
            self._lost = False

    def _make_ready(self) -> None:
        """The port counts as lost until the operation that follows has succeeded."""
        if self.closed:
            raise ClosedError(f"{self.port.name} has been closed; connect again")
        if self._lost:
            try:
                self.port.reopen()
            except DeviceError as error:
                raise ConnectionLostError(
                    f"lost the board at {self.port.name}; check its USB cable"
                ) from error
        self._lost = True


def _refusal(verb: str, cause: str | None) -> WhitepointError:
    match cause:
        case "pins":
            return InputError("give different GPIO numbers for SDA and SCL, and for power if there is one")
        case "no-sensor":
            return NoSensorError("no sensor answers on those pins, so they were not saved; check the wiring")
        case "storage":
            return DeviceError("the board cannot write whitepoint.json; free some of its flash memory")
    return DeviceError(f"the board refused `{verb}` (cause: {cause})")
