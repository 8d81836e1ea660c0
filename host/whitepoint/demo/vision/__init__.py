"""The colour-vision test and its result, as pages."""

from whitepoint.demo.vision.page import front_door, vision_page

__all__ = ["front_door", "vision_page"]
