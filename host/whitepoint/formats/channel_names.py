"""Finding a chip's channels in a header, under the names that other drivers print."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.errors import InputError
from whitepoint.textio.tables import name_key
from whitepoint.textio.text import FilePath

_CENTRE_NM = {name: chip.centres_nm for name, chip in CHIPS.items()}
_SPELLINGS = {name.lower(): name for names in CHANNELS.values() for name in names}
_SPELLINGS |= {"clr": "Clear", "ir": "NIR", "nearir": "NIR", "infrared": "NIR"}
_FILLER = {"ch", "chan", "channel", "band", "nm", "raw", "basic", "count", "counts", "mean", "avg", "near"}
_FILLER |= {"violet", "indigo", "blue", "cyan", "green", "yellow", "orange", "red", "dark", "light", "deep"}
_WAVELENGTH = re.compile(r"(?:ch|channel|nm|f)?([4-9]\d\d)(?:nm)?")
_GAIN = re.compile(r"([1-9]\d{0,3})x")
# Drivers and datasheet revisions print slightly different centres.
_LABEL_TOLERANCE_NM = 20
_ALONE_TOLERANCE_NM = 2


@dataclass(frozen=True)
class _Label:
    """What a column's name says."""

    column: int
    channel: str | None
    wavelength_nm: int | None
    gain: int | None
    group: str  # the rest of the name: "a" in F1_a, "spread" in F1_spread

    def channel_of(self, chip: str) -> str | None:
        centres = _CENTRE_NM[chip]
        if self.wavelength_nm is None:
            return self.channel if self.channel in centres else None
        tolerance_nm = _LABEL_TOLERANCE_NM if self.channel else _ALONE_TOLERANCE_NM
        near = [name for name, nm in centres.items() if abs((nm or 0) - self.wavelength_nm) <= tolerance_nm]
        return next((name for name in near if self.channel in (None, name)), None)


@dataclass(frozen=True)
class ChannelColumns:
    chip: str
    columns: list[int]  # in the chip's order
    gains: list[int] | None = None  # from names such as F1_512x


def _label(column: int, name: str) -> _Label | None:
    channel, wavelength_nm, gain, rest = None, None, None, []
    words = name_key(name).split("_")
    for word in words:
        if _SPELLINGS.get(word, False) and channel in (None, _SPELLINGS[word]):
            channel = _SPELLINGS[word]
        elif found := _WAVELENGTH.fullmatch(word):
            wavelength_nm = int(found[1])
        elif found := _GAIN.fullmatch(word):
            gain = int(found[1])
        elif word not in _FILLER:
            rest.append(word)
    if wavelength_nm is None and "dark" in words:  # a dark frame's column, not "dark red"
        rest.append("dark")
    return _Label(column, channel, wavelength_nm, gain, "_".join(rest)) if channel or wavelength_nm else None


def count_channel_names(names: Sequence[str]) -> int:
    """How many cells of a row could name a channel. A bare number counts only as a chip's band centre."""
    labels = filter(None, (_label(0, name) for name in names))
    return sum(any(map(label.channel_of, CHANNELS)) for label in labels)


def find_channels(
    names: Sequence[str], path: FilePath, chip: str | None = None, pattern: str | None = None
) -> ChannelColumns:
    """The columns of `chip`, or of the chip that the names show; `pattern`, such as "*_a", narrows them."""
    chosen = [(at, name) for at, name in enumerate(names) if fnmatch(name.lower(), (pattern or "*").lower())]
    groups: dict[str, list[_Label]] = defaultdict(list)
    for label in filter(None, (_label(at, name) for at, name in chosen)):
        groups[label.group].append(label)
    labels = _one_group(groups, path, pattern)
    found = {name: [label.channel_of(name) for label in labels] for name in CHANNELS}
    known = {name: len(set(found[name]) - {None}) for name in CHANNELS}
    likeliest = max(CHANNELS, key=lambda name: (known[name], name == chip))
    if chip not in (None, likeliest) and known[likeliest] == len(CHANNELS[likeliest]):
        raise InputError(f"{path} has the channels of an {likeliest.upper()}, not an {str(chip).upper()}")
    chip = chip or likeliest
    if missing := [channel for channel in CHANNELS[chip] if channel not in found[chip]]:
        raise InputError(
            f"{path} has no column for {', '.join(missing)}; "
            f"an {chip.upper()} has {', '.join(CHANNELS[chip])}"
        )
    for channel in CHANNELS[chip]:
        same = [names[label.column] for label in labels if label.channel_of(chip) == channel]
        if len(same) > 1:
            raise InputError(
                f"{path} has {len(same)} columns for {channel} ({', '.join(same)}); "
                "keep one, or pick by a pattern with --columns"
            )
    labels = [labels[found[chip].index(channel)] for channel in CHANNELS[chip]]
    gains = [label.gain for label in labels if label.gain]
    if 0 < len(gains) < len(labels):
        raise InputError(f"{path} has a gain in the names of some channels; give it for all, or for none")
    return ChannelColumns(chip, [label.column for label in labels], gains or None)


def _one_group(groups: dict[str, list[_Label]], path: FilePath, pattern: str | None) -> list[_Label]:
    """Plain names if there are any, or else the only set that shares a prefix or suffix."""
    if not groups:
        raise InputError(f"{path} has no channel columns that match {pattern!r}")
    several = [group for group, labels in groups.items() if len(labels) > 2]
    if "" in several or not several:
        return groups[""]
    if len(several) > 1:
        raise InputError(
            f"{path} has {len(several)} sets of channels ({', '.join(several)}); "
            f"pick one, as with --columns '*{several[0]}'"
        )
    return groups[several[0]]
