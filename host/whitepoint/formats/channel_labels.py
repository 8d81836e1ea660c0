"""What one column's name, or one label in a log, says of the channel that it holds."""

import re
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from whitepoint.chips import CHANNELS, CHIPS
from whitepoint.textio.tables import name_key

_SPELLINGS = {name.lower(): name for names in CHANNELS.values() for name in names}
_SPELLINGS |= {"clr": "Clear", "ir": "NIR", "nearir": "NIR", "infrared": "NIR"}
# Adafruit's names for the AS7341's F1 to F8. They count only where a label has nothing better.
_COLOURS = ("violet", "indigo", "blue", "cyan", "green", "yellow", "orange", "red")
_FILLER = re.compile(r"ch|chan|channels?|band|nm|raw|counts?|mean|avg|average|near|light|deep|far|adc\d")
_WAVELENGTH = re.compile(r"(?:ch|channel|band|nm|f|w|wl|λ)?([4-9]\d\d)(?:nm)?")
_NUMBERED = re.compile(r"(?:f|ch|chan|band|\w*channel)(\d\d?)")
_GAIN = re.compile(r"([1-9]\d{0,3})x")
# Drivers and datasheet revisions print slightly different centres.
_LABEL_TOLERANCE_NM = 20
_ALONE_TOLERANCE_NM = 2


@dataclass(frozen=True)
class ChannelLabel:
    channel: str | None
    wavelength_nm: float | None
    number: int | None  # 3 in ch3 and in F3
    gain: int | None  # 512 in F1_512x
    group: str  # the rest of the name: "a" in F1_a, "spread" in F1_spread

    @property
    def is_only_numbered(self) -> bool:
        return self.channel is None and self.wavelength_nm is None

    def channel_of(self, chip: str) -> str | None:
        """The channel that this would be on a chip, by name or by wavelength."""
        if self.wavelength_nm is None:
            return self.channel if self.channel in CHANNELS[chip] else None
        tolerance_nm = _LABEL_TOLERANCE_NM if self.channel else _ALONE_TOLERANCE_NM
        # One driver often serves all chips with the same channels, and prints one chip's centres.
        for alike in (other for other in CHIPS.values() if other.channels == CHANNELS[chip]):
            for name, nm in alike.centres_nm.items():
                if self.channel in (None, name) and abs((nm or 0) - self.wavelength_nm) <= tolerance_nm:
                    return name
        return None


@lru_cache(maxsize=4096)
def channel_label(name: str) -> ChannelLabel | None:
    """None if the name is no channel's. A bare number counts only as a chip's band centre."""
    key = name_key(re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z])", " ", name))  # clearChannel has two words
    key = re.sub(r"(ch|chan|channel|band)_(?=\d\d?(?:_|$))", r"\1", key)
    words = re.sub(r"(clear|clr|nir)(?=\d(?:_|$))", r"\1_", key).split("_")
    channel, number, gain = None, None, None
    wavelengths_nm, colours, rest = [], [], []
    for word in words:
        if numbered := _NUMBERED.fullmatch(word):
            number = int(numbered[1])
        if word in _SPELLINGS and channel in (None, _SPELLINGS[word]):
            channel = _SPELLINGS[word]
        elif found := _WAVELENGTH.fullmatch(word):
            wavelengths_nm.append(int(found[1]))  # two are the ends of a band
        elif found := _GAIN.fullmatch(word):
            gain = int(found[1])
        elif word in _COLOURS:
            colours.append(word)
        elif not (numbered or _FILLER.fullmatch(word)):
            rest.append(word)
    if colours and "dark" in rest:  # "dark red", not a dark frame's column
        rest.remove("dark")
    if not (channel or wavelengths_nm) and number is None and len(colours) == 1:
        number = _COLOURS.index(colours[0]) + 1
    wavelength_nm = fmean(wavelengths_nm) if wavelengths_nm else None
    label = ChannelLabel(channel, wavelength_nm, number, gain, "_".join(rest))
    is_numbered = label.is_only_numbered and number is not None
    return label if is_numbered or any(map(label.channel_of, CHIPS)) else None
