"""Writing results: files that never replace another unasked, and rows in which text stays text."""

import json
import os
import re
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from math import isfinite
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.text import FilePath

_USUAL_FORMAT = "%.6g"
_FORMULA_START = ("=", "+", "-", "@")
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_inputs: set[tuple[int, int]] = set()  # device and inode, so that links and other spellings count too


@contextmanager
def protecting(file: os.stat_result) -> Iterator[None]:
    """Within the block this file is an input, which `check_new` and `create` refuse even with `force`."""
    _inputs.add((file.st_dev, file.st_ino))
    try:
        yield
    finally:
        _inputs.discard((file.st_dev, file.st_ino))


def check_new(path: FilePath, force: bool = False) -> Path:
    """Refuse a path that cannot be written, or not without loss. Call it before any long work."""
    path = Path(path)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file")
    if path.is_file() and (path.stat().st_dev, path.stat().st_ino) in _inputs:
        raise InputError(f"{path} is an input of this command, and is never replaced; choose another name")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists; choose another name, or add --force to replace it")
    if not path.parent.is_dir():
        raise InputError(f"{path} cannot be written: there is no folder {path.parent}")
    if path.is_file() or not path.exists():  # only a trial tells about read-only disks and network shares
        try:
            tempfile.TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise InputError(f"{path} cannot be written: {error.strerror}") from None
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
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


class RowWriter:
    """Writes blocks of rows as an aligned table, as CSV, or as JSON with one object to a line."""

    def __init__(self, stream: TextIO, style: str, number_formats: Mapping[str, str] | None = None) -> None:
        """`number_formats` gives a column a printf format. Others get six digits."""
        self._stream, self._style, self._number_formats = stream, style, number_formats or {}
        self._missing = {"table": "-", "csv": "", "json": "null"}[style]
        json_text = json.JSONEncoder(ensure_ascii=False).encode
        self._text: Callable[[str], str] = {"table": terminal_text, "csv": _csv_cell, "json": json_text}[
            style
        ]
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
        names = [self._text(name) for name in names]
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
                return self._number_cells(self._number_formats.get(name, _USUAL_FORMAT), column)
            column = column.tolist()
        texts = {value: self._text(value) for value in set(column) if isinstance(value, str)}
        return [texts[value] if value in texts else self._cell(name, value) for value in column]

    def _number_cells(self, printf: str, numbers: Floats) -> list[str]:
        cells = (f"{printf}\n" * len(numbers) % tuple(numbers.tolist())).splitlines()  # one call is quickest
        for row in np.flatnonzero(~np.isfinite(numbers)).tolist():
            cells[row] = self._missing
        return cells

    def _cell(self, name: str, value: object) -> str:
        if value is None:
            return self._missing
        if isinstance(value, bool | np.bool_):
            return "true" if value else "false"
        if isinstance(value, int | np.integer):
            return str(value)
        if isinstance(value, float | np.floating):
            return self._number_formats.get(name, _USUAL_FORMAT) % value if isfinite(value) else self._missing
        return self._text(str(value))


def _is_many(column: object) -> bool:
    return isinstance(column, list | tuple | np.ndarray)
