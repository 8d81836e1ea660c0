"""Photo data sets: a table of true white points, with each photo's mean colour or its linear image."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.curve_files import choose
from whitepoint.textio.tables import SmallTable, name_key, read_table
from whitepoint.textio.text import FilePath, split_choice

MAX_PHOTOS = 20_000
IMAGE_SUFFIXES = (".png", ".tif", ".tiff")
_TABLE_SUFFIXES = (".csv", ".tsv")
_WHITE = ("gt_r", "gt_g", "gt_b")
_MEAN = ("mean_r", "mean_g", "mean_b")


@dataclass(frozen=True)
class LinearImage:
    """An image file of linear raw colour, in which masked pixels are zero."""

    path: Path
    black_level: float = 0.0

    def read(self) -> Floats:
        """Its pixels, (rows, columns, 3), above the black level."""
        import cv2

        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        try:
            stored = cv2.imdecode(np.fromfile(self.path, np.uint8), cv2.IMREAD_UNCHANGED)
        except cv2.error:
            stored = None
        if stored is None:
            raise InputError(f"{self.path} cannot be read as a PNG or TIFF image")
        if stored.ndim != 3:
            raise InputError(f"{self.path} has one channel; demosaic it to R, G and B")
        if stored.dtype.itemsize == 1:
            raise InputError(f"{self.path} has 8 bits, so is likely gamma-encoded; save it as 16-bit linear")
        pixels = stored[..., 2::-1].astype(np.float32)
        pixels -= self.black_level
        pixels.clip(0, out=pixels)
        if not (np.isfinite(pixels).all() and pixels.any((0, 1)).all()):
            raise InputError(f"{self.path} needs finite pixels, with light in each of R, G and B")
        return pixels


@dataclass(frozen=True, eq=False)
class Photos:
    """One camera's photos. Colours are linear raw R, G, B at any scale."""

    names: list[str]
    white_points: Floats  # (n, 3)
    mean_colours: Floats | None  # (n, 3), where there are no images
    images: list[LinearImage] | None


def read_photos(path: FilePath, images: FilePath | None = None, camera: str = "") -> Photos:
    """A table, or a folder that holds one table and its images. "PATH:NAME" picks one camera's photos.

    With no such pick, a table of several cameras gives those of `camera`, if it has any.
    """
    file, picked = split_choice(path)
    if file.is_dir():
        file = _table_in(file)
    table = read_table(file, _WHITE)
    rows = _rows_of_one_camera(table, picked, camera)
    if len(rows) > MAX_PHOTOS:
        raise InputError(f"{file} has {len(rows):,} photos; the limit is {MAX_PHOTOS:,}")
    white_points = _colours(table, _WHITE)[rows]
    all_names = table.text("image") if "image" in table else [f"row {line}" for line in table.lines]
    names = [all_names[row] for row in rows]
    if images is None:
        has_means = any(name in table for name in _MEAN)
        if has_means and not all(_image_file(file.parent, name) for name in names):
            return Photos(names, white_points, _colours(table, _MEAN)[rows], None)
    if "image" not in table:
        raise InputError(f"{file} needs a column image, or the columns {', '.join(_MEAN)}")
    return Photos(names, white_points, None, _images(table, rows, Path(images or file.parent)))


def _table_in(folder: Path) -> Path:
    tables = [
        file for file in folder.iterdir() if file.suffix.lower() in _TABLE_SUFFIXES and file.name[0] != "."
    ]
    if len(tables) != 1:
        raise InputError(
            f"{folder} holds {len(tables)} CSV tables, and needs one with the columns image, "
            f"{', '.join(_WHITE)}; or name the table, and give the folder with --images"
        )
    return tables[0]


def _rows_of_one_camera(table: SmallTable, picked: str | None, camera: str) -> list[int]:
    if not len(table):
        raise InputError(f"{table.path} has a header but no photos")
    if "camera" not in table and picked is None:
        return list(range(len(table)))
    cameras = table.text("camera")
    keys = list(map(name_key, cameras))
    if any(keys) and not all(keys):
        raise table.error(keys.index(""), "camera is empty")
    spellings = dict(zip(keys, cameras, strict=True))
    wanted = picked or spellings.get(name_key(camera))
    chosen = name_key(choose(spellings.values(), wanted, table.path, "cameras"))
    return [row for row, key in enumerate(keys) if key == chosen]


def _colours(table: SmallTable, names: tuple[str, ...]) -> Floats:
    colours = np.column_stack([table.numbers(name) for name in names])
    for row, column in np.argwhere(colours <= 0):
        raise table.error(row, f"{names[column]} is {colours[row, column]:g}; it must be above zero")
    return colours


def _images(table: SmallTable, rows: list[int], folder: Path) -> list[LinearImage]:
    names = table.text("image")
    black_levels = table.numbers("black_level") if "black_level" in table else np.zeros(len(table))
    found = []
    for row in rows:
        if (file := _image_file(folder, names[row])) is None:
            raise table.error(row, f"there is no PNG or TIFF image {names[row]!r} in {folder}")
        found.append(LinearImage(file, float(black_levels[row])))
    return found


def _image_file(folder: Path, name: str) -> Path | None:
    name = name.replace("\\", "/")
    endings = ("", *IMAGE_SUFFIXES, *map(str.upper, IMAGE_SUFFIXES))
    files = (folder / f"{name}{ending}" for ending in endings)
    return next((file for file in files if file.suffix.lower() in IMAGE_SUFFIXES and file.is_file()), None)
