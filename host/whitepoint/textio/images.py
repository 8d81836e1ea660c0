"""Everyday 8-bit pictures, read as upright sRGB."""

import io
from pathlib import Path
from typing import Any

from PIL import Image, ImageCms, ImageOps

from whitepoint.errors import InputError
from whitepoint.textio.output import create

SAVE_OPTIONS: dict[str, dict[str, Any]] = {
    "JPEG": {"quality": 95, "subsampling": "4:4:4"},
    "PNG": {"compress_level": 1},
    "TIFF": {},
    "WEBP": {"lossless": True, "method": 0},
}


def srgb_profile() -> ImageCms.ImageCmsProfile:
    return ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))


def read_image(path: Path) -> Image.Image:
    """In mode RGB, or RGBA if it has transparency; converted from its own colour profile if it has one."""
    try:
        with Image.open(path) as opened:
            if opened.format != "MPO" and getattr(opened, "n_frames", 1) > 1:  # MPO is a JPEG with a preview
                raise InputError(f"{path} holds several frames or pages; save the one you want by itself")
            if opened.mode[0] in "IF":
                raise InputError(f"{path} is a deep greyscale picture, with no colour to work on")
            ImageOps.exif_transpose(opened, in_place=True)
            profile, mode = opened.info.get("icc_profile"), "RGBA" if opened.has_transparency_data else "RGB"
            if not profile or opened.mode in ("1", "L", "LA"):
                return opened.convert(mode)
            source = opened if opened.mode == "CMYK" else opened.convert(mode)
            to_srgb = ImageCms.buildTransform(io.BytesIO(profile), srgb_profile(), source.mode, mode)
            return to_srgb.apply(source)
    except (FileNotFoundError, PermissionError):
        raise
    except (OSError, SyntaxError, ImageCms.PyCMSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as a picture: {error}") from None


def image_format(path: Path) -> str | None:
    """The format that `write_image` gives this name, if any."""
    name = Image.registered_extensions().get(path.suffix.lower())
    return name if name in SAVE_OPTIONS else None


def write_image(path: Path, picture: Image.Image, force: bool = False) -> None:
    if (name := image_format(path)) is None or (name == "JPEG" and picture.mode == "RGBA"):
        raise InputError(f"{path} should end in .png, .tif or .webp, or in .jpg if nothing is transparent")
    with create(path, force) as scratch:
        picture.save(scratch, name, icc_profile=srgb_profile().tobytes(), **SAVE_OPTIONS[name])
