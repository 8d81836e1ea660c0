"""The one table reader: any usual separator, title rows, empty rows and either decimal mark."""

import csv
import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.textio.numerals import AmbiguousNumberError, Numerals, looks_numeric
from whitepoint.textio.text import FilePath, read_text

MAX_TITLE_ROWS = 200
OVERLONG = "it has more cells than the header has names (is there a comma in a cell?)"
# Tried in this order: a comma or a space may be part of a number, but a tab or a semicolon is not.
_DELIMITERS = "\t;, "


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its file, as line numbers from 0."""

    header: int | None
    first_row: int


# Given the cells of a file's first lines, finds the table in them.
Locate = Callable[[list[list[str]]], Layout | None]


@dataclass(frozen=True)
class Rows:
    """Consecutive rows of a table, by column."""

    lines: Sequence[int]  # each row's number in the file, from 1
    columns: list[Sequence[str]]
    overlong: Sequence[int] = ()  # which rows have more cells than there are columns

    def __len__(self) -> int:
        return len(self.lines)

    def with_column(self, column: int, cells: Sequence[str]) -> "Rows":
        return replace(self, columns=[*self.columns[:column], cells, *self.columns[column + 1 :]])

    def keep(self, wanted: Sequence[int]) -> "Rows":
        overlong = set(self.overlong)
        return Rows(
            [self.lines[row] for row in wanted],
            [[column[row] for row in wanted] for column in self.columns],
            [new for new, row in enumerate(wanted) if row in overlong],
        )


def name_key(name: str) -> str:
    """A name without regard to letter case, spaces or punctuation: "Time (ms)" gives "time_ms"."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold()))


def describe_cell(name: str, cell: str) -> str:
    """Why a cell is not a number."""
    return f"{name} is {cell.strip()[:40]!r}, not a number" if cell.strip() else f"{name} is empty"


class Columns(ABC):
    """Named columns whose rows are read once, in blocks, so that any length takes the same memory."""

    def __init__(self, path: FilePath, names: list[str], delimiter: str = ",") -> None:
        self.path, self.names = path, names
        self.title_rows: list[list[str]] = []
        self._numerals = Numerals(delimiter)

    @abstractmethod
    def blocks(self) -> Iterator[Rows]:
        """The rows that are not empty."""

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, row {line}: {cause}")

    def find(self, *names: str) -> int | None:
        """The column with one of these names, if there is one."""
        keys = set(map(name_key, names))
        found = [index for index, name in enumerate(self.names) if name_key(name) in keys]
        if len(found) > 1:
            raise InputError(f"{self.path} has {len(found)} columns for {names[0]}; keep one")
        return found[0] if found else None

    def numbers(self, rows: Rows, columns: Sequence[int]) -> Floats:
        """Columns of like quantities as an array (rows, columns), with NaN where a cell is not a number."""
        cells: list[str] = []
        for column in columns:
            cells += rows.columns[column]
        try:
            return self._numerals.parse(cells, chain(*rows.columns)).reshape(len(columns), len(rows)).T
        except AmbiguousNumberError as error:
            at = next(index for index, cell in enumerate(cells) if str(error) in cell)
            cause = f"{str(error).strip()} may be thousands or a decimal; save without thousands separators"
            raise self.error(rows.lines[at % len(rows)], cause) from None

    def all_numbers(self, rows: Rows, columns: Sequence[int], names: Sequence[str]) -> Floats:
        """As `numbers`, but a cell that is not one is an error."""
        values = self.numbers(rows, columns)
        for row, at in np.argwhere(~np.isfinite(values)):
            raise self.error(rows.lines[row], describe_cell(names[at], rows.columns[columns[at]][row]))
        return values


