"""Simulated raw photographs of a colour chart, for timing and tests. The camera is a Nikon D5100."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import exiv2
import numpy as np
import tifffile

from whitepoint.spectra.grid import VISIBLE, Floats
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.surfaces import colour_checker

CAMERA_TAGS = {"Image.Make": "NIKON CORPORATION", "Image.Model": "NIKON D5100"}
WHITE_LEVEL = 15000
NEF_MARGIN = 44  # columns that LibRaw cuts from this model
GREY_PATCH = (3, 3)  # row and column of the patch that is made perfectly grey


def chart_reflectances() -> Floats:
    patches = np.array(list(colour_checker().values()))[:, VISIBLE].reshape(4, 6, -1)
    patches[GREY_PATCH] = 0.18
    return patches


def patch(picture: np.ndarray, row: int, column: int) -> Floats:
    """The colour at the middle of one patch of an upright picture."""
    rows, columns, _ = picture.shape
    return picture[int((row + 0.5) * rows / 4), int((column + 0.5) * columns / 6)].astype(float)


@cache
def fitted_matrix(light: str) -> Floats:
    """XYZ to raw, fitted to the chart under one light as a camera profile is."""
    spectra = chart_reflectances().reshape(24, -1) * light_spectrum(light)[VISIBLE]
    matrix = np.linalg.lstsq(spectra @ observer().T, spectra @ default_sensitivities().T)[0].T
    return matrix / matrix[1].sum()


def write_raw(
    path: Path, light: str = "A", tags: Mapping[str, str] | None = None, patch_pixels: int = 24
) -> Path:
    """A DNG with two matrices; or, for any other suffix, a bare NEF whose matrix only LibRaw knows.

    `tags` are Exif tags, such as {"Photo.DateTimeOriginal": "2026:05:01 12:00:00"}.
    """
    lit = default_sensitivities() * light_spectrum(light)[VISIBLE]
    colours = (0.8 * WHITE_LEVEL * chart_reflectances() @ lit.T / lit.sum(1).max()).round().astype(np.uint16)
    cells = colours[..., [[0, 1], [1, 2]]][:, None, :, None]  # one RGGB cell for each patch
    half = patch_pixels // 2
    mosaic = (
        np.broadcast_to(cells, (4, half, 6, half, 2, 2)).transpose(0, 1, 4, 2, 3, 5).reshape(8 * half, -1)
    )
    layout: list[Any] = [("CFARepeatPatternDim", "H", 2, (2, 2)), ("CFAPattern", "B", 4, (0, 1, 1, 2))]
    colour_tags = {}
    if path.suffix.lower() == ".dng":
        layout += [("DNGVersion", "B", 4, (1, 4, 0, 0)), ("WhiteLevel", "H", 1, WHITE_LEVEL)]
        colour_tags = {
            "Image.ColorMatrix1": ratios(fitted_matrix("A")),
            "Image.CalibrationIlluminant1": "17",
            "Image.ColorMatrix2": ratios(fitted_matrix("D65")),
            "Image.CalibrationIlluminant2": "21",
        }
    else:
        mosaic = np.pad(mosaic, ((0, 0), (0, NEF_MARGIN)))
    path.parent.mkdir(parents=True, exist_ok=True)
    tifffile.imwrite(
        path, mosaic, photometric="cfa", metadata=None, rowsperstrip=len(mosaic), extratags=layout
    )
    return set_tags(path, CAMERA_TAGS | colour_tags | dict(tags or {}))


def ratios(values: Floats) -> str:
    return " ".join(f"{round(value * 10000)}/10000" for value in values.flat)


def set_tags(path: Path, tags: Mapping[str, str]) -> Path:
    image = exiv2.ImageFactory.open(str(path))
    image.readMetadata()
    for key, value in tags.items():
        image.exifData()[f"Exif.{key}"] = value
    image.writeMetadata()
    return path
