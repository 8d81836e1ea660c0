"""Times as loggers and spreadsheets write them."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from itertools import chain

from whitepoint.errors import InputError
from whitepoint.textio.tables import name_key
from whitepoint.textio.text import FilePath

DATE_ORDERS = ("dmy", "mdy")
_TIME_NAME = re.compile(
    r"(?:^|_)(?:t|ts|(?:date|unix|local)?time(?:stamp)?|date|day|epoch|unix|utc|clock|datum|(?:uhr)?zeit"
    r"|last_(?:changed|updated)|(?:created|received|recorded)_at)(?:_|$)"
)
_DURATION_NAME = re.compile(r"integration|exposure|elapsed|(?:^|_)(?:int|device)(?:_|$)")
_CLOCK = re.compile(
    r"T?(?<![\d:])(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*(?:([ap])\.?m\.?)?"
    r"\s*(?:UTC|GMT)?(?P<zone>Z|[+-]\d\d(?::?\d\d)?|(?<=UTC)|(?<=GMT))?",
    re.IGNORECASE,
)
_WITHOUT_COLONS = re.compile(r"^\s*(20\d\d)-?(\d\d)-?(\d\d)[T _-]?(\d\d)[-._]?(\d\d)[-._]?(\d\d)(?!\d)")
_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
# Unix times from 2001 to 2096. The range is narrow enough to tell seconds from ms, µs and ns.
_UNIX_S = (1e9, 4e9)
_SPREADSHEET_DAY_ZERO, _SPREADSHEET_DAYS = datetime(1899, 12, 30), (36_526, 73_050)  # 2000 to 2099
_CELLS_TRIED = 20


def is_time_name(name: str) -> bool:
    key = name_key(name)
    return bool(_TIME_NAME.search(key)) and not _DURATION_NAME.search(key)


class Times:
    """Reads one file's times. Dates that can be read in only one way settle how to read the rest."""

    def __init__(self, path: FilePath, order: str | None = None, zone: tzinfo | None = None) -> None:
        """`order` is one of `DATE_ORDERS`, and `zone` is for times that have none."""
        self._path, self._order, self._zone = path, order, zone

    def parse(self, columns: Mapping[str, Sequence[str]]) -> list[datetime | None] | None:
        """Each row's time, or None if no column has dates with times of day.

        A written time is preferred to a Unix time, which is given in this computer's zone.
        """
        named = {name: cells for name, cells in columns.items() if is_time_name(name)}
        clocks = {
            name: cells
            for name, cells in (named | dict(columns)).items()
            if any(_CLOCK.search(_with_colons(cell)) for cell in cells[:_CELLS_TRIED])
        }
        with_dates = (
            (clock, [f"{day} {hour}" for day, hour in zip(named[name], clocks[clock], strict=True)])
            for clock in clocks
            for name in named
            if name not in clocks
        )
        candidates = chain(clocks.items(), with_dates)
        counted = (
            [self._counted(cell.strip(), "date" in name.lower()) for cell in cells]
            for name, cells in named.items()
        )
        written = (
            self._written(cells, UTC if "utc" in name_key(name) else self._zone) for name, cells in candidates
        )
        try:
            return next(filter(any, chain(written, counted)), None)
        except InputError:  # an ambiguous date does not matter beside a Unix time
            if times := next(filter(any, counted), None):
                return times
            raise

    def _written(self, cells: Sequence[str], zone: tzinfo | None) -> list[datetime | None]:
        with suppress(ValueError):
            times = [datetime.fromisoformat(cell) for cell in cells]
            return [moment if moment.tzinfo else moment.replace(tzinfo=zone) for moment in times]
        parts = [_split(cell, zone) for cell in cells]
        days = self._days({text for text, _ in parts})
        return [
            datetime.combine(day, clock) if clock and (day := days[text]) else None for text, clock in parts
        ]

    def _days(self, texts: set[str]) -> dict[str, date | None]:
        readings = {text: {order: _day(text, order) for order in DATE_ORDERS} for text in sorted(texts)}
        for found in readings.values():
            if self._order is None and len(possible := [order for order in found if found[order]]) == 1:
                self._order = possible[0]
        for text, found in readings.items():
            if self._order is None and found["dmy"] != found["mdy"] and "." not in text:  # 1.5.2026 is May
                raise InputError(
                    f"{self._path}: {text} may have the day or the month first; add --dates dmy or mdy"
                )
        return {text: found[self._order or "dmy"] for text, found in readings.items()}

    def _counted(self, cell: str, is_date: bool) -> datetime | None:
        """A Unix time in any usual unit, or a spreadsheet's count of days."""
        if not _NUMBER.fullmatch(cell):
            return None
        number = float(cell.replace(",", "."))
        if is_date and _SPREADSHEET_DAYS[0] < number < _SPREADSHEET_DAYS[1] and number % 1:
            return (_SPREADSHEET_DAY_ZERO + timedelta(number)).replace(tzinfo=self._zone)
        for in_a_second in (1, 1e3, 1e6, 1e9):
            if _UNIX_S[0] < number / in_a_second < _UNIX_S[1]:
                return datetime.fromtimestamp(number / in_a_second, UTC).astimezone(self._zone)
        return None


def _with_colons(cell: str) -> str:
    """A time as a file's name would have it, such as 20260501_130030, in the usual form."""
    return _WITHOUT_COLONS.sub(r"\1-\2-\3 \4:\5:\6", cell)


def _split(cell: str, zone: tzinfo | None) -> tuple[str, time | None]:
    """The text of a cell's date, and its time of day."""
    if found := _CLOCK.search(cell := _with_colons(cell)):
        hour, minute, second, fraction, half, offset = found.groups()
        hours = int(hour) % 12 + 12 * (half.lower() == "p") if half else int(hour)
        offset = "" if offset is None else offset.upper() or "Z"
        with suppress(ValueError):
            clock = time.fromisoformat(f"{hours:02}:{minute}:{second or '00'}.{fraction or 0}{offset}")
            text = f"{cell[: found.start()]} {cell[found.end() :]}".strip(" ,_")
            return text, clock if clock.tzinfo else clock.replace(tzinfo=zone)
    return "", None


@lru_cache(maxsize=1024)
def _day(text: str, order: str) -> date | None:
    """A whole date, or None if the text is none, or is one only in the other order."""
    from dateutil.parser import parse

    text = re.sub(r"\b[A-Z]{2,3}T\b", "", text).replace(":", "-")  # a zone's name; EXIF's 2026:05:01
    numeric = re.match(r"(\d\d?)\W+(\d\d?)\W+\d+", text)
    try:
        # Whatever the text leaves out is taken from the default, so two defaults show an incomplete date.
        (day,) = {
            parse(text, dayfirst=bool(numeric) and order == "dmy", default=default).date()
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        }
    except (ValueError, OverflowError):
        return None
    return None if numeric and day.month != int(numeric[2 if order == "dmy" else 1]) else day
