"""Printing estimates."""

import io
import sys
from typing import TextIO

import click

from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.output import terminal_text


def start_rows(style: str, setup: Setup, with_spectrum: bool, stream: TextIO | None = None) -> EstimateWriter:
    """Name the set-up, above a table or beside CSV and JSON, and return the writer of the rows."""
    if stream is None:
        stream = sys.stdout
        if style != "table" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a redirected stream on Windows would not be
    click.echo(terminal_text(setup.describe()), stream if style == "table" else sys.stderr)
    return EstimateWriter(stream, style, setup, with_spectrum)
