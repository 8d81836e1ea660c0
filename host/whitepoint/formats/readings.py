"""The one reader of sensor readings: a user's table, or a recording."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import cached_property
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import chip_named
from whitepoint.device.protocol import STEP_MS
from whitepoint.errors import InputError
from whitepoint.estimation.estimator import LEAST_COUNTS
from whitepoint.formats.channel_names import ChannelColumns, count_channel_names, find_channels
from whitepoint.formats.recording import (
    LAST_COLUMN,
    SPREAD_SUFFIX,
    RecordingHeader,
    check_recording_version,
    parse_header,
)
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.tables import OVERLONG, Layout, Rows, Table, describe_cell, name_key
from whitepoint.textio.text import FilePath, text_chunks

_LARGEST_COUNT = 65535
_SMALLEST_SETTING, _LARGEST_NUMBER = 1e-6, 1e24  # so that basic counts fit the model's 32-bit floats
_CLIPPED_SHARE = 0.99  # a clipped channel often reads a little under full scale
_GAIN_NAMES = ("gain", "again", "sensor_gain", "gain_x")
_INTEGRATION_STEMS = ("integration", "integration_time", "int_time", "tint", "exposure", "exposure_time")
_MS_IN_UNIT = {"ms": 1.0, "us": 1e-3, "μs": 1e-3, "s": 1e3}
_INTEGRATION_NAMES = {f"{stem}_{unit}": ms for stem in _INTEGRATION_STEMS for unit, ms in _MS_IN_UNIT.items()}
_TIME_NAMES = ("time", "timestamp", "datetime", "date_time", "t")
_SETTING_WORDS = re.compile(r"^\s*gain_?|\s*(?:[x×]|ms)\s*", re.IGNORECASE)  # 256x, GAIN_0_5X, 50 ms
_UNIT = re.compile(r"[(\[].*[)\]]|(?:basic |raw )?counts?(?:/.*)?|units?|a\.?u\.?|adu|\d+ ?nm", re.IGNORECASE)
_MOST_DECIMALS = 6
_TOTALS = {"total", "totals", "sum"}
_LEAST_NAMES_IN_HEADER = 3


@dataclass(frozen=True, eq=False)
class ReadingBlock:
    """Consecutive readings, in the form that `Estimator.estimate` takes."""

    basic_counts: Floats  # (n, channels); NaN in an invalid row
    exposure: Floats | None  # gain × ms × frames, if the file has them
    trouble: NDArray[np.str_]  # "ok", "dark", "clipped", "unsteady" or "invalid"
    carried: dict[str, Sequence[str]]  # the other columns, as text
    lines: Sequence[int]  # each reading's row in the file
    problems: list[str]  # for each invalid row: the file, the row and the cause
    level_known: bool = True  # false for raw counts without their exposure, which give no lux
    time_zone: tzinfo | None = None  # a recording's, for times that have lost their offset

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def times(self) -> list[datetime | None]:
        """From a column of ISO 8601 times, None where there is none. A recording's have their offset."""
        column = next((cells for name, cells in self.carried.items() if name_key(name) in _TIME_NAMES), None)
        return [None] * len(self) if column is None else [_time(cell, self.time_zone) for cell in column]


