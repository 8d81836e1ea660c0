"""Printing estimates, and remarks beside them."""

import io
import sys
from collections.abc import Collection, Iterable
from typing import TextIO

import click

from whitepoint.estimation.light import Light, Status
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.formats.quantities import (
    LEFT_OUT,
    NOT_IN_SCENE_MODE,
    QUALITY,
    Readout,
    footnotes,
    readouts,
    why_no_index,
)
from whitepoint.textio.output import terminal_text

_ADVICE = {
    Status.UNFAMILIAR: ": unlike the lights that the model knows, so this is rough",
    Status.DARK: ": too little light for an estimate; uncover the sensor, or average more --frames",
    Status.CLIPPED: ": too bright for an estimate; add a diffuser, or move away from the light",
    Status.UNSTEADY: ": the light changed during the reading; read again",
    Status.INFRARED: ": nearly all of it is infrared, which has no colour",
    Status.INVALID: ": a count is missing, or is not a number",
    Status.IMPOSSIBLE: ": no light gives these counts; run whitepoint doctor",
}


def note(text: str) -> None:
    """One line on standard error."""
    click.echo(terminal_text(text), err=True)


def start_rows(
    style: str, setup: Setup, extras: Collection[str] = (), stream: TextIO | None = None
) -> EstimateWriter:
    """Name the set-up, above a table or beside CSV and JSON, and return the writer of the rows."""
    if stream is None:
        stream = sys.stdout
        if style != "table" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a redirected stream on Windows would not be
    click.echo(terminal_text(setup.describe()), stream if style == "table" else sys.stderr)
    if QUALITY in extras and setup.estimator.mode == "scene":
        note(f"The columns of --quality are empty: {NOT_IN_SCENE_MODE}.")
    elif QUALITY in extras and setup.estimator.model.version == 1:
        note("This model gives no indices; train it again with this version of whitepoint.")
    elif QUALITY in extras:
        note(f"Strongly coloured light gets no index. {LEFT_OUT}.")
    return EstimateWriter(stream, style, setup, extras)


def print_light(
    light: Light, setup: Setup, extras: Collection[str] = (), more: Iterable[Readout] = ()
) -> None:
    """One estimate, laid out for a person, and then `more` lines."""
    lines = [("Status", f"{light.status}{_ADVICE.get(light.status, '')}")]
    if light.xy and light.cct_k is None:
        lines.append(("CCT", "none: too far from white"))
    lines += [(each.label, each.text) for each in readouts(light, setup.camera, extras)]
    if QUALITY in extras and (reason := why_no_index(light)):
        lines.append(("CRI, TM-30, SSI", f"none: {reason}"))
    lines += [(each.label, each.text) for each in more]
    click.echo(terminal_text(setup.describe()))
    for label, text in lines:
        for line in text.splitlines():
            click.echo(f"{label:<17}{terminal_text(line)}")
            label = ""
    if light.xy:
        click.echo()
        click.echo("\n".join(footnotes(light, extras)))
