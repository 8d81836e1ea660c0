"""Calibration files: JSON, described in docs/calibration.md."""

import json
from typing import Any

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.calibration import CERTAINTIES, Calibration, Leakage
from whitepoint.textio.output import terminal_text, write_text
from whitepoint.textio.text import FilePath, check_version, parse_json, read_text

FORMAT, VERSION = "whitepoint-calibration", 2


def write_calibration(path: FilePath, calibration: Calibration, force: bool = False) -> None:
    write_text(path, calibration_text(calibration, indent=2) + "\n", force)


def read_calibration(path: FilePath) -> Calibration:
    return parse_calibration(read_text(path, limit_mb=1), path)


def calibration_text(calibration: Calibration, indent: int | None = None) -> str:
    channels = zip(calibration.channels, calibration.gains, calibration.shifts_nm, strict=True)
    document = {
        "format": FORMAT,
        "version": VERSION,
        "sensor": calibration.chip,
        "created": calibration.created,
        "references": calibration.references,
        "diffuser": calibration.diffuser,
        "misfit": calibration.misfit,
        "stray": calibration.stray,
        "certainty": dict(zip(CERTAINTIES, calibration.certainty, strict=True)),
        "channels": [{"name": name, "gain": gain, "shift_nm": shift} for name, gain, shift in channels],
        "level_calibrated": calibration.level_calibrated,
    }
    if leakage := calibration.leakage:
        document["leakage"] = leakage._asdict() | {"factors": leakage.factors.tolist()}
    return json.dumps(document, indent=indent)


def parse_calibration(text: str, path: FilePath) -> Calibration:
    document = parse_json(text, path)
    if document.get("format") != FORMAT:
        raise InputError(f"{path} is not a calibration; `whitepoint calibrate` makes one")
    check_version(document.get("version"), VERSION, path, "calibration")
    try:
        channels = document["channels"]
        gains = np.array([_within(channel["gain"], 1e-4, 1e4) for channel in channels])
        # Version 1 does not say whether a meter set the level, but only that moves all gains far from 1.
        level_calibrated = document.get("level_calibrated", abs(np.median(np.log(gains))) > 0.25)
        return Calibration(
            chip=terminal_text(document["sensor"]),
            channels=tuple(terminal_text(channel["name"]) for channel in channels),
            gains=gains,
            shifts_nm=np.array([_within(channel["shift_nm"], -20, 20) for channel in channels]),
            stray=_within(document["stray"], 0, 1),
            certainty=np.array([_within(document["certainty"][name], 0, 1) for name in CERTAINTIES]),
            references=tuple(map(terminal_text, document["references"])),
            misfit=float(document["misfit"]),
            diffuser=terminal_text(document["diffuser"]),
            created=terminal_text(document["created"]),
            name=str(path),
            leakage=_leakage(document["leakage"], len(channels)) if "leakage" in document else None,
            level_calibrated=bool(level_calibrated),
        )
    except (KeyError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise InputError(f"{path} is a damaged calibration ({cause}); calibrate again") from None


def _leakage(fields: dict[str, Any], channel_count: int) -> Leakage:
    if len(fields["factors"]) != channel_count:
        raise ValueError("it needs one leakage factor for each channel")
    return Leakage(
        np.array([_within(factor, 0.01, 100) for factor in fields["factors"]]),
        _within(fields["far_infrared"], 0.01, 100),
        _within(fields["visible"], 0, 1),
        _within(fields["tilt"], -2, 2),
        _within(fields["typical"], 0, 1),
    )


def _within(value: Any, low: float, high: float) -> float:
    if not low <= float(value) <= high:
        raise ValueError(f"{value} is not between {low:g} and {high:g}")
    return float(value)
