"""`whitepoint flash`."""

import sys
from functools import partial
from pathlib import Path

import click

from whitepoint.device.flashing.procedure import flash
from whitepoint.errors import DeviceError
from whitepoint.textio.output import terminal_text

_gpio = click.IntRange(0, 63)


@click.command(epilog="Example: whitepoint flash --micropython RPI_PICO.uf2")
@click.option("--port", metavar="PORT", help="Serial port.  [default: the one MicroPython board]")
@click.option(
    "--micropython",
    metavar="IMAGE",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="First install MicroPython itself: a .uf2 file, or for an ESP32 a .bin file (needs esptool).",
)
@click.option(
    "--drive",
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    help="Where a Pico's bootloader drive is mounted.  [default: find it]",
)
@click.option("--sda", type=_gpio, help="Save the GPIO number of the sensor's SDA.  [default: search]")
@click.option("--scl", type=_gpio, help="Save that of its SCL.")
@click.option("--power", type=_gpio, help="Save that of a pin which switches its power on.")
@click.option("--forget-pins", is_flag=True, help="Drop the saved pins, and search the usual ones again.")
@click.option("--force", is_flag=True, help="Do not ask before replacing what cannot be backed up.")
def command(
    port: str | None,
    micropython: Path | None,
    drive: Path | None,
    sda: int | None,
    scl: int | None,
    power: int | None,
    forget_pins: bool,
    force: bool,
) -> None:
    """Install the firmware on a board, and check it with a first reading.

    Files that it replaces are first saved on this computer, and the board's settings are kept.
    If it is interrupted, run it again.
    """
    pins = [pin for pin in (sda, scl, power) if pin is not None]
    if pins and (sda is None or scl is None or len(set(pins)) < len(pins) or forget_pins):
        raise click.UsageError(
            "give different pins for --sda and --scl, both together, or else --forget-pins"
        )
    agree = (lambda reason: True) if force else _ask
    report = partial(_say, err=True)
    with flash(port, micropython=micropython, drive=drive, report=report, agree=agree) as board:
        if pins or forget_pins:
            board.save_pins(sda, scl, power)
        try:
            reading = board.read()
        except DeviceError as error:
            raise DeviceError(f"the firmware is installed, but {error}") from None
        _say(f"Firmware {board.identity.firmware} is running at {board.name}")
        _say(
            "{}{} on SDA {}, SCL {}".format(
                "Simulated " * reading.simulated, reading.chip.upper(), *board.identity.pins
            )
            + f": {reading.counts.max():.0f} counts at {reading.gain:g}x, {reading.integration_ms:.0f} ms"
            + "".join(f", {flag}" for flag in reading.flags)
        )


def _ask(reason: str) -> bool:
    return sys.stdin.isatty() and click.confirm(f"{reason}. Replace it?", err=True)


def _say(text: str, err: bool = False) -> None:
    click.echo(terminal_text(text), err=err)
