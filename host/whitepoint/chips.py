"""The supported chips, and the order of their channels in every array."""

from whitepoint.errors import InputError

CHANNELS: dict[str, tuple[str, ...]] = {
    "as7341": ("F1", "F2", "F3", "F4", "F5", "F6", "F7", "F8", "Clear", "NIR"),
    "as7343": ("F1", "F2", "FZ", "F3", "F4", "FY", "F5", "FXL", "F6", "F7", "F8", "NIR"),
}
# Nominal band centres, as datasheets and other drivers print them. Clear is unfiltered.
CENTRES_NM: dict[str, tuple[int | None, ...]] = {
    "as7341": (415, 445, 480, 515, 555, 590, 630, 680, None, 910),
    "as7343": (405, 425, 450, 475, 515, 555, 550, 600, 640, 690, 745, 855),
}
MODES = ("scene", "incident")


def chip_named(name: str) -> str:
    """The key of `CHANNELS` for a chip's name in any letter case."""
    if name.lower() not in CHANNELS:
        raise InputError(f"unknown sensor {name!r}; choose {' or '.join(CHANNELS)}")
    return name.lower()
