"""Every estimate since the page started, for export."""

import csv
import io

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.quantities import QUALITY


class SessionLog:
    def __init__(self) -> None:
        self._tables: list[tuple[io.StringIO, str]] = []
        self._writers: dict[tuple[Setup, str], EstimateWriter] = {}

    def add(self, light: Light, setup: Setup, used: str) -> None:
        """`used` names the evidence: "sensor", "picture" or "both"."""
        if (setup, used) not in self._writers:
            self._tables.append((text := io.StringIO(), used))
            extras = [QUALITY] if light.mode == "incident" else []
            self._writers = {(setup, used): EstimateWriter(text, "csv", setup, extras)}
        self._writers[setup, used].write(light)

    def csv_text(self) -> str:
        """One table with the columns of all set-ups: the two modes name their levels differently."""
        tables = [(csv.DictReader(text.getvalue().splitlines()), used) for text, used in self._tables]
        names = dict.fromkeys(name for table, _ in tables for name in table.fieldnames or ())
        if not names:
            raise InputError("there is no reading to export yet")
        text = io.StringIO()
        writer = csv.DictWriter(text, [*names, "used"], lineterminator="\n")
        writer.writeheader()
        writer.writerows(row | {"used": used} for table, used in tables for row in table)
        return text.getvalue()
