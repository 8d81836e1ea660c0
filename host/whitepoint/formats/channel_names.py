"""Finding a chip's channels among the names of columns, as other drivers print them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from itertools import chain
from os.path import commonprefix

from whitepoint.chips import CHANNELS, CHIPS, Chip
from whitepoint.errors import InputError
from whitepoint.formats.channel_labels import ChannelLabel, channel_label
from whitepoint.textio.text import FilePath

Labels = dict[int, ChannelLabel]  # by column

FEWEST_CHANNELS = min(len(chip.channels) - len(chip.optional_channels) for chip in CHIPS.values())
# Sets of columns that describe the same sensor's counts, and are not another sensor's.
_DERIVED = re.compile(
    r"(?:^|_)(?:spread|std|stdev|sd|var|min|max|err|error|dark|basic|norm|corrected)(?:_|$)"
)
_PASS_MARK = re.compile(r"(?:^|_)(?:pass_?)?(?:\d|a|b|l|h|lo|hi|low|high)$")
_LARGEST_STRAY_SET = 2


@dataclass(frozen=True)
class ChannelColumns:
    chip: str
    # In the chip's order. A channel that the log lacks has no column; one that each pass reads may have two.
    columns: list[tuple[int, ...]]
    gains: list[int] | None = None  # from names such as F1_512x
    group: str = ""  # what the names have in common, such as "desk" or "basic"
    numbered: bool = False  # whether the channels are known only by their order
    notes: list[str] = field(default_factory=list)

    @property
    def used(self) -> list[int]:
        return list(chain.from_iterable(self.columns))


def find_channels(
    names: Sequence[str], path: FilePath, chip: str | None = None, pattern: str | None = None
) -> ChannelColumns:
    """The columns of `chip`, or of the chip that the names show; `pattern`, such as "*_a", narrows them."""
    groups: dict[str, Labels] = defaultdict(dict)
    for column, name in enumerate(names):
        if (label := channel_label(name)) and fnmatch(name.lower(), (pattern or "*").lower()):
            groups[label.group][column] = label
    if not groups:
        raise InputError(f"{path} has no channel columns that match {pattern!r}")
    group, notes = _choose_group(groups, names, path)
    labels = dict(groups[group])
    numbered = _is_numbered(labels)
    if numbered:
        chip, labels, note = _name_by_number(labels, path, chip)
        notes.append(note)
    chip = _likeliest_chip(labels | _strays(groups), path, chip)
    if (
        sum(
            not label.channel and not label.channel_of(chip)
            for label in labels.values()
            if label.wavelength_nm
        )
        > 2
    ):
        raise InputError(f"{path} has wavelengths that no one chip has: it holds a spectrum, not readings")
    columns = _columns_by_channel(CHIPS[chip], labels, _strays(groups), group)
    _check_columns(CHIPS[chip], columns, names, path)
    optional = CHIPS[chip].optional_channels
    if not all(columns.values()):
        columns |= dict.fromkeys(optional, ())
        notes.append(
            f"{path} is taken as from the {chip.upper()} without {' and '.join(optional)}, so it tells less"
        )
    gains = [channel_label(names[found[0]]).gain or 0 for found in columns.values() if found]  # type: ignore[union-attr]
    if any(gains) and not all(gains):
        raise InputError(f"{path} has a gain in the names of some channels; give it for all, or for none")
    gains += gains[-1:] * (len(columns) - len(gains))
    return ChannelColumns(chip, list(columns.values()), gains if any(gains) else None, group, numbered, notes)


def _choose_group(groups: dict[str, Labels], names: Sequence[str], path: FilePath) -> tuple[str, list[str]]:
    """Plain names if there are any, or else the only set that shares a prefix or suffix; and remarks."""
    sets = [group for group, labels in groups.items() if len(labels) > _LARGEST_STRAY_SET]
    sets = [group for group in sets if len(groups[group]) >= FEWEST_CHANNELS or not group] or sets
    sets = [group for group in sets if not _DERIVED.search(group)] or sets
    if len(sets) < 2:
        return next(iter(sets), ""), []
    other = [names[column] for column in groups[next(filter(None, sets))]]
    pattern = f"{_shared_start(other)}*{_shared_start([name[::-1] for name in other])[::-1]}"
    listed = ", ".join(filter(None, sets))
    if "" in sets:
        return "", [
            f"{path} has more channels ({listed}), which are not used; --columns '{pattern}' reads them"
        ]
    raise InputError(
        f"{path} has {len(sets)} sets of channels ({listed}); pick one, as with --columns '{pattern}'"
    )


def _shared_start(names: list[str]) -> str:
    return commonprefix(names)  # noqa: RUF071 (these are no paths)


def _strays(groups: dict[str, Labels]) -> Labels:
    """Labels with words of their own, such as "F5 narrow" or "Clear_2"."""
    small = (labels for group, labels in groups.items() if len(labels) <= _LARGEST_STRAY_SET)
    return {at: label for labels in small for at, label in labels.items() if not _DERIVED.search(label.group)}


def _is_numbered(labels: Labels) -> bool:
    numbers = [label for label in labels.values() if label.number is not None and not label.wavelength_nm]
    unique = len({label.number for label in numbers}) == len(numbers)
    return unique and len(numbers) >= FEWEST_CHANNELS and any(label.is_only_numbered for label in numbers)


def _usual_orders(chip: Chip) -> list[tuple[str, ...]]:
    """How drivers number a chip's channels: in the chip's order, or as its passes deliver them."""
    required = tuple(name for name in chip.channels if name not in chip.optional_channels)
    with_unfiltered = tuple(dict.fromkeys([*chip.channels, chip.unfiltered_diode]))
    return [required, chip.channels, with_unfiltered, tuple(chain.from_iterable(chip.passes))]


def _name_by_number(labels: Labels, path: FilePath, chip: str | None) -> tuple[str, Labels, str]:
    by_number = dict(sorted((label.number, at) for at, label in labels.items() if label.number is not None))
    first, count = min(by_number), len(by_number)
    orders: dict[tuple[str, ...], str] = {}
    if first <= 1 and max(by_number) == first + count - 1:
        for name in [chip] if chip else CHIPS:
            for order in (order for order in _usual_orders(CHIPS[name]) if len(order) == count):
                orders.setdefault(order, name)
    if len(orders) != 1:
        advice = f"add --sensor {' or --sensor '.join(orders.values())}, or " if orders else ""
        raise InputError(f"{path} has {count} numbered channels; {advice}name them all with --columns")
    ((order, chip),) = orders.items()
    named = {
        at: replace(labels[at], channel=name) for at, name in zip(by_number.values(), order, strict=True)
    }
    note = f"{path}: the numbered channels are taken as the {chip.upper()}'s {' '.join(order)}"
    return chip, labels | named, f"{note}; --columns gives another order"


def _likeliest_chip(labels: Labels, path: FilePath, chip: str | None) -> str:
    known = {name: len({label.channel_of(name) for label in labels.values()} - {None}) for name in CHIPS}
    likeliest = max(CHIPS, key=lambda name: (known[name], name == chip))
    if chip not in (None, likeliest) and known[likeliest] == len(CHANNELS[likeliest]):
        raise InputError(
            f"{path} has the channels of the {likeliest.upper()}, not of the {str(chip).upper()}"
        )
    return chip or likeliest


def _columns_by_channel(chip: Chip, labels: Labels, strays: Labels, group: str) -> dict[str, tuple[int, ...]]:
    passes = Counter(chain.from_iterable(chip.passes))
    columns = {}
    for channel in chip.channels:
        found = [at for at, label in labels.items() if label.channel_of(chip.name) == channel]
        others = [
            at for at, label in strays.items() if label.channel_of(chip.name) == channel and at not in found
        ]
        if passes[channel] > 1:
            found += [at for at in others if _PASS_MARK.sub("", strays[at].group) == group]
        if channel in chip.optional_channels:  # better to do without than to take "clear_sky"
            others = [at for at in others if not strays[at].group]
        columns[channel] = tuple(found or others)
    return columns


def _check_columns(
    chip: Chip, columns: dict[str, tuple[int, ...]], names: Sequence[str], path: FilePath
) -> None:
    if missing := [
        name for name, found in columns.items() if not found and name not in chip.optional_channels
    ]:
        raise InputError(
            f"{path} has no column for {', '.join(missing)}; "
            f"the {chip.name.upper()} has {', '.join(chip.channels)}"
        )
    passes = Counter(chain.from_iterable(chip.passes))
    for channel, found in columns.items():
        if len(found) > passes[channel]:
            raise InputError(
                f"{path} has {len(found)} columns for {channel} ({', '.join(names[at] for at in found)}); "
                "keep one, or choose with --columns"
            )
