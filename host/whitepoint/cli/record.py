"""`whitepoint record`."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import click

from whitepoint.cli import board_options, options
from whitepoint.errors import DeviceError
from whitepoint.formats.recording import RecordingHeader, RecordingWriter
from whitepoint.sensor import Sensor
from whitepoint.textio.output import check_new

_LONGEST_DISK_STALL_S = 60
_LAST_READING_WAIT_S = 2


@click.command(epilog="Example: whitepoint record shoot.csv --port sim://as7343 --count 20")
@click.argument("file", type=options.new_file)
@board_options.sensor_options
@board_options.count_option
@click.option("--seconds", type=options.NumberRange(min=0, min_open=True), help="Stop after this long.")
@options.force_option
def command(file: Path, count: int | None, seconds: float | None, force: bool, **connection: Any) -> None:
    """Save a board's raw counts in FILE, for `estimate`, `balance` and `calibrate` to read later.

    Each reading is written as it arrives, so a kill or a full disk loses none before it. The mode and
    the calibration are noted in FILE; the counts are as the board sent them.
    """
    check_new(file, force)
    with board_options.open_sensor(**connection) as sensor:
        header = RecordingHeader.of(sensor)
        board = f"the {'simulated ' * header.simulated}{header.chip.upper()}"
        click.echo(f"Recording {board} in {header.mode} mode; Ctrl-C stops", err=True)
        missed, start = 0, None
        with (
            RecordingWriter(file, header, force) as writer,
            _closed_after(sensor, seconds),
            suppress(KeyboardInterrupt),
        ):
            for reading in islice(sensor.board.stream(max_age_s=_LONGEST_DISK_STALL_S), count):
                writer.write(reading)
                missed, start = missed + reading.missed, start or reading.time
                if sys.stderr.isatty():
                    click.echo(f"{writer.count} {reading.trouble or '':<10}\r", nl=False, err=True)
                if seconds and (reading.time - start).total_seconds() >= seconds:
                    break
    if seconds and not writer.count:
        raise DeviceError(f"no reading came from {sensor.board.name} in that time, so {file} was not written")
    lost = f"; {missed} more were lost on the way from the board" if missed else ""
    click.echo(f"Readings saved in {file}: {writer.count}{lost}", err=True)


@contextmanager
def _closed_after(sensor: Sensor, seconds: float | None) -> Iterator[None]:
    """A stream waits for an unplugged board until it is closed."""
    timer = threading.Timer(min((seconds or 0) + _LAST_READING_WAIT_S, threading.TIMEOUT_MAX), sensor.close)
    if seconds:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
