"""Options that choose and set up a source of readings."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import click

from whitepoint.cli.options import NO_CALIBRATION, calibration_option, mode_option, with_options
from whitepoint.cli.table_options import columns_option, sensor_option
from whitepoint.device.settings import DEFAULT_FRAMES, MAX_FRAMES
from whitepoint.device.source import scheme_of

if TYPE_CHECKING:
    from whitepoint.device.source import Source
    from whitepoint.sensor import Sensor


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[f"whitepoint.{option.name}"] = value


def _port_url(context: click.Context, _option: click.Parameter, port: str | None) -> str | None:
    """Fold --listen and --baud into the port's name, which is all that a command passes on."""
    listen, baud = context.meta["whitepoint.listen"], context.meta["whitepoint.baud"]
    if listen and (not port or scheme_of(port) not in ("", "listen")):
        raise click.UsageError("--listen needs the sketch's serial port, as in --port /dev/ttyUSB0")
    if listen and port and not scheme_of(port):
        port = f"listen://{port}"
    return with_listen_options(port, baud=baud)


def with_listen_options(port: str | None, **options: object) -> str | None:
    """A `listen://` port with those options that are given. No other port takes any."""
    for name, value in options.items():
        if value is not None:
            if not port or scheme_of(port) != "listen":
                raise click.UsageError(f"--{name.replace('_', '-')} goes with --listen")
            port += f"{'&' if '?' in port else '?'}{name}={quote(str(value))}"
    return port


# Eager options are read first, so --port finds them whatever their order.
_folded_option = partial(click.option, is_eager=True, expose_value=False, callback=_remember)
port_option = with_options(
    click.option(
        "--port",
        metavar="PORT",
        callback=_port_url,
        help="A serial port, i2c://1 for a Raspberry Pi's pins, or sim://as7343?light=FL2 for the virtual "
        "board.  [default: find the board]",
    ),
    _folded_option(
        "--listen", is_flag=True, help="Read the lines that other firmware prints at --port; send it nothing."
    ),
    _folded_option("--baud", type=click.IntRange(min=1), help="With --listen: its speed.  [default: 115200]"),
)
frames_option = click.option(
    "--frames",
    type=click.IntRange(1, MAX_FRAMES),
    default=DEFAULT_FRAMES,
    help="How many frames to average in each reading.",
)
flicker_option = click.option("--flicker", is_flag=True, help="Also measure flicker, which is slower.")
count_option = click.option(
    "--count", type=click.IntRange(min=1), help="Stop after this many readings.  [default: at Ctrl-C]"
)
exposure_options = with_options(
    click.option(
        "--gain", type=float, help="A fixed gain, or with --listen, the sketch's.  [default: automatic]"
    ),
    click.option(
        "--integration-ms",
        type=float,
        help="A fixed exposure; with --listen, the sketch's.  [default: automatic]",
    ),
)
# What `open_sensor` takes, less the model.
sensor_options = with_options(
    port_option,
    mode_option,
    calibration_option,
    frames_option,
    exposure_options,
    flicker_option,
    sensor_option,
    columns_option,
)


def open_sensor(
    port: "str | Source | None",
    mode: str | None = None,
    calibration: str | None = None,
    model: Path | None = None,
    frames: int | None = None,
    flicker: bool = False,
    gain: float | None = None,
    integration_ms: float | None = None,
    chip: str | None = None,
    columns: str | None = None,
) -> "Sensor":
    """Connect as the options of the same names ask."""
    from whitepoint.sensor import connect

    if port is None or isinstance(port, str):
        port = with_listen_options(port, sensor=chip, columns=columns)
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
