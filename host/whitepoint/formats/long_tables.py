"""Tables with one row for each channel of each reading, as Home Assistant and InfluxDB export them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count, islice, pairwise
from statistics import median
from typing import NamedTuple

from whitepoint.errors import InputError
from whitepoint.formats.channel_labels import channel_label
from whitepoint.formats.exposures import is_setting_name
from whitepoint.formats.labelled_logs import Line
from whitepoint.formats.table_hints import ColumnChoice
from whitepoint.textio.tables import Layout, Rows, Table, name_key
from whitepoint.textio.times import Times

MAX_SORTED_ROWS = 2_000_000  # a table that is sorted by channel has to be held in memory
_LABEL_NAMES = {"entity_id", "entity", "statistic_id", "channel", "band", "wavelength", "wavelength_nm"}
_LABEL_NAMES |= {"name", "sensor", "field", "metric", "topic", "key", "variable", "label"}
_VALUE_NAMES = ("state", "value", "counts", "count", "raw", "reading", "mean")
_READING_NAMES = ("sample", "reading", "measurement", "frame", "scan", "capture")
# Home Assistant stores a value only when it changes, so a channel with no row has kept its value.
_CHANGES_ONLY = "last_changed"
_BATCH = 5000


class _Entry(NamedTuple):
    line: int
    label: str
    value: str
    others: tuple[str, ...]


def locate_long(head: list[list[str]]) -> Layout | None:
    for at, row in enumerate(head):
        keys = {name_key(cell) for cell in row if ":" not in cell}
        if keys & _LABEL_NAMES and keys.intersection(_VALUE_NAMES):
            return Layout(at, at + 1)
    return None


class LongTable:
    """Gives the rows as labelled lines, in the order of the readings."""

    def __init__(self, table: Table, choice: ColumnChoice, dates: str | None) -> None:
        self._table, self._choice, self._dates = table, choice, dates
        keys = [name_key(name) for name in table.names]
        self._labels = [at for at, key in enumerate(keys) if key in _LABEL_NAMES]
        self._value = next(keys.index(name) for name in _VALUE_NAMES if name in keys)
        self._others = [at for at, key in enumerate(keys) if key and at not in (*self._labels, self._value)]
        self._other_names = [table.names[at] for at in self._others]
        self._changes_only = _CHANGES_ONLY in keys

    def lines(self) -> Iterator[list[Line]]:
        blocks = map(self._entries, self._table.blocks())
        start: list[_Entry] = []
        for entries in blocks:
            start += entries
            if len(labels := [entry.label for entry in start if channel_label(entry.label)]) > 1:
                break
        else:
            raise InputError(f"{self._table.path} has no rows that name a channel, such as F1 or 415nm")
        if self._changes_only or labels[0] == labels[1]:
            everything = list(islice(chain(start, chain.from_iterable(blocks)), MAX_SORTED_ROWS + 1))
            if len(everything) > MAX_SORTED_ROWS:
                raise InputError(
                    f"{self._table.path} has over {MAX_SORTED_ROWS:,} rows; export a shorter period"
                )
            lines = self._sorted_lines(everything)
            yield from iter(lambda: list(islice(lines, _BATCH)), [])
        else:
            for entries in chain([start], blocks):
                yield [self._line(entry, {entry.label: entry.value}) for entry in entries]
                yield []

    def _entries(self, rows: Rows) -> list[_Entry]:
        entries = []
        for line, cells in zip(rows.lines, zip(*rows.columns, strict=True), strict=True):
            parts = (cells[at].strip() for at in self._labels)
            label = " ".join(f"ch{part}" if part.isdigit() and len(part) < 3 else part for part in parts)
            label = self._choice.renamed(label)
            if channel_label(label) or is_setting_name(label):
                entries.append(
                    _Entry(line, label, cells[self._value], tuple(cells[at] for at in self._others))
                )
        return entries

    def _line(self, first: _Entry, values: dict[str, str]) -> Line:
        others = zip(self._other_names, first.others, strict=True) if any(map(channel_label, values)) else ()
        return Line(first.line, [*others, *values.items()])

    def _sorted_lines(self, entries: list[_Entry]) -> Iterator[Line]:
        values: dict[str, str] = {}
        labels = dict.fromkeys(entry.label for entry in entries)
        for reading in self._readings(entries):
            if not self._changes_only:
                values = {label: value for label, value in values.items() if is_setting_name(label)}
            values |= {entry.label: entry.value for entry in reading}
            if first := next((entry for entry in reading if channel_label(entry.label)), None):
                yield self._line(first, {label: values.get(label, "") for label in labels})

    def _readings(self, entries: list[_Entry]) -> Iterable[list[_Entry]]:
        """The entries of each reading: by time, by the reading's name, or by their order in each channel."""
        cells = {name: [entry.others[at] for entry in entries] for at, name in enumerate(self._other_names)}
        if times := Times(self._table.path, self._dates).parse(cells):
            for entry in (entry for entry, time in zip(entries, times, strict=True) if time is None):
                raise self._table.error(entry.line, "its time cannot be read")
            return _bursts([time.timestamp() for time in times if time], entries)
        keys: Sequence[object] | None = next((cells[n] for n in cells if name_key(n) in _READING_NAMES), None)
        if keys is None:
            counters: dict[str, Iterator[int]] = defaultdict(count)
            keys = [next(counters[entry.label]) for entry in entries]
            if len(set(map(next, counters.values()))) > 1:
                raise InputError(
                    f"{self._table.path} has more rows for some channels than for others, "
                    "and no column time or sample to say which belong together"
                )
        readings = defaultdict(list)
        for key, entry in zip(keys, entries, strict=True):
            readings[key].append(entry)
        return readings.values()


def _bursts(times_s: list[float], entries: list[_Entry]) -> Iterator[list[_Entry]]:
    """A reading ends when a channel comes again, or after a gap of half the usual interval."""
    timed = sorted(zip(times_s, entries, strict=True))
    busiest = Counter(entry.label for entry in entries).most_common(1)[0][0]
    intervals_s = [b - a for a, b in pairwise(time_s for time_s, entry in timed if entry.label == busiest)]
    longest_gap_s = median(intervals_s) / 2 if intervals_s else float("inf")
    reading: dict[str, _Entry] = {}
    last_s = timed[0][0]
    for time_s, entry in timed:
        if entry.label in reading or time_s - last_s > longest_gap_s:
            yield list(reading.values())
            reading = {}
        reading[entry.label], last_s = entry, time_s
    yield list(reading.values())
