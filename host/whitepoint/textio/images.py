"""Everyday 8-bit pictures, read as upright sRGB."""

import io
import warnings
from pathlib import Path
from typing import Any

from PIL import Image, ImageCms, ImageOps
from PIL.TiffImagePlugin import TiffImageFile

from whitepoint.errors import InputError
from whitepoint.textio.output import create

# Phones reach 200 megapixels, and pixel-shift cameras just over 400. Pillow's own limit is 89.
MAX_MEGAPIXELS = 500
Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6

_LONGEST_SIDE = {"JPEG": 65_500, "WEBP": 16_383}
SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "PNG": {"compress_level": 1},
    "TIFF": {},
    "WEBP": {"lossless": True, "method": 0},
}


def srgb_profile() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def read_image(path: Path) -> Image.Image:
    """In mode RGB, or RGBA if it has transparency; converted from its own colour profile if it has one.

    The pixels are held once, at four bytes each, and twice for a moment if they must be turned upright.
    """
    try:
        with _open(path) as opened:
            if opened.format != "MPO" and getattr(opened, "n_frames", 1) > 1:  # MPO is a JPEG with a preview
                raise InputError(f"{path} holds several frames or pages; save the one you want by itself")
            if opened.mode[0] in "IF":
                raise InputError(f"{path} is a deep greyscale picture, with no colour to work on")
            ImageOps.exif_transpose(opened, in_place=True)
            return _in_srgb(opened)
    except (FileNotFoundError, PermissionError):
        raise
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        raise InputError(f"{path} is over the limit of {MAX_MEGAPIXELS} megapixels") from None
    except MemoryError:
        raise InputError(f"{path} is too large for this computer's free memory") from None
    except (OSError, SyntaxError, ImageCms.PyCMSError) as error:
        raise InputError(f"{path} cannot be read as a picture: {error}") from None


def _open(path: Path) -> Image.Image:
    """Reads only the header, so a picture over the limit is refused at once."""
    with warnings.catch_warnings(action="error", category=Image.DecompressionBombWarning):
        return Image.open(path)


def _in_srgb(opened: Image.Image) -> Image.Image:
    profile, mode = opened.info.get("icc_profile"), "RGBA" if opened.has_transparency_data else "RGB"
    if profile and opened.mode == "CMYK":
        return ImageCms.buildTransform(io.BytesIO(profile), srgb_profile(), "CMYK", mode).apply(opened)
    # Pillow marks a picture that is mapped from its file as read-only, and `convert` always copies.
    picture = opened if opened.mode == mode and not opened.readonly else opened.convert(mode)
    if profile and opened.mode not in ("1", "L", "LA"):
        ImageCms.buildTransform(io.BytesIO(profile), srgb_profile(), mode, mode).apply_in_place(picture)
    return picture


def image_format(path: Path) -> str | None:
    """The format that `write_image` gives this name, if any."""
    name = Image.registered_extensions().get(path.suffix.lower())
    return name if name in SAVE_OPTIONS else None


def check_writable(path: Path, picture: Image.Image) -> str:
    """The format for this name. Refuses one that cannot hold the picture; call it before any long work."""
    if (name := image_format(path)) is None or (name == "JPEG" and picture.mode == "RGBA"):
        raise InputError(f"{path} should end in .png, .tif or .webp, or in .jpg if nothing is transparent")
    if name in _LONGEST_SIDE and max(picture.size) > _LONGEST_SIDE[name]:
        raise InputError(f"{name} holds up to {_LONGEST_SIDE[name]:,} pixels a side; write a .png or .tif")
    return name


def write_image(path: Path, picture: Image.Image, force: bool = False) -> None:
    """Save the pixels as sRGB. The picture loses its tags, which may name a person or a place."""
    name = check_writable(path, picture)
    picture.info.clear()
    if isinstance(picture, TiffImageFile):
        picture.tag_v2.clear()
    with create(path, force) as scratch:
        picture.save(scratch, name, icc_profile=srgb_profile().tobytes(), **SAVE_OPTIONS[name])
