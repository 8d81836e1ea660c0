"""Pictures for a person, and pictures as that person sees them. Pixel by pixel, after white balance."""

from typing import Literal, NamedTuple

import numpy as np

from whitepoint.spectra.srgb import decode_srgb, encode_srgb
from whitepoint.vision.colours import D65, RGB_TO_XYZ, XYZ_TO_RGB, xy_to_xyz
from whitepoint.vision.profile import Profile

View = Literal["recolour", "simulate"]
_LUMINANCE = RGB_TO_XYZ[1]


class _Recipe(NamedTuple):
    lost: np.ndarray  # the opponent signal, as weights of linear R, G and B
    kept: np.ndarray  # the primary that is still told from grey
    level: np.ndarray  # what that signal is divided by, to give a contrast
    to_lightness: float  # the change in log luminance for each unit of that contrast
    to_kept: float  # the same for the kept primary


# Weights that leave few pairs confused for a small change in CIEDE2000, as benchmarks/vision.py scores it.
_RECIPES = {
    # Greens grow lighter and bluer, reds darker and yellower.
    "red-green": _Recipe(
        np.array([-1, 1, 0]), np.array([0, 0, 1]), 1.7 * _LUMINANCE + [0.15, 0.15, 0], 0.4, 0.55
    ),
    # Blues grow darker and redder, yellows lighter and greener.
    "blue-yellow": _Recipe(
        np.array([0, -1, 1]), np.array([1, 0, 0]), 0.8 * _LUMINANCE + [0, 0.6, 0.6], -0.4, 0.7
    ),
}


def _missing(profile: Profile, lost: np.ndarray) -> np.ndarray:
    """The change of linear RGB that runs along every confusion line, per unit of the lost signal."""
    east, north = profile.copunctal_direction
    # Homogeneous coordinates, which hold a point at infinity too.
    towards_point = XYZ_TO_RGB @ (profile.convergence * xy_to_xyz(D65) + [east, north, -east - north])
    return towards_point / (towards_point @ lost)


def recolour(linear_rgb: np.ndarray, profile: Profile, strength: float = 1.0) -> np.ndarray:
    """Repeat the contrast that this person misses in lightness and on their good axis. Greys stay.

    Takes and returns linear sRGB (..., 3) from 0 to 1. `strength` scales the added contrast.
    """
    if not (profile.weak_axis and profile.severity):
        return linear_rgb
    recipe = _RECIPES[profile.weak_axis]
    rgb = np.clip(linear_rgb, 0, 1)
    own_luminance = _LUMINANCE - recipe.lost * (_missing(profile, recipe.lost) @ _LUMINANCE)
    contrast = strength * profile.severity * (rgb @ recipe.lost) / (rgb @ recipe.level + 0.003)
    contrast = np.clip(contrast, -3, 3)

    tint = np.expm1(recipe.to_kept * contrast) * (rgb @ (recipe.kept + 0.3 * _LUMINANCE))
    tinted = np.maximum(rgb + tint[..., None] * recipe.kept, 0)
    before, after = (np.maximum(each @ own_luminance, 0.2 * each @ _LUMINANCE) for each in (rgb, tinted))
    gain = np.exp(recipe.to_lightness * contrast)
    wanted = before * gain / (1 + before**4 * np.maximum(gain - 1, 0))  # eases off towards white
    shifted = tinted * (wanted / (after + 1e-12))[..., None]

    # What is too bright for the display gives up saturation, and keeps its lightness.
    grey = np.minimum(wanted, 1)[..., None]
    headroom = (1 - grey) / np.maximum(shifted.max(-1, keepdims=True) - grey, 1e-12)
    return np.clip(grey + (shifted - grey) * np.minimum(headroom, 1), 0, 1)


def simulate(linear_rgb: np.ndarray, profile: Profile) -> np.ndarray:
    """Slide each colour along its confusion line, as far as this person would not notice.

    Takes and returns linear sRGB (..., 3) from 0 to 1.
    """
    if not (profile.weak_axis and profile.severity):
        return linear_rgb
    lost = _RECIPES[profile.weak_axis].lost
    unseen = profile.severity * (linear_rgb @ lost)[..., None] * _missing(profile, lost)
    return np.clip(linear_rgb - unseen, 0, 1)


def encoded_table(profile: Profile, view: View, size: int, strength: float = 1.0) -> np.ndarray:
    """A 3D look-up table from encoded sRGB to encoded sRGB, 0 to 1, indexed [blue, green, red]."""
    levels = decode_srgb(np.linspace(0, 1, size))
    rgb = np.stack(np.meshgrid(levels, levels, levels, indexing="ij")[::-1], axis=-1)
    return encode_srgb(simulate(rgb, profile) if view == "simulate" else recolour(rgb, profile, strength))


def lookup_table(profile: Profile, view: View, size: int = 33) -> np.ndarray:
    """The view "recolour" or "simulate" as a 3D texture of 8-bit sRGB, indexed [blue, green, red]."""
    return np.rint(255 * encoded_table(profile, view, size)).astype(np.uint8)
