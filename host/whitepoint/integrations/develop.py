"""One photograph and one light: the camera's gains, an editor's sliders, and the finished pixels."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rawpy

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light, Triple
from whitepoint.integrations.developed import Pixels
from whitepoint.integrations.dng import ColourMatrices, read_matrices
from whitepoint.integrations.exif import Metadata
from whitepoint.spectra.science import colour
from whitepoint.integrations.temperature import adaptation, temperature_and_tint
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import angle_deg

SRGB_CURVE = (2.4, 12.92)  # power and toe slope; LibRaw's default is video's
SRGB = colour.RGB_COLOURSPACES["sRGB"]
ROWS_AT_ONCE = 64
USUAL_DISAGREEMENT_DEG = 4
WIDEST_GAIN_RATIO = 32  # a candle needs about 15


@contextmanager
def open_raw(path: Path) -> Iterator[rawpy.RawPy]:
    """Read a raw file's header; the pixels are decoded on demand."""
    try:
        with rawpy.RawPy() as raw:
            raw.open_file(str(path))
            yield raw
    except rawpy.LibRawError:
        raise InputError("is damaged, or in a raw format that LibRaw does not read") from None
    except UnicodeEncodeError:
        raise InputError("has a name that is not UTF-8, which LibRaw cannot open; rename it") from None


def check_raw(path: Path) -> None:
    with path.open("rb"), open_raw(path):  # the system says better than LibRaw why a file will not open
        pass


def raw_gains(raw: rawpy.RawPy, metadata: Metadata, light: Light, camera: Camera | None = None) -> Triple:
    """The (r, 1, b) multipliers that make grey under this light neutral in this file."""
    matrices = read_matrices(metadata)
    if raw.color_desc != b"RGBG" or raw.num_colors != 3:
        raise InputError("is not from a red, green and blue sensor")
    if matrices is None and raw.raw_type == rawpy.RawType.Stack:
        raise InputError("is a reduced-size raw, which the camera has already balanced; use --to xmp")
    if camera is None:
        gains = np.array(light.gains(_own_camera(raw, matrices, light)))
    else:
        gains = 1 / _neutral(light, camera, matrices)
    if gains.max() > WIDEST_GAIN_RATIO * gains.min():
        raise InputError(
            "the light leaves one of the camera's colours almost dark, so grey cannot be restored"
        )
    return tuple(gains.tolist())


def doubt_about(camera: Camera, raw: rawpy.RawPy, metadata: Metadata) -> str | None:
    """Published curves are often each scaled to a peak of 1, which would tint every photograph."""
    daylight = Light.from_spectrum(cie_daylight(6500))
    try:
        whites = [np.reciprocal(raw_gains(raw, metadata, daylight, known)) for known in (camera, None)]
    except InputError:  # the file has no matrix to compare with
        return None
    if (apart_deg := angle_deg(*whites)) < USUAL_DISAGREEMENT_DEG:
        return None
    return f"in daylight, {camera.name} is {apart_deg:.0f}° from the file's own matrix; check the camera file"


def _own_camera(raw: rawpy.RawPy, matrices: ColourMatrices | None, light: Light) -> Camera:
    if matrices is not None:
        return Camera.from_matrix(
            matrices.at(temperature_and_tint(np.asarray(light.xy))[0]), "its colour matrix"
        )
    if not raw.rgb_xyz_matrix.any():
        raise InputError("has no colour matrix that LibRaw knows; describe the camera with --camera")
    return Camera.from_matrix(raw.rgb_xyz_matrix[:3], "its colour matrix")


def _neutral(light: Light, camera: Camera, matrices: ColourMatrices | None) -> Floats:
    """The raw value of grey in a file from this camera."""
    neutral = np.array(light.white_point(camera)) * (matrices.analogue_gains if matrices else 1)
    return neutral / neutral[1]


def develop_raw(
    raw: rawpy.RawPy, metadata: Metadata, gains: Triple, bits: int, exposure_stops: float
) -> Pixels:
    """Upright sRGB pixels. Brightness is as shot, not set by each picture's histogram."""
    return raw.postprocess(
        user_wb=[*gains, gains[1]],
        gamma=SRGB_CURVE,
        output_bps=bits,
        no_auto_bright=True,
        bright=2 ** (exposure_stops + metadata.numbers("Image.BaselineExposure").sum()),
    )


def sliders(metadata: Metadata, light: Light, camera: Camera | None = None) -> tuple[float, float]:
    """The temperature and tint at which an editor makes this light neutral.

    An editor turns them into gains through a DNG's matrices. Where the camera is known better than that,
    they are those of the white which the matrices take to the camera's true response.
    """
    temperature_k, tint = temperature_and_tint(np.asarray(light.xy))
    matrices = read_matrices(metadata)
    if camera is not None and matrices is not None:
        neutral = _neutral(light, camera, matrices)
        for _ in range(10):  # the matrix depends on the temperature sought
            xyz = np.linalg.solve(matrices.at(temperature_k), neutral)
            temperature_k, tint = temperature_and_tint(xyz[:2] / xyz.sum())
    return temperature_k, tint


def rebalance(pixels: Pixels, shot_at: Light, light: Light, bits: int, exposure_stops: float) -> Pixels:
    """Move an 8-bit sRGB picture from the camera's white balance to the light's, in linear light."""
    # The camera took `shot_at` to white, and so the true light to this.
    cast_xyz = adaptation(np.asarray(shot_at.xy), SRGB.whitepoint) @ np.asarray(light.xyz)
    correction = adaptation(cast_xyz[:2] / cast_xyz.sum(), SRGB.whitepoint)
    matrix = SRGB.matrix_XYZ_to_RGB @ correction @ SRGB.matrix_RGB_to_XYZ * 2**exposure_stops
    linear = SRGB.cctf_decoding(np.linspace(0, 1, 256)).astype(np.float32)
    encoded = (SRGB.cctf_encoding(np.linspace(0, 1, 65536)) * (2**bits - 1)).round().astype(f"uint{bits}")
    to_index = (65535 * matrix.T).astype(np.float32)
    result = np.empty(pixels.shape, encoded.dtype)
    for top in range(0, len(pixels), ROWS_AT_ONCE):
        rows = slice(top, top + ROWS_AT_ONCE)
        result[rows] = encoded[(linear[pixels[rows]] @ to_index + 0.5).clip(0, 65535).astype(np.uint16)]
    return result
