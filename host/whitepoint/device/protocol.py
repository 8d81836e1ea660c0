"""The wire format: printable lines of `key=value` fields with a CRC-32. See docs/protocol.md."""

import re
from base64 import b64decode
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from zlib import crc32

import numpy as np

from whitepoint.chips import CHIPS
from whitepoint.device.flicker import Burst
from whitepoint.device.settings import MAX_FRAMES, MAX_INTEGRATION_MS
from whitepoint.errors import InputError

PROTOCOL = 1
WRAP = 1 << 30  # of the board's times and sequence numbers
MAX_LINE_BYTES = 512
_LEAST_SAMPLES = 16

_WORD = re.compile(r'[!"%-)+-~]+')
_MESSAGE = re.compile(rb"([a-z]+(?: [ -)+-~]*)?)\*([0-9A-F]{8})\r*")


class Message(NamedTuple):
    kind: str
    fields: dict[str, str]


class SentReading(NamedTuple):
    chip: str
    sequence: int
    ticks_ms: int
    frames: int
    gain: float
    integration_ms: float
    flags: tuple[str, ...]
    flicker_hz: int | None
    counts: list[float]
    spread: list[float]


def encode_command(tag: int, verb: str, fields: Mapping[str, object]) -> bytes:
    words = [str(tag), verb, *(f"{key}={value}" for key, value in fields.items())]
    for word in words:
        if not _WORD.fullmatch(word):
            raise InputError(f"{word!r} cannot be sent to a board; use ASCII without spaces, #, $ or *")
    text = " ".join(words).encode()
    return b"#%s*%08X\r" % (text, crc32(text))


def parse_line(line: bytes) -> Message | None:
    """The message that ends a line, or None for a damaged line, a banner or a traceback."""
    # What stands before the last "$" is the remainder of a line that was cut off.
    _, mark, rest = line.rpartition(b"$")
    match = _MESSAGE.fullmatch(rest) if mark and len(rest) <= MAX_LINE_BYTES else None
    if match is None or crc32(match[1]) != int(match[2], 16):
        return None
    kind, *words = match[1].decode().split()
    return Message(kind, dict(word.partition("=")[::2] for word in words))


def parse_reading(fields: Mapping[str, str]) -> SentReading:
    """Raises ValueError unless the fields are a possible reading."""
    try:
        chip = CHIPS[fields["chip"]]
        sent = SentReading(
            chip=chip.name,
            sequence=int(fields["seq"]),
            ticks_ms=int(fields["ms"]),
            frames=int(fields["frames"]),
            gain=float(fields["gain"]),
            integration_ms=round(float(fields["steps"]) * chip.step_ms, 6),
            flags=tuple(filter(None, fields["flags"].split(","))),
            flicker_hz=int(fields["flicker"]) if "flicker" in fields else None,
            counts=list(map(float, fields["counts"].split(","))),
            spread=list(map(float, fields["spread"].split(","))),
        )
        possible = (
            len(sent.counts) == len(sent.spread) == len(chip.channels)
            and all(0 <= count <= 0xFFFF for count in sent.counts + sent.spread)
            and 1 <= sent.frames <= MAX_FRAMES
            and sent.gain in chip.gains
            and 1 <= sent.integration_ms < 1.001 * MAX_INTEGRATION_MS
            and sent.flicker_hz in (None, 0, 100, 120)
            and set(sent.flags) <= {"clipped", "unsteady"}
            and all(0 <= number < WRAP for number in (sent.sequence, sent.ticks_ms))
        )
    except KeyError as error:
        raise ValueError(f"no {error}") from error
    if not possible:
        raise ValueError("a number is missing or out of range")
    return sent


def parse_bursts(fields: Mapping[str, str], parts: Iterable[Mapping[str, str]]) -> list[Burst]:
    """A reading's two bursts of flicker samples, from its `samples` messages.

    Raises ValueError if any sample is missing.
    """
    try:
        count = int(fields["samples"])
        steps = [int(text) for text in fields["sample_steps"].split(",")]
        periods_ns = [int(text) for text in fields["sample_ns"].split(",")]
        pieces = {(int(part["burst"]), int(part["at"])): b64decode(part["data"]) for part in parts}
    except KeyError as error:
        raise ValueError(f"no {error}") from error
    samples = [b"".join(pieces[key] for key in sorted(pieces) if key[0] == burst) for burst in (0, 1)]
    if min(count, *steps, *periods_ns) < _LEAST_SAMPLES or {*map(len, samples)} != {count}:
        raise ValueError("samples are missing")
    step_s = sum(periods_ns) / sum(steps) / 1e9  # one timer paces both, so its error is averaged
    return [
        Burst(np.frombuffer(data, np.uint8).astype(float), burst_steps * step_s)
        for data, burst_steps in zip(samples, steps, strict=True)
    ]


class LineSplitter:
    """Cuts a byte stream into lines, in bounded memory."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, unfinished = (self._unfinished + data).split(b"\n")
        self._unfinished = unfinished[-MAX_LINE_BYTES - 1 :]
        return lines
