"""A board that gives raw readings, and carries on through resets, bad cables and slow readers."""

import logging
import math
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

from whitepoint.device.board_clock import BoardClock, Succession
from whitepoint.device.errors import (
    AtPromptError,
    ConnectionLostError,
    NoAnswerError,
    NoSensorError,
    WrongProtocolError,
)
from whitepoint.device.flicker import Flicker, analyse
from whitepoint.device.identity import Identity
from whitepoint.device.link import Arrival, ClosedError, Link
from whitepoint.device.ports import Port, SerialPort
from whitepoint.device.protocol import parse_bursts, parse_reading
from whitepoint.device.reading import FLICKER_TROUBLES, Reading
from whitepoint.device.run import BoardRun
from whitepoint.device.source import DEFAULT_TIMEOUT_S, Source
from whitepoint.errors import DeviceError

log = logging.getLogger("whitepoint")

_SINGLE_SHOT_TRIES = 4


class Board(Source):
    """A port with whitepoint's firmware behind it."""

    def __init__(self, port: Port, *, need_sensor: bool = True, timeout_s: float = DEFAULT_TIMEOUT_S) -> None:
        """Take over an open port, and confirm by handshake that our firmware is there."""
        self.port = port
        self._link = Link(port, timeout_s)
        self._run: BoardRun | None = None  # what the board is measuring for us
        self._clock = BoardClock()
        self._interrupted = False  # a fault has been raised since the last reading
        self._unconfirmed = False  # after a fault, another board may have taken the port
        try:
            self.identity = self.identify()
            if self.identity.settings_file in ("damaged", "newer"):
                state = "damaged" if self.identity.settings_file == "damaged" else "from a newer firmware"
                log.warning(
                    "whitepoint.json on the board is %s, so its pins are not used; save them again", state
                )
            if need_sensor and self.identity.chip is None:
                raise self._no_sensor()
        except BaseException:
            self._link.close()
            raise

    @classmethod
    def open(cls, url: str, timeout_s: float = DEFAULT_TIMEOUT_S) -> Self:
        return cls(SerialPort(url), need_sensor=False, timeout_s=timeout_s)

    @property
    def name(self) -> str:
        return self.port.name

    @property
    def board_id(self) -> str:
        return self.identity.board_id

    @property
    def simulated(self) -> bool:
        return self.identity.simulated

    @property
    def chip(self) -> str:
        if self.identity.chip is None:
            raise self._no_sensor()
        return self.identity.chip

    def identify(self) -> Identity:
        """Ask again; an idle board also looks for its sensor again."""
        return Identity.from_reply(self._link.request("identify"), self.port)

    def configure(self, **changes: Any) -> None:
        settings = replace(self.settings, **changes)
        self._run = None
        self.request("configure", **settings.fields(self.chip))
        self.settings = settings

    def save_pins(self, sda: int | None = None, scl: int | None = None, power: int | None = None) -> None:
        """Store the sensor's pins on the board, if it answers there. With none, go back to searching."""
        pins = {name: pin for name, pin in (("sda", sda), ("scl", scl), ("power", power)) if pin is not None}
        self._run = None
        self.identity = Identity.from_reply(self.request("pins", **pins), self.port)

    def request(self, verb: str, /, **fields: object) -> dict[str, str]:
        """Send any command, and return the fields of its reply."""
        return self._link.request(verb, fields)

    def read(self) -> Reading:
        with closing(self._readings("read", self._link.timeout_s, math.inf)) as readings:
            return next(readings)

    def stream(
        self, *, patience_s: float = math.inf, max_age_s: float = 1.0
    ) -> Generator[Reading, None, None]:
        with suppress(ClosedError):
            yield from self._readings("start", patience_s, max_age_s)

    def close(self) -> None:
        self._link.close()

    def _readings(self, verb: str, patience_s: float, max_age_s: float) -> Generator[Reading, None, None]:
        streaming = verb == "start"
        run: BoardRun | None = None
        succession: Succession = "resumed" if self._interrupted else "first"
        failing_since_s, failures = 0.0, 0
        try:
            while True:
                try:
                    if run is None or run is not self._run:
                        self._run = None
                        if self._unconfirmed:
                            self._confirm_same_board()
                        elif run is not None:  # `configure` or `read` took the board from this stream
                            succession = "first"
                        run = self._run = BoardRun(self._link, verb, self.settings.fields(self.chip))
                    reading = self._reading(run.next_reading(max_age_s), run.samples, succession)
                except (ConnectionLostError, NoAnswerError, NoSensorError) as error:
                    if not failures:
                        failing_since_s = self.port.monotonic_s()
                    failures += 1
                    log.debug("fault %d: %s", failures, error)
                    if not (streaming and isinstance(error, NoSensorError)):  # there the firmware retries
                        self._unconfirmed = True
                    if isinstance(error, AtPromptError):  # a stray Ctrl-C has stopped our own firmware
                        self._link.restart_firmware()
                    waited_s = self.port.monotonic_s() - failing_since_s
                    if waited_s >= patience_s or (not streaming and failures >= _SINGLE_SHOT_TRIES):
                        self._interrupted = True
                        raise
                    if streaming and failures == 1:
                        log.warning("%s (still trying)", error)
                    if self._unconfirmed:
                        self._run = None
                    succession = "first" if succession == "first" else "resumed"
                    continue
                if streaming and failures:
                    log.warning("readings have resumed; about %d missed", reading.missed)
                succession, failures, self._interrupted = "next", 0, False
                yield reading
        finally:
            if run is not None and run is self._run:
                self._run = None
                with suppress(DeviceError):
                    self._link.send("stop")

    def _confirm_same_board(self) -> None:
        if self.identify().board_id != self.identity.board_id:
            raise DeviceError(f"another board has replaced the one at {self.port.name}; connect again")
        self._unconfirmed = False

    def _reading(
        self, arrival: Arrival, samples: Iterable[dict[str, str]], succession: Succession
    ) -> Reading:
        try:
            sent = parse_reading(arrival.message.fields)
        except ValueError as error:
            raise WrongProtocolError(
                f"{self.port.name} sends malformed readings; run `whitepoint flash`"
            ) from error
        if sent.chip != self.chip:
            raise DeviceError(f"the sensor at {self.port.name} is now the {sent.chip.upper()}; connect again")
        place = self._clock.place(
            sent.sequence, sent.ticks_ms, arrival.not_before_s, self.port.wall_s(), succession
        )
        flicker = _flicker(arrival.message.fields, samples) or Flicker(sent.flicker_hz)
        return Reading(
            chip=sent.chip,
            counts=np.array(sent.counts),
            spread=np.array(sent.spread),
            frames=sent.frames,
            gain=sent.gain,
            integration_ms=sent.integration_ms,
            flags=(*sent.flags, "resumed") if succession == "resumed" else sent.flags,
            sequence=place.sequence,
            device_time_ms=place.device_time_ms,
            time=datetime.fromtimestamp(place.wall_s, UTC).astimezone(),
            flicker_hz=flicker.hz,
            flicker_percent=flicker.percent,
            flicker_range_hz=flicker.range_hz,
            flicker_trouble=flicker.trouble,
            simulated=self.identity.simulated,
            missed=place.missed,
        )

    def _no_sensor(self) -> NoSensorError:
        saved = self.identity.saved_pins
        where = "its saved pins (SDA {}, SCL {})".format(*saved) if saved else "the usual pins"
        return NoSensorError(
            f"the board at {self.port.name} finds no sensor on {where}; "
            "check 3V3, GND, SDA and SCL, or give your pins with `whitepoint flash --sda N --scl N`"
        )


def _flicker(fields: dict[str, str], samples: Iterable[dict[str, str]]) -> Flicker | None:
    """None if the reading has no samples: none were asked for, or the firmware is version 0.1."""
    if (trouble := fields.get("flicker_trouble")) in FLICKER_TROUBLES:
        return Flicker(trouble=trouble)
    if "samples" not in fields:
        return None
    try:
        bursts = parse_bursts(fields, [part for part in samples if part.get("seq") == fields["seq"]])
    except ValueError:
        return Flicker(trouble="lost")
    return analyse(*bursts)
