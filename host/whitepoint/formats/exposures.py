"""The gain and integration time of each row: from its cells, the channels' names, or the user."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS
from whitepoint.errors import InputError
from whitepoint.formats.channel_names import ChannelColumns
from whitepoint.formats.table_hints import TableHints
from whitepoint.textio.numerals import looks_numeric
from whitepoint.textio.tables import Columns, Rows, describe_cell, name_key

Causes = dict[int, str]  # why each invalid row is so

SMALLEST_SETTING, LARGEST_NUMBER = 1e-6, 1e24  # so that basic counts fit the model's 32-bit floats
_GAIN = re.compile(
    r"(?:(?:as734\d|tcs3448|sensor|current)_)?a?gain(?:_(?P<kind>x|code|index|idx|reg|register))?"
)
_INTEGRATION = re.compile(
    r"(?:integration(?:_?time)?|int_?time|itime|t_?int|exposure(?:_time)?(?=_[muμ]?s))(?:_(?P<unit>[muμ]?s))?"
)
_SETTINGS = {"gain": _GAIN, "integration": _INTEGRATION} | {
    name: re.compile(name) for name in ("atime", "astep", "frames")
}
_MS_IN_UNIT = {"ms": 1.0, "us": 1e-3, "μs": 1e-3, "s": 1e3}
_USUAL_MS = (1, 10_000)  # a time with no unit is in ms if it lies between these, and is unknown otherwise
_WORDS = re.compile(r"^.*gain[._]?|[x×]|[muμµ]?s\s*$", re.IGNORECASE)  # X128, AS7341_GAIN_0_5X, 50 ms
_CELL_UNIT = re.compile(r"[muμ]?s$")
_ANY_STEP_MS = min(chip.step_ms for chip in CHIPS.values())


class Exposures(NamedTuple):
    """For each row; NaN where the log does not say."""

    gain: Floats  # nominal
    integration_ms: Floats
    frames: Floats


@lru_cache(maxsize=4096)
def is_setting_name(name: str) -> bool:
    """Whether a label ends with a setting's name, as "sensor.desk_gain" does."""
    words = name_key(name).split("_")
    endings = ["_".join(words[at:]) for at in range(len(words))]
    return any(setting.fullmatch(ending) for setting in _SETTINGS.values() for ending in endings)


def note_bad_cells(
    table: Columns, rows: Rows, columns: Sequence[int], bad: NDArray[np.bool_], causes: Causes
) -> None:
    for row in np.flatnonzero(bad.any(1)).tolist():
        column = columns[bad[row].argmax()]
        name, cell = table.names[column], rows.columns[column][row]
        cause = f"{name} cannot be {cell.strip()[:40]}" if looks_numeric(cell) else describe_cell(name, cell)
        causes.setdefault(row, cause)


