"""Camera files: spectral sensitivities, or a matrix from XYZ to the camera's raw space."""

import json
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.curve_files import Curves, choose, rawtoaces_curves, table_curves
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.output import write_text
from whitepoint.textio.tables import Layout, Table
from whitepoint.textio.text import FilePath, check_version, is_json, parse_json, read_text, split_choice

MATRIX_VERSION = 1
_RAWTOACES_MAJOR_VERSION = 1
_MAX_MATRIX_LINES = 15
_CHANNEL = r"(?P<channel>r|g|b|red|green|blue)"
_QUANTUM_EFFICIENCY = re.compile(r"(?<![a-z])(?:qe|quantum)(?![a-z])", re.IGNORECASE)
_ELECTRONVOLT_NM = 1239.84
_CURVE_NAMES = [
    re.compile(rf"(?:(?P<camera>.*?)[\W_]+)?{_CHANNEL}(?:\s*[(\[].*)?", re.IGNORECASE),
    re.compile(rf"{_CHANNEL}[\W_]+(?P<camera>.*)", re.IGNORECASE),
]


@dataclass(frozen=True, eq=False)
class CameraFile:
    """Either sensitivities (3, n) at rising wavelengths, or a matrix (3, 3)."""

    name: str
    wavelengths_nm: Floats | None = None
    sensitivities: Floats | None = None
    xyz_to_camera: Floats | None = None


def read_camera(path: FilePath, name: str | None = None) -> CameraFile:
    """A file's only camera, or the one picked by `name` or by "FILE:NAME"."""
    file, picked = split_choice(path)
    text = read_text(file)
    if is_json(text, file):
        return _from_json(parse_json(text, file), file)
    if text.strip().count("\n") < _MAX_MATRIX_LINES and not re.search(r"wave|nm\b", text, re.IGNORECASE):
        return _from_matrix(_matrix_in_table(text, file), file.stem, file)
    return _from_curves(table_curves(text, file)[0], name or picked, file.stem, file)


def write_camera(path: FilePath, camera: CameraFile, force: bool = False) -> None:
    """Save sensitivities as rawtoaces JSON, or a matrix as JSON of our own."""
    document: dict[str, Any]
    if camera.wavelengths_nm is None or camera.sensitivities is None:
        matrix = np.asarray(camera.xyz_to_camera).tolist()
        document = {"version": MATRIX_VERSION, "name": camera.name, "xyz_to_camera": matrix}
    else:
        samples = zip(camera.wavelengths_nm, camera.sensitivities.T.tolist(), strict=True)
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


def _from_json(document: dict[str, Any], path: Path) -> CameraFile:
    if "xyz_to_camera" in document:
        check_version(document.get("version", MATRIX_VERSION), MATRIX_VERSION, path, "camera file")
        return _from_matrix(document["xyz_to_camera"], str(document.get("name") or path.stem), path)
    header = document["header"] if isinstance(document.get("header"), dict) else {}
    if (major := str(header.get("schema_version")).partition(".")[0]).isdecimal() and major != "0":
        check_version(major, _RAWTOACES_MAJOR_VERSION, path, "camera file")
    name = " ".join(str(header.get(key) or "").strip() for key in ("manufacturer", "model")).strip()
    return _from_curves(rawtoaces_curves(document, path), None, name or path.stem, path)


def _from_curves(curves: Curves, wanted: str | None, plain_name: str, path: Path) -> CameraFile:
    cameras: dict[str, dict[str, str]] = {}
    for column in curves:
        if found := next(filter(None, (pattern.fullmatch(column) for pattern in _CURVE_NAMES)), None):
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
    if _QUANTUM_EFFICIENCY.search(rgb[0].name):
        sensitivities *= nm / _ELECTRONVOLT_NM  # per photon to per watt
    return CameraFile(name, nm, sensitivities)


def _from_matrix(numbers: Any, name: str, path: Path) -> CameraFile:
    try:
        matrix = np.array(numbers, float).reshape(3, 3)
    except (ValueError, TypeError, OverflowError):
        raise InputError(
            f"{path}: the matrix from XYZ to the camera needs three rows of three numbers"
        ) from None
    if not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 3 or (matrix.sum(1) <= 0).any():
        raise InputError(f"{path} is no camera's matrix: it must take white XYZ to positive R, G and B")
    return CameraFile(name, xyz_to_camera=matrix)


def _matrix_in_table(text: str, path: Path) -> Floats:
    """Three rows of three numbers, which X, Y, Z above and R, G, B beside may label, or one row of nine."""

    def locate(head: list[list[str]]) -> Layout | None:
        first = next((at for at, row in enumerate(head) if sum(map(looks_numeric, row)) >= 3), None)
        return None if first is None else Layout(None, first)

    wanted = "camera: neither a table wavelength_nm,R,G,B nor a 3×3 matrix from XYZ to the camera"
    table = Table(path, [re.sub(r"[\[\]]|^.*:", "", text, flags=re.MULTILINE)], locate, wanted)
    rows = next(table.blocks())
    rows = rows.keep(
        [at for at, row in enumerate(zip(*rows.columns, strict=True)) if any(map(looks_numeric, row))]
    )
    columns = [at for at, cells in enumerate(rows.columns) if any(map(looks_numeric, cells))]
    matrix = table.all_numbers(rows, columns, ["a cell"] * len(columns))
    above = next((row for row in reversed(table.title_rows) if any(row)), [])
    across = "".join(cell.upper() for cell in above if cell.upper() in set("XYZRGB"))
    beside = ["".join(cell.strip()[:1].upper() for cell in cells) for cells in rows.columns]
    down = next((labels for labels in beside if sorted(labels) == sorted("RGB")), "RGB")
    if sorted(across) == sorted("RGB"):
        raise InputError(f"{path} takes R, G, B to XYZ; give its inverse, with columns X, Y and Z")
    if matrix.size == 9:
        matrix = matrix.reshape(3, 3)
        if sorted(across) != sorted("XYZ"):
            across = "XYZ"
            if matrix[0, 1] > 0 and matrix[1, 0] > 0:  # a camera's red takes Y away, and its green X
                raise InputError(
                    f"{path} looks like a matrix from the camera to XYZ; give its inverse, "
                    "or if it is one from XYZ, put X, Y, Z above its columns"
                )
        matrix = matrix[np.ix_([down.index(c) for c in "RGB"], [across.index(c) for c in "XYZ"])]
    return matrix
