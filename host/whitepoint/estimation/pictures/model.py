"""The picture model's file, and what its outputs mean."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.model import open_session
from whitepoint.estimation.pictures.features import model_inputs
from whitepoint.locations import MODELS

FORMAT_VERSION = 1
FILE_NAME = "picture.onnx"
OUTPUTS = 4  # the correction (two), the log of the bound, and the log odds of a mismatch
PASSES = 2
NO_SENSOR_DEG = 8.0  # stands for the bound of the grey-world estimate from which a picture alone starts


class Answer(NamedTuple):
    correction: Floats  # to the first estimate's log chroma
    bound_deg: Floats
    mismatch_log_odds: Floats


def reach_deg(bounds_deg: Floats) -> Floats:
    """The unit of the correction and its bound. It vanishes with the first estimate's own bound."""
    return 4 * bounds_deg / np.hypot(bounds_deg, 4)


def answer_of(outputs: Floats, bounds_deg: Floats) -> Answer:
    reach = reach_deg(bounds_deg)
    return Answer(np.radians(reach)[:, None] * outputs[:, :2], reach * np.exp(outputs[:, 2]), outputs[:, 3])


def run_passes(
    network: Callable[[Floats, Floats], Floats],
    pixels: Floats,
    figures: Floats,
    white: Floats,
    lights: Floats,
    bounds_deg: Floats,
) -> list[Floats]:
    """The outputs after each pass, which balances the picture by the answer so far and corrects that.

    `white` is the first estimate's log chroma in the described picture; `lights` is from `describe_light`.
    """
    unit, results = np.radians(reach_deg(bounds_deg))[:, None], []
    so_far: Floats = np.zeros((len(pixels), 2))
    for done in range(PASSES):
        rest = np.hstack([lights, so_far, np.full((len(pixels), 1), done)])
        outputs = network(*model_inputs(pixels[..., done::PASSES], figures, white + unit * so_far, rest))
        outputs[:, :2] += so_far
        so_far = outputs[:, :2]
        results.append(outputs)
    return results


@dataclass(frozen=True)
class PictureModel:
    session: onnxruntime.InferenceSession
    recipe: dict[str, Any]

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the picture model") -> "PictureModel":
        try:
            session = open_session(content)
            metadata = session.get_modelmeta().custom_metadata_map
            version, recipe = int(metadata["picture_format_version"]), json.loads(metadata["recipe"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise InputError(f"{name}: damaged, or not a picture model") from error
        if version > FORMAT_VERSION:
            raise InputError(f"{name}: picture model format {version} is newer than this whitepoint")
        return cls(session, recipe)

    def run(self, pixels: Floats, context: Floats) -> Floats:
        return self.session.run(None, {"pixels": pixels, "context": context})[0]


def picture_model() -> PictureModel:
    """The shipped model, or the file that the environment variable WHITEPOINT_PICTURE_MODEL names."""
    return _load(os.environ.get("WHITEPOINT_PICTURE_MODEL", ""))


@cache
def _load(chosen: str) -> PictureModel:
    path = Path(chosen) if chosen else MODELS / FILE_NAME
    if not path.is_file():
        raise InputError(f"there is no picture model at {path}")
    return PictureModel.from_bytes(path.read_bytes(), str(path))
