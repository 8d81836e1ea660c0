"""Puts files on a board so that an interruption at any moment loses nothing."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from whitepoint.device.flashing import backups
from whitepoint.device.flashing.repl import Repl
from whitepoint.errors import DeviceError
from whitepoint.locations import FIRMWARE

Report = Callable[[str], None]

ENTRY_POINT = "main.py"
_STAGED = ".whitepoint-new"


def firmware_files(folder: Path = FIRMWARE) -> dict[str, bytes]:
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in sorted(folder.rglob("*.py"))}


def install(repl: Repl, firmware: dict[str, bytes], report: Report) -> None:
    """Make the board's firmware files exactly these, and leave its other files alone."""
    present = _names_after_tidying(repl)
    packages = tuple(name.partition("/")[0] + "/" for name in firmware if "/" in name)
    obsolete = [name for name in present if name.startswith(packages) and name not in firmware]
    shared = [name for name in present if name in firmware]
    digests = {name: repl.sha256(name) for name in shared}
    changed = {name: content for name, content in firmware.items() if digests.get(name) != _sha256(content)}
    if not changed and not obsolete:
        report(f"The {len(firmware)} firmware files are up to date")
        return

    if replaced := [name for name in shared if name in changed] + obsolete:
        path = backups.save(repl.facts.board_id, _read_verified(repl, replaced))
        report(f"Saved the board's {_listed(replaced)} to {path}")

    # Without its entry point the board waits at the prompt, so old and new modules never run together.
    changed.pop(ENTRY_POINT, None)
    changed[ENTRY_POINT] = firmware[ENTRY_POINT]
    report(f"Copying {_listed(list(changed))}")
    _stage(repl, changed)
    report("Verified their SHA-256 hashes")
    for name in [ENTRY_POINT] * (ENTRY_POINT in present) + obsolete:
        repl.remove(name)
    _commit(repl, changed)


def back_up_everything(repl: Repl, report: Report) -> None:
    """Save every file, for `restore` to put back after MicroPython itself is replaced."""
    if names := _names_after_tidying(repl):
        path = backups.save(repl.facts.board_id, _read_verified(repl, names), restore_later=True)
        report(f"Saved the board's {_listed(names)} in {path.parent}")


def restore(repl: Repl, firmware: dict[str, bytes], report: Report) -> None:
    """Put back what an installation of MicroPython erased, in this run or in an interrupted one."""
    for path, saved in backups.unrestored(repl.facts.board_id):
        present = _names_after_tidying(repl)
        missing = {name: saved[name] for name in saved if name not in present and name not in firmware}
        _stage(repl, missing)
        _commit(repl, missing)
        kept_at = backups.mark_restored(path)
        report(f"Restored {_listed(list(missing))}; the backup stays at {kept_at}")


def _names_after_tidying(repl: Repl) -> list[str]:
    names = repl.names()
    for name in names:
        if name.endswith(_STAGED):
            repl.remove(name)
    return [name for name in names if not name.endswith(_STAGED)]


def _stage(repl: Repl, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        repl.write(name + _STAGED, content)
        _verify(repl, name + _STAGED, content)


def _commit(repl: Repl, files: dict[str, bytes]) -> None:
    for name in files:
        repl.rename(name + _STAGED, name)


def _read_verified(repl: Repl, names: list[str]) -> dict[str, bytes]:
    files = {name: repl.read(name) for name in names}
    for name, content in files.items():
        _verify(repl, name, content)
    return files


def _verify(repl: Repl, name: str, content: bytes) -> None:
    if repl.sha256(name) != _sha256(content):
        raise DeviceError(
            f"{name.removesuffix(_STAGED)} was damaged in transfer; try another USB cable and flash again"
        )


def _sha256(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


def _listed(names: list[str]) -> str:
    return ", ".join(names) if 0 < len(names) <= 3 else f"{len(names)} files"
