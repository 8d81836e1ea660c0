"""This user's profiles and tests, in a folder that only they can open. A name holds at most one of each."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import TypeVar

from whitepoint.errors import InputError
from whitepoint.locations import user_folder
from whitepoint.vision.profile import Profile
from whitepoint.vision.profile_file import read_profile, read_sitting, write_profile, write_sitting
from whitepoint.vision.sitting import Sitting

MAX_NAME_CHARACTERS = 80
_MAX_NAME_BYTES = 200  # file systems allow 255, and a scratch file's name adds some
_NAME = re.compile(r'[^\x00-\x1f\x7f-\x9f/\\:*?"<>|]+')
# Prefixes, because Windows reserves names such as "con" whatever their suffix.
_PROFILE, _SITTING = "profile-", "test-"

_Stored = TypeVar("_Stored", Profile, Sitting)


@dataclass(frozen=True)
class Person:
    """All that is stored under one name."""

    name: str
    changed: datetime  # when either file was last written
    profile: Profile | None  # None until the first test is finished
    sitting: Sitting | None  # None for a profile that was fitted from a table
    problem: str  # why a file cannot be read, if so

    @property
    def status(self) -> str:
        """damaged, unfinished, refining or finished."""
        if self.problem:
            return "damaged"
        if self.sitting is None or self.sitting.finished:
            return "finished"
        return "refining" if self.sitting.refining else "unfinished"


def people() -> list[Person]:
    """Everyone, finished or not, newest first. A damaged file is named in `problem`, and hides no one."""
    _restore_profiles()
    return [found for name in _names(_PROFILE, _SITTING) if (found := person(name))]


def person(name: str) -> Person | None:
    """What is stored under this name, in any letter case, if anything is."""
    problems: list[str] = []

    def attempt(prefix: str, read: Callable[[Path], _Stored]) -> _Stored | None:
        try:
            return _read(prefix, name, read)
        except (InputError, OSError) as error:
            problems.append(str(error))
            return None

    if not (paths := _stored_files(name)):
        return None
    changed = datetime.fromtimestamp(max(path.stat().st_mtime for path in paths)).astimezone()
    profile, sitting = attempt(_PROFILE, read_profile), attempt(_SITTING, read_sitting)
    named = sitting or profile
    return Person(named.name if named else name, changed, profile, sitting, "; ".join(problems))


def profile_names() -> list[str]:
    """The names that have a profile, in lower case, newest first."""
    _restore_profiles()
    return _names(_PROFILE)


def stored_profile(name: str | None = None) -> Profile | None:
    """The profile of this name, or the newest. None if no name is given and there is no profile.

    Raises InputError if that profile is missing or damaged: it never gives another person's in its place.
    """
    if name is not None and (profile := _read(_PROFILE, name, read_profile)):
        return profile
    names = profile_names()
    if name is None:
        return _read(_PROFILE, names[0], read_profile) if names else None
    if profile := _read(_PROFILE, name, read_profile):  # just restored
        return profile
    if stored_sitting(name):
        raise InputError(f"{name} has not finished the test; `whitepoint vision test` resumes it")
    raise InputError(f"there is no profile called {name}; stored: {', '.join(names) or 'none'}")


def save_profile(profile: Profile, force: bool = False) -> Path:
    """Store a profile under its `name`, and return the file. Only `force` replaces an earlier one."""
    path = _writable(_PROFILE, profile.name)
    if not force and _path(_SITTING, profile.name).exists():  # finishing that test would replace this profile
        raise InputError(f"a test is stored as {profile.name}; choose another name, or add --force")
    write_profile(path, profile, force)
    return path


def stored_sitting(name: str) -> Sitting | None:
    return _read(_SITTING, name, read_sitting)


def save_sitting(sitting: Sitting) -> None:
    """The profile is written first, so that no interruption leaves a finished test without one."""
    if sitting.finished:
        save_profile(sitting.profile(), force=True)
    write_sitting(_writable(_SITTING, sitting.name), sitting)


def kept_result(sitting: Sitting) -> Profile:
    """A finished test's profile, which is stored first if the stored one is missing, damaged or older."""
    profile = sitting.profile()
    with suppress(ValueError, TypeError):
        stored = _read(_PROFILE, sitting.name, read_profile)
        last_answer = datetime.fromisoformat(sitting.responses[-1].time)
        if stored and datetime.fromisoformat(stored.created) >= last_answer:
            return profile
    save_profile(profile, force=True)
    return profile


def unused_name(wanted: str) -> str:
    """The name itself or, so that an earlier result is never lost, the name with a number."""
    names = (wanted if number == 1 else f"{wanted} {number}" for number in count(1))
    return next(name for name in names if not _stored_files(name))


def forget(name: str) -> None:
    """Delete a person's profile and answers."""
    if not (paths := _stored_files(name)):
        stored = sorted(_names(_PROFILE, _SITTING))
        raise InputError(f"nothing is stored for {name}; stored: {', '.join(stored) or 'none'}")
    for path in reversed(paths):  # the test first, or it could restore the profile
        path.unlink()


def _restore_profiles() -> None:
    """Version 1 wrote a finished test before its profile, and may have been stopped in between."""
    for name in set(_names(_SITTING)) - set(_names(_PROFILE)):
        with suppress(InputError, OSError):
            if (sitting := stored_sitting(name)) and sitting.finished:
                kept_result(sitting)


def _read(prefix: str, name: str, read: Callable[[Path], _Stored]) -> _Stored | None:
    if not (path := _path(prefix, name)).exists():
        return None
    stored = read(path)
    # A copied or renamed file goes by its new name, or saving it would overwrite the first person's.
    return stored if stored.name.lower() == name.lower() else replace(stored, name=name)


def _names(*prefixes: str) -> list[str]:
    """Newest first. Files that no name leads to are not ours."""
    written_ns = []
    for prefix in prefixes:
        for path in user_folder("vision").glob(f"{prefix}*.json"):
            name = path.stem.removeprefix(prefix)
            with suppress(InputError, OSError):
                written_ns.append((_path(prefix, name).stat().st_mtime_ns, name))
    return list(dict.fromkeys(name for _, name in sorted(written_ns, reverse=True)))


def _stored_files(name: str) -> list[Path]:
    return [path for prefix in (_PROFILE, _SITTING) if (path := _path(prefix, name)).exists()]


def _path(prefix: str, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError('a name cannot be empty, or hold any of / \\ : * ? " < > |')
    stem = name.lower()
    if len(stem) > MAX_NAME_CHARACTERS or len(stem.encode(errors="replace")) > _MAX_NAME_BYTES:
        raise InputError(f"a name has at most {MAX_NAME_CHARACTERS} characters, and {_MAX_NAME_BYTES} bytes")
    return user_folder("vision") / f"{prefix}{stem}.json"


def _writable(prefix: str, name: str) -> Path:
    path = _path(prefix, name)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    return path
