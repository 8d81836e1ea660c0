"""Tell a camera's XYZ-to-raw matrix from a colour space's, and from the matrices mistaken for it."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.standard_tables import standard_table

# XYZ of the whites that RGB working spaces take to R = G = B: D65, D50, ACES and DCI.
_STANDARD_WHITES = np.array(
    [[0.9505, 1, 1.0891], [0.9642, 1, 0.8251], [0.9526, 1, 1.0088], [0.8946, 1, 0.9544]]
)
_ROUNDING = 0.003  # relative; covers a matrix printed to three decimals
# Mean and standard deviation, over real cameras, of what `_distance` looks at.
_USUAL, _SPREAD = np.array(
    [
        (-0.81, 0.19),  # log R/G in daylight
        (-0.32, 0.16),  # log B/G
        (0.23, 0.1),  # the share of the red channel's white that comes from sRGB's green
        (0.12, 0.04),  # red from blue
        (0.07, 0.04),  # green from red
        (0.2, 0.04),  # green from blue
        (0.02, 0.03),  # blue from red
        (0.22, 0.04),  # blue from green
    ]
).T
# In standard deviations. The 614 Bayer and X-Trans matrices of darktable 4.2 lie within 11, and none is
# as much as 0.5 nearer when transposed.
_FURTHEST, _CLEARLY_NEARER = 12, 0.5


def is_colour_space(matrix: Floats) -> bool:
    """Whether the matrix defines a colorimetric space, such as sRGB or XYZ itself, and so is exact."""
    diagonal = np.diag(matrix)
    is_scaled_xyz = (diagonal > 0).all() and (matrix == np.diag(diagonal)).all()
    return bool(is_scaled_xyz) or any(map(_is_neutral, _STANDARD_WHITES @ matrix.T))


def is_like_a_camera(matrix: Floats) -> bool:
    return not is_colour_space(matrix) and _distance(matrix) < _FURTHEST


def check_matrix(matrix: Floats, name: str) -> None:
    """Refuse what is not a matrix from XYZ to a camera or a colour space, and say what it is instead."""
    if matrix.shape != (3, 3) or not np.isfinite(matrix).all() or np.linalg.matrix_rank(matrix) < 3:
        raise InputError(f"{name} is no camera's matrix: it needs three independent rows of three numbers")
    if is_colour_space(matrix):
        return
    if _is_neutral(matrix.sum(1), 0.015):  # these are often printed to two decimals
        raise InputError(
            f"{name} looks like a colour-correction matrix, as its rows have one sum, and that says nothing "
            "of white; give the matrix from XYZ to the camera, a raw file or a tuning file"
        )
    inverse = np.linalg.inv(matrix)
    mistakes = {
        "looks transposed; give it with one row for each of R, G and B": matrix.T,
        "looks like a matrix from the camera to XYZ; give its inverse": inverse,
        "looks like a transposed matrix from the camera to XYZ; transpose it and give its inverse": inverse.T,
    }
    distances = {what: 0 if is_colour_space(each) else _distance(each) for what, each in mistakes.items()}
    what, nearest = min(distances.items(), key=lambda item: item[1])
    if nearest < min(_distance(matrix) - _CLEARLY_NEARER, _FURTHEST):
        raise InputError(f"{name} {what}")
    if not is_like_a_camera(matrix):
        raise InputError(
            f"{name} is no camera's matrix from XYZ to raw R, G and B; check its order and signs"
        )


def _is_neutral(rgb: Floats, tolerance: float = _ROUNDING) -> bool:
    return bool(np.ptp(rgb) < tolerance * rgb.min())


def _distance(matrix: Floats) -> float:
    """The standardised Euclidean distance from the usual camera."""
    from_srgb = matrix @ np.linalg.inv(standard_table("xyz_to_srgb"))
    white = from_srgb.sum(1)
    if not (white > 0).all():
        return np.inf
    crosstalk = (from_srgb / white[:, None])[~np.eye(3, dtype=bool)]
    return float(np.linalg.norm((np.append(np.log(white[::2] / white[1]), crosstalk) - _USUAL) / _SPREAD))
