"""Writing results: files that never replace another unasked, and rows in which text stays text."""

import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import repeat
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from whitepoint.errors import InputError
from whitepoint.formats.numerals import looks_numeric
from whitepoint.formats.text import FilePath

FORMATS = ("table", "csv", "json")
_FORMULA_START = ("=", "+", "-", "@")
_NEEDS_CARE_IN_CSV = re.compile(r'[",;\t\r\n]|\0\s*[-=+@]')
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def check_new(path: FilePath, force: bool = False) -> Path:
    """Refuse a path that cannot be written, or not without loss. Call it before any long work."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists; choose another name, or add --force to replace it")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    return path


@contextmanager
def create(path: FilePath, force: bool = False) -> Iterator[Path]:
    """Give a scratch path with the same suffix, which becomes `path` only if the block succeeds."""
    target = check_new(path, force).resolve()
    if target.exists() and not target.is_file():  # a device or a pipe is written to, never replaced
        yield target
        return
    scratch = target.with_name(f".{secrets.token_hex(4)}-{target.name[-100:]}")
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        if target.exists():
            check_new(path, force)
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        if error.filename is None or Path(error.filename) == scratch:
            error.filename = str(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: FilePath, text: str, force: bool = False) -> None:
    with create(path, force) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_START) and not looks_numeric(text) else text


def terminal_text(text: str) -> str:
    """Text that stays on its line and sends the terminal no commands."""
    return _CONTROL.sub(" ", text)


def _csv_cell(text: str) -> str:
    text = spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if any(letter in text for letter in '",;\t\r\n') else text


class RowWriter:
    """Writes blocks of rows as an aligned table, as CSV, or as JSON with one object to a line."""

    def __init__(self, stream: TextIO, style: str, number_formats: Mapping[str, str] | None = None) -> None:
        """`number_formats` gives some columns a printf format; the other numbers get six digits."""
        self._stream, self._style, self._number_formats = stream, style, number_formats or {}
        self._missing = {"table": "-", "csv": "", "json": "null"}[style]
        self._line: str | None = None

    def write(self, columns: Mapping[str, Any]) -> None:
        """Write one block. Each column is an array, a list, or one value for all of its rows.

        NaN and None are written as empty. Every block has the same columns.
        """
        count = next((len(column) for column in columns.values() if _is_many(column)), 1)
        cells = [
            self._cells(name, column) if _is_many(column) else [self._cell(name, column)] * count
            for name, column in columns.items()
        ]
        if self._line is None:
            self._line = self._start(list(columns), cells)
        join = ",".join if self._style == "csv" else self._line.__mod__
        if count:
            self._stream.write("\n".join(map(join, zip(*cells, strict=True))) + "\n")
        self._stream.flush()

    def _start(self, names: list[str], cells: list[Sequence[str]]) -> str:
        """Write the header, and return the printf format of a row."""
        names = [self._cell("", name) for name in names]
        if self._style == "json":
            return "{" + ", ".join(name.replace("%", "%%") + ": %s" for name in names) + "}"
        if self._style == "csv":
            line = ",".join(repeat("%s", len(names)))
        else:
            widths = (max(7, len(name), *map(len, column)) for name, column in zip(names, cells, strict=True))
            line = "  ".join(f"%{min(width, 40)}s" for width in widths)
        self._stream.write(line % tuple(names) + "\n")
        return line

    def _cells(self, name: str, column: Any) -> Sequence[str]:
        if isinstance(column, np.ndarray):
            if column.dtype.kind == "f":
                values = tuple(np.where(np.isfinite(column), column, np.nan).tolist())
                text = (self._number_formats.get(name, "%.6g") + ",") * len(values) % values
                return text.replace("nan", self._missing).split(",")[:-1]
            column = column.tolist()
        if set(map(type, column)) == {str}:
            if self._style == "json":
                return list(map(json.encoder.encode_basestring, column))
            if self._style == "csv" and not _NEEDS_CARE_IN_CSV.search("\0" + "\0".join(column)):
                return column
        return [self._cell(name, value) for value in column]

    def _cell(self, name: str, value: object) -> str:
        if value is None:
            return self._missing
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | np.integer):
            return str(value)
        if isinstance(value, float | np.floating):
            return self._number_formats.get(name, "%.6g") % value if np.isfinite(value) else self._missing
        if self._style == "json":
            return json.encoder.encode_basestring(str(value))
        return _csv_cell(str(value)) if self._style == "csv" else terminal_text(str(value))


def _is_many(column: object) -> bool:
    return isinstance(column, list | tuple | np.ndarray)
