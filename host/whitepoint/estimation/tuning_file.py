"""The colour tables in a Raspberry Pi camera's tuning file."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.textio.text import FilePath, parse_json, read_text

NEWEST_VERSION = 2


@dataclass(frozen=True)
class Tuning:
    curve_k: Floats
    curve_rgb: Floats  # (n, 3): the camera's raw response to grey at each temperature, green = 1
    matrices_k: Floats
    matrices: Floats  # (m, 3, 3): from balanced camera RGB to linear sRGB


def read_tuning(source: FilePath | Mapping[str, Any]) -> Tuning:
    """Read a tuning file, or the dictionary that `Picamera2.load_tuning_file` returns."""
    name = "the tuning" if isinstance(source, Mapping) else str(source)
    document = source if isinstance(source, Mapping) else parse_json(read_text(source), source)
    try:
        return _tables(document)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{name} is damaged, or is not a Raspberry Pi tuning file: {error}") from None


def _tables(document: Mapping[str, Any]) -> Tuning:
    if (version := document.get("version", 1)) >= NEWEST_VERSION + 1:
        raise InputError(f"is version {version}; the newest that whitepoint reads is {NEWEST_VERSION}")
    blocks = {
        key: block
        for algorithm in document.get("algorithms", [document])  # version 1 has them at the top level
        for key, block in algorithm.items()
        if key.startswith("rpi.") and block.get("enabled", True)
    }
    awb = blocks.get("rpi.awb") or blocks.get("rpi.nn.awb") or {}
    if "ct_curve" not in awb or "rpi.ccm" not in blocks:
        raise InputError(
            "has no colour temperature curve or no colour matrices, as for NoIR and monochrome cameras; "
            "describe the camera by its sensitivities or a matrix"
        )
    curve_k, red, blue = np.array(awb["ct_curve"], float).reshape(-1, 3).T
    # The sensitivities scale the curve to this module, as automatic white balance does.
    curve_rgb = np.column_stack(
        [red / awb.get("sensitivity_r", 1), np.ones_like(red), blue / awb.get("sensitivity_b", 1)]
    )
    entries = blocks["rpi.ccm"]["ccms"]
    matrices_k = np.array([entry["ct"] for entry in entries], float)
    matrices = np.array([entry["ccm"] for entry in entries], float).reshape(len(entries), 3, 3)
    if not all(len(k) and (np.diff(k, prepend=0) > 0).all() for k in (curve_k, matrices_k)):
        raise ValueError("its temperatures do not rise")
    if not ((curve_rgb > 0).all() and (np.linalg.det(matrices) > 0).all()):
        raise ValueError("its curve or matrices describe no camera")
    return Tuning(curve_k, curve_rgb, matrices_k, matrices)
