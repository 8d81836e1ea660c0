"""Whole pictures through a look-up table, which is many times quicker than pixel by pixel."""

from PIL import Image, ImageChops, ImageFilter

from whitepoint.vision.profile import Profile
from whitepoint.vision.recolouring import View, encoded_table

_TABLE_SIZE = 52  # a node at every fifth code


def show_picture(picture: Image.Image, profile: Profile, view: View, strength: float = 1.0) -> Image.Image:
    """An sRGB picture in mode RGB or RGBA, recoloured for this person or as they see it."""
    table = encoded_table(profile, view, _TABLE_SIZE, strength).astype("float32")
    shown = picture.filter(ImageFilter.Color3DLUT(_TABLE_SIZE, table))
    # Interpolation mixes in coloured nodes, which could tint a grey by a code.
    red, green, blue = picture.split()[:3]
    chroma = ImageChops.lighter(ImageChops.difference(red, green), ImageChops.difference(green, blue))
    shown.paste(picture, mask=chroma.point([255] + [0] * 255))
    return shown
