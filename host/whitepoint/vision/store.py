"""This user's profiles and tests, in a folder that only they can open."""

import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from whitepoint.errors import InputError
from whitepoint.locations import user_folder
from whitepoint.vision.profile import Profile
from whitepoint.vision.profile_file import read_profile, read_sitting, write_profile, write_sitting
from whitepoint.vision.sitting import Sitting

# Prefixes, because Windows reserves names such as "con" whatever their suffix.
_PROFILE, _SITTING = "profile-", "test-"


@dataclass(frozen=True)
class Person:
    """All that is stored under one name."""

    name: str
    profile: Profile | None = None
    sitting: Sitting | None = None  # None for a profile that was fitted from a file
    problem: str = ""  # why one of the two files cannot be read


def people() -> list[Person]:
    """Everyone, finished or not, newest first. A damaged file is named in `problem`, and hides no one."""
    return [_person(name) for name in dict.fromkeys(_names(_PROFILE) + _names(_SITTING))]


def _person(name: str) -> Person:
    found: list[Any] = []
    problem = ""
    for path, read in zip(_files(name), (read_profile, read_sitting), strict=True):
        try:
            found.append(read(path) if path.exists() else None)
        except (InputError, OSError) as error:
            found.append(None)
            problem = str(error)
    return Person(next((each.name for each in found if each), name), *found, problem)


def profile_names() -> list[str]:
    """Newest first."""
    return _names(_PROFILE)


def stored_profile(name: str | None = None) -> Profile | None:
    """The profile of this name, or the newest. None if no name is given and there is no profile."""
    names = profile_names()
    if name is None:
        return read_profile(_path(_PROFILE, names[0])) if names else None
    if not (path := _path(_PROFILE, name)).is_file():
        raise InputError(f"there is no profile called {name}; stored: {', '.join(names) or 'none'}")
    return read_profile(path)


def save_profile(profile: Profile, force: bool = False) -> Path:
    path = _writable(_PROFILE, profile.name)
    if not force and _path(_SITTING, profile.name).exists():  # finishing that test would replace this profile
        raise InputError(f"a test is stored as {profile.name}; choose another name, or add --force")
    write_profile(path, profile, force)
    return path


def latest_sitting() -> Sitting | None:
    names = _names(_SITTING)
    return read_sitting(_path(_SITTING, names[0])) if names else None


def save_sitting(sitting: Sitting) -> None:
    write_sitting(_writable(_SITTING, sitting.name), sitting)


def unused_name(wanted: str) -> str:
    """The name itself or, so that an earlier result is never lost, the name with a number."""
    names = (wanted if number == 1 else f"{wanted[:36]} {number}" for number in count(1))
    return next(name for name in names if not any(path.exists() for path in _files(name)))


def forget(name: str) -> None:
    """Delete a person's profile and answers."""
    if not (paths := [path for path in _files(name) if path.exists()]):
        stored = sorted({*_names(_PROFILE), *_names(_SITTING)})
        raise InputError(f"nothing is stored for {name}; stored: {', '.join(stored) or 'none'}")
    for path in paths:
        path.unlink()


def _names(prefix: str) -> list[str]:
    paths = sorted(user_folder("vision").glob(f"{prefix}*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [path.stem.removeprefix(prefix) for path in paths]


def _files(name: str) -> list[Path]:
    return [_path(_PROFILE, name), _path(_SITTING, name)]


def _path(prefix: str, name: str) -> Path:
    if not re.fullmatch(r'[^\x00-\x1f\x7f-\x9f/\\:*?"<>|]{1,40}', name):
        raise InputError('a name needs 1 to 40 characters, and none of / \\ : * ? " < > |')
    return user_folder("vision") / f"{prefix}{name.lower()}.json"


def _writable(prefix: str, name: str) -> Path:
    path = _path(prefix, name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
