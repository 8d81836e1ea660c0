"""Tables of answers to the vision test: the threshold lies at ref + gamma × dir, in CIE xy."""

from dataclasses import replace
from typing import TextIO

import numpy as np

from whitepoint.errors import InputError
from whitepoint.textio.output import RowWriter
from whitepoint.textio.tables import SmallTable, read_table
from whitepoint.textio.text import FilePath
from whitepoint.vision.answers import CHECKS, MOST_ANSWERS, Answers, first_fault

COLUMNS = ("ref_x", "ref_y", "dir_x", "dir_y", "gamma")
# A spreadsheet saves TRUE and FALSE in its own language.
_YES = {"1", "true", "t", "yes", "y", "x", "wahr", "vrai", "verdadero", "vero", "waar"}
_NO = {"", "0", "false", "f", "no", "n", "falsch", "faux", "falso", "onwaar"}


def read_answers(path: FilePath) -> Answers:
    """Read a table with the columns ref_x, ref_y, dir_x, dir_y and gamma, all in CIE 1931 xy.

    The columns at_end and failed_check are optional. Raises InputError, naming the row, for a bad table.
    """
    table = read_table(path, COLUMNS)
    if not 0 < len(table) <= MOST_ANSWERS:
        raise InputError(f"{path} has {len(table):,} answers; 1 to {MOST_ANSWERS:,} can be fitted")
    numbers = np.column_stack([table.numbers(name) for name in COLUMNS])
    references, directions, gamma = numbers[:, :2], numbers[:, 2:4], numbers[:, 4]
    if fault := first_fault(references, directions, gamma):
        raise table.error(*fault)
    marked = "at_end" in table and any(table.text("at_end"))
    answers = Answers.of(references, directions, gamma, _ends(table) if marked else None)
    return replace(answers, failed_check=_failed_check(table))


def write_answers(stream: TextIO, answers: Answers) -> None:
    columns = dict(zip(COLUMNS, [*answers.references.T, *answers.directions.T, answers.gamma], strict=True))
    columns["at_end"] = answers.at_end * 1
    if answers.failed_check:
        columns["failed_check"] = answers.failed_check
    RowWriter(stream, "csv", dict.fromkeys(COLUMNS, "%.9g")).write(columns)


def _failed_check(table: SmallTable) -> str:
    words = [cell.casefold() for cell in table.text("failed_check")] if "failed_check" in table else []
    for row, word in enumerate(words):
        if word and word not in CHECKS:
            raise table.error(row, f"failed_check is {word[:40]!r}; write {' or '.join(CHECKS)}, or nothing")
    return next(filter(None, words), "")


def _ends(table: SmallTable) -> list[bool]:
    words = [cell.casefold() for cell in table.text("at_end")]
    words = [word[0] if word[1:].rstrip("0") in (".", ",") else word for word in words]  # 1.0 and 0,00
    for row, word in enumerate(words):
        if word not in _YES and word not in _NO:
            raise table.error(row, f"at_end is {word[:40]!r}; write 1 or 0")
    return [word in _YES for word in words]
