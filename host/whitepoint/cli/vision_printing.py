"""Printing a fit or a profile."""

import json
import sys
from typing import Any

import click

from whitepoint.textio.output import RowWriter, terminal_text


def print_summary(summary: dict[str, Any], style: str) -> None:
    if style == "json":
        click.echo(json.dumps(summary))
        return
    ellipses, note = summary.pop("ellipses") or [], summary.pop("note")
    if summary["copunctal_xy"] is None and summary["copunctal_direction"]:
        summary["copunctal_xy"] = "at infinity"
    for name, value in summary.items():
        if value is not None and value != "":
            click.echo(f"{name:<28} {terminal_text(_plain(value))}")
    if ellipses:
        click.echo()
        columns = {name: [_plain(ellipse[name]) for ellipse in ellipses] for name in ellipses[0]}
        RowWriter(sys.stdout, "table").write(columns)
    click.echo(f"\n{note}")


def _plain(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} {_plain(part)}" for name, part in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_plain, value))
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
