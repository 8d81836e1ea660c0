"""The colour-vision test and its result, as pages."""

from whitepoint.demo.vision.page import vision_page

__all__ = ["vision_page"]
