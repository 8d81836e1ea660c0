"""Numbers as spreadsheets write them: 1234.5, 1234,5, 1,234.5, 1.234,5 and 1 234,5."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from whitepoint.arrays import Floats

_OTHER = {".": ",", ",": "."}
_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,' \xa0\u202f’]\d+)*[.,]?|[.,]\d+)(?:[eE][-+]?\d+)?")


def _proof_of_decimal(mark: str) -> re.Pattern[str]:
    """Matches each line that is a number only if `mark` is the decimal mark."""
    mark, other = re.escape(mark), re.escape(_OTHER[mark])
    thousands = rf"[1-9]\d{{0,2}}(?:{mark}\d{{3}})+ *$"
    decimal = rf"(?:\d+(?:[{other}' \xa0\u202f’]\d{{3}})*)?{mark}\d+(?:[eE][-+]?\d+)? *$"
    return re.compile(rf"^ *[-+−]?(?!{thousands}){decimal}", re.MULTILINE)


_PROOF = {mark: _proof_of_decimal(mark) for mark in _OTHER}
_GROUPED = {
    mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{other}' \xa0\u202f’]\d{{3}})+(?:[{mark}]\d*)?")
    for mark, other in _OTHER.items()
}
_THREE_PLACES = re.compile(r"^ *-?[1-9]\d{0,2}([.,])\d{3} *$", re.MULTILINE)
_ENDS_IN_ZERO = re.compile(r"[.,]\d\d0 *$", re.MULTILINE)
_SMALL_WHOLE = re.compile(r"^ *-?[1-9]\d{0,2} *$", re.MULTILINE)


def looks_numeric(cell: str) -> bool:
    return _NUMBER.fullmatch(cell.strip()) is not None


class AmbiguousNumberError(ValueError):
    """A cell such as 1,234 that the rest of its file does not explain."""


class Numerals:
    """Reads one file's numbers. The cells that can be read in only one way settle how to read the rest."""

    def __init__(self, delimiter: str) -> None:
        # Spreadsheets separate with semicolons where the comma is taken as the decimal mark.
        self._customary = {",": ".", ";": ","}.get(delimiter)
        self._mark: str | None = None
        self._mixed = False

    def _learn(self, text: str) -> None:
        """Take the decimal mark from cells, one to a line, if they prove one."""
        if self._mark is None:
            proven = [mark for mark in _PROOF if mark in text and _PROOF[mark].search(text)]
            if len(proven) > 1:
                self._mixed = True
                proven.sort(key=lambda mark: -len(_PROOF[mark].findall(text)))
            self._mark = proven[0] if proven else None

    def parse(self, cells: Sequence[str], neighbours: Iterable[str] = ()) -> Floats:
        """Cells that hold like quantities, as numbers; NaN where a cell is not one.

        `neighbours` are other cells of the file, consulted only if these do not show their decimal mark.
        """
        text = "\n".join(cells)
        self._learn(text)
        if self._mark is None and ("." in text or "," in text):
            self._learn("\n".join(neighbours))
        mark = self._mark or self._unproven_mark(text)
        if _OTHER[mark] not in text:
            with suppress(ValueError):  # unless every cell is a plain number, each is looked at below
                plain = cells if mark == "." else [cell.replace(",", ".") for cell in cells]
                return np.fromiter(map(float, plain), float, len(cells))
        return np.fromiter((self._parse_cell(cell, mark) for cell in cells), float, len(cells))

    def _unproven_mark(self, text: str) -> str:
        if not (found := _THREE_PLACES.search(text)):
            return "."
        # Where every number has three places, they are decimals. Beside 567, 1.234 may well be a thousand,
        # and 1.230 is one: what writes 567 with no decimals would write 1.23.
        if not _SMALL_WHOLE.search(text):
            if found[1] == self._customary or self._customary != ".":
                return found[1]
        elif found[1] == self._customary and not _ENDS_IN_ZERO.search(text):
            return found[1]
        raise AmbiguousNumberError(found[0])

    def _parse_cell(self, cell: str, mark: str) -> float:
        if not cell:
            return math.nan
        if not cell.isascii() or _OTHER[mark] in cell or " " in cell or "'" in cell:
            cell = unicodedata.normalize("NFKC", cell).strip().replace("−", "-")
            if not self._mixed and _GROUPED[mark].fullmatch(cell):
                cell = re.sub(rf"[^-\d{mark}]", "", cell)
            elif _OTHER[mark] in cell:
                return math.nan
        try:
            return float(cell.replace(",", "."))
        except ValueError:
            return math.nan
