"""Recordings: a few lines that name the board, then CSV with one line of raw counts for each reading."""

import io
import os
import re
from base64 import b64decode, b64encode
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING, Any, Self

from whitepoint.chips import CHANNELS, MODES
from whitepoint.errors import InputError
from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.calibration_file import calibration_text, parse_calibration
from whitepoint.formats.quantities import flicker_columns
from whitepoint.textio.output import RowWriter, check_new, local_time_text, terminal_text
from whitepoint.textio.text import FilePath, check_version

if TYPE_CHECKING:
    from whitepoint.device.reading import Reading
    from whitepoint.sensor import Sensor

VERSION = 1
SPREAD_SUFFIX = "_spread"
# Last on each line, so that a line which was cut short can be told from a whole one.
LAST_COLUMN = "simulated"
_TITLE = "whitepoint recording"
_FIELD = re.compile(r"#\s*([a-z_ ]+):\s*(.*)", re.IGNORECASE)


def _zone_of(time: datetime) -> timezone:
    return timezone(time.utcoffset() or timedelta())


@dataclass(frozen=True)
class RecordingHeader:
    chip: str
    mode: str = "scene"  # how the sensor was pointed
    board_id: str = ""
    simulated: bool = False
    # At the start. Each row has its own offset too, as the clocks may change meanwhile.
    time_zone: timezone = field(default_factory=lambda: _zone_of(datetime.now().astimezone()))
    calibration: Calibration | None = None  # the one in force; the counts are without it
    smoothed: bool = False  # whether the estimates shown while recording were fused over time

    @classmethod
    def of(cls, sensor: "Sensor") -> Self:
        """For a recording that starts now."""
        estimator = sensor.estimator
        return cls(
            estimator.chip,
            estimator.mode,
            sensor.board_id,
            sensor.simulated,
            calibration=estimator.calibration,
        )

    def text(self) -> str:
        fields = {
            _TITLE: VERSION,
            "chip": self.chip,
            "mode": self.mode,
            "board_id": terminal_text(self.board_id),
            "simulated": str(self.simulated).lower(),
            "time_zone": _zone_of(datetime.now(self.time_zone)).tzname(None),
        }
        if self.smoothed:
            fields["smoothed"] = "true"
        if self.calibration:  # encoded, so that a spreadsheet finds no commas or quotes to rearrange
            fields["calibration"] = b64encode(calibration_text(self.calibration).encode()).decode()
        return "".join(f"# {name}: {value}\n" for name, value in fields.items())


def check_recording_version(start: str, path: FilePath) -> bool:
    """Whether text starts a recording. One of a later version is refused before its table is looked at."""
    if found := re.search(rf'^\W*{_TITLE}:? *([^\s,;"]*)', start[:2000], re.MULTILINE | re.IGNORECASE):
        check_version(found[1], VERSION, path, "recording")
    return found is not None


def parse_header(title_rows: Sequence[Sequence[str]], path: FilePath) -> RecordingHeader:
    found = filter(None, (_FIELD.fullmatch(" ".join(row).strip()) for row in title_rows))
    fields = {match[1].lower(): match[2] for match in found}
    fields["simulated"] = fields.get("simulated", "").lower()
    for name, allowed in (("chip", CHANNELS), ("mode", MODES), ("simulated", ("true", "false"))):
        if fields.get(name) not in allowed:
            raise InputError(f"{path} is a damaged recording: its {name} should be {' or '.join(allowed)}")
    try:
        zone = _zone_of(datetime.strptime(fields["time_zone"].removeprefix("UTC") or "Z", "%z"))
    except (KeyError, ValueError):
        raise InputError(f"{path} is a damaged recording: its time_zone should be like UTC+01:00") from None
    return RecordingHeader(
        fields["chip"],
        fields["mode"],
        fields.get("board_id", ""),
        fields["simulated"] == "true",
        zone,
        _calibration(fields["calibration"], path) if "calibration" in fields else None,
        fields.get("smoothed", "").lower() == "true",
    )


def _calibration(encoded: str, path: FilePath) -> Calibration:
    try:
        text = b64decode(encoded, validate=True).decode()
    except ValueError:
        raise InputError(
            f"{path} is a damaged recording: delete its calibration line to go without"
        ) from None
    return replace(parse_calibration(text, f"the calibration line of {path}"), name=f"from {path}")


class RecordingWriter:
    """Hands each reading to the system as one whole line, so a kill or a full disk spoils no earlier one.

    The file is made, or replaced, only when the first reading comes.
    """

    def __init__(self, path: FilePath, header: RecordingHeader, force: bool = False) -> None:
        self.path, self.header, self.count = check_new(path, force), header, 0
        self._force = force
        self._file: io.FileIO | None = None
        self._whole_bytes = 0
        self._text = io.StringIO()
        self._text.write(header.text())
        channels = CHANNELS[header.chip]
        self._rows = RowWriter(self._text, "csv", dict.fromkeys(["integration_ms", *channels], "%.9g"))

    def write(self, reading: "Reading") -> None:
        self._rows.write(self._row(reading))
        line = self._text.getvalue().encode()
        self._text.seek(0)
        self._text.truncate()
        if self._file is None:
            self._file = self.path.open("wb" if self._force else "xb", buffering=0)
        try:
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._whole_bytes)
            self.close()
            cause = f"{error.strerror}; the {self.count} readings before that are saved"
            raise OSError(error.errno, cause, str(self.path)) from None
        self._whole_bytes += len(line)
        self.count += 1

    def close(self) -> None:
        if self._file is not None and not self._file.closed:
            with self._file, suppress(OSError):
                os.fsync(self._file.fileno())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _row(self, reading: "Reading") -> dict[str, Any]:
        channels = CHANNELS[self.header.chip]
        return {
            "time": local_time_text(reading.time),
            "sequence": reading.sequence,
            "device_time_ms": reading.device_time_ms,
            "missed": reading.missed,
            "gain": reading.gain,
            "integration_ms": reading.integration_ms,
            "frames": reading.frames,
            "flags": " ".join(reading.flags),
            **flicker_columns(reading),
            **dict(zip(channels, reading.counts, strict=True)),
            **{name + SPREAD_SUFFIX: spread for name, spread in zip(channels, reading.spread, strict=True)},
            LAST_COLUMN: self.header.simulated,
        }