class Table(Columns):
    """Lines of text, with a separator between the cells."""

    def __init__(self, path: FilePath, chunks: Iterable[str], locate: Locate, wanted: str) -> None:
        """`chunks` are pieces of whole lines; `wanted` ends the message "FILE has no ..."."""
        self.path = path
        self._chunks = iter(chunks)
        start = next(self._chunks, "")
        if not start.strip():
            raise InputError(f"{path} is empty")
        head = start.split("\n", MAX_TITLE_ROWS)[:-1]
        for self.delimiter in (delimiter for delimiter in _DELIMITERS if delimiter in start):
            cells = [[cell.strip() for cell in self._split_line(line)] for line in head]
            if layout := locate(cells):
                break
        else:
            raise InputError(f"{path} has no {wanted}")
        self._first_line = layout.first_row + 1
        self._chunks = chain([start.split("\n", layout.first_row)[-1]], self._chunks)
        body = cells[layout.first_row :]
        filled = max((_filled_width(row) for row in body if any(map(looks_numeric, row))), default=1)
        names = [""] * filled if layout.header is None else cells[layout.header]
        super().__init__(path, names[: max(_filled_width(names), filled)], self.delimiter)
        self.title_rows = cells[: layout.first_row if layout.header is None else layout.header]

    def blocks(self) -> Iterator[Rows]:
        first_line, unfinished = self._first_line, ""
        for piece in chain(self._chunks, [""]):
            chunk, unfinished = unfinished + piece, ""
            if not (rows := self._split_regular(chunk, first_line)):
                rows, unfinished = self._split_any(chunk, first_line, more_follows=bool(piece))
            first_line += chunk.count("\n") - unfinished.count("\n")
            if rows:
                yield rows

    def whole(self) -> Rows:
        """All of the rows at once, in memory."""
        lines: list[int] = []
        overlong: list[int] = []
        columns: list[list[str]] = [[] for _ in self.names]
        for rows in self.blocks():
            overlong += [len(lines) + row for row in rows.overlong]
            lines += rows.lines
            for column, cells in zip(columns, rows.columns, strict=True):
                column += cells
        return Rows(lines, list(columns), overlong)

    def _split_regular(self, chunk: str, first_line: int) -> Rows | None:
        """The quick way, for lines that all have one cell per column and no quotes."""
        if '"' in chunk or self.delimiter == " ":
            return None
        # Each line feed becomes a cell of its own, which shows whether the rows line up.
        cells = chunk.replace("\n", f"{self.delimiter}\n{self.delimiter}").split(self.delimiter)[:-1]
        count, stride = chunk.count("\n"), len(self.names) + 1
        if len(cells) != count * stride or cells[stride - 1 :: stride].count("\n") != count:
            return None
        if not all(map(str.strip, cells[::stride])):
            return None
        return Rows(range(first_line, first_line + count), [cells[at::stride] for at in range(stride - 1)])

    def _split_any(self, chunk: str, first_line: int, more_follows: bool) -> tuple[Rows, str]:
        """The rows, and the text of a last one whose quoted cell goes on in the next chunk."""
        lines = [line + "\n" for line in chunk.split("\n")[:-1]]
        found: dict[int, list[str]] = {}
        at = 0
        while at < len(lines):
            start, rest = at, map(lines.__getitem__, range(at, len(lines)))
            reader = csv.reader(rest, delimiter=self.delimiter, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    found[first_line + at], at = row, start + reader.line_num
            except csv.Error:
                if more_follows and start + reader.line_num == len(lines):
                    break
                # A stray quote must not swallow the rows after it.
                found[first_line + at], at = self._split_line(lines[at][:-1]), at + 1
        return self._aligned(found), "".join(lines[at:])

    def _aligned(self, found: dict[int, list[str]]) -> Rows:
        """The rows that are not empty, each with one cell for each column."""
        width, lines, overlong = len(self.names), [], []
        rows: list[list[str]] = []
        for line, row in found.items():
            if any(map(str.strip, row)):
                if len(row) != width:
                    if any(map(str.strip, row[width:])):
                        overlong.append(len(rows))
                    row = (row + [""] * width)[:width]
                lines.append(line)
                rows.append(row)
        return Rows(lines, list(zip(*rows, strict=True)) or [()] * width, overlong)

    def _split_line(self, line: str) -> list[str]:
        try:
            return next(csv.reader([line], delimiter=self.delimiter, skipinitialspace=True))
        except csv.Error:
            raise InputError(
                f"{self.path} has a cell of over {csv.field_size_limit():,} characters"
            ) from None


def _filled_width(row: Sequence[str]) -> int:
    return next((len(row) - back for back, cell in enumerate(reversed(row)) if cell), 0)


class SmallTable:
    """A whole table with named columns, in which any bad cell is an error."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._rows = table.whole()
        self.path, self.names, self.title_rows = table.path, table.names, table.title_rows
        self.lines = self._rows.lines
        if self._rows.overlong:
            raise self.error(self._rows.overlong[0], OVERLONG)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, name: str) -> bool:
        return self._table.find(name) is not None

    def error(self, row: int, cause: str) -> InputError:
        """An error that names the file and the place in it of a row, counted from 0."""
        return self._table.error(self.lines[row], cause)

    def text(self, name: str) -> list[str]:
        return [cell.strip() for cell in self._rows.columns[self._column(name)]]

    def numbers(self, name: str) -> Floats:
        return self._table.all_numbers(self._rows, [self._column(name)], [name])[:, 0]

    def _column(self, name: str) -> int:
        if (column := self._table.find(name)) is None:
            raise InputError(f"{self.path} has no column {name}")
        return column


def read_table(path: FilePath, columns: Sequence[str]) -> SmallTable:
    """The table whose header names these columns, in any order and letter case, among others."""
    keys = set(map(name_key, columns))

    def locate(head: list[list[str]]) -> Layout | None:
        matches = [len(keys.intersection(map(name_key, row))) for row in head]
        best = matches.index(max(matches))
        return Layout(best, best + 1) if matches[best] >= min(2, len(keys)) else None

    table = SmallTable(Table(path, [read_text(path)], locate, f"header with {', '.join(columns)}"))
    if missing := [name for name in columns if name not in table]:
        raise InputError(f"{path} has no column {', '.join(missing)}")
    return table
