"""Whole pictures through a look-up table, which is many times quicker than pixel by pixel."""

from PIL import Image, ImageChops, ImageFilter

from whitepoint.vision.profile import Profile
from whitepoint.vision.recolouring import View, encoded_table

_TABLE_SIZE = 52  # a node at every fifth code
_STRIP_PIXELS = 2_000_000  # keeps the working copies to some 30 MB, however large the picture


def apply_view(picture: Image.Image, profile: Profile, view: View, strength: float = 1.0) -> None:
    """Change an sRGB picture (mode RGB or RGBA) in place: recoloured for this person, or as they see it."""
    nodes = encoded_table(profile, view, _TABLE_SIZE, strength).astype("float32")
    table = ImageFilter.Color3DLUT(_TABLE_SIZE, nodes)
    rows = max(_STRIP_PIXELS // picture.width, 1)
    for top in range(0, picture.height, rows):
        strip = picture.crop((0, top, picture.width, min(top + rows, picture.height)))
        # Greys are left alone: interpolation mixes in coloured nodes, which could tint one by a code.
        red, green, blue = strip.split()[:3]
        chroma = ImageChops.lighter(ImageChops.difference(red, green), ImageChops.difference(green, blue))
        picture.paste(strip.filter(table), (0, top), mask=chroma.point([0] + [255] * 255, "1"))
