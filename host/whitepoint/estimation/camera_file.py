"""Camera files: curves, a matrix from XYZ, a chart's patch values, a Pi tuning file or a raw photograph."""

import json
import logging
import re
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TRIMMED, Camera
from whitepoint.estimation.camera_chart import PATCHES, curves_from_chart
from whitepoint.estimation.camera_matrix import check_matrix
from whitepoint.estimation.tuning_file import is_tuning, read_tuning
from whitepoint.spectra.curve_files import Curves, choose, rawtoaces_curves, table_curves
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.output import write_text
from whitepoint.textio.tables import OVERLONG, Layout, Rows, Table
from whitepoint.textio.text import FilePath, check_version, is_json, parse_json, read_text, split_choice

MATRIX_VERSION = 1
RAW_SUFFIXES = re.compile(
    r"\.(3fr|arq|arw|cr2|cr3|crw|dcr|dng|erf|fff|gpr|iiq|kdc|mef|mos|mrw|nef|nrw|orf|ori|pef|raf|raw|rw2|rwl"
    r"|sr2|srf|srw|x3f)"
)
_RAWTOACES_MAJOR_VERSION = 1
_MOST_MATRIX_ROWS = 9
_WAVELENGTHS = re.compile(
    r"wave_?len|wellenl|longueur|lambda|λ|(?<![a-z])(?:wave|wl|wvl|nm)\b", re.IGNORECASE
)
_CHANNEL = r"(?P<channel>r|g|b|red|green|blue)"
_CURVE_NAMES = [
    re.compile(rf"(?:(?P<camera>.*?)[\W_]+)?{_CHANNEL}(?:\s*[(\[].*)?", re.IGNORECASE),
    re.compile(rf"{_CHANNEL}[\W_]+(?P<camera>.*)", re.IGNORECASE),
]
_QUANTUM_EFFICIENCY = re.compile(r"(?<![a-z])(?:qe|quantum)(?![a-z])", re.IGNORECASE)
_ELECTRONVOLT_NM = 1239.84
# Peaks this close were made so, and then perhaps resampled. A real camera's differ by 10% or more.
_SAME_PEAK = 0.02

log = logging.getLogger("whitepoint")


def read_camera(path: FilePath, choice: str | None = None) -> Camera:
    """`choice`, or the end of "FILE:CHOICE", picks one camera of several or names the light on a chart."""
    file, picked = split_choice(path)
    if RAW_SUFFIXES.fullmatch(file.suffix.lower()):
        from whitepoint.estimation.raw_file import read_raw_camera

        log.debug("camera %s: a raw photograph", file)
        return read_raw_camera(file)
    text = read_text(file)
    if is_tuning(text):
        log.debug("camera %s: a Raspberry Pi tuning file", file)
        return read_tuning(file).camera(file.stem)
    if is_json(text, file):
        return _from_json(parse_json(text, file), file)
    return _from_table(text, file, choice or picked)


def write_camera(path: FilePath, camera: Camera, force: bool = False) -> None:
    samples = zip(VISIBLE_NM, camera.response(observer()).T.tolist(), strict=True)
    document = {
        "header": {
            "schema_version": "1.0.0",
            "manufacturer": "",
            "model": camera.name,
            "description": "camera spectral sensitivities",
            "document_creator": "whitepoint",
            "document_creation_date": datetime.now(UTC).isoformat(timespec="seconds"),
            "license": "as the source of the sensitivities",
        },
        "spectral_data": {
            "units": "relative",
            "index": {"main": ["R", "G", "B"]},
            "data": {"main": {f"{nm:g}": rgb for nm, rgb in samples}},
        },
    }
    write_text(path, json.dumps(document, indent=1) + "\n", force)


def _from_json(document: dict[str, Any], path: Path) -> Camera:
    if "xyz_to_camera" in document:
        check_version(document.get("version", MATRIX_VERSION), MATRIX_VERSION, path, "camera file")
        return _from_matrix(document["xyz_to_camera"], str(document.get("name") or path.stem), path)
    header = document["header"] if isinstance(document.get("header"), dict) else {}
    if (major := str(header.get("schema_version")).partition(".")[0]).isdecimal() and major != "0":
        check_version(major, _RAWTOACES_MAJOR_VERSION, path, "camera file")
    name = " ".join(str(header.get(key) or "").strip() for key in ("manufacturer", "model")).strip()
    return _from_curves(rawtoaces_curves(document, path), None, name or path.stem, path)


def _from_table(text: str, path: Path, choice: str | None) -> Camera:
    """Without wavelengths, a few rows are a matrix, and more are a chart."""
    if not _WAVELENGTHS.search(text):
        table, rows = _numeric_rows(text, path)
        if len(rows) <= _MOST_MATRIX_ROWS:
            return _from_matrix(_matrix_in(table, rows), path.stem, path)
        if not _starts_with_wavelengths(table, rows):
            return _from_chart(table, rows, choice, path)
    return _from_curves(table_curves(text, path)[0], choice, path.stem, path)


