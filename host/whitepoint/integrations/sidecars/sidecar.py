"""What every editor's sidecar can do."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from whitepoint.estimation.light import Light
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo


class Sidecar(ABC):
    """One sidecar's contents. Beside each white balance that it sets, it notes the values as whitepoint's."""

    suffix: ClassVar[str]
    keeps_photo_suffix: ClassVar[bool] = True  # NAME.NEF.xmp, not NAME.xmp
    sliders: tuple[float, float] | None = None  # Adobe's temperature in kelvin and tint, once set

    @abstractmethod
    def __init__(self, contents: bytes, name: str) -> None:
        """Empty contents start a new sidecar. `name` is for messages."""

    @abstractmethod
    def was_set_by_hand(self, photo: Photo, raw: RawPhoto) -> bool:
        """Whether the white balance is neither the editor's default nor what whitepoint last wrote."""

    @abstractmethod
    def set_light(self, light: Light, photo: Photo, raw: RawPhoto) -> bool:
        """Make grey under this light neutral, and return whether that changed the white balance."""

    @abstractmethod
    def to_bytes(self) -> bytes: ...

    @classmethod
    def path_for(cls, photo: Photo, folder: Path) -> Path:
        """Where the editor looks, in the letter case of a sidecar that is already there."""
        stem = photo.path.name if cls.keeps_photo_suffix else photo.path.stem
        usual, upper_case = (folder / f"{stem}{suffix}" for suffix in (cls.suffix, cls.suffix.upper()))
        return upper_case if upper_case.exists() and not usual.exists() else usual
