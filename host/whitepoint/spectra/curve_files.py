"""Curves against wavelength, from a table or from rawtoaces JSON: the base of spectrum and camera files."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.tables import OVERLONG, Layout, Rows, Table, describe_cell, name_key
from whitepoint.textio.text import FilePath

NEEDED_NM = (410.0, 690.0)
MAX_GAP_NM = 50.0
_SHORTEST_NM = 100.0  # below this they are pixel numbers, or in other units
_WAVELENGTH_NAME = re.compile(r"wave_?len|wellenl|longueur|(?:wave|wava|wl|wvl|w_length|lambda|λ|nm)(?:_|$)")
_WAVELENGTH_UNIT = re.compile(r"\s*nm\s*$", re.IGNORECASE)
_WAVELENGTH_LABEL = re.compile(r"(?:[a-z_]+ ?)?([1-9]\d{2,3}(?:[.,]\d+)?) ?(?:nm)?", re.IGNORECASE)
_LEAST_ACROSS = 16
_MICROMETRES = re.compile(r"(?:^|_)(?:um|μm|microns?)$")
_INDEX_NAMES = {"unnamed_0", "index", "pixel"}
_END_OF_BLOCK = re.compile(r"\W{2,}end\b", re.IGNORECASE)  # >>>>>End Processed Spectral Data<<<<<
# Ocean Optics: wavelength, dark, reference, sample, and processed. Only the last is the spectrum.
_OCEAN_HEADERS = ("WDSP", "WDRSP")
_NOT_MEASURED = {"", "na", "n/a", "nan", "#n/a", "-"}


@dataclass(frozen=True, eq=False)
class Spectrum:
    """One curve: a light's power, a surface's reflectance or a channel's response."""

    wavelengths_nm: Floats  # rising, not always evenly
    values: Floats
    name: str = ""
    stated_cct_k: float | None = None  # what the instrument's own software wrote in the file
    stated_xy: tuple[float, float] | None = None
    unit: str = ""  # as a row under the header gives it


# A file's curves by name. Each is checked only when called for, so a bad column spoils no other.
Curves = dict[str, Callable[[], Spectrum]]


def checked_curve(where: FilePath, name: str, wavelengths_nm: ArrayLike, values: ArrayLike) -> Spectrum:
    """A curve in rising order that covers enough of the visible range."""
    nm, values = np.asarray(wavelengths_nm, float), np.asarray(values, float)
    if not len(nm):
        raise InputError(f"{where}: {name} has no values")
    for at in np.flatnonzero(~np.isfinite(nm + values)):
        raise InputError(f"{where}: {name} is not a number at {nm[at]:g} nm")
    nm, values = np.unique([nm, values], axis=1)
    for at in np.flatnonzero(np.diff(nm) == 0):
        raise InputError(f"{where}: {name} has two different values at {nm[at]:g} nm")
    if nm[0] < _SHORTEST_NM:
        raise InputError(
            f"{where}: wavelengths start at {nm[0]:g}; give them in nm, in a column wavelength_nm"
        )
    low, high = NEEDED_NM
    if nm[0] > low or nm[-1] < high:
        raise InputError(
            f"{where}: {name} covers {nm[0]:g}–{nm[-1]:g} nm, too little of the visible range; "
            f"it must cover {low:g}–{high:g} nm"
        )
    for at in np.flatnonzero(np.diff(nm.clip(low, high)) > MAX_GAP_NM):
        raise InputError(f"{where}: {name} has no values between {nm[at]:g} and {nm[at + 1]:g} nm")
    if not values.max() > 0:
        raise InputError(f"{where}: {name} is nowhere above zero")
    return Spectrum(nm, values, name)


def choose(names: Iterable[str], wanted: str | None, path: FilePath, kinds: str) -> str:
    """The wanted one of a file's names, in any letter case, or its only one."""
    names = list(names)
    if wanted is None:
        if len(names) == 1:
            return names[0]
        raise InputError(f"{path} holds {len(names)} {kinds}; pick one, as in {path}:{names[0]}")
    by_key = {name_key(name): name for name in names}
    if wanted in names or name_key(wanted) in by_key:
        return wanted if wanted in names else by_key[name_key(wanted)]
    near = [key for key in by_key if name_key(wanted) in key] or get_close_matches(name_key(wanted), by_key)
    offered = ", ".join([by_key[key] for key in near or by_key][:5])
    raise InputError(f"{path} has no {wanted!r} among its {len(names)} {kinds}; try {offered}")


