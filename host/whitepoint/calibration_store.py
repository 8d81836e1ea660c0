"""Each board's calibration, kept on this machine and applied whenever that board connects."""

import logging
import shutil
from datetime import datetime
from pathlib import Path
from urllib.parse import quote

from whitepoint.estimation.calibration import Calibration
from whitepoint.estimation.calibration_file import write_calibration
from whitepoint.locations import user_folder

_log = logging.getLogger("whitepoint")


def load(board_id: str, chip: str) -> Calibration | None:
    """The board's calibration. One that was made with another type of chip on it is dropped."""
    if not _path(board_id).exists():
        return None
    calibration = Calibration.load(_path(board_id))
    if calibration.chip != chip:
        kept = forget(board_id)
        _log.warning("The board now has another type of chip, so its calibration is dropped (see %s)", kept)
        return None
    return calibration


def save(board_id: str, calibration: Calibration) -> Path:
    path = _path(board_id)
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():
        shutil.copy2(path, _aside(path))
    write_calibration(path, calibration, force=True)
    return path


def forget(board_id: str) -> Path | None:
    """Stop applying the board's calibration. It is set aside, not deleted."""
    path = _path(board_id)
    return path.rename(_aside(path)) if path.exists() else None


def _aside(path: Path) -> Path:
    return path.with_name(f"{path.stem}.until-{datetime.now():%Y%m%d-%H%M%S-%f}.json")


def _path(board_id: str) -> Path:
    return user_folder("calibrations") / f"{quote(board_id, safe='')}.json"
