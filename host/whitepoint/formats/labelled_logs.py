"""Gathers a log's labelled values into readings, whether each takes one line or many."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from whitepoint.chips import CHIPS
from whitepoint.errors import InputError
from whitepoint.formats.channel_labels import channel_label
from whitepoint.formats.channel_names import FEWEST_CHANNELS, find_channels
from whitepoint.formats.exposures import is_setting_name
from whitepoint.textio.labelled import Pairs, lines_of_values
from whitepoint.textio.tables import Columns, Rows
from whitepoint.textio.text import FilePath
from whitepoint.textio.times import is_time_name

log = logging.getLogger("whitepoint")

_Key = tuple[str, int]  # a label, and how many times it has come before in its reading
_READ_IN_EACH_PASS = {name for chip in CHIPS.values() for name in set.intersection(*map(set, chip.passes))}
_MOST_LABELS = 1000  # in one reading


class Line(NamedTuple):
    number: int
    pairs: Pairs


def labelled_lines(chunks: Iterable[str]) -> Iterator[list[Line]]:
    """The lines of each chunk. A label that ends its line takes the next line as its value."""
    number, waiting = 0, ""
    for chunk in chunks:
        lines = []
        for text in chunk.split("\n")[:-1]:
            number += 1
            text = waiting + text if text.strip()[:1].isdigit() else text
            waiting = text if text.rstrip().endswith(":") and channel_label(text) else ""
            if not waiting:
                lines += [Line(number, pairs) for pairs in lines_of_values(text)]
        if lines or not chunk:
            yield lines


class LabelledLog(Columns):
    """A log as a table, with a row for each reading. The first reading names the columns.

    A reading ends when a label comes again, or as soon as it has all that the first one had.
    A setting such as the gain holds until it is given again.
    """

    def __init__(self, path: FilePath, batches: Iterable[list[Line]], delimiter: str = ",") -> None:
        """An empty batch says that the input has paused. `delimiter` hints at the decimal mark."""
        self._keys: list[_Key] = []
        self._needed: set[_Key] = set()
        self._first_label = ""
        self._settings: dict[_Key, str] = {}
        self._finished: list[tuple[int, dict[_Key, str]]] = []
        self._start_reading()
        self._after_gap = False  # whether the last line had no channel
        self._blocks = self._gather(batches)
        if (first := next(self._blocks, None)) is None:
            raise InputError(f"{path} has labelled values, but no reading with all of a chip's channels")
        self._blocks = chain([first], self._blocks)
        super().__init__(path, [label for label, _ in self._keys], delimiter)

    def blocks(self) -> Iterator[Rows]:
        return self._blocks

    def _gather(self, batches: Iterable[list[Line]]) -> Iterator[Rows]:
        for lines in batches:
            for line in lines:
                self._add(line)
            if not lines and not self._keys and self._seems_whole():
                self._end_reading()
            yield from self._take_rows()
        self._end_reading()
        yield from self._take_rows()

    def _take_rows(self) -> Iterator[Rows]:
        if finished := self._finished:
            self._finished = []
            columns = [[values.get(key, "") for _, values in finished] for key in self._keys]
            yield Rows([number for number, _ in finished], list(columns))

    def _start_reading(self) -> None:
        self._values: dict[_Key, str] = {}
        self._channels: Counter[str] = Counter()
        self._essential: list[_Key] = []  # the channels, and what has a line to itself
        self._first_line = self._last_line = 0

    def _add(self, line: Line) -> None:
        labels = [label for label, _ in line.pairs if channel_label(label)]
        if labels:
            if self._starts_another(labels):
                self._end_reading()
            self._first_line, self._last_line = self._first_line or line.number, line.number
            for label, value in line.pairs[:_MOST_LABELS]:
                key = (label, self._channels[label])
                self._values.setdefault(key, value)
                if label in labels:
                    self._channels[label] += 1
                    self._essential.append(key)
        else:
            self._add_settings(line.pairs)
        self._after_gap = not labels
        if self._keys and self._values.keys() >= self._needed:
            self._end_reading()

    def _add_settings(self, pairs: Pairs) -> None:
        """Keep the settings of a line with no channel, and its time if that is all it gives."""
        for label, value in pairs:
            if is_setting_name(label) or (is_time_name(label) and len(pairs) == 1):
                if (label, 0) in self._values and len(self._channels) >= FEWEST_CHANNELS:
                    self._end_reading()
                self._values[label, 0] = value
                if self._channels:  # it follows the channels, so later readings wait for it
                    self._essential.append((label, 0))

    def _starts_another(self, labels: list[str]) -> bool:
        if len(self._values) >= _MOST_LABELS or (self._channels and labels[0] == self._first_label):
            return True
        if not self._keys and self._began_midway(labels[0]):
            log.debug("lines %d to %d are only the end of a reading", self._first_line, self._last_line)
            self._start_reading()
            return False
        return any(label in self._channels and not self._may_repeat(label) for label in labels)

    def _may_repeat(self, label: str) -> bool:
        """Clear and NIR are read in each pass, so they can follow each half of the other channels."""
        if self._keys:
            return (label, self._channels[label]) in self._needed
        is_first = _channel(next(iter(self._channels))) in _READ_IN_EACH_PASS
        return _channel(label) in _READ_IN_EACH_PASS and self._channels[label] == 1 and not is_first

    def _began_midway(self, label: str) -> bool:
        """Whether this is a reading's first channel, and what came before it was the end of another."""
        earlier = [_channel(name) for name in self._channels]
        if _channel(label) != "F1" or not earlier or "F1" in earlier or earlier[-1] == "F2":
            return False
        return "F8" in earlier or (self._after_gap and "FZ" not in earlier)

    def _seems_whole(self) -> bool:
        """Whether the first reading may be answered before the second shows where it ends."""
        try:
            found = find_channels(list(self._channels), "")
        except InputError:
            return self._first_line == self._last_line and len(self._channels) >= FEWEST_CHANNELS
        return (
            (all(found.columns) and not found.numbered)
            or self._after_gap
            or self._first_line == self._last_line
        )

    def _end_reading(self) -> None:
        self._settings |= {key: value for key, value in self._values.items() if is_setting_name(key[0])}
        if not self._keys and len(self._channels) >= FEWEST_CHANNELS:
            self._keys, self._needed = list(self._settings | self._values), set(self._essential)
            self._first_label = next(iter(self._channels))
        if self._keys and self._channels:
            self._finished.append((self._first_line, self._settings | self._values))
        self._start_reading()


def _channel(label: str) -> str | None:
    found = channel_label(label)
    return next(filter(None, map(found.channel_of, CHIPS)), None) if found else None