class ExposureReader:
    """Reads the settings of one file, block by block."""

    def __init__(
        self, table: Columns, channels: ChannelColumns, hints: TableHints, is_recording: bool
    ) -> None:
        self._table, self._hints, self._is_recording = table, hints, is_recording
        self._named_gain = min(channels.gains) if channels.gains else None
        chip = CHIPS.get(channels.chip)
        self._chip_gains = np.array(chip.gains if chip else ())
        self.step_ms = chip.step_ms if chip else _ANY_STEP_MS
        # A setting may share the channels' prefix or suffix, as gain_a does beside F1_a.
        shared = set(channels.group.split("_"))
        keys = [
            "_".join(word for word in name_key(name).split("_") if word not in shared) for name in table.names
        ]
        self._columns: dict[str, tuple[int, re.Match[str]]] = {}
        for setting, pattern in _SETTINGS.items():
            found = [(at, match) for at, key in enumerate(keys) if (match := pattern.fullmatch(key))]
            if len({keys[at] for at, _ in found}) < len(found):
                raise InputError(f"{table.path} has {len(found)} columns for {setting}; keep one")
            if found:  # the one whose name says most, such as gain_x before gain
                self._columns[setting] = max(found, key=lambda column: column[1].lastindex or 0)
        self._has_codes = self._has_gains = False
        self.doubt = ""  # why a gain that the file gives cannot be used

    def has(self, setting: str) -> bool:
        return setting in self._columns

    def read(self, rows: Rows, causes: Causes) -> Exposures:
        gain = self._hints.get("gain") or self._named_gain or self._gain(rows, causes)
        integration_ms = self._hints.get("integration_ms") or self._integration_ms(rows, causes)
        frames = self._numbers(rows, "frames", causes) if self.has("frames") else 1
        return Exposures(*(np.full(len(rows), setting, float) for setting in (gain, integration_ms, frames)))

    def _gain(self, rows: Rows, causes: Causes) -> Floats | float:
        """Drivers print either the gain or its register code; 1, 2, 4 and 8 could be either."""
        if not self.has("gain"):
            return np.nan
        column, name = self._columns["gain"]
        if self._is_recording or name["kind"] == "x" or not len(self._chip_gains):
            return self._numbers(rows, "gain", causes)
        values = self._numbers(rows, "gain", causes, lowest=0)
        is_bare = {cell: looks_numeric(cell) for cell in set(rows.columns[column])}
        bare = np.array([is_bare[cell] for cell in rows.columns[column]]) & np.isfinite(values)
        may_be_code = bare & np.isin(values, range(len(self._chip_gains)))
        may_be_gain = np.isin(values, self._chip_gains) & (name["kind"] is None)
        self._has_gains |= bool((bare & ~may_be_code).any())
        may_be_code &= (values > 0) | (not self._has_gains)  # among gains, a zero is a fault
        self._has_codes |= bool((may_be_code & ~may_be_gain).any())
        is_code = may_be_code & ~(may_be_gain & self._has_gains)
        gains = np.where(is_code, self._chip_gains[np.where(is_code, values, 0).astype(int)], values)
        if self._has_codes == self._has_gains and (either := may_be_code & may_be_gain).any():
            value = int(values[either][0])
            self.doubt = (
                f"a gain of {value} may be {value}× or the register code for {self._chip_gains[value]:g}×; "
                "give --gain, or name the column gain_x or gain_code"
            )
            gains[either] = np.nan
        note_bad_cells(self._table, rows, [column], gains[:, None] == 0, causes)
        return np.where(gains == 0, np.nan, gains)

    def _integration_ms(self, rows: Rows, causes: Causes) -> Floats | float:
        if self.has("integration"):
            column, name = self._columns["integration"]
            units = {cell: _CELL_UNIT.search(cell.strip().casefold()) for cell in set(rows.columns[column])}
            in_ms = {
                cell: _MS_IN_UNIT.get(unit[0] if unit else name["unit"], np.nan)
                for cell, unit in units.items()
            }
            unit_ms = np.array([in_ms[cell] for cell in rows.columns[column]])
            values = self._numbers(rows, "integration", causes)
            is_usual = (values >= _USUAL_MS[0]) & (values <= _USUAL_MS[1])
            return values * np.where(np.isnan(unit_ms) & is_usual, 1, unit_ms)
        if self.has("atime") and self.has("astep"):
            atime, astep = (self._numbers(rows, name, causes, lowest=0) for name in ("atime", "astep"))
            return (atime + 1) * (astep + 1) * self.step_ms
        return np.nan

    def _numbers(self, rows: Rows, setting: str, causes: Causes, lowest: float = SMALLEST_SETTING) -> Floats:
        """An empty cell is an unknown setting; any other that is not a number makes its row invalid."""
        column = self._columns[setting][0]
        plain = {cell: _WORDS.sub("", cell).replace("_", ".") for cell in set(rows.columns[column])}
        cells = [plain[cell] for cell in rows.columns[column]]
        values = self._table.numbers(rows.with_column(column, cells), [column])[:, 0]
        usable = (values >= lowest) & (values < LARGEST_NUMBER)
        if not usable.all():
            filled = np.array([bool(cell.strip()) for cell in rows.columns[column]])
            note_bad_cells(self._table, rows, [column], (filled & ~usable)[:, None], causes)
        return np.where(usable, values, np.nan)
