"""`whitepoint stream`."""

from contextlib import suppress
from itertools import islice
from typing import Any

import click

from whitepoint.cli import board_options, options
from whitepoint.cli.printing import start_rows
from whitepoint.cli.target_options import load_target, target_options
from whitepoint.estimation.camera import Camera
from whitepoint.formats.estimates import Setup


@click.command(epilog="Example: whitepoint stream --port sim://as7343 --count 20 --format csv")
@board_options.sensor_options
@options.row_options
@target_options
@board_options.count_option
@click.option("--raw", is_flag=True, help="Print each reading's own estimate, not fused with earlier ones.")
def command(
    camera: Camera | None,
    style: str,
    extras: tuple[str, ...],
    target: str | None,
    maker: str,
    count: int | None,
    raw: bool,
    **connection: Any,
) -> None:
    """Print an estimate for each of a board's readings.

    Successive estimates are fused: steady while the view moves, and quick when the light changes.
    """
    wanted = load_target(target, maker)
    with board_options.open_sensor(**connection) as sensor, suppress(KeyboardInterrupt):
        rows = start_rows(style, Setup(sensor.estimator, camera, sensor.simulated), extras)
        for light in islice(sensor.stream(smooth=not raw), count):
            if light.reading and light.reading.missed:
                click.echo(f"Readings lost before the next row: {light.reading.missed}", err=True)
            rows.write(light, wanted.columns(light) if wanted else None)
