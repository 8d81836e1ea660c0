"""Photo sets: a table of true white points, with mean colours, linear images or a sheet of thumbnails."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.curve_files import choose
from whitepoint.textio.tables import SmallTable, name_key, read_table
from whitepoint.textio.text import FilePath, split_choice

MAX_PHOTOS = 20_000
IMAGE_SUFFIXES = (".png", ".tif", ".tiff")
_TABLE_SUFFIXES = (".csv", ".tsv")
_SHEET_SUFFIX, _TILE_PX = ".webp", 64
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
class SheetTile:
    """One thumbnail of a contact sheet, which holds the square root of linear raw colour in 8 bits."""

    roots: NDArray[np.uint8]

    def read(self) -> Floats:
        return (self.roots / np.float32(255)) ** 2


PhotoImage = LinearImage | SheetTile


@dataclass(frozen=True, eq=False)
class Photos:
    """One camera's photos. Colours are linear raw R, G, B at any scale."""

    names: list[str]
    white_points: Floats  # (n, 3)
    mean_colours: Floats | None  # (n, 3), where there are no images
    images: list[PhotoImage] | None


def read_photos(path: FilePath, images: FilePath | None = None, camera: str = "") -> Photos:
    """A table, or a folder that holds one table and its images. "PATH:NAME" picks one camera's photos.

    With no such pick, a table of several cameras gives those of `camera`, if it has any.
    """
    table, picked = _open_table(path)
    cameras = _rows_by_camera(table, picked)
    wanted = picked or next((name for name in cameras if name_key(name) == name_key(camera)), None)
    return _photos(table, cameras[choose(cameras, wanted, table.path, "cameras")], images)


def read_each_camera(path: FilePath, images: FilePath | None = None) -> list[Photos]:
    """As `read_photos`, but a table of several cameras gives them all, unless "PATH:NAME" picks one."""
    table, picked = _open_table(path)
    if picked:
        return [read_photos(path, images)]
    return [_photos(table, rows, images) for rows in _rows_by_camera(table, None).values()]


def _open_table(path: FilePath) -> tuple[SmallTable, str | None]:
    file, picked = split_choice(path)
    if file.suffix.lower() == _SHEET_SUFFIX:
        file = file.with_suffix(".csv")
    return read_table(_table_in(file) if file.is_dir() else file, _WHITE), picked


def _photos(table: SmallTable, rows: list[int], images: FilePath | None) -> Photos:
    file = Path(table.path)
    if len(rows) > MAX_PHOTOS:
        raise InputError(f"{file} has {len(rows):,} photos; the limit is {MAX_PHOTOS:,}")
    white_points = _colours(table, _WHITE)[rows]
    all_names = table.text("image") if "image" in table else [f"row {line}" for line in table.lines]
    names = [all_names[row] for row in rows]
    if images is None:
        if (sheet := file.with_suffix(_SHEET_SUFFIX)).is_file():
            tiles = _tiles(sheet, len(table))
            return Photos(names, white_points, None, [SheetTile(tiles[row]) for row in rows])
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


def _rows_by_camera(table: SmallTable, picked: str | None) -> dict[str, list[int]]:
    if not len(table):
        raise InputError(f"{table.path} has a header but no photos")
    cameras = table.text("camera") if "camera" in table or picked else [""] * len(table)
    keys = list(map(name_key, cameras))
    if any(keys) and not all(keys):
        raise table.error(keys.index(""), "camera is empty")
    spellings = dict(zip(keys, cameras, strict=True))
    return {name: [row for row, each in enumerate(keys) if each == key] for key, name in spellings.items()}


def _tiles(sheet: Path, count: int) -> NDArray[np.uint8]:
    """A sheet's thumbnails in reading order, which is the order of the table's rows."""
    try:
        with Image.open(sheet) as image:
            pixels = np.asarray(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{sheet} cannot be read as a sheet of thumbnails") from error
    (rows, spare_rows), (columns, spare_columns) = (divmod(side, _TILE_PX) for side in pixels.shape[:2])
    if spare_rows or spare_columns:
        raise InputError(f"{sheet} must be made of thumbnails of {_TILE_PX} × {_TILE_PX} pixels")
    tiles = pixels.reshape(rows, _TILE_PX, columns, _TILE_PX, 3).swapaxes(1, 2)
    tiles = tiles.reshape(-1, _TILE_PX, _TILE_PX, 3)
    lit = tiles.max((1, 2, 3)) > 0
    if len(tiles) < count or not lit[:count].all() or lit[count:].any():
        raise InputError(f"{sheet} holds {lit.sum():,} thumbnails, but its table has {count:,} rows")
    return tiles


def _colours(table: SmallTable, names: tuple[str, ...]) -> Floats:
    colours = np.column_stack([table.numbers(name) for name in names])
    for row, column in np.argwhere(colours <= 0):
        raise table.error(row, f"{names[column]} is {colours[row, column]:g}; it must be above zero")
    return colours


def _images(table: SmallTable, rows: list[int], folder: Path) -> list[PhotoImage]:
    names = table.text("image")
    black_levels = table.numbers("black_level") if "black_level" in table else np.zeros(len(table))
    found: list[PhotoImage] = []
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
