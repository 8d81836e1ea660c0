"""Options that choose and set up a source of readings."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from whitepoint.cli.options import NO_CALIBRATION, calibration_option, mode_option, with_options
from whitepoint.device.settings import DEFAULT_FRAMES, MAX_FRAMES

if TYPE_CHECKING:
    from whitepoint.device.board import Board
    from whitepoint.sensor import Sensor

port_option = click.option(
    "--port",
    metavar="PORT",
    help="Serial port, or sim://as7343?light=FL2 for the virtual board.  [default: find the board]",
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
# What `open_sensor` takes, less the model.
sensor_options = with_options(
    port_option,
    mode_option,
    calibration_option,
    frames_option,
    click.option("--gain", type=float, help="A fixed gain: 0.5, 1, 2, 4 and so on.  [default: automatic]"),
    click.option("--integration-ms", type=int, help="A fixed exposure.  [default: automatic]"),
    flicker_option,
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
