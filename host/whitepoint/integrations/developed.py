"""Developed photographs: 16-bit sRGB TIFF and 8-bit JPEG, with a colour profile and capture tags."""

import io
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image

from whitepoint.errors import InputError
from whitepoint.textio.exif import Metadata, with_metadata
from whitepoint.textio.images import SAVE_OPTIONS, read_image, srgb_profile

Pixels = NDArray[np.unsignedinteger]  # (rows, columns, 3), encoded as sRGB


def write_tiff(path: Path, pixels: Pixels, original: Metadata) -> None:
    # Exiv2 copies a picture several times to tag it, so it is given one pixel, and the rest follow.
    buffer = io.BytesIO()
    profile = srgb_profile().tobytes()
    tifffile.imwrite(buffer, pixels[:1, :1], photometric="rgb", iccprofile=profile, metadata=None)
    header = with_metadata(buffer.getvalue(), original)
    with path.open("wb") as file:
        start = file.write(header + bytes(len(header) % 2))
        file.write(np.ascontiguousarray(pixels).data)
    rows, columns, _ = pixels.shape
    layout = {
        "ImageWidth": columns,
        "ImageLength": rows,
        "RowsPerStrip": rows,
        "StripOffsets": start,
        "StripByteCounts": pixels.nbytes,
    }
    with tifffile.TiffFile(path, mode="r+") as tiff:
        for name, value in layout.items():
            tiff.pages.first.tags[name].overwrite(value, dtype=tifffile.DATATYPE.LONG)


def write_jpeg(path: Path, pixels: Pixels, original: Metadata) -> None:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", icc_profile=srgb_profile().tobytes(), **SAVE_OPTIONS["JPEG"])
    path.write_bytes(with_metadata(buffer.getvalue(), original))


def read_camera_jpeg(path: Path, metadata: Metadata) -> Pixels:
    picture = read_image(path)
    # Cameras mark Adobe RGB with this tag alone.
    if metadata.text("Iop.InteroperabilityIndex") == "R03" and not picture.info.get("icc_profile"):
        raise InputError("is in Adobe RGB but carries no colour profile; embed one, or use the raw file")
    return np.asarray(picture)[..., :3]
