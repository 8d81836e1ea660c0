"""Finished pictures: sRGB TIFF and JPEG, each with its colour profile."""

import io
from functools import cache
from pathlib import Path

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import Image, ImageCms, ImageOps

from whitepoint.errors import InputError
from whitepoint.formats.exif import Metadata

JPEG_QUALITY = 95
Pixels = NDArray[np.unsignedinteger]  # (rows, columns, 3), encoded as sRGB


@cache
def _srgb() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def encode_tiff(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, photometric="rgb", iccprofile=_srgb().tobytes(), metadata=None)
    return buffer.getvalue()


def encode_jpeg(pixels: Pixels) -> bytes:
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(
        buffer, "JPEG", quality=JPEG_QUALITY, subsampling="4:4:4", icc_profile=_srgb().tobytes()
    )
    return buffer.getvalue()


def read_jpeg(path: Path, metadata: Metadata) -> Pixels:
    """Upright, and converted from its own colour profile if it has one."""
    try:
        with Image.open(path) as image:
            ImageOps.exif_transpose(image, in_place=True)
            if profile := image.info.get("icc_profile"):
                return np.asarray(
                    ImageCms.profileToProfile(image, io.BytesIO(profile), _srgb(), outputMode="RGB")
                )
            if metadata.text("Iop.InteroperabilityIndex") == "R03":
                raise InputError(
                    "is in Adobe RGB but carries no colour profile; embed one, or use the raw file"
                )
            return np.asarray(image.convert("RGB"))
    except (OSError, ImageCms.PyCMSError, Image.DecompressionBombError) as error:
        raise InputError(f"cannot be read as a JPEG: {error}") from None
