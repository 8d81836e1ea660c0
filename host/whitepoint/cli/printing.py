"""Printing estimates, and remarks beside them."""

import io
import sys
from collections.abc import Collection
from typing import TextIO

import click

from whitepoint.estimation.light import Light, Status
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.quantities import readouts
from whitepoint.textio.output import terminal_text

_ADVICE = {
    Status.UNFAMILIAR: ": unlike the lights that the model knows, so this is rough",
    Status.DARK: ": too little light for an estimate; uncover the sensor, or average more --frames",
    Status.CLIPPED: ": too bright for an estimate; add a diffuser, or move away from the light",
    Status.UNSTEADY: ": the light changed during the reading; read again",
    Status.IMPOSSIBLE: ": no light gives these counts; run whitepoint doctor",
}


def note(text: str) -> None:
    """One line on standard error."""
    click.echo(terminal_text(text), err=True)


def start_rows(
    style: str,
    setup: Setup,
    extras: Collection[str] = (),
    stream: TextIO | None = None,
    with_spectrum: bool = False,
) -> EstimateWriter:
    """Name the set-up, above a table or beside CSV and JSON, and return the writer of the rows."""
    if isinstance(extras, bool):
        extras = ["spectrum"] * extras
    if stream is None:
        stream = sys.stdout
        if style != "table" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a redirected stream on Windows would not be
    click.echo(terminal_text(setup.describe()), stream if style == "table" else sys.stderr)
    return EstimateWriter(stream, style, setup, extras)


def print_light(light: Light, setup: Setup, extras: Collection[str] = ()) -> None:
    """One estimate, laid out for a person."""
    lines = {"Status": f"{light.status}{_ADVICE.get(light.status, '')}"}
    for each in readouts(light, setup.camera, extras):
        lines[each.label] = f"{each.value} ({each.spread or each.note})".removesuffix(" ()")
    if light.reading is not None and light.reading.flicker_hz is not None:
        lines["Flicker"] = f"{light.reading.flicker_hz} Hz" if light.reading.flicker_hz else "none"
    click.echo(terminal_text(setup.describe()))
    for label, text in lines.items():
        click.echo(f"{label:<16}{text}")
