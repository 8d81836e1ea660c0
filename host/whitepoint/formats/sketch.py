"""A source of readings that listens to what someone else's firmware prints on a serial port."""

import logging
import math
import threading
import time
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any, Self
from urllib.parse import parse_qsl, urlencode

from whitepoint.device.errors import ConnectionLostError, NoAnswerError
from whitepoint.device.ports import Port, SerialPort
from whitepoint.device.reading import Reading
from whitepoint.device.source import DEFAULT_TIMEOUT_S, Source
from whitepoint.errors import DeviceError, InputError
from whitepoint.formats.readings import read_lines
from whitepoint.formats.table_hints import TableHints
from whitepoint.textio.text import whole_lines

log = logging.getLogger("whitepoint")

# A sketch prints when it likes, and ESPHome by default once a minute, so a reading gets this many timeouts.
_TIMEOUTS_FOR_A_READING = 15
_MOST_WAITING = 1000
_MOST_PROBLEMS_SHOWN = 3


class SketchSource(Source):
    """Reads any log that `read_readings` does, as it is printed. It never writes to the port.

    The port is "listen://COM5?baud=9600", with `sensor`, `columns`, `gain` and `integration_ms` as further
    options. Those, and `configure`, only say what the sketch does: nothing can be set.
    """

    def __init__(self, port: Port, hints: TableHints, timeout_s: float = DEFAULT_TIMEOUT_S) -> None:
        self._port, self._hints, self._timeout_s = port, hints, timeout_s
        self._changed = threading.Condition()
        self._waiting: deque[tuple[float, Reading]] = deque(maxlen=_MOST_WAITING)  # with each one's arrival
        self._chip: str | None = None
        self._last_line = ""
        self._loss: DeviceError | None = None  # while the port is away
        self._failure: Exception | None = None  # what ended the listening
        self._was_lost = self._closed = False
        self._started_s = time.monotonic()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    @classmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        name, _, query = url.partition("://")[2].partition("?")
        options = dict(parse_qsl(query))
        hints: TableHints = {
            "chip": options.pop("sensor", None),
            "columns": options.pop("columns", None),
            "gain": _setting("gain", options.pop("gain", None)),
            "integration_ms": _setting("integration_ms", options.pop("integration_ms", None)),
        }
        return cls(SerialPort(f"{name}?{urlencode(options)}" if options else name), hints, timeout_s)

    @property
    def name(self) -> str:
        return self._port.name

    @property
    def chip(self) -> str:
        with self._changed:
            while self._chip is None:
                self._wait(self._started_s)
            return self._chip

    @property
    def board_id(self) -> str:
        """The USB serial number; or the port's name, for the many adapters that have none."""
        usb = getattr(self._port, "usb", None)
        return (
            f"usb-{usb.vid:04x}-{usb.pid:04x}-{usb.serial_number}" if usb and usb.serial_number else self.name
        )

    def configure(self, **changes: Any) -> None:
        self.settings = replace(self.settings, **changes)
        self._hints["gain"] = _setting("gain", changes.get("gain")) or self._hints.get("gain")
        integration_ms = _setting("integration_ms", changes.get("integration_ms"))
        self._hints["integration_ms"] = integration_ms or self._hints.get("integration_ms")

    def read(self) -> Reading:
        """The next reading that the sketch prints."""
        with self._changed:
            self._waiting.clear()
        with closing(self.stream(patience_s=self._timeout_s)) as readings:
            for reading in readings:
                return reading
        raise DeviceError(f"{self.name} is closed")

    def stream(
        self, *, patience_s: float = math.inf, max_age_s: float = 1.0
    ) -> Generator[Reading, None, None]:
        last: Reading | None = None
        answered_s, failing_since_s = time.monotonic(), None
        while not self._closed:
            try:
                reading = self._next_reading(answered_s, max_age_s)
            except (ConnectionLostError, NoAnswerError) as error:
                is_new, failing_since_s = failing_since_s is None, failing_since_s or time.monotonic()
                if time.monotonic() - failing_since_s >= patience_s:
                    raise
                if is_new:
                    log.warning("%s (still trying)", error)
                continue
            if reading is not None:
                yield replace(reading, missed=reading.sequence - last.sequence - 1 if last else 0)
                last, answered_s, failing_since_s = reading, time.monotonic(), None

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        self._listener.join()

    def _next_reading(self, since_s: float, max_age_s: float) -> Reading | None:
        """The oldest reading that is fresh enough, or None once the source is closed."""
        with self._changed:
            resumed: tuple[str, ...] = ()
            while not self._closed:
                if not self._waiting:
                    self._wait(since_s)
                    continue
                arrival_s, reading = self._waiting.popleft()
                if time.monotonic() - arrival_s <= max_age_s and self._is_as_configured(reading):
                    return replace(reading, flags=tuple(dict.fromkeys(reading.flags + resumed)))
                resumed = ("resumed",) if "resumed" in reading.flags else resumed
            return None

    def _is_as_configured(self, reading: Reading) -> bool:
        """False for a reading that was parsed before `configure` said what its exposure is."""
        gain, integration_ms = self._hints.get("gain"), self._hints.get("integration_ms")
        return gain in (None, reading.gain) and integration_ms in (None, reading.integration_ms)

    def _wait(self, since_s: float) -> None:
        """Wait a little for the listener, and raise what keeps it from giving readings."""
        if self._failure:
            raise self._failure
        waited_s = time.monotonic() - since_s
        if self._changed.wait(min(self._timeout_s, 0.25)) and not self._loss:
            return
        heard = f"its last line was {self._last_line[:60]!r}" if self._last_line else "it has printed nothing"
        if self._loss:
            raise self._loss
        if waited_s > _TIMEOUTS_FOR_A_READING * self._timeout_s:
            raise NoAnswerError(f"{self.name} prints no readings: {heard}; check --baud and --columns")
        if self._chip is None and waited_s < self._timeout_s <= time.monotonic() - since_s:
            log.warning("waiting for a reading from %s: %s; is --baud right?", self.name, heard)

    def _listen(self) -> None:
        """Keep reading, as the system's buffer would overflow and splice two lines into one."""
        try:
            readings = read_lines(self.name, whole_lines(self._lines(), "utf-8", self.name), self._hints)
            with self._changed:
                self._chip = readings.chip
                self._changed.notify_all()
            sequence = problems = 0
            for block in readings:
                for text in (*block.notes, *block.problems[: max(0, _MOST_PROBLEMS_SHOWN - problems)]):
                    log.warning("%s", text)
                problems += len(block.problems)
                for reading in block.readings([datetime.now().astimezone()] * len(block)):
                    sequence += 1
                    if "invalid" not in reading.flags:
                        self._hand_over(replace(reading, sequence=sequence))
        except Exception as error:  # raised again in the thread that wants a reading
            self._failure = error
        finally:
            self._port.close()

    def _hand_over(self, reading: Reading) -> None:
        now_s, flags = time.monotonic(), (*reading.flags, "resumed") if self._was_lost else reading.flags
        reading = replace(reading, flags=flags, device_time_ms=round((now_s - self._started_s) * 1000))
        with self._changed:
            self._was_lost = False
            self._waiting.append((now_s, reading))
            self._changed.notify_all()

    def _lines(self) -> Iterator[bytes]:
        """Whole lines, and b"" for a pause, until the source is closed; through any unplugging."""
        unfinished, may_be_cut = b"", True
        while not self._closed:
            try:
                if self._loss:
                    self._port.reopen()
                    self._loss, unfinished, may_be_cut = None, b"", True
                arrived = self._port.read(wait=True)
            except DeviceError as error:
                self._loss, self._was_lost = self._loss or error, True
                continue
            *lines, unfinished = (unfinished + arrived).replace(b"\r\n", b"\n").split(b"\n")
            # A line that was under way at opening may have lost the start of its first number.
            if may_be_cut and lines and lines[0][:1] in b"0123456789.,;\t ":
                del lines[0]
            may_be_cut = may_be_cut and bool(arrived) and b"\n" not in arrived
            for line in lines:
                log.debug("%s > %r", self.name, line)
                self._last_line = line.decode(errors="replace").strip() or self._last_line
            if lines or not arrived:
                yield b"".join(line + b"\n" for line in lines)


def _setting(name: str, value: object) -> float | None:
    if value is None:
        return None
    with suppress(ValueError):
        if 0 < (number := float(str(value))) < math.inf:
            return number
    raise InputError(f"{name} must be a positive number, not {value!r}")
