"""Copies of a board's files on the host: one ordinary zip file for each time something is replaced."""

import os
import zipfile
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from whitepoint.errors import InputError
from whitepoint.locations import user_folder

# Until its files are back on the board, the backup made before an erase says so in its name.
# That is how a run finishes the job of one that was interrupted.
_UNRESTORED = "-unrestored"


def new_backup_path(board_id: str, ending: str) -> Path:
    folder = user_folder("backups")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # boards often hold Wi-Fi passwords
    return folder / f"{board_id}-{datetime.now():%Y%m%d-%H%M%S-%f}{ending}"


def save(board_id: str, files: dict[str, bytes], *, restore_later: bool = False) -> Path:
    path = new_backup_path(board_id, f"{_UNRESTORED if restore_later else ''}.zip")
    partial = path.with_suffix(".partial")
    with partial.open("xb") as stream:
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        stream.flush()
        os.fsync(stream.fileno())
    return partial.rename(path)


def unrestored(board_id: str) -> Iterator[tuple[Path, dict[str, bytes]]]:
    """Each backup of this board that still has to be put back, newest first, with its files."""
    for path in sorted(user_folder("backups").glob(f"{board_id}-*{_UNRESTORED}.zip"), reverse=True):
        try:
            with zipfile.ZipFile(path) as archive:
                files = {name: archive.read(name) for name in archive.namelist()}
        except zipfile.BadZipFile as error:
            raise InputError(f"the backup {path} is damaged; move it away and flash again") from error
        yield path, files


def mark_restored(path: Path) -> Path:
    return path.rename(path.with_name(path.name.replace(_UNRESTORED, "")))
