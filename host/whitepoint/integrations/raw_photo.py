"""What a raw file tells before it is balanced: its camera, and a thumbnail as evidence of the light."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import rawpy

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.camera_curves import reference_light
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import thumbnail
from whitepoint.estimation.raw_file import ColourMatrices, open_raw, read_matrices
from whitepoint.integrations.shoot import Photo
from whitepoint.spectra.grid import angle_deg

# A thumbnail's pixel is the mean of a block that holds whole Bayer (2 × 2) and X-Trans (6 × 6) patterns.
_BLOCK, _BLOCKS_ACROSS = 6, 64
_LINEAR_UP_TO = 0.97  # of the white level
_USUAL_DISAGREEMENT_DEG = 4  # between bodies, lenses and makers' matrices
_WIDEST_GAIN_RATIO = 32  # a candle needs about 15


@dataclass
class RawPhoto:
    matrices: ColourMatrices | None
    own_camera: Camera | None  # from those matrices
    camera: Camera | None  # the best description that there is
    doubt: str | None  # about that description
    thumbnail: Floats | None

    @classmethod
    def read(cls, photo: Photo, given: Camera | None, with_thumbnail: bool) -> "RawPhoto":
        with open_raw(photo.path) as raw:
            own, camera, doubt = None, given, None
            if matrices := read_matrices(raw, photo.metadata):
                own = matrices.camera(photo.metadata.camera_name or "its colour matrix")
                camera, doubt = _as_in_file(given, own, (*matrices.analogue_gains,)) if given else (own, None)
            wanted = with_thumbnail and camera and not objection_to(raw, photo)
            return cls(matrices, own, camera, doubt, _thumbnail(raw) if wanted else None)

    @property
    def picture(self) -> tuple[Floats, Camera] | None:
        """The arguments for `from_picture` and `with_picture`, if a thumbnail was made."""
        return None if self.thumbnail is None or self.camera is None else (self.thumbnail, self.camera)

    def neutral(self, light: Light) -> Floats:
        """(r, 1, b): grey under this light, in this file's raw values."""
        if self.camera is None:
            raise InputError("has no colour matrix that LibRaw knows; describe the camera with --camera")
        neutral = np.array(light.white_point(self.camera))
        if neutral.max() > _WIDEST_GAIN_RATIO * neutral.min():
            raise InputError(
                "the light leaves one of the camera's colours almost dark, so grey cannot be restored"
            )
        return neutral


@lru_cache(maxsize=64)
def _as_in_file(given: Camera, own: Camera, analogue_gains: tuple[float, ...]) -> tuple[Camera, str | None]:
    """The given camera, and a remark if it does not look like the file's.

    A laboratory's curves lack a DNG's analogue gains, and curves trimmed to its values already have them.
    """
    daylight = Light.from_spectrum(reference_light(6500))
    choices = [given, given.scaled(analogue_gains)]
    apart_deg = angle_deg(
        np.array([*map(daylight.white_point, choices)]), np.array(daylight.white_point(own))
    )
    doubt = (
        f"in daylight, {given.name} is {apart_deg.min():.0f}° from the file's own matrix; check the camera"
    )
    return choices[apart_deg.argmin()], doubt if apart_deg.min() > _USUAL_DISAGREEMENT_DEG else None


def objection_to(raw: rawpy.RawPy, photo: Photo) -> str | None:
    """Why this file's values are not unbalanced red, green and blue."""
    if raw.color_desc != b"RGBG" or raw.num_colors != 3:
        return "is not from a red, green and blue sensor"
    if raw.raw_type == rawpy.RawType.Stack and not photo.is_dng:
        return "is a reduced-size raw, which the camera has already balanced; use a sidecar"
    return None


def _thumbnail(raw: rawpy.RawPy) -> Floats:
    """Blocks from an even grid over the picture, which needs no demosaicing."""
    visible = raw.raw_image_visible
    down, across = (
        np.linspace(0, length - _BLOCK, _BLOCKS_ACROSS, dtype=int)[:, None] + np.arange(_BLOCK)
        for length in visible.shape[:2]
    )
    rows, columns = down[:, None, :, None], across[None, :, None, :]
    values = visible[rows, columns]
    if visible.ndim == 3:
        values = values[..., :3]
        colours = np.broadcast_to(np.arange(3), values.shape)
    else:
        pattern, sizes = raw.raw_pattern, raw.sizes
        colours = pattern[
            (rows + sizes.top_margin) % len(pattern), (columns + sizes.left_margin) % len(pattern)
        ]
    values, colours = (each.reshape(_BLOCKS_ACROSS, _BLOCKS_ACROSS, -1) for each in (values, colours))
    linear = values - np.array(raw.black_level_per_channel, np.float32)[colours]
    colours = np.where(colours == 3, 1, colours)  # the second green
    rgb = np.stack([linear.mean(-1, where=colours == channel) for channel in range(3)], -1)
    return thumbnail(rgb * (values.max(-1, keepdims=True) < _LINEAR_UP_TO * raw.white_level))
