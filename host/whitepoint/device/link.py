"""Commands and messages over a port that may drop, damage or delay them."""

import itertools
import logging
import random
import threading
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from whitepoint.device.errors import AtPromptError, ConnectionLostError, NoAnswerError, NoSensorError
from whitepoint.device.ports import Port
from whitepoint.device.protocol import LineSplitter, Message, encode_command, parse_line
from whitepoint.errors import DeviceError, InputError, WhitepointError

log = logging.getLogger("whitepoint")

_FIRST_RESEND_S = 0.5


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
        self._closed = False
        # A random start, so that nothing said to an earlier client passes for ours.
        self._commands = itertools.count(random.SystemRandom().randrange(900_000))
        self._lock = threading.RLock()  # the collector may close an abandoned stream at any moment
        self._lines = LineSplitter()
        self._held: deque[Arrival] = deque()
        self._empty_at_s = port.wall_s()
        self._saw_prompt = False
        self._lost = False

    def send(self, verb: str) -> None:
        """Send a command without waiting for the reply."""
        self._write(encode_command(self._new_tag(), verb, {}))

    def request(self, verb: str, fields: Mapping[str, object] = {}) -> dict[str, str]:
        """Send a command until it is answered, and return the reply. All that precedes it is dropped."""
        self._saw_prompt = False
        tag = self._new_tag()
        command = encode_command(tag, verb, fields)
        self._write(command)
        started_s = sent_s = self.port.monotonic_s()
        resend_after_s = _FIRST_RESEND_S
        while True:
            now_s = self.port.monotonic_s()
            # Look again after noting the time: a host that was held up must not blame the board.
            while arrival := self.receive():
                kind, reply = arrival.message
                if reply.get("tag") == str(tag):
                    if kind != "ok":
                        raise _refusal(verb, reply.get("cause"))
                    return reply
                if kind == "hello":  # it was still starting, and may not have heard
                    resend_after_s = min(resend_after_s, _FIRST_RESEND_S)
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
            if self.port.monotonic_s() - sent_s >= resend_after_s:
                self._write(command)
                # Ever more rarely, or the copies would swamp a board that is only slow.
                sent_s, resend_after_s = self.port.monotonic_s(), 2 * resend_after_s

    def receive(self) -> Arrival | None:
        """The next intact message, or None after a short wait."""
        if not self._held:
            for line in self._lines.feed(self._read()):
                message = parse_line(line)
                log.debug("%s -> %r%s", self.port.name, line.rstrip(b"\r"), "" if message else " (ignored)")
                if message:
                    self._held.append(Arrival(message, self._empty_at_s))
                elif b">>> #" in line:  # the prompt, and its echo of our command
                    self._saw_prompt = True
        return self._held.popleft() if self._held else None

    def restart_firmware(self) -> None:
        """From the prompt: leave raw mode, clear the line and reboot into main.py."""
        with suppress(ConnectionLostError):
            self._write(b"\x03\x02\x04")

    def close(self) -> None:
        """Leave the board idle, and free the port."""
        if not self._closed:
            self._closed = True  # first, so that a thread that is reading lets go of the lock
            with self._lock:
                if not self._lost:
                    with suppress(DeviceError):
                        self.port.write(encode_command(self._new_tag(), "stop", {}))
                self.port.close()

    def _new_tag(self) -> int:
        return 100_000 + next(self._commands) % 900_000

    def _read(self) -> bytes:
        with self._open_port() as port:
            now_s = port.wall_s()
            if data := port.read(wait=False):
                return data
            self._empty_at_s = now_s
            return port.read(wait=True)

    def _write(self, data: bytes) -> None:
        with self._open_port() as port:
            log.debug("%s <- %r", port.name, data)
            port.write(data)

    @contextmanager
    def _open_port(self) -> Iterator[Port]:
        with self._lock:
            if self._closed:
                raise ClosedError(f"{self.port.name} has been closed; connect again")
            try:
                if self._lost:
                    self.port.reopen()
                    self._lost = False
                yield self.port
            except DeviceError as error:  # while it comes back, a port may also be busy or forbidden
                self._lost = True
                raise ConnectionLostError(str(error)) from error


def _refusal(verb: str, cause: str | None) -> WhitepointError:
    match cause:
        case "pins":
            return InputError("give different GPIO numbers for SDA and SCL, and for power if there is one")
        case "no-sensor":
            return NoSensorError("no sensor answers on those pins, so they were not saved; check the wiring")
        case "storage":
            return DeviceError("the board cannot write whitepoint.json; free some of its flash memory")
    return DeviceError(f"the board refused `{verb}` (cause: {cause})")
