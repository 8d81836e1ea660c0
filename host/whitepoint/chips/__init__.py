"""The registry of supported chips. Each chip's module holds all that the host knows of it."""

from whitepoint.chips.as7341 import AS7341
from whitepoint.chips.as7343 import AS7343
from whitepoint.chips.description import Chip
from whitepoint.chips.tcs3448 import TCS3448
from whitepoint.errors import InputError

CHIPS: dict[str, Chip] = {chip.name: chip for chip in (AS7341, AS7343, TCS3448)}
CHANNELS = {name: chip.channels for name, chip in CHIPS.items()}
MODES = ("scene", "incident")


def optional_channels(sensor: str) -> tuple[str, ...]:
    """Those that a reading may lack. A sensor outside the registry has none."""
    return CHIPS[sensor].optional_channels if sensor in CHIPS else ()


def chip_named(name: str) -> str:
    """The key of `CHIPS` for a chip's name in any letter case."""
    if name.lower() not in CHIPS:
        raise InputError(f"unknown sensor {name!r}; choose {' or '.join(CHIPS)}")
    return name.lower()
