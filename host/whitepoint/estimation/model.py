"""An ONNX model and the tables in its metadata. models/README.md describes the format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from whitepoint.arrays import Floats
from whitepoint.errors import InputError

FORMAT_VERSION = 1
LARGEST_FILE_BYTES = 50_000_000
# Columns of the `summary` output.
XYZ = slice(0, 3)
BOUND_DEG, LUX, NOVELTY = 3, 4, 5
_OUTPUTS = ["spectrum", "summary"]
_BATCH_ROWS = 512  # keeps every layer in the processor's cache


@dataclass(frozen=True)
class Model:
    session: onnxruntime.InferenceSession
    sensor: str
    mode: str
    channels: tuple[str, ...]
    recipe: dict[str, Any]
    tables: dict[str, Floats]

    @classmethod
    def load(cls, path: Path) -> "Model":
        if path.stat().st_size > LARGEST_FILE_BYTES:
            raise InputError(
                f"{path}: larger than {LARGEST_FILE_BYTES // 10**6} MB, so not a whitepoint model"
            )
        return cls.from_bytes(path.read_bytes(), str(path))

    @classmethod
    def from_bytes(cls, content: bytes, name: str = "the model") -> "Model":
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # idle threads spin, which a stream pays for
        options.log_severity_level = 4
        # Turns the int8 weights into floats once, at load.
        options.add_session_config_entry("session.disable_quant_qdq", "1")
        damaged = InputError(f"{name}: damaged, or not a whitepoint model; `whitepoint train` builds one")
        try:
            session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
            metadata = session.get_modelmeta().custom_metadata_map
            version = int(metadata["format_version"])
        except Exception as error:  # onnxruntime's errors share no other base
            raise damaged from error
        if version > FORMAT_VERSION:
            raise InputError(
                f"{name}: model format {version} is newer than this whitepoint; upgrade whitepoint"
            )
        try:
            return cls(
                session,
                metadata["sensor"],
                metadata["mode"],
                tuple(json.loads(metadata["channels"])),
                json.loads(metadata["recipe"]),
                {key: np.array(table, float) for key, table in json.loads(metadata["tables"]).items()},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged from error

    def run(self, basic_counts: Floats, unit: Floats, conditions: Floats) -> list[Floats]:
        """`spectrum` and `summary` for float32 rows. `unit` is one row for all."""
        if len(basic_counts) <= _BATCH_ROWS:
            return self.session.run(
                _OUTPUTS, {"basic_counts": basic_counts, "unit": unit, "conditions": conditions}
            )
        parts = [slice(start, start + _BATCH_ROWS) for start in range(0, len(basic_counts), _BATCH_ROWS)]
        results = [self.run(basic_counts[part], unit, conditions[part]) for part in parts]
        return [np.concatenate(output) for output in zip(*results, strict=True)]


def conditions_of(rows: int, mean_counts: Floats | float, views: Floats | float) -> Floats:
    """The `conditions` input: how noisy each reading is, and how many views of the scene it averages."""
    conditions = np.empty((rows, 2), np.float32)
    conditions[:, 0] = 10 / mean_counts**0.5
    conditions[:, 1] = 2 - 2 / views
    return conditions
