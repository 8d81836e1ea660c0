"""The fixed points of colour vision, and the sRGB display on which it is measured."""

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.spectra.srgb import encode_srgb

D65 = np.array([0.3127, 0.3290])
STANDARD_POINTS = {
    "protan": np.array([0.7465, 0.2535]),
    "deutan": np.array([1.40, -0.40]),
    "tritan": np.array([0.1748, 0.0]),
}
REFERENCES = np.array([D65, [0.24, 0.22], [0.31, 0.48], [0.47, 0.35]])  # grey, blue, green, red
TEST_LUMINANCE = 0.2  # of the display's white
SRGB_PRIMARIES = np.array([[0.64, 0.33], [0.30, 0.60], [0.15, 0.06]])


def xy_to_xyz(xy: ArrayLike) -> np.ndarray:
    """Tristimulus values that sum to 1, which also exist for the imaginary colours at y = 0."""
    points = np.asarray(xy, dtype=float)
    return np.concatenate([points, 1 - points.sum(-1, keepdims=True)], axis=-1)


_PRIMARIES_XYZ = xy_to_xyz(SRGB_PRIMARIES).T
RGB_TO_XYZ = _PRIMARIES_XYZ * np.linalg.solve(_PRIMARIES_XYZ, xy_to_xyz(D65) / D65[1])
XYZ_TO_RGB = np.linalg.inv(RGB_TO_XYZ)


def xy_to_rgb(xy: np.ndarray, luminance: float = TEST_LUMINANCE) -> np.ndarray:
    """Linear sRGB, unclipped."""
    return (xy_to_xyz(xy) * luminance / xy[..., 1:]) @ XYZ_TO_RGB.T


def rgb_to_xy(linear_rgb: ArrayLike) -> np.ndarray:
    xyz = np.asarray(linear_rgb, dtype=float) @ RGB_TO_XYZ.T
    return xyz[..., :2] / xyz.sum(-1, keepdims=True)


def xy_to_uv(xy: np.ndarray) -> np.ndarray:
    """CIE 1976 u′v′."""
    return xy * [4, 9] / (3 - 2 * xy[..., :1] + 12 * xy[..., 1:])


def hex_colours(linear_rgb: np.ndarray) -> list[str]:
    """Each row as #rrggbb."""
    return ["#" + bytes(codes).hex() for codes in np.rint(255 * encode_srgb(linear_rgb)).astype(np.uint8)]


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300)


def direction_at(angle_rad: ArrayLike) -> np.ndarray:
    return np.stack([np.cos(angle_rad), np.sin(angle_rad)], axis=-1)


def axis_deg(directions: np.ndarray) -> np.ndarray:
    """The angle of a line that has no sense, from 0 to 180."""
    return np.degrees(np.arctan2(directions[..., 1], directions[..., 0])) % 180


def axis_difference_deg(first_deg: ArrayLike, second_deg: ArrayLike) -> np.ndarray:
    """The turn from the second line to the first, from −90 to 90."""
    return (np.subtract(first_deg, second_deg) + 90) % 180 - 90


def slider_reach(references: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How many steps of each direction stay inside sRGB at the test's luminance; 0 from outside it."""

    def margins(xy: np.ndarray) -> np.ndarray:  # y·RGB and y·(1 − RGB) are linear in xy
        scaled_rgb = TEST_LUMINANCE * xy_to_xyz(xy) @ XYZ_TO_RGB.T
        return np.concatenate([scaled_rgb, xy[..., 1:] - scaled_rgb], axis=-1)

    start = margins(references)
    fall = start - margins(references + directions)
    steps = np.where(fall > 0, start / np.maximum(fall, 1e-300), np.inf).min(-1)
    return np.where((start >= 0).all(-1), steps, 0.0)
