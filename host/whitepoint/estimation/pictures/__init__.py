"""The light from the camera's picture, alone or joined to the sensor's estimate."""

from whitepoint.estimation.pictures.fusion import from_picture, with_picture
from whitepoint.estimation.pictures.self_trim import self_trimmed
from whitepoint.estimation.pictures.thumbnails import thumbnail

__all__ = ["from_picture", "self_trimmed", "thumbnail", "with_picture"]
