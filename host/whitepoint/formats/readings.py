"""The one reader of sensor readings: a recording, or a user's table or log of any shape."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Unpack

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, chip_named
from whitepoint.errors import InputError
from whitepoint.formats import count_checks
from whitepoint.formats.channel_names import ChannelColumns, find_channels
from whitepoint.formats.count_checks import Mask
from whitepoint.formats.exposures import LARGEST_NUMBER, Causes, ExposureReader, Exposures, note_bad_cells
from whitepoint.formats.log_shapes import open_log
from whitepoint.formats.reading_blocks import ReadingBlock
from whitepoint.formats.recording import (
    LAST_COLUMN,
    SPREAD_SUFFIX,
    RecordingHeader,
    check_recording_version,
    parse_header,
)
from whitepoint.formats.table_hints import ColumnChoice, TableHints
from whitepoint.textio.tables import OVERLONG, Columns, Rows, name_key
from whitepoint.textio.text import FilePath, text_chunks
from whitepoint.textio.times import Times

__all__ = ["ReadingBlock", "ReadingsFile", "read_lines", "read_readings"]

log = logging.getLogger("whitepoint")

MAX_LEADING_INVALID_ROWS = 10_000
_CLIPPED_SHARE = 0.99  # a clipped channel often reads a little under full scale
_UNIT = re.compile(
    r"[(\[].*[)\]]|(?:basic |raw )?counts?(?:/.*)?|units?|a\.?u\.?|adu|\d+ ?nm|-*|[muµ]?s", re.IGNORECASE
)
_CUT_SHORT = {word[:length] for word in ("true", "false") for length in range(len(word))}
_TOTALS = {"total", "totals", "sum"}
_FLAGGED_TROUBLES = ("unsteady", "dark", "impossible", "clipped")  # of several, the last counts


class ReadingsFile:
    """An open file of readings. Iterate once for its blocks, or call `whole`."""

    def __init__(
        self, table: Columns, channels: ChannelColumns, recording: RecordingHeader | None, hints: TableHints
    ) -> None:
        self.path, self.chip, self.recording = table.path, channels.chip, recording
        self._table, self._channels, self._chip = table, channels, CHIPS.get(channels.chip)
        self._exposures = ExposureReader(table, channels, hints, recording is not None)
        self._full_scale = count_checks.FullScale()
        self._times = Times(self.path, hints.get("dates"), recording.time_zone if recording else None)
        self._flags = table.find("flags")
        self._last = table.find(LAST_COLUMN) if recording else None
        if recording and (self._last is None or not all(map(self._exposures.has, ("gain", "integration")))):
            raise InputError(f"{self.path} is a damaged recording: its header has lost a column")
        self._says_basic = "basic" in channels.group.split("_")
        self._why_unscaled = "numbered channels have no known scale" if channels.numbered else ""
        self._notes, self._notes_given = {note: note for note in channels.notes}, 0  # by topic
        self._carried: dict[str, int] = {}
        for column, name in enumerate(table.names):
            in_detail = recording and (name.endswith(SPREAD_SUFFIX) or column == self._last)
            if column not in channels.used and not in_detail:
                name = name or f"column_{column + 1}"
                self._carried[f"{name}_{column + 1}" if name in self._carried else name] = column

    def __iter__(self) -> Iterator[ReadingBlock]:
        """Raises `InputError`, and gives nothing, if no row can be read."""
        blocks, held = self._blocks(), []
        for block in blocks:
            held.append(block)
            if len(block.problems) < len(block):
                yield ReadingBlock.join(held)
                yield from blocks
                return
            if sum(map(len, held)) > MAX_LEADING_INVALID_ROWS:
                break
        if held:
            raise InputError(f"no row can be read: {held[0].problems[0]}")
        raise InputError(f"{self.path} has a header but no readings")

    def whole(self) -> ReadingBlock:
        """All of the readings as one block, in memory."""
        return ReadingBlock.join(list(self))

    def _blocks(self) -> Iterator[ReadingBlock]:
        for rows in self._table.blocks():
            values = self._table.numbers(rows, self._channels.used)
            if remarks := self._remarks(rows, values):
                wanted = [row for row in range(len(rows)) if row not in remarks]
                rows, values = rows.keep(wanted), values[wanted]
            if rows:
                yield self._block(rows, values)

    def _remarks(self, rows: Rows, values: Floats) -> set[int]:
        """The rows that are no readings: units, a repeated header, a comment, or totals at the end."""
        remarks, used = set(), self._channels.used
        for row in np.flatnonzero(np.isnan(values).all(1)).tolist():
            if check_recording_version(rows.columns[0][row], self.path):
                cause = "another recording starts here, with its own settings; keep each in a file of its own"
                raise self._table.error(rows.lines[row], cause)
            cells = [rows.columns[column][row].strip() for column in used]
            if (
                cells == [self._table.names[column] for column in used]
                or (any(cells) and all(map(_UNIT.fullmatch, cells)) and (row == 0 or "-" not in cells))
                or all(_UNIT.fullmatch(column[row].strip()) for column in rows.columns)
                or re.match(r"#(?![A-Z]{3}|N/A)|```", rows.columns[0][row])
            ):
                remarks.add(row)
        if name_key(rows.columns[0][-1]) in _TOTALS:
            remarks.add(len(rows) - 1)
        return remarks

    def _block(self, rows: Rows, values: Floats) -> ReadingBlock:
        """`values` has a column for each of the file's channel columns."""
        causes = self._find_invalid(rows, values)
        settings = gain, integration_ms, frames = self._exposures.read(rows, causes)
        values[list(causes)] = np.nan
        is_exposed = np.isfinite(gain * integration_ms)
        if self._says_basic:
            values[is_exposed] *= (gain * integration_ms)[is_exposed, None]
        is_raw = is_exposed | count_checks.is_whole(values)
        counts, trouble = self._check_counts(values, settings, is_raw)
        level_known = is_exposed | self._are_basic_counts(counts, settings)
        if self._flags is not None:
            flags = np.array(rows.columns[self._flags], "U64")
            for flag in _FLAGGED_TROUBLES:
                trouble[np.strings.find(flags, flag) >= 0] = flag
            level_known &= np.strings.find(flags, "unscaled") < 0
        trouble[list(causes)] = "invalid"
        if self._channels.gains:  # bring the channels to one gain
            named = np.array(self._channels.gains, float)
            counts = counts * self._true_gains(named).min() / self._true_gains(named)
        divisor = np.where(is_exposed, self._true_gains(gain) * integration_ms, 1)
        notes, self._notes_given = list(self._notes.values())[self._notes_given :], len(self._notes)
        return ReadingBlock(
            self.chip,
            counts / divisor[:, None],
            np.where(is_raw, divisor * np.nan_to_num(frames, nan=1), np.nan),
            trouble,
            level_known,
            counts,
            *settings,
            lines=np.array(rows.lines),
            carried={name: rows.columns[column] for name, column in self._carried.items()},
            problems=[str(self._table.error(rows.lines[row], causes[row])) for row in sorted(causes)],
            notes=notes,
            time_reader=self._times,
        )

    def _find_invalid(self, rows: Rows, values: Floats) -> Causes:
        causes = dict.fromkeys(rows.overlong, OVERLONG)
        bad = ~(np.abs(values) < LARGEST_NUMBER)
        if self._last is not None:
            for row, cell in enumerate(rows.columns[self._last]):  # a spreadsheet may translate these words
                if cell.lower() in _CUT_SHORT:
                    causes[row] = "it is cut short"
            if self._chip and (optional := self._chip.optional_channels):  # a sketch may have left them out
                lacking = list(map(self._chip.channels.index, optional))
                bad[:, lacking] &= ~np.isnan(values[:, lacking]).all(1, keepdims=True)
        note_bad_cells(self._table, rows, self._channels.used, bad, causes)
        return causes

    def _check_counts(self, values: Floats, settings: Exposures, is_raw: Mask) -> tuple[Floats, np.ndarray]:
        """One column for each of the chip's channels, and each row's trouble."""
        trouble = np.full(len(values), "ok", "U10")
        counts, at = np.full((len(values), len(self._channels.columns)), np.nan), 0
        for channel, columns in enumerate(self._channels.columns):
            passes, at = values[:, at : at + len(columns)], at + len(columns)
            if columns:
                counts[:, channel] = passes.mean(1)
            if len(columns) > 1:
                trouble[count_checks.passes_disagree(passes, is_raw)] = "unsteady"
        is_exposed = np.isfinite(settings.gain * settings.integration_ms)
        trouble[~is_exposed & count_checks.at_noise_floor(counts, self._chip)] = "dark"
        # The converter counts at most once in each step of the timer.
        full_scale = np.minimum(settings.integration_ms / self._exposures.step_ms, count_checks.LARGEST_COUNT)
        trouble[is_raw & (count_checks.highest(values) >= _CLIPPED_SHARE * full_scale)] = "clipped"
        if (unknown := np.flatnonzero(np.isnan(full_scale) | ~is_raw)).size:
            trouble[unknown[self._full_scale.clipped(counts[unknown])]] = "clipped"
        if self._chip:
            repeats = count_checks.repeats_a_pass(counts, self._chip, is_raw) & (trouble == "ok")
            trouble[repeats] = "impossible"
            if repeats.any():
                self._note(
                    "passes", "in some rows one pass repeats another: the driver did not switch channels"
                )
        return counts, trouble

    def _are_basic_counts(self, counts: Floats, settings: Exposures) -> bool:
        """Whether the rows that have no exposure are basic counts. Once some are not, no later ones are."""
        lacking = np.isnan(settings.gain * settings.integration_ms) & (count_checks.highest(counts) > 0)
        if self._says_basic or not lacking.any():
            return self._says_basic or not self._why_unscaled
        if np.isfinite([settings.gain[lacking], settings.integration_ms[lacking]]).any():
            missing = "gain" if np.isnan(settings.gain[lacking]).any() else "integration time in ms"
            self._why_unscaled = f"the {missing} is missing"
        self._why_unscaled = self._why_unscaled or count_checks.why_not_basic_counts(
            counts[lacking], self._chip
        )
        if self._why_unscaled:
            advice = f"{self._why_unscaled}; give --gain and --integration-ms, or columns for them"
            self._note("scale", f"no lux, as {self._exposures.doubt or advice}")
        return not self._why_unscaled

    def _true_gains(self, nominal: Floats) -> Floats:
        """What the datasheet says that each gain typically is."""
        gains = nominal.copy()
        for gain, true_gain in self._chip.true_gains.items() if self._chip else ():
            gains[nominal == gain] = true_gain
        return gains

    def _note(self, topic: str, text: str) -> None:
        self._notes.setdefault(topic, f"{self.path}: {text}")


