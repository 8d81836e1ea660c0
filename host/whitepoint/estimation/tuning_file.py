"""The colour tables in a Raspberry Pi camera's tuning file."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.camera_curves import fit_curves, matrix_responses
from whitepoint.spectra.adaptation import D65_XY, adaptation
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.standard_tables import standard_table
from whitepoint.textio.text import FilePath, read_text

NEWEST_VERSION = 2
# The relative standard deviation of a curve's points: they come from real lamps, not from blackbodies.
# A tighter fit would need negative sensitivities.
_CURVE_NOISE = 0.003


@dataclass(frozen=True)
class Tuning:
    """libcamera's `rpi.awb` curve and `rpi.ccm` matrices."""

    curve_k: Floats
    curve_rgb: Floats  # (n, 3): the camera's raw response to grey at each temperature, green = 1
    matrices_k: Floats
    matrices: Floats  # (m, 3, 3): from balanced camera RGB to linear sRGB

    def grey_at(self, temperature_k: float) -> Floats:
        return _blend(temperature_k, self.curve_k, self.curve_rgb)

    def camera(self, name: str) -> Camera:
        """Typical curves, bent to agree with the tuning at each temperature of its curve."""
        evidence = []
        for temperature_k in self.curve_k[::-1]:
            light = blackbody(temperature_k)[VISIBLE]
            xyz = observer() @ light
            xyz_to_srgb = standard_table("xyz_to_srgb") @ adaptation(xyz[:2] / xyz.sum(), D65_XY)
            to_balanced = np.linalg.solve(_blend(temperature_k, self.matrices_k, self.matrices), xyz_to_srgb)
            to_raw = (self.grey_at(temperature_k) / (to_balanced @ xyz))[:, None] * to_balanced
            evidence.append(matrix_responses(to_raw, light, _CURVE_NOISE))
        return Camera(name, fit_curves(evidence))


def is_tuning(text: str) -> bool:
    return bool(re.search(r'"rpi\.[\w.]+"\s*:', text))


def read_tuning(source: FilePath | Mapping[str, Any]) -> Tuning:
    """Read a tuning file, or the dictionary that `Picamera2.load_tuning_file` returns."""
    name = "the tuning" if isinstance(source, Mapping) else str(source)
    text = "" if isinstance(source, Mapping) else read_text(source)
    try:
        return _tables(source if isinstance(source, Mapping) else _parse(text))
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{name} is damaged, or is not a Raspberry Pi tuning file: {error}") from None


def _parse(text: str) -> Any:
    """libcamera takes trailing commas and comments, and some stock files have them. json5 takes seconds."""
    try:
        return json.loads(text)
    except ValueError:
        import json5

        return json5.loads(text)


def _blend(temperature_k: float, temperatures_k: Floats, entries: Floats) -> Floats:
    """Linear in kelvin and held beyond the ends, as in libcamera."""
    return np.apply_along_axis(lambda column: np.interp(temperature_k, temperatures_k, column), 0, entries)


def _tables(document: Mapping[str, Any]) -> Tuning:
    if (version := float(document.get("version", 1))) >= NEWEST_VERSION + 1:
        raise InputError(f"is version {version:g}; the newest that whitepoint reads is {NEWEST_VERSION}")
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
    if not all(np.isfinite(table).all() for table in (curve_k, curve_rgb, matrices_k, matrices)):
        raise ValueError("its curve or matrices hold something that is not a number")
    if not all(len(k) and (np.diff(k, prepend=0) > 0).all() for k in (curve_k, matrices_k)):
        raise ValueError("its temperatures do not rise")
    if not ((curve_rgb > 0).all() and (np.linalg.det(matrices) > 0).all()):
        raise ValueError("its curve or matrices describe no camera")
    return Tuning(curve_k, curve_rgb, matrices_k, matrices)
