"""An ONNX model and the tables in its metadata. docs/train-my-own.md describes the format."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnxruntime

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS
from whitepoint.errors import InputError
from whitepoint.spectra.tolerances import Design

FORMAT_VERSION = 2
LARGEST_FILE_BYTES = 50_000_000
_BATCH_ROWS = 512  # keeps every layer in the processor's cache


class Outputs(NamedTuple):
    """A model's answer, with a row for each reading."""

    spectrum: Floats  # (n, 81), scaled so that Y = 1
    bound_deg: Floats
    lux: Floats
    novelty: Floats  # from 1 up, the reading is unlike the training data
    visible_share: Floats  # of the light's power; the rest is infrared
    temperature_bounds: Floats | None  # on mireds and Duv; version 2 has them
    quality: Floats | None  # see quality.COLUMNS; incident models of version 2 have it


@dataclass(frozen=True)
class Model:
    session: onnxruntime.InferenceSession
    version: int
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
        damaged = InputError(f"{name}: damaged, or not a whitepoint model; `whitepoint train` builds one")
        try:
            session = open_session(content)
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
                version,
                metadata["sensor"],
                metadata["mode"],
                tuple(json.loads(metadata["channels"])),
                json.loads(metadata["recipe"]),
                {key: np.array(table, float) for key, table in json.loads(metadata["tables"]).items()},
            )
        except (KeyError, TypeError, ValueError) as error:
            raise damaged from error

    @property
    def design(self) -> Design:
        """The sensor that this model was trained for."""
        if self.sensor in CHIPS and set(self.channels) <= set(
            (whole := Design.of_chip(self.sensor)).channels
        ):
            return whole.without(tuple(set(whole.channels) - set(self.channels)))
        return Design.of_responses(
            self.sensor, dict(zip(self.channels, self.tables["response"], strict=True))
        )

    @property
    def unit_input_size(self) -> int:
        return self.session.get_inputs()[1].shape[1]

    def run(self, basic_counts: Floats, unit: Floats, conditions: Floats) -> Outputs:
        """For float32 rows. `unit` is one row for all."""
        parts = [
            self.session.run(
                None, {"basic_counts": basic_counts[rows], "unit": unit, "conditions": conditions[rows]}
            )
            for rows in (slice(at, at + _BATCH_ROWS) for at in range(0, len(basic_counts) or 1, _BATCH_ROWS))
        ]
        spectrum, summary, *quality = (
            parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        )
        # Columns 0 to 2 are XYZ, for those who run the model without this package.
        return Outputs(
            spectrum,
            bound_deg=summary[:, 3],
            lux=summary[:, 4],
            novelty=summary[:, 5],
            visible_share=summary[:, 6] if self.version > 1 else np.ones(len(summary)),
            temperature_bounds=summary[:, 7:9] if self.version > 1 else None,
            quality=quality[0] if quality else None,
        )


def open_session(content: bytes) -> onnxruntime.InferenceSession:
    """A quiet, single-threaded session for a network with int8 weights."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # idle threads spin, which a stream pays for
    options.log_severity_level = 4
    options.add_session_config_entry("session.disable_quant_qdq", "1")  # dequantise once, at load
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def conditions_of(rows: int, mean_counts: Floats | float, views: Floats | float) -> Floats:
    """The `conditions` input: how noisy each reading is, and how many views of the scene it averages."""
    conditions = np.empty((rows, 2), np.float32)
    conditions[:, 0] = 10 / mean_counts**0.5
    conditions[:, 1] = 2 - 2 / views
    return conditions