def rawtoaces_curves(document: dict[str, Any], path: FilePath) -> Curves:
    try:
        names = list(map(str, document["spectral_data"]["index"]["main"]))
        samples = document["spectral_data"]["data"]["main"].items()
    except (KeyError, TypeError, AttributeError):
        raise InputError(f"{path} is not rawtoaces JSON: it lacks spectral_data's index and data") from None
    rows = []
    for wavelength, values in samples:
        try:
            if not isinstance(values, list) or bool in map(type, values):
                raise TypeError
            rows.append(np.array([wavelength, *values], float).reshape(len(names) + 1))
        except (ValueError, TypeError, OverflowError):
            raise InputError(
                f"{path}: {wavelength} nm needs one number for each of {', '.join(names)}"
            ) from None
    nm, *columns = np.reshape(rows, (-1, len(names) + 1)).T
    return {
        name: partial(checked_curve, path, name, nm, row) for name, row in zip(names, columns, strict=True)
    }


def _is_wavelength(cell: str) -> bool:
    return looks_numeric(_WAVELENGTH_UNIT.sub("", cell))


def _wavelength_column(names: Sequence[str]) -> int | None:
    return next((at for at, name in enumerate(names) if _WAVELENGTH_NAME.match(name_key(name))), None)


def _is_index(name: str, cells: Sequence[str]) -> bool:
    """Whether a column only numbers the rows, as pandas' index or a spectrometer's pixels do."""
    if not all(cell.strip().isdigit() for cell in cells[1:4]):
        return False
    starts_low = any(cell.strip().isdigit() and int(cell) <= 1 for cell in (*cells[:2], cells[-1]))
    return starts_low or name_key(name) in _INDEX_NAMES


def _locate(head: list[list[str]]) -> Layout | None:
    """Find where wavelengths start to run down a column, and the names above them."""
    filled = [at for at, row in enumerate(head) if any(row)]
    header, column = None, 0
    for place, at in enumerate(filled):
        run = [head[line] for line in filled[place : place + 3]]
        numeric = [len(row) > max(column, 1) and _is_wavelength(row[column]) for row in run]
        if numeric[0] and (header is not None or all(numeric)):
            if header is None and place and len(head[filled[place - 1]]) >= len(run[0]):
                header = filled[place - 1]
            return Layout(header, at if header is None else header + 1)
        if len(head[at]) > 1 and (named := _wavelength_column(head[at])) is not None:
            header, column = at, named
        elif header is not None and filled.index(header) < place - 1:  # that was a title, not a header
            header, column = None, 0
    return None


def _wavelengths_across(cells: Sequence[str]) -> dict[int, float]:
    """The wavelengths by column, if these cells head a table with one curve to a row."""
    labels = enumerate(map(_WAVELENGTH_LABEL.fullmatch, cells))
    found = {at: float(label[1].replace(",", ".")) for at, label in labels if label}
    nm = np.array(list(found.values()))
    if len(nm) < _LEAST_ACROSS or not (200 <= nm.min() < 450 and nm.max() > 650):
        return {}  # such as numbered samples
    return found if np.allclose(np.diff(nm), nm[1] - nm[0], rtol=0.3) else {}


def _locate_across(head: list[list[str]]) -> Layout | None:
    wide = next((at for at, row in enumerate(head) if len(row) >= _LEAST_ACROSS and all(row[1:-1])), None)
    return Layout(wide, wide + 1) if wide is not None and _wavelengths_across(head[wide]) else None


