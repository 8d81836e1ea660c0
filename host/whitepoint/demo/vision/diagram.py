"""The geometry of the result's chromaticity diagram, in CIE xy."""

import base64
import io
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from whitepoint.spectra.observer import observer
from whitepoint.spectra.srgb import encode_srgb
from whitepoint.vision.colours import D65, REFERENCES, direction_at, hex_colours, slider_reach, xy_to_rgb
from whitepoint.vision.eye import Ellipse, confusion_directions
from whitepoint.vision.profile import Profile

VIEW_LOW, VIEW_SIZE = np.array([-0.06, -0.09]), 0.96
_FARTHEST_SHOWN = 4.0
_LONGEST_DRAWN = 0.2


def diagram(profile: Profile) -> dict[str, Any]:
    ellipses, point = profile.eye.ellipses(REFERENCES), profile.copunctal_xy
    longest = max(ellipse.major for ellipse in ellipses)
    magnification = next((factor for factor in (10, 5, 3, 2) if factor * longest < 0.075), 1)
    if point is not None and np.linalg.norm(point - D65) > _FARTHEST_SHOWN:
        point = None
    away = confusion_directions(profile.eye.parameters, REFERENCES)
    away *= -np.sign(away @ profile.copunctal_direction)[:, None]
    ends = REFERENCES - 9 * away if point is None else np.tile(point, (len(REFERENCES), 1))
    return {
        "locus": " ".join(f"{x:.4f},{y:.4f}" for x, y in _locus()),
        "colours": _colours(),
        "view": _view_box(VIEW_LOW, VIEW_SIZE),
        "magnification": magnification,
        "ellipses": [
            ellipse._replace(
                major=min(ellipse.major * magnification, _LONGEST_DRAWN), minor=ellipse.minor * magnification
            )
            for ellipse in ellipses
        ],
        "lines": np.hstack([REFERENCES + 0.45 * away, ends]).round(4).tolist(),
        "point": None if point is None else point.tolist(),
        "overview": _overview(point),
        "lookalikes": [_lookalikes(ellipse) for ellipse in ellipses],
    }


def _view_box(low: np.ndarray, size: float) -> str:
    return f"{low[0]:.3f} {-low[1] - size:.3f} {size:.3f} {size:.3f}"  # SVG's y runs downwards


def _overview(point: np.ndarray | None) -> dict[str, Any] | None:
    """A wider view for an inset, when the point lies off the diagram."""
    if point is None or (np.abs(point - VIEW_LOW - VIEW_SIZE / 2) < VIEW_SIZE / 2 - 0.02).all():
        return None
    low, high = np.minimum(point, 0), np.maximum(point, 0.85)
    size = 1.2 * float((high - low).max())
    return {"view": _view_box((low + high - size) / 2, size), "size": size}


def _lookalikes(ellipse: Ellipse) -> list[str]:
    """Colours along the major axis, out to where they would first be told from the middle one."""
    centre, direction = np.array(ellipse.centre_xy), direction_at(np.radians(ellipse.angle_deg))
    reach = min(ellipse.major, slider_reach(centre, np.array([direction, -direction])).min())
    rgb = np.clip(xy_to_rgb(centre + np.linspace(-reach, reach, 5)[:, None] * direction), 0, 1)
    return hex_colours(rgb)


@cache
def _locus() -> np.ndarray:
    return (observer()[:2] / observer().sum(0)).T


@cache
def _colours() -> str:
    """A small picture of the unit square of xy as a data URL, with y rising down its rows."""
    levels = (np.arange(96) + 0.5) / 96
    rgb = np.maximum(xy_to_rgb(np.stack(np.meshgrid(levels, levels), axis=-1)), 0)
    pastel = 0.15 + 0.75 * rgb / rgb.max(-1, keepdims=True)
    file = io.BytesIO()
    Image.fromarray((255 * encode_srgb(pastel)).astype(np.uint8)).save(file, "PNG")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
