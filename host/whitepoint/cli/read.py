"""`whitepoint read`."""

from pathlib import Path
from typing import Any

import click

from whitepoint.cli import board_options, options
from whitepoint.cli.printing import print_light, start_rows
from whitepoint.cli.saving import Saving, saving_options
from whitepoint.estimation.camera import Camera
from whitepoint.formats.estimates import Setup


@click.command(epilog="Example: whitepoint read --port 'sim://as7343?light=FL2' --mode incident")
@board_options.sensor_options
@options.row_options
@click.option("--count", type=click.IntRange(min=1), default=1, help="How many separate estimates to take.")
@saving_options
def command(
    camera: Camera | None,
    style: str,
    extras: tuple[str, ...],
    count: int,
    save_spectrum: Path | None,
    grey_card: tuple[float, float, float] | None,
    save_camera: Path | None,
    force: bool,
    **connection: Any,
) -> None:
    """Take a reading from a board, and print the light's white point."""
    saving = Saving(save_spectrum, grey_card, save_camera, force)
    if saving and count > 1:
        raise click.UsageError("a spectrum or camera is saved from one reading; average more with --frames")
    with board_options.open_sensor(**connection) as sensor:
        light = sensor.read()
        setup = Setup(sensor.estimator, camera, sensor.simulated)
        if saving:
            setup = saving.save(light, setup)
        if style == "table" and count == 1 and "spectrum" not in extras:
            print_light(light, setup, extras)
            return
        rows = start_rows(style, setup, extras)
        rows.write(light)
        for _ in range(count - 1):
            rows.write(sensor.read())