def table_curves(text: str, path: FilePath) -> tuple[Curves, list[list[str]]]:
    """A table's curves, one to a column or one to a row, and the cells of the rows above it."""
    wanted = "column of wavelengths with values beside it, such as wavelength_nm,power"
    table = Table(path, [text], lambda head: _locate_across(head) or _locate(head), wanted)
    if not (rows := table.whole()):
        raise InputError(f"{path} has a header but no values")
    across = _wavelengths_across(table.names)
    curves = _curves_in_rows(table, rows, across) if across else _CurvesInColumns(table, rows).curves()
    return curves, table.title_rows


def _curves_in_rows(table: Table, rows: Rows, wavelengths: dict[int, float]) -> Curves:
    nm, columns = list(wavelengths.values()), list(wavelengths)
    names = [f"the value at {wavelength:g} nm" for wavelength in nm]

    def curve(row: int, name: str) -> Spectrum:
        if row in rows.overlong:
            raise table.error(rows.lines[row], OVERLONG)
        return checked_curve(table.path, name, nm, table.all_numbers(rows.keep([row]), columns, names)[0])

    curves: Curves = {}
    for row, line in enumerate(rows.lines):
        name = "" if 0 in wavelengths else rows.columns[0][row].strip()
        name = name if name and name not in curves else f"row {line}"
        curves[name] = partial(curve, row, name)
    return curves


class _CurvesInColumns:
    """A table with a column of wavelengths and one column for each curve."""

    def __init__(self, table: Table, rows: Rows) -> None:
        self._table = table
        after_index = len(table.names) > 2 and _is_index(table.names[0], rows.columns[0])
        column = _wavelength_column(table.names) or int(after_index)
        self._rows = rows = self._measured_rows(rows, column)
        self._columns = [
            at
            for at, cells in enumerate(rows.columns)
            if at != column
            and any(map(looks_numeric, cells))
            and not (at < column and (not table.names[at] or _is_index(table.names[at], cells)))
        ]
        if "".join(table.names) in _OCEAN_HEADERS:
            self._columns = self._columns[-1:]
        if not self._columns:
            raise InputError(f"{table.path} has wavelengths, but no column of numbers beside them")
        self._values = table.numbers(rows, self._columns).T
        self._nm = table.all_numbers(rows, [column], ["the wavelength"])[:, 0]
        if _MICROMETRES.search(name_key(table.names[column])):
            self._nm = self._nm * 1000

    def curves(self) -> Curves:
        curves: Curves = {}
        for index, column in enumerate(self._columns):
            name = self._table.names[column] or f"column {column + 1}"
            if name in curves:
                name = f"{name} (column {column + 1})"
            curves[name] = partial(self._curve, index, name)
        return curves

    def _measured_rows(self, rows: Rows, column: int) -> Rows:
        """Drop the rows of units above the numbers, and the remarks, totals or other data below them."""
        cells = [_WAVELENGTH_UNIT.sub("", cell) for cell in rows.columns[column]]
        beside = zip(*(others for at, others in enumerate(rows.columns) if at != column), strict=True)
        end = next((row for row, cell in enumerate(rows.columns[0]) if _END_OF_BLOCK.match(cell)), len(rows))
        measured = [
            row
            for row, cell, others in zip(range(end), cells, beside, strict=False)
            if re.match(r"\W*\d", cell) and any(others)
        ] or [0]
        self._units = [" ".join(cells[: measured[0]]) for cells in rows.columns]
        rows = rows.with_column(column, cells).keep(range(measured[0], measured[-1] + 1))
        for row in rows.overlong:
            raise self._table.error(rows.lines[row], OVERLONG)
        return rows

    def _curve(self, index: int, name: str) -> Spectrum:
        cells, values = self._rows.columns[self._columns[index]], self._values[index]
        known = np.isfinite(values)
        known_nm = self._nm[known]
        for row in np.flatnonzero(~known).tolist():
            inside = known_nm.size and known_nm.min() < self._nm[row] < known_nm.max()
            if inside or cells[row].strip().lower() not in _NOT_MEASURED:
                raise self._table.error(self._rows.lines[row], describe_cell(name, cells[row]))
        curve = checked_curve(self._table.path, name, known_nm, values[known])
        return replace(curve, unit=self._units[self._columns[index]].strip())
