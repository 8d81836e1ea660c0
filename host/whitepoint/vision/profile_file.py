"""Vision profiles and tests in progress: versioned JSON that only its owner can read."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np

from whitepoint.errors import InputError
from whitepoint.textio.output import check_new, create
from whitepoint.textio.text import check_version, parse_json, read_text
from whitepoint.vision.answers import Answers
from whitepoint.vision.eye import PER_SITE, SHARED, Eye
from whitepoint.vision.profile import Profile
from whitepoint.vision.room import Room
from whitepoint.vision.sitting import PRACTICE_TRIALS, Response, Sitting

_PROFILE, _SITTING = "vision profile", "vision test"
_VERSIONS = {_PROFILE: 1, _SITTING: 2}
_OWNER_ONLY = 0o600


def write_profile(path: Path, profile: Profile, force: bool = False) -> None:
    members = vars(profile)
    document = {name: members[name] for name in Profile.__dataclass_fields__} | {
        "sites": profile.eye.sites.tolist(),
        "eye": profile.eye.parameters.tolist(),
        "draws": profile.draws.parameters.round(6).tolist(),
    }
    document["doubt"] = document.pop("rejection")
    _write(path, _PROFILE, document, force)


def read_profile(path: Path) -> Profile:
    """Read a profile's file, as `whitepoint vision fit --output` writes it."""
    with _reading(path, _PROFILE) as document:
        sites, eye, draws = (np.array(document[name], dtype=float) for name in ("sites", "eye", "draws"))
        size = SHARED + PER_SITE * len(sites)
        if (sites.shape[1:], eye.shape, draws.shape[1:]) != ((2,), (size,), (size,)):
            raise ValueError("its tables do not match")
        if not all(np.abs(array).max() < 100 for array in (sites, eye, draws)):
            raise ValueError("it has impossible numbers")
        return Profile(
            Eye(sites, eye),
            Eye(sites, draws),
            float(document["log_noise"]),
            int(document["answer_count"]),
            room=_room(document["room"]),
            light_changed=bool(document["light_changed"]),
            rejection=str(document["doubt"]),
            **{name: str(document[name]) for name in ("name", "created", "display")},
        )


def write_sitting(path: Path, sitting: Sitting) -> None:
    _write(path, _SITTING, asdict(sitting), force=True)


def read_sitting(path: Path) -> Sitting:
    with _reading(path, _SITTING) as document:
        responses = [_response(entry) for entry in document["responses"]]
        if responses:  # refuses values that cannot be answers
            Answers.of(
                *zip(*((each.reference, each.direction, each.gamma) for each in responses), strict=True)
            )
        length = _length_in_version_1(document) if float(document["version"]) == 1 else document["length"]
        if length is not None and (length := int(length)) < 1:
            raise ValueError("it has no pictures")
        name, display = str(document["name"]), str(document["display"])
        return Sitting(name, display, abs(int(document["seed"])), responses, length)


def _response(entry: dict[str, Any]) -> Response:
    vectors: dict[str, Any] = {name: tuple(entry[name]) for name in ("reference", "direction", "shown_rgb")}
    return replace(Response(**entry | vectors), room=_room(entry["room"]))


def _length_in_version_1(document: dict[str, Any]) -> int | None:
    """Version 1 planned rounds of 11 pictures, 4 at first. A first test in progress now stops adaptively."""
    rounds = int(document["rounds"])
    ended = len(document["responses"]) >= PRACTICE_TRIALS + 11 * rounds
    return 11 * rounds if ended or rounds > 4 else None


def _room(stored: Any) -> Room | None:
    if stored is None:
        return None
    xy, lux, simulated = stored
    return Room(xy and (float(xy[0]), float(xy[1])), float(lux), bool(simulated))


def _write(path: Path, kind: str, document: dict[str, Any], force: bool) -> None:
    if check_new(path, force).is_file():
        path.chmod(_OWNER_ONLY)  # the new file inherits the old one's permissions
    with create(path, force) as scratch:
        if scratch.is_file():
            scratch.chmod(_OWNER_ONLY)
        text = json.dumps({"format": f"whitepoint {kind}", "version": _VERSIONS[kind], **document})
        scratch.write_text(text + "\n", encoding="utf-8")


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[dict[str, Any]]:
    document = parse_json(read_text(path, limit_mb=4), path)
    if document.get("format") != f"whitepoint {kind}":
        raise InputError(f"{path} is not a {kind}")
    check_version(document.get("version"), _VERSIONS[kind], path, kind)
    try:
        yield document
    except KeyError as error:
        raise InputError(f"{path} is a damaged {kind}: {error} is missing") from None
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"{path} is a damaged {kind}: {error}") from None