def read_readings(
    path: FilePath, *, channels: Sequence[str] | None = None, **hints: Unpack[TableHints]
) -> ReadingsFile:
    """Open a recording, or a table or log of readings; "-" is standard input, read as it comes.

    Without `chip`, the channels' names tell it. `channels` are the exact names that a model of some other
    sensor, called `chip`, takes. `columns`, `gain`, `integration_ms` and `dates` say what the file does not.
    """
    return read_lines(path, text_chunks(path), hints, channels)


def read_lines(
    path: FilePath, chunks: Iterable[str], hints: TableHints, channels: Sequence[str] | None = None
) -> ReadingsFile:
    """As `read_readings`, from pieces of whole lines; an empty piece says that their source has paused."""
    chip, choice = hints.get("chip"), ColumnChoice.parse(hints.get("columns"))
    table, is_recording = open_log(path, chunks, choice, hints.get("dates"), channels)
    recording = parse_header(table.title_rows, path) if is_recording else None
    if channels is None:
        chip = chip_named(chip) if chip else recording.chip if recording else None
        found = find_channels(table.names, path, chip, choice.pattern)
    else:
        columns = [table.find(name) for name in channels]
        if missing := [name for name, column in zip(channels, columns, strict=True) if column is None]:
            raise InputError(f"{path} has no column for {', '.join(missing)}")
        found = ChannelColumns(chip or "", [(column,) for column in columns if column is not None])
    if recording and recording.chip != found.chip:
        raise InputError(
            f"{path} is a recording of the {recording.chip.upper()}, not of the {found.chip.upper()}"
        )
    log.debug("%s: %s channels in %s", path, found.chip, [table.names[column] for column in found.used])
    return ReadingsFile(table, found, recording, hints)
