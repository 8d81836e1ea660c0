"""`whitepoint read`."""

from itertools import chain
from pathlib import Path
from typing import Any

import click

from whitepoint.cli import board_options, options
from whitepoint.cli.printing import print_light, start_rows
from whitepoint.cli.saving import Saving, saving_options
from whitepoint.cli.target_options import load_target, target_options
from whitepoint.device.source import SimulatedLight
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import Setup
from whitepoint.formats.quantities import SPECTRUM, Readout, number_text


@click.command(epilog="Example: whitepoint read --port 'sim://as7343?light=FL2' --mode incident --quality")
@board_options.sensor_options
@options.row_options
@target_options
@click.option("--count", type=click.IntRange(min=1), default=1, help="How many separate estimates to take.")
@saving_options
def command(
    camera: Camera | None,
    style: str,
    extras: tuple[str, ...],
    target: str | None,
    maker: str,
    count: int,
    report: Path | None,
    save_spectrum: Path | None,
    grey_card: tuple[float, float, float] | None,
    save_camera: Path | None,
    force: bool,
    **connection: Any,
) -> None:
    """Take a reading from a board, and print the light's colour, white point and level.

    To measure a lamp, point the sensor at it and add --mode incident.
    """
    saving = Saving(report, save_spectrum, grey_card, save_camera, force)
    if saving and count > 1:
        raise click.UsageError("files are saved from one reading; leave out --count, and raise --frames")
    wanted = load_target(target, maker)
    with board_options.open_sensor(**connection) as sensor:
        first, asked_for = sensor.read(), _asked_for(sensor.simulated_light)
        setup = saving.save(first, Setup(sensor.estimator, camera, sensor.simulated), wanted, asked_for)
        if style == "table" and count == 1 and SPECTRUM not in extras:
            print_light(first, setup, extras, [*(wanted.readouts(first) if wanted else ()), *asked_for])
            return
        rows = start_rows(style, setup, extras)
        for light in chain([first], (sensor.read() for _ in range(count - 1))):
            rows.write(light, wanted.columns(light) if wanted else None)


def _asked_for(simulated: SimulatedLight | None) -> list[Readout]:
    """What a virtual board was lit with, to hold the estimate against."""
    if simulated is None or not simulated.lux:
        return []
    known = Light.from_spectrum(simulated.spectrum)
    if known.duv is None:
        colour = "x {:.4f}  y {:.4f}".format(*known.xy or ())
    else:
        colour = f"{known.cct_k:.0f} K, Duv {number_text('%+.4f', known.duv)}"
    return [Readout("simulated", "Simulated light", simulated.name, note=f"{colour}, {simulated.lux:g} lux")]