class ReadingsFile:
    """An open file of readings. Iterate once for its blocks, or call `whole`."""

    def __init__(self, table: Table, channels: ChannelColumns, recording: RecordingHeader | None) -> None:
        self.path, self.chip, self.recording = table.path, channels.chip, recording
        self._table, self._channels = table, channels
        self._gain, self._frames = table.find(*_GAIN_NAMES), table.find("frames")
        self._integration = table.find(*_INTEGRATION_NAMES)
        self._registers = [table.find("atime"), table.find("astep")]
        self._flags = table.find("flags")
        self._last = table.find(LAST_COLUMN) if recording else None
        if recording and None in (self._gain, self._integration, self._last):
            raise InputError(f"{self.path} is a damaged recording: its header has lost a column")
        self._level_known: bool | None = None
        self._carried: dict[str, int] = {}
        for column, name in enumerate(table.names):
            in_detail = recording and (name.endswith(SPREAD_SUFFIX) or column == self._last)
            if column not in channels.columns and not in_detail:
                name = name or f"column_{column + 1}"
                self._carried[f"{name}_{column + 1}" if name in self._carried else name] = column

    def __iter__(self) -> Iterator[ReadingBlock]:
        empty = True
        for rows in self._table.blocks():
            counts = self._table.numbers(rows, self._channels.columns)
            if remarks := self._remarks(rows, counts):
                wanted = [row for row in range(len(rows)) if row not in remarks]
                rows, counts = rows.keep(wanted), counts[wanted]
            if rows:
                empty = False
                yield self._block(rows, counts)
        if empty:
            raise InputError(f"{self.path} has a header but no readings")

    def whole(self) -> ReadingBlock:
        """All of the readings as one block, in memory."""
        blocks = list(self)
        exposures = [block.exposure for block in blocks if block.exposure is not None]
        return replace(
            blocks[0],
            basic_counts=np.concatenate([block.basic_counts for block in blocks]),
            exposure=np.concatenate(exposures) if exposures else None,
            trouble=np.concatenate([block.trouble for block in blocks]),
            carried={name: _joined(block.carried[name] for block in blocks) for name in self._carried},
            lines=_joined(block.lines for block in blocks),
            problems=_joined(block.problems for block in blocks),
        )

    def _remarks(self, rows: Rows, counts: Floats) -> set[int]:
        """The rows that are no readings: units, a repeated header, a comment, or totals at the end."""
        remarks = set()
        for row in np.flatnonzero(np.isnan(counts).all(1)).tolist():
            if check_recording_version(rows.columns[0][row], self.path):
                cause = "another recording starts here, with its own settings; keep each in a file of its own"
                raise self._table.error(rows.lines[row], cause)
            cells = [rows.columns[column][row].strip() for column in self._channels.columns]
            if (
                cells == [self._table.names[column] for column in self._channels.columns]
                or all(map(_UNIT.fullmatch, cells))
                or (rows.lines[row] == self._table.first_line and set(cells) == {"-"})
                or re.match(r"#(?![A-Z]{3}|N/A)|```", rows.columns[0][row])
            ):
                remarks.add(row)
        if name_key(rows.columns[0][-1]) in _TOTALS:
            remarks.add(len(rows) - 1)
        return remarks

    def _block(self, rows: Rows, counts: Floats) -> ReadingBlock:
        causes = dict.fromkeys(rows.overlong, OVERLONG)
        if self._last is not None:
            for row, cell in enumerate(rows.columns[self._last]):
                if cell.strip().lower() not in ("true", "false"):
                    causes[row] = "it is cut short"
        usable = np.abs(counts) < _LARGEST_NUMBER
        self._note_bad_cells(rows, self._channels.columns, ~usable, causes)
        counts = np.where(usable, counts, np.nan)
        gains, integration_ms = self._gains(rows, causes), self._integration_ms(rows, causes)
        trouble, exposure = np.full(len(rows), "ok", "U8"), None
        if gains is not None and integration_ms is not None:
            full_scale = np.minimum(integration_ms / STEP_MS, _LARGEST_COUNT)  # at most one count a step
            trouble[counts.max(1) >= _CLIPPED_SHARE * full_scale] = "clipped"
            frames = 1 if self._frames is None else self._setting(rows, self._frames, causes)
            exposure = gains.min(1) * integration_ms * frames
            counts = counts / (gains * integration_ms[:, None])
        else:
            trouble[(counts == _LARGEST_COUNT).any(1)] = "clipped"
            trouble[_lost_in_rounding(counts)] = "dark"
            if self._level_known is None and (lit := counts[counts > 0]).size:
                # Basic counts are fractions. Whole numbers are raw counts that lack their exposure.
                partly_raw = gains is not None or integration_ms is not None
                self._level_known = not partly_raw and bool((lit % 1).any())
            if self._channels.gains:
                counts = counts / self._channels.gains
        if self._flags is not None:
            flags = np.array(rows.columns[self._flags], "U64")
            trouble[(np.strings.find(flags, "unsteady") >= 0) & (trouble == "ok")] = "unsteady"
            trouble[np.strings.find(flags, "clipped") >= 0] = "clipped"
        trouble[list(causes)], counts[list(causes)] = "invalid", np.nan
        problems = [str(self._table.error(rows.lines[row], causes[row])) for row in sorted(causes)]
        carried = {name: rows.columns[column] for name, column in self._carried.items()}
        level_known = self._level_known is not False
        zone = self.recording.time_zone if self.recording else None
        return ReadingBlock(counts, exposure, trouble, carried, rows.lines, problems, level_known, zone)

    def _gains(self, rows: Rows, causes: dict[int, str]) -> Floats | None:
        """Shape (n, 1), or (1, channels) when the channels' names give them."""
        if self._channels.gains:
            return np.array([self._channels.gains], float)
        return None if self._gain is None else self._setting(rows, self._gain, causes)[:, None]

    def _integration_ms(self, rows: Rows, causes: dict[int, str]) -> Floats | None:
        if self._integration is not None:
            unit_ms = _INTEGRATION_NAMES[name_key(self._table.names[self._integration])]
            return unit_ms * self._setting(rows, self._integration, causes)
        atime, astep = self._registers
        if atime is None or astep is None:
            return None
        return self._setting(rows, atime, causes, 1) * self._setting(rows, astep, causes, 1) * STEP_MS

    def _setting(self, rows: Rows, column: int, causes: dict[int, str], offset: int = 0) -> Floats:
        plain = {cell: _SETTING_WORDS.sub("", cell).replace("_", ".") for cell in set(rows.columns[column])}
        bare = rows.with_column(column, list(map(plain.__getitem__, rows.columns[column])))
        values = self._table.numbers(bare, [column]) + offset
        usable = (values > _SMALLEST_SETTING) & (values < _LARGEST_NUMBER)
        self._note_bad_cells(rows, [column], ~usable, causes)
        return np.where(usable, values, np.nan)[:, 0]

    def _note_bad_cells(
        self, rows: Rows, columns: Sequence[int], bad: NDArray[np.bool_], causes: dict[int, str]
    ) -> None:
        for row in np.flatnonzero(bad.any(1)).tolist():
            column = columns[bad[row].argmax()]
            name, cell = self._table.names[column], rows.columns[column][row]
            cause = (
                f"{name} cannot be {cell.strip()[:40]}" if looks_numeric(cell) else describe_cell(name, cell)
            )
            causes.setdefault(row, cause)