def _from_curves(curves: Curves, wanted: str | None, plain_name: str, path: Path) -> Camera:
    cameras: dict[str, dict[str, str]] = {}
    for column in curves:
        if found := _channel_named(column):
            channels = cameras.setdefault(found["camera"] or plain_name, {})
            if channels.setdefault(channel := found["channel"][0].upper(), column) != column:
                raise InputError(f"{path} has two {channel} columns; keep one")
    if not cameras:
        raise InputError(f"{path} has no columns R, G and B; a camera's header is wavelength_nm,R,G,B")
    name = choose(cameras, wanted, path, "cameras")
    if missing := [channel for channel in "RGB" if channel not in cameras[name]]:
        raise InputError(f"{path} has no numbers in a column {' or '.join(missing)} for {name}")
    rgb = [curves[cameras[name][channel]]() for channel in "RGB"]
    nm = np.unique(np.concatenate([curve.wavelengths_nm for curve in rgb]))
    sensitivities = np.array([np.interp(nm, curve.wavelengths_nm, curve.values, 0, 0) for curve in rgb])
    peaks = sensitivities.max(1)
    if _QUANTUM_EFFICIENCY.search(rgb[0].name):
        sensitivities *= nm / _ELECTRONVOLT_NM  # per photon to per watt
    log.debug("camera %s: the curves of %s, with peaks %s", path, name, peaks)
    each_scaled = np.ptp(peaks) < _SAME_PEAK * peaks.max() and not name.endswith(TRIMMED)
    return replace(Camera.from_sensitivities(nm, sensitivities, name), needs_grey_card=bool(each_scaled))


def _from_matrix(numbers: Any, name: str, path: Path) -> Camera:
    try:
        matrix = np.array(numbers, float).reshape(3, 3)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"{path}: the matrix from XYZ to the camera needs three rows of three numbers"
        ) from None
    log.debug("camera %s: the matrix %s", path, matrix.tolist())
    if name.endswith(TRIMMED) and np.isfinite(matrix).all() and (matrix.sum(1) > 0).all():
        # The trim already holds the matrix's error under its lamp, which bending would take out twice.
        return Camera(name, xyz_to_camera=matrix)
    check_matrix(matrix, str(path))
    return Camera.from_matrix(matrix, name)


def _from_chart(table: Table, rows: Rows, light: str | None, path: Path) -> Camera:
    if len(rows) != PATCHES:
        raise InputError(
            f"{path} has {len(rows)} rows and no column wavelength_nm; a ColorChecker has {PATCHES} patches"
        )
    named = {
        at: found["channel"][0].upper()
        for at, name in enumerate(_header(table))
        if (found := _channel_named(name))
    }
    columns = _numeric_columns(rows)
    if sorted(named.values()) == sorted("RGB") and max(named) < len(rows.columns):
        columns = sorted(named, key=lambda at: "RGB".index(named[at]))
    elif named or len(columns) != 3:
        raise InputError(f"{path} needs one column for each of R, G and B, with those names above them")
    patches = table.all_numbers(rows, columns, "RGB")
    if light is None:
        raise InputError(
            f"{path} holds a ColorChecker's patches; add the light that was on it, as in {path}:lamp.csv "
            f"(from `whitepoint read --mode incident --save-spectrum lamp.csv`) or {path}:D65"
        )
    log.debug("camera %s: a ColorChecker under %s", path, light)
    return Camera(path.stem, curves_from_chart(patches, light_spectrum(light)[VISIBLE], str(path)))


def _numeric_rows(text: str, path: Path) -> tuple[Table, Rows]:
    """The rows that hold numbers, without the brackets of code or the label that ExifTool prints."""

    def locate(head: list[list[str]]) -> Layout | None:
        numbers = [sum(map(looks_numeric, row)) for row in head]
        first = next((at for at, count in enumerate(numbers) if count >= 3), None)
        if first and numbers[first - 1] == 2 and len(head[first - 1]) == len(head[first]):
            first -= 1  # a row with one bad cell, not a title
        return None if first is None else Layout(None, first)

    wanted = "camera: no table wavelength_nm,R,G,B, no 3×3 matrix from XYZ, and no ColorChecker's patches"
    table = Table(path, [re.sub(r"[\[\]]|^.*:", "", text, flags=re.MULTILINE)], locate, wanted)
    rows = next(table.blocks())
    rows = rows.keep(
        [at for at, row in enumerate(zip(*rows.columns, strict=True)) if any(map(looks_numeric, row))]
    )
    for at in rows.overlong:
        raise table.error(rows.lines[at], OVERLONG)
    return table, rows


def _matrix_in(table: Table, rows: Rows) -> Floats:
    """Three rows of three numbers, which X, Y, Z above and R, G, B beside may label, or one row of nine."""
    columns = _numeric_columns(rows)
    matrix = table.all_numbers(rows, columns, ["a cell"] * len(columns))
    if matrix.size != 9:
        return matrix
    across = "".join(cell.upper() for cell in _header(table) if cell.upper() in set("XYZRGB"))
    if sorted(across) == sorted("RGB"):
        raise InputError(f"{table.path} takes R, G, B to XYZ; give its inverse, with columns X, Y and Z")
    across = across if sorted(across) == sorted("XYZ") else "XYZ"
    beside = ["".join(cell.strip()[:1].upper() for cell in cells) for cells in rows.columns]
    down = next((labels for labels in beside if sorted(labels) == sorted("RGB")), "RGB")
    return matrix.reshape(3, 3)[np.ix_([down.index(c) for c in "RGB"], [across.index(c) for c in "XYZ"])]


def _starts_with_wavelengths(table: Table, rows: Rows) -> bool:
    """Whether the first column of numbers runs steadily across the visible range."""
    first = table.numbers(rows, _numeric_columns(rows)[:1])[:, 0]
    return abs(np.sign(np.diff(first)).sum()) == len(first) - 1 and first.min() < 450 < 650 < first.max()


def _numeric_columns(rows: Rows) -> list[int]:
    return [at for at, cells in enumerate(rows.columns) if any(map(looks_numeric, cells))]


def _header(table: Table) -> list[str]:
    """The last row above the numbers that names a colour; a row of units may follow it."""
    return next((row for row in reversed(table.title_rows) if any(map(_names_a_colour, row))), [])


def _names_a_colour(cell: str) -> bool:
    return cell.upper() in set("XYZ") or bool(_channel_named(cell))


def _channel_named(column: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.fullmatch(column) for pattern in _CURVE_NAMES)), None)
