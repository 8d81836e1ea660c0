"""Tells a log's shape from its first lines, and gives it as columns: the table that the reader takes."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain

from whitepoint.errors import InputError
from whitepoint.formats.channel_labels import channel_label
from whitepoint.formats.channel_names import FEWEST_CHANNELS
from whitepoint.formats.labelled_logs import LabelledLog, Line, labelled_lines
from whitepoint.formats.long_tables import LongTable, locate_long
from whitepoint.formats.recording import check_recording_version
from whitepoint.formats.table_hints import ColumnChoice
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.tables import Columns, Layout, Locate, Table, name_key
from whitepoint.textio.text import FilePath

log = logging.getLogger("whitepoint")

MAX_HEAD_CHARACTERS = 300_000  # of start-up messages and other text before the first reading
_FEWEST_NAMES = 3  # a row with fewer channels' names is taken for a title
_ROWS_THAT_SHOW_NO_HEADER = 3
_NUMBERS = rf"(?:[-+]?[\d.]+[,;\t ]+){{{FEWEST_CHANNELS - 1}}}[-+]?\d"
_ROW_OF_NUMBERS = re.compile(rf"(?<![\d.]){_NUMBERS}.*")
# What surrounds a table's rows: a serial monitor's time, a word such as "Data:", a list's brackets.
_DECORATION = re.compile(
    rf"^(?:\d\d:\d\d:\d\d(?:\.\d+)? -?> )?(?:(?:[a-z][\w ]*: *)?[(\[]?(?={_NUMBERS}))?|(?<=\d)[)\]]$",
    re.MULTILINE | re.IGNORECASE,
)
_LABELLED_CELL = re.compile(r"[:=][\s'\"]*[-+]?[\d.]+(?![\d.]|\s*nm)|['\"]:|:$")


def open_log(
    path: FilePath,
    chunks: Iterable[str],
    choice: ColumnChoice,
    dates: str | None = None,
    channels: Sequence[str] | None = None,
) -> tuple[Columns, bool]:
    """The log's columns, and whether it is a recording. Reads no further than it must to tell the shape.

    `channels` are the exact names of some other sensor's channels, which only a table can hold.
    """
    chunks, head = iter(chunks), ""
    for chunk in filter(None, chunks):
        head += chunk
        is_recording = check_recording_version(head, path)
        if table := _Shapes(path, head, chunks, choice, channels).recognise(dates):
            return table, is_recording
        if len(head) > MAX_HEAD_CHARACTERS or len(_ROW_OF_NUMBERS.findall(head)) >= _ROWS_THAT_SHOW_NO_HEADER:
            break
    if not head.strip():
        raise InputError(f"{path} is empty")
    # A header with only some of the channels leads to a message that names the others.
    return _Shapes(path, head, chunks, choice, channels).with_header(_FEWEST_NAMES), False


class _Shapes:
    """Each shape looks at `head`, and takes from `rest` only if it fits."""

    def __init__(
        self,
        path: FilePath,
        head: str,
        rest: Iterator[str],
        choice: ColumnChoice,
        channels: Sequence[str] | None,
    ) -> None:
        self._path, self._head, self._rest, self._choice = path, head, rest, choice
        self._keys = set(map(name_key, channels or ()))
        self._example = ",".join(channels or ["F1", "F2", "...", "NIR"])

    def recognise(self, dates: str | None) -> Columns | None:
        if self._choice.names:
            return self._with_given_names()
        with suppress(InputError):
            return self.with_header(len(self._keys) or FEWEST_CHANNELS)
        if self._keys:
            return None
        long_table = None
        with suppress(InputError):
            long_table = self._table(locate_long, "")
        if long_table and long_table.delimiter != " ":  # which is a sentence, such as "Raw sensor values"
            log.debug("%s has one row for each channel", self._path)
            lines = LongTable(long_table, self._choice, dates).lines()
            return LabelledLog(self._path, lines, long_table.delimiter)
        found: set[str] = set()
        for line in chain.from_iterable(self._labelled(self._head.splitlines(keepends=True))):
            found.update(label for label, _ in line.pairs if channel_label(label))
            if len(found) >= FEWEST_CHANNELS:
                log.debug("%s has labelled values", self._path)
                return LabelledLog(self._path, self._labelled(chain([self._head], self._rest)))
        return None

    def with_header(self, fewest_names: int) -> Table:
        def locate(head: list[list[str]]) -> Layout | None:
            best, most = None, min(fewest_names, len(self._keys) or fewest_names) - 1
            for at, row in enumerate(head):
                if best is not None and sum(map(looks_numeric, row)) >= most:
                    break
                if (count := self._count_names(row)) > most:
                    best, most = at, count
            return None if best is None else Layout(best, best + 1)

        wanted = (
            f"header or labels that name the channels; name the columns, as with --columns {self._example}"
        )
        table = self._table(locate, wanted)
        table.names = list(map(self._choice.renamed, table.names))
        return table

    def _count_names(self, row: list[str]) -> int:
        """How many of a row's cells name a channel; none if the row also holds values."""
        row = list(map(self._choice.renamed, row))
        if self._keys:
            return len(self._keys & set(map(name_key, row)))
        values = sum(
            bool(_LABELLED_CELL.search(cell)) or (looks_numeric(cell) and not channel_label(cell))
            for cell in row
        )
        names = sum(channel_label(cell) is not None for cell in row)
        return names if values < min(names, FEWEST_CHANNELS) / 2 else 0

    def _with_given_names(self) -> Table | None:
        """The rows from the first one of numbers on, whatever is above it."""
        names = self._choice.names
        fewest = min(len(self._keys) or FEWEST_CHANNELS, len(names))

        def locate(head: list[list[str]]) -> Layout | None:
            rows = (at for at, row in enumerate(head) if sum(map(looks_numeric, row)) >= fewest)
            first = next((at for at in rows if self._count_names(head[at]) < fewest), None)
            return None if first is None else Layout(None, first)

        try:
            table = self._table(locate, "")
        except InputError:
            return None
        if len(table.names) != len(names):
            raise InputError(f"{self._path} has {len(table.names)} columns, but --columns names {len(names)}")
        table.names = names
        return table

    def _table(self, locate: Locate, wanted: str) -> Table:
        chunks: Iterable[str] = chain([self._head], self._rest)
        sample = self._head[:20_000]
        if _DECORATION.sub("", sample) != sample:
            chunks = (_DECORATION.sub("", chunk) for chunk in chunks)
        return Table(self._path, chunks, locate, wanted)

    def _labelled(self, chunks: Iterable[str]) -> Iterator[list[Line]]:
        renamed = self._choice.renamed
        for lines in labelled_lines(chunks):
            if self._choice.new_names:
                lines = [Line(at, [(renamed(label), value) for label, value in pairs]) for at, pairs in lines]
            yield lines
