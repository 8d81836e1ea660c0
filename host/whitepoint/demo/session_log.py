"""Every estimate since the page started, for export."""

import csv
import io

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import EstimateWriter, Setup


class SessionLog:
    def __init__(self) -> None:
        self._tables: list[io.StringIO] = []
        self._writers: dict[Setup, EstimateWriter] = {}

    def add(self, light: Light, setup: Setup) -> None:
        if setup not in self._writers:
            self._tables.append(io.StringIO())
            self._writers = {setup: EstimateWriter(self._tables[-1], "csv", setup)}
        self._writers[setup].write(light)

    def csv_text(self) -> str:
        """One table with the columns of all set-ups: the two modes name their levels differently."""
        tables = [csv.DictReader(table.getvalue().splitlines()) for table in self._tables]
        names = dict.fromkeys(name for table in tables for name in table.fieldnames or ())
        if not names:
            raise InputError("there is no reading to export yet")
        text = io.StringIO()
        writer = csv.DictWriter(text, list(names), lineterminator="\n")
        writer.writeheader()
        writer.writerows(row for table in tables for row in table)
        return text.getvalue()
