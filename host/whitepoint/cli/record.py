"""`whitepoint record`."""

import sys
from contextlib import suppress
from itertools import islice
from pathlib import Path

import click

from whitepoint.cli import options
from whitepoint.formats.output import check_new
from whitepoint.formats.recording import RecordingHeader, RecordingWriter


@click.command(epilog="Example: whitepoint record shoot.csv --port sim://as7343 --count 20")
@click.argument("file", type=options.new_file)
@options.port_option
@options.mode_option
@options.calibration_option
@options.frames_option
@options.flicker_option
@options.count_option
@click.option("--seconds", type=click.FloatRange(min=0, min_open=True), help="Stop after this long.")
@options.force_option
def command(
    file: Path,
    port: str | None,
    mode: str | None,
    calibration: str | None,
    frames: int | None,
    flicker: bool,
    count: int | None,
    seconds: float | None,
    force: bool,
) -> None:
    """Save a board's raw counts in FILE, for `estimate`, `balance` and `calibrate` to read later.

    Each reading is written as it arrives, so a kill or a full disk loses none before it. The mode and
    the calibration are noted in FILE; the counts are as the board sent them.
    """
    check_new(file, force)
    with options.open_sensor(port, mode, calibration, frames=frames, flicker=flicker) as sensor:
        chip, board_id = sensor.estimator.chip, sensor.board.identity.board_id
        header = RecordingHeader(
            chip, sensor.estimator.mode, board_id, sensor.simulated, calibration=sensor.estimator.calibration
        )
        board = f"{'a simulated' if header.simulated else 'an'} {chip.upper()}"
        click.echo(f"Recording {board} in {header.mode} mode; Ctrl-C stops", err=True)
        missed, start = 0, None
        with RecordingWriter(file, header, force) as writer, suppress(KeyboardInterrupt):
            for reading in islice(sensor.board.stream(), count):
                writer.write(reading)
                missed, start = missed + reading.missed, start or reading.time
                if sys.stderr.isatty():
                    click.echo(f"{writer.count} {reading.trouble or '':<10}\r", nl=False, err=True)
                if seconds and (reading.time - start).total_seconds() >= seconds:
                    break
    lost = f"; {missed} more were lost on the way from the board" if missed else ""
    click.echo(f"Readings saved in {file}: {writer.count}{lost}", err=True)
