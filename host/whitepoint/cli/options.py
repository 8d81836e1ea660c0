"""Options that several commands share."""

import math
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

from whitepoint.chips import MODES
from whitepoint.cli.camera_options import camera_option

NO_CALIBRATION = "none"
Command = Callable[..., Any]
# An output. `every_command` knows it by `readable`.
new_file = click.Path(dir_okay=False, readable=False, path_type=Path)


class NumberRange(click.FloatRange):
    """click's own lets "nan" through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number", param, ctx)
        return number


mode_option = click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    help="The sensor faces the scene, or (incident) the light or a grey card.  "
    "[default: scene, or a recording's or model's own]",
)
calibration_option = click.option(
    "--calibration",
    metavar="FILE|none",
    help="A file from `whitepoint calibrate`.  [default: the board's stored one, or a recording's own]",
)
model_option = click.option(
    "--model",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A model from `whitepoint train`, in place of the shipped one.",
)
format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="JSON has one object to a line.",
)
force_option = click.option("--force", is_flag=True, help="Replace an output file that exists.")


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several, in the order of --help."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def _extra_option(flag: str, group: str, help_text: str) -> Callable[[Command], Command]:
    """A flag that adds a group of `formats.quantities` to the command's parameter `extras`."""

    def add(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
        context.params["extras"] = context.params.get("extras", ()) + (group,) * wanted

    return click.option(flag, is_flag=True, expose_value=False, callback=add, help=help_text)


# These give a command the parameters camera, model, style and extras.
row_options = with_options(
    camera_option,
    model_option,
    format_option,
    _extra_option(
        "--quality",
        "quality",
        "Add CRI Ra, TM-30 Rf and Rg and SSI with their bounds, PPFD and melanopic EDI. Needs incident mode.",
    ),
    _extra_option(
        "--colour-matrix", "matrix", "Add the matrix from the camera's balanced raw to linear sRGB."
    ),
    _extra_option("--with-spectrum", "spectrum", "Add the estimated spectrum to each row, 380 to 780 nm."),
)
page_options = with_options(
    click.option(
        "--http-port",
        type=click.IntRange(0, 65535),
        help="Port of the page on 127.0.0.1.  [default: 7343, or any free one]",
    ),
    click.option("--no-browser", is_flag=True, help="Print the address without opening it."),
)
