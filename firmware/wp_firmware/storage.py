"""The pins that the user saved, in a file that upgrades leave alone."""

import json
import os

from micropython import const

_PATH = "whitepoint.json"
_FORMAT_VERSION = const(1)


def are_valid(pins: dict) -> bool:
    numbers = list(pins.values())
    return (
        sorted(pins) in ([], ["scl", "sda"], ["power", "scl", "sda"])
        and all(type(number) is int and 0 <= number < 64 for number in numbers)
        and len(set(numbers)) == len(numbers)
    )


def load_pins() -> tuple[dict, str]:
    """The saved pins, and the file's state: "none", "ok", "damaged" or "newer"."""
    try:
        with open(_PATH) as file:
            stored = json.loads(file.read(1024))
        if stored["version"] > _FORMAT_VERSION:
            return {}, "newer"
        if are_valid(stored["pins"]):
            return stored["pins"], "ok"
    except OSError:
        return {}, "none"
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    return {}, "damaged"


def save_pins(pins: dict) -> None:
    # Renaming is atomic, so a power cut leaves the old file or the new one.
    with open(_PATH + ".new", "w") as file:
        file.write(json.dumps({"version": _FORMAT_VERSION, "pins": pins}))
    os.rename(_PATH + ".new", _PATH)