def read_readings(
    path: FilePath,
    chip: str | None = None,
    *,
    channels: Sequence[str] | None = None,
    pattern: str | None = None,
) -> ReadingsFile:
    """Open a table of readings or a recording; "-" is standard input.

    Without `chip`, the header tells it. `channels` are the exact names that a model of some other sensor,
    called `chip`, takes. `pattern`, such as "*_a", picks one of several sets of channel columns.
    """
    chunks = text_chunks(path)
    start = next(chunks, "")
    is_recording = check_recording_version(start, path)
    keys = set(map(name_key, channels or ()))

    def locate(head: list[list[str]]) -> Layout | None:
        best, most = None, min(_LEAST_NAMES_IN_HEADER, len(keys) or _LEAST_NAMES_IN_HEADER) - 1
        for at, row in enumerate(head):
            if best is not None and sum(map(looks_numeric, row)) >= most:
                break
            if (count := len(keys & set(map(name_key, row))) if keys else count_channel_names(row)) > most:
                best, most = at, count
        return None if best is None else Layout(best, best + 1)

    wanted = f"header that names the channels, such as {','.join(channels or ['F1', 'F2', '...', 'NIR'])}"
    table = Table(path, chain([start], chunks), locate, wanted)
    recording = parse_header(table.title_rows, path) if is_recording else None
    if channels is None:
        found = find_channels(table.names, path, chip and chip_named(chip), pattern)
    else:
        columns = [table.find(name) for name in channels]
        if missing := [name for name, column in zip(channels, columns, strict=True) if column is None]:
            raise InputError(f"{path} has no column for {', '.join(missing)}")
        found = ChannelColumns(chip or "", [column for column in columns if column is not None])
    if recording and recording.chip != found.chip:
        raise InputError(f"{path} is a recording of an {recording.chip.upper()}, not of {found.chip.upper()}")
    return ReadingsFile(table, found, recording)


def _lost_in_rounding(counts: Floats) -> NDArray[np.intp]:
    """The rows that are zeros and a few units of their last decimal place, such as 0.000, 0.002, 0.000."""
    rows = np.flatnonzero((counts == 0).any(1) & (counts >= 0).all(1) & (counts.mean(1) < LEAST_COUNTS))
    units = counts[rows] * 10.0 ** np.arange(_MOST_DECIMALS + 1)[:, None, None]
    few_whole_units = np.isclose(units, units.round()).all(2) & (units.mean(2) < LEAST_COUNTS)
    return rows[few_whole_units.any(0)]


def _joined(parts: Iterable[Sequence]) -> list:
    return list(chain.from_iterable(parts))


def _time(cell: str, zone: tzinfo | None) -> datetime | None:
    try:
        time = datetime.fromisoformat(cell.strip())
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=zone)
