"""Printing estimates, and remarks beside them."""

import io
import sys
from typing import TextIO

import click

from whitepoint.estimation.light import Light, Status
from whitepoint.formats.estimates import EstimateWriter, Setup
from whitepoint.textio.output import terminal_text

_LEVEL_LABELS = {"incident": "Illuminance", "scene": "Reflected light"}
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


def start_rows(style: str, setup: Setup, with_spectrum: bool, stream: TextIO | None = None) -> EstimateWriter:
    """Name the set-up, above a table or beside CSV and JSON, and return the writer of the rows."""
    if stream is None:
        stream = sys.stdout
        if style != "table" and isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a redirected stream on Windows would not be
    click.echo(terminal_text(setup.describe()), stream if style == "table" else sys.stderr)
    return EstimateWriter(stream, style, setup, with_spectrum)


def print_light(light: Light, setup: Setup) -> None:
    """One estimate, laid out for a person."""
    lines = {"Status": f"{light.status}{_ADVICE.get(light.status, '')}"}
    white, gains = light.white_point(setup.camera), light.gains(setup.camera)
    if light.xy and white and gains:
        lines |= {
            "CCT": "none: too far from white"
            if light.cct_k is None
            else f"{light.cct_k:.0f} K, Duv {light.duv:+.4f}",
            "Chromaticity": "x {:.4f}  y {:.4f}".format(*light.xy),
            "White point": "r {:.4f}  g {:.0f}  b {:.4f}".format(*white),
            "Gains": "r {:.4f}  g {:.0f}  b {:.4f}".format(*gains),
            "Error": f"under {light.uncertainty_in(setup.camera):.1f}°, nine times in ten",
            _LEVEL_LABELS[light.mode]: f"about {float(f'{light.lux_at_sensor:.3g}'):g} lux",
        }
    if light.reading is not None and light.reading.flicker_hz is not None:
        lines["Flicker"] = f"{light.reading.flicker_hz} Hz" if light.reading.flicker_hz else "none"
    click.echo(terminal_text(setup.describe()))
    for label, text in lines.items():
        click.echo(f"{label:<16}{text}")
