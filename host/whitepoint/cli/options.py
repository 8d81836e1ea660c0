"""Options that several commands share."""

import math
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from whitepoint.chips import CHANNELS, MODES
from whitepoint.device.settings import DEFAULT_FRAMES, MAX_FRAMES

if TYPE_CHECKING:
    from whitepoint.device.board import Board
    from whitepoint.estimation.camera import Camera
    from whitepoint.sensor import Sensor

NO_CALIBRATION = "none"
Command = Callable[..., Any]
new_file = click.Path(dir_okay=False, readable=False, path_type=Path)


class NumberRange(click.FloatRange):
    """click's own lets "nan" through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if math.isnan(number := super().convert(value, param, ctx)):
            self.fail(f"{value!r} is not a number", param, ctx)
        return number


def load_camera(context: click.Context, parameter: click.Parameter, path: str | None) -> "Camera | None":
    from whitepoint.estimation.camera import Camera

    return None if path is None else Camera.load(path)


port_option = click.option(
    "--port",
    metavar="PORT",
    help="Serial port, or sim://as7343?light=FL2 for the virtual board.  [default: find the board]",
)
sensor_option = click.option(
    "--sensor",
    "chip",
    type=click.Choice(list(CHANNELS), case_sensitive=False),
    help="The chip.  [default: recognised from the header]",
)
columns_option = click.option(
    "--columns",
    "pattern",
    metavar="PATTERN",
    help="Picks one of several sets of channel columns, as '*_a' picks F1_a, F2_a and so on.",
)
mode_option = click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    help="The sensor faces the scene, or (incident) the light or a grey card.  "
    "[default: scene, or a recording's or model's own]",
)
camera_option = click.option(
    "--camera",
    metavar="FILE[:NAME]",
    callback=load_camera,
    help="The camera's sensitivities or XYZ-to-camera matrix; NAME picks one from a table of several.  "
    "[default: Nikon 5100]",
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
frames_option = click.option(
    "--frames",
    type=click.IntRange(1, MAX_FRAMES),
    default=DEFAULT_FRAMES,
    help="How many frames to average in each reading.",
)
flicker_option = click.option("--flicker", is_flag=True, help="Also look for mains flicker, which is slower.")
count_option = click.option(
    "--count", type=click.IntRange(min=1), help="Stop after this many readings.  [default: at Ctrl-C]"
)
format_option = click.option(
    "--format",
    "style",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="JSON has one object to a line.",
)
with_spectrum_option = click.option(
    "--with-spectrum", is_flag=True, help="Add the estimated spectrum to each row, 380 to 780 nm."
)
force_option = click.option("--force", is_flag=True, help="Replace an output file that exists.")


def with_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """One decorator for several, in the order of --help."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


# What `open_sensor` takes, less the model.
board_options = with_options(
    port_option,
    mode_option,
    calibration_option,
    frames_option,
    click.option("--gain", type=float, help="A fixed gain: 0.5, 1, 2, 4 and so on.  [default: automatic]"),
    click.option("--integration-ms", type=int, help="A fixed exposure.  [default: automatic]"),
    flicker_option,
)
estimate_options = with_options(camera_option, model_option, format_option, with_spectrum_option)
page_options = with_options(
    click.option(
        "--http-port",
        type=click.IntRange(0, 65535),
        help="Port of the page on 127.0.0.1.  [default: 7343, or any free one]",
    ),
    click.option("--no-browser", is_flag=True, help="Print the address without opening it."),
)


def open_sensor(
    port: "str | Board | None",
    mode: str | None = None,
    calibration: str | None = None,
    model: Path | None = None,
    frames: int | None = None,
    flicker: bool = False,
    gain: float | None = None,
    integration_ms: int | None = None,
) -> "Sensor":
    """Connect as the options of the same names ask."""
    from whitepoint.sensor import connect

    return connect(
        port,
        mode=mode,
        calibration=None if calibration == NO_CALIBRATION else calibration or "stored",
        model=model,
        frames=frames or DEFAULT_FRAMES,
        gain=gain,
        integration_ms=integration_ms,
        flicker=flicker,
    )
