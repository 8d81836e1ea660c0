"""Writing results: files that never replace another unasked, and rows in which text stays text."""

import json
import math
import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.text import FilePath

_USUAL_FORMAT = "%.6g"
_FORMULA_START = ("=", "+", "-", "@")
_NEED_QUOTES = '",;\t\r\n'
_FORMULA_AFTER_NUL = re.compile(r"\0\s*[-=+@]")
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


def local_time_text(time: datetime) -> str:
    """ISO 8601, with this computer's offset at that moment."""
    return time.astimezone().isoformat(timespec="milliseconds")


def spreadsheet_text(text: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{text}" if text.lstrip().startswith(_FORMULA_START) and not looks_numeric(text) else text


def terminal_text(text: str) -> str:
    """Text that stays on its line and sends the terminal no commands."""
    return _CONTROL.sub(" ", text)


def _csv_cell(text: str) -> str:
    text = spreadsheet_text(text)
    return '"' + text.replace('"', '""') + '"' if _has_any(text, _NEED_QUOTES) else text


def _has_any(text: str, letters: str) -> bool:
    return any(map(text.__contains__, letters))


class RowWriter:
    """Writes blocks of rows as an aligned table, as CSV, or as JSON with one object to a line."""

    def __init__(
        self, stream: TextIO, style: str, number_formats: Mapping[str, str | int] | None = None
    ) -> None:
        """`number_formats` gives a column a printf format, or decimals to round to. Others get six digits."""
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
            line = ",".join(["%s"] * len(names))
        else:
            widths = (max(7, len(name), *map(len, column)) for name, column in zip(names, cells, strict=True))
            line = "  ".join(f"%{min(width, 40)}s" for width in widths)
        self._stream.write(line % tuple(names) + "\n")
        return line

    def _cells(self, name: str, column: Any) -> Sequence[str]:
        if isinstance(column, np.ndarray):
            if column.dtype.kind == "f":
                return self._number_cells(np.where(np.isfinite(column), column, np.nan), name)
            column = column.tolist()
        if set(map(type, column)) == {str}:
            if self._style == "json":
                return list(map(json.encoder.encode_basestring, column))
            joined = "\0" + "\0".join(column)
            if self._style == "csv" and not (
                _has_any(joined, _NEED_QUOTES) or _FORMULA_AFTER_NUL.search(joined)
            ):
                return column
            as_written = {text: self._cell(name, text) for text in set(column)}
            return list(map(as_written.__getitem__, column))
        return [self._cell(name, value) for value in column]

    def _number_cells(self, numbers: Floats, name: str) -> list[str]:
        number_format = self._number_formats.get(name, _USUAL_FORMAT)
        if isinstance(number_format, str):
            text = (number_format + ",") * len(numbers) % tuple(numbers.tolist())
            return text.replace("+nan", "nan").replace("nan", self._missing).split(",")[:-1]
        import orjson  # over three times as fast as printf

        rounded = numbers.astype(float).round(number_format)
        text = orjson.dumps(rounded, option=orjson.OPT_SERIALIZE_NUMPY).decode()[1:-1]
        return text.replace("null", self._missing).split(",")[: len(numbers)]

    def _cell(self, name: str, value: object) -> str:
        if value is None:
            return self._missing
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | np.integer):
            return str(value)
        if isinstance(value, float | np.floating):
            if not math.isfinite(value):
                return self._missing
            number_format = self._number_formats.get(name, _USUAL_FORMAT)
            return (
                number_format % value
                if isinstance(number_format, str)
                else str(round(float(value), number_format))
            )
        if self._style == "json":
            return json.encoder.encode_basestring(str(value))
        return _csv_cell(str(value)) if self._style == "csv" else terminal_text(str(value))


def _is_many(column: object) -> bool:
    return isinstance(column, list | tuple | np.ndarray)
