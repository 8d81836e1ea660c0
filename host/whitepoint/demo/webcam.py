"""Finds the cast in a webcam's frames, whatever balance the webcam has applied.

The webcam is taken to be a typical camera with unknown channel gains, followed by its daylight colour matrix.
A sensor that faces the scene knows the scene's mean colour before any gains, and the frame shows it after
them. Their ratio is the gains, and with the light's white point they give the colour of grey in the frame.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.demo.camera import LUMINANCE, camera_white, daylight_matrix, daylight_white
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TYPICAL_CAMERA
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import from_picture
from whitepoint.integrations.frame_cast import arriving_light
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import light_spectrum

_DARKEST = 0.003  # mean luminance; about 10 of 255, below which rounding decides the colour
_CLIPPED = 0.97  # linear; about 252 of 255
# Scene mode's answers for one lamp differ by up to about this as the view changes.
_SAME_LIGHT_DEG = 6.0
# Cameras balance for lamps, whose white points keep √(red × blue) ÷ green within 25% of daylight's.
# Gains further out than this factor mean that the sensor sees another scene than the webcam does.
_MOST_GREEN_GAIN = 1.6
# The gains are a few degrees out, which misleads the picture model, so it looks again with its own answer.
# In the studio's scenes that leaves 2.4° in place of 3.2°; a third look forgets the sensor in close-ups.
_LOOKS = 2


@dataclass(frozen=True)
class Grey:
    """Something that the user clicked."""

    rgb: Floats  # linear sRGB, as the frame showed it
    white: Floats | None  # the light's white point then
    follows: bool  # neither the webcam's balance nor the way of estimating can have changed since


@dataclass(frozen=True)
class Frame:
    pixels: Floats  # a thumbnail in linear sRGB, (height, width, 3)
    locked_k: float | None = None  # the colour temperature to which the page has set the webcam
    grey: Grey | None = None

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Frame":
        """From what the page sends."""
        try:
            pixels = np.array(fields["pixels"], float).reshape(-1, fields["width"], 3).clip(0, 1)
            locked_k, grey = fields.get("locked_k") and float(fields["locked_k"]), fields.get("grey")
            if grey:
                white = _colour(grey["white"]) if grey.get("white") else None
                grey = Grey(_colour(grey["rgb"]), white, bool(grey.get("follows")))
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            raise InputError("send a thumbnail's width and pixels") from error
        return cls(pixels, locked_k, grey or None)


@dataclass(frozen=True)
class Cast:
    basis: str  # what it was found from: "grey", "sensor", "picture", "both" or "none"
    balanced_grey: Floats | None = None  # grey's colour before the webcam's colour matrix
    obstacle: str = ""  # why the sensor, or everything, was of no use; the page has words for each

    def correction(self) -> Floats | None:
        """The matrix, in linear sRGB, that makes that grey neutral and leaves it as bright."""
        if self.balanced_grey is None:
            return None
        matrix = daylight_matrix()
        luminance = LUMINANCE @ matrix @ self.balanced_grey
        return matrix * luminance / self.balanced_grey @ np.linalg.inv(matrix)


def find_cast(frame: Frame, light: Light | None, estimator: Estimator, use: str) -> Cast:
    """By the best means at hand. `light` is the sensor's, and `use` is "sensor", "picture" or "both"."""
    if frame.grey and (cast := _from_grey(frame.grey, light)):
        return cast
    if not frame.pixels.mean((0, 1)) @ LUMINANCE > _DARKEST:
        return Cast("none", obstacle="dark")
    balanced = _before_matrix(frame.pixels)
    usable = balanced * (frame.pixels.max(-1, keepdims=True) < _CLIPPED)
    gains, obstacle = None, "" if use == "picture" else "no_reading"
    if light and use != "picture":
        gains, obstacle = _gains(balanced, frame.locked_k, light, estimator)
    if light and gains is not None:
        cast = Cast("sensor", gains * _white(light))
        for _ in range(_LOOKS if use == "both" else 0):
            joined = light.with_picture(usable / gains, TYPICAL_CAMERA)
            if joined.spectrum is not light.spectrum:  # else the picture was left out
                cast = Cast("both", gains * _white(joined))
                gains = gains * _white(joined) / _white(light)
        return cast
    if use != "sensor" and (alone := from_picture(usable * daylight_white(), TYPICAL_CAMERA)).xy:
        return Cast("picture", _white(alone) / daylight_white(), obstacle)
    return Cast("none", obstacle=obstacle or "featureless")


def _from_grey(grey: Grey, light: Light | None) -> Cast | None:
    """None once the light has changed, if the webcam may have followed it."""
    balanced = _before_matrix(grey.rgb)
    if light is None or grey.white is None:
        return Cast("grey", balanced)
    if grey.follows:
        return Cast("grey", balanced * _white(light) / grey.white)
    return Cast("grey", balanced) if angle_deg(_white(light), grey.white) < _SAME_LIGHT_DEG else None


def _gains(
    balanced: Floats, locked_k: float | None, light: Light, estimator: Estimator
) -> tuple[Floats | None, str]:
    """The webcam's channel gains, or why they cannot be known."""
    if light.mode == "scene" and light.reading:
        if (arriving := arriving_light(light, estimator)) is None:
            return None, "no_reading"
        gains = balanced.mean((0, 1)) / _white(arriving)
        red, green, blue = gains * daylight_white()
        plausible = 1 / _MOST_GREEN_GAIN < green / np.sqrt(red * blue) < _MOST_GREEN_GAIN
        return (gains, "") if plausible else (None, "other_scene")
    if locked_k:
        return 1 / camera_white(light_spectrum(f"blackbody:{locked_k:.0f}")[VISIBLE]), ""
    return None, "incident"


def _before_matrix(srgb: Floats) -> Floats:
    return (srgb @ np.linalg.inv(daylight_matrix()).T).clip(1e-6)


def _white(light: Light) -> Floats:
    return np.array(light.white_point(TYPICAL_CAMERA))


def _colour(values: Any) -> Floats:
    colour = np.array(values, float).reshape(3)
    if not ((colour > 0) & np.isfinite(colour)).all():
        raise ValueError(values)
    return colour
