"""What a photograph says of its own capture, read with Exiv2 and carried over to its balanced copy."""

import mmap
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import exiv2
import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError

SOFTWARE = "whitepoint"
_CLOCK_YEARS = range(1970, 3000)
_CARRIED_GROUPS = ("Photo", "GPSInfo")
_CARRIED_NAMES = ("Make", "Model", "Artist", "Copyright", "ImageDescription", "DateTimeOriginal")
# These describe the original's pixels or point into its file.
_LEFT_BEHIND = (
    "MakerNote",
    "PixelXDimension",
    "PixelYDimension",
    "CFAPattern",
    "InteroperabilityTag",
    "Gamma",
)

exiv2.LogMsg.setLevel(exiv2.LogMsg.Level.mute)  # it remarks on every maker's quirks
exiv2.XmpParser.initialize()  # required before threads use the library


@dataclass(frozen=True)
class Metadata:
    tags: exiv2.ExifData

    def text(self, key: str) -> str:
        """A tag such as "Image.Make"; empty if absent."""
        key = f"Exif.{key}"
        return self.tags[key].toString().strip() if key in self.tags else ""

    def numbers(self, key: str) -> Floats:
        """A numeric tag; empty if absent or undefined (0/0)."""
        key = f"Exif.{key}"
        if key not in self.tags:
            return np.empty(0)
        ratios = [self.tags[key].toRational(index) for index in range(self.tags[key].count())]
        return np.array([above / below for above, below in ratios if below])

    @property
    def camera_name(self) -> str:
        maker, model = self.text("Image.Make").partition(" ")[0], self.text("Image.Model")
        return model if maker.casefold() in model.casefold() else f"{maker} {model}".strip()

    @property
    def time(self) -> datetime | None:
        """When the shutter opened, by the camera's clock; naive if the camera gave no time zone."""
        stamp = self.text("Photo.DateTimeOriginal") or self.text("Image.DateTimeOriginal")
        try:
            time = datetime.strptime(stamp, "%Y:%m:%d %H:%M:%S")
        except ValueError:  # blanks or zeros stand for a clock that was never set
            return None
        if time.year not in _CLOCK_YEARS:
            return None
        if (fraction := self.text("Photo.SubSecTimeOriginal")).isdecimal():
            time += timedelta(seconds=float(f"0.{fraction}"))
        with suppress(ValueError):
            time = time.replace(tzinfo=datetime.strptime(self.text("Photo.OffsetTimeOriginal"), "%z").tzinfo)
        return time

    @property
    def flash_fired(self) -> bool:
        return any(int(flags) & 1 for flags in self.numbers("Photo.Flash"))

    @property
    def is_ours(self) -> bool:
        return self.text("Image.Software") == SOFTWARE


def read_metadata(path: Path) -> Metadata:
    """The file's Exif tags; none if Exiv2 cannot read it, as with a few raw formats that LibRaw can."""
    tags = exiv2.ExifData()
    # Mapped, because Exiv2 cannot open every name; an empty file cannot be, and is the ValueError.
    with suppress(exiv2.Exiv2Error, OSError, ValueError), path.open("rb") as file:
        image = exiv2.ImageFactory.open(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
        image.readMetadata()
        for tag in image.exifData():
            if tag.groupName() in ("Image", "Photo", "GPSInfo", "Iop"):
                tags.add(tag)
    return Metadata(tags)


def with_metadata(picture: bytes, original: Metadata) -> bytes:
    """An upright sRGB TIFF or JPEG with the original's capture tags added."""
    try:
        image = exiv2.ImageFactory.open(picture)
        image.readMetadata()
        tags = image.exifData()
        for tag in original.tags:
            carried = tag.groupName() in _CARRIED_GROUPS or tag.tagName() in _CARRIED_NAMES
            if carried and tag.tagName() not in _LEFT_BEHIND and tag.toString():
                tags.add(tag)
        tags["Exif.Image.Software"] = SOFTWARE
        tags["Exif.Image.Orientation"] = 1
        tags["Exif.Photo.ColorSpace"] = 1  # sRGB
        tags["Exif.Photo.WhiteBalance"] = 1  # manual
        image.writeMetadata()
        return bytes(getattr(image, "data", image.io)())  # 0.17, the last for macOS 13, has only io
    except exiv2.Exiv2Error as error:
        raise InputError(f"its Exif tags cannot be carried over: {error.message}") from None
