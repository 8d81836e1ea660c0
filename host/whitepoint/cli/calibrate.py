"""`whitepoint calibrate`."""

import sys
from contextlib import closing
from pathlib import Path

import click
import numpy as np

from whitepoint import calibration_store
from whitepoint.arrays import Floats
from whitepoint.calibrating import calibrate, calibrate_level, capture, usable_counts
from whitepoint.cli import board_options, options
from whitepoint.cli.table_options import table_options
from whitepoint.device.source import scheme_of
from whitepoint.errors import InputError
from whitepoint.estimation.calibration_file import write_calibration
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.model import Model
from whitepoint.formats.table_hints import TableHints
from whitepoint.saved_readings import open_readings
from whitepoint.spectra.references import Reference
from whitepoint.textio.output import check_new, terminal_text

_ROWS_PER_BLOCK = 200  # an even sample of a long recording says as much as all of it
_MOST_PROBLEMS = 10
_meter_reading = options.NumberRange(0, 1e6, min_open=True)


@click.command(epilog="Example: whitepoint calibrate --reference halogen:2900 --diffuser 'PTFE 0.5 mm'")
@click.argument("files", nargs=-1)
@click.option(
    "--reference",
    "sources",
    metavar="FILE|NAME",
    multiple=True,
    help="The light: a spectrum file, or a name such as daylight, daylight:5500 or halogen:2900. Repeatable.",
)
@click.option("--lux", type=_meter_reading, help="A lux meter's reading of the first light; sets the level.")
@click.option("--ppfd", type=_meter_reading, help="The same from a PAR meter, in µmol/m²/s.")
@board_options.port_option
@table_options
@options.model_option
@click.option("--diffuser", default="", metavar="TEXT", help="What covers the sensor, for the record.")
@click.option("--output", type=options.new_file, help="Write the calibration here. Needed with FILES.")
@click.option(
    "--forget", is_flag=True, help="Drop the board's calibration: its sensor or diffuser has changed."
)
@options.force_option
def command(
    files: tuple[str, ...],
    sources: tuple[str, ...],
    lux: float | None,
    ppfd: float | None,
    port: str | None,
    table: TableHints,
    model: Path | None,
    diffuser: str,
    output: Path | None,
    forget: bool,
    force: bool,
) -> None:
    """Fit one sensor unit to reference lights or a meter, with the sensor facing the light.

    Without FILES it reads the board, saves the result for that board and applies it from then on. With
    FILES, a table of readings or a recording for each reference, it writes --output and nothing else.
    --lux or --ppfd without --reference sets the level alone, and keeps the colour calibration.
    """
    metered = lux is not None or ppfd is not None
    if forget:
        if files or sources or output or metered:
            raise click.UsageError("--forget goes with --port alone")
        return _forget(port)
    if not sources and not metered:
        raise click.UsageError(
            "name the light with --reference (a spectrum file, daylight or halogen:2900), "
            "or give a meter's reading with --lux or --ppfd"
        )
    if files and (port or not output):
        raise click.UsageError("calibrating from a file takes --output, and no --port")
    if files and len(files) != max(len(sources), 1):
        raise click.UsageError(
            f"give one file of readings for each --reference, in order ({len(files)} for {len(sources)})"
        )
    if output:
        check_new(output, force)
    references = [Reference.load(source) for source in sources]
    mode = Model.load(model).mode if model else "incident"
    if mode != "incident" and not references:
        raise click.UsageError("the level alone is set with an incident-mode model")
    board = board_id = None
    if files:
        estimator, counts = _read_files(files, mode, model, table, metered, keep_colour=not references)
    else:
        estimator, counts, board_id, board = _read_board(port, references, mode, model, table)
    if references:
        captures = list(zip(counts, references, strict=True))
        calibration = calibrate(estimator.model.design, captures, diffuser, lux, ppfd_umol_m2_s=ppfd)
    else:
        calibration = calibrate_level(estimator, counts[0], lux=lux, ppfd_umol_m2_s=ppfd, diffuser=diffuser)
    click.echo("\n".join(map(terminal_text, calibration.report())))
    if board_id:
        click.echo(
            f"Saved for {board}, and applied from now on: {calibration_store.save(board_id, calibration)}"
        )
    if output:
        write_calibration(output, calibration, force)
        click.echo(f"Written to {output}; use it with --calibration.")


def _read_files(
    files: tuple[str, ...], mode: str, model: Path | None, table: TableHints, metered: bool, keep_colour: bool
) -> tuple[Estimator, list[Floats]]:
    counts: list[Floats] = []
    for file in files:
        earlier = None if keep_colour else options.NO_CALIBRATION
        readings, estimator = open_readings(file, mode=mode, model=model, calibration=earlier, **table)
        table = table | {"chip": table.get("chip") if model else readings.chip}
        samples = []
        problems: list[str] = []
        for block in readings:
            if metered and not counts and not block.level_known[block.trouble == "ok"].all():
                raise InputError(f"{file} has counts of unknown scale; give --gain and --integration-ms")
            rows = slice(None, None, len(block) // _ROWS_PER_BLOCK + 1)
            samples.append(
                [part[rows].copy() for part in (block.basic_counts, block.exposure, block.trouble)]
            )
            for remark in block.notes:
                click.echo(terminal_text(remark), err=True)
            problems += block.problems[: _MOST_PROBLEMS - len(problems)]
        for problem in problems:
            click.echo(terminal_text(f"{problem} (left out)"), err=True)
        counts.append(usable_counts(*map(np.concatenate, zip(*samples, strict=True))))
    return estimator, counts


def _read_board(
    port: str | None, references: list[Reference], mode: str, model: Path | None, table: TableHints
) -> tuple[Estimator, list[Floats], str, str]:
    """Also the board's id, and its name for a person."""
    if len(references) > 1 and not sys.stdin.isatty():
        raise click.UsageError(
            "several lights need a terminal to ask for each; or record each, and give the files"
        )
    hints = {name: table.get(name) for name in ("columns", "gain", "integration_ms")}
    if port and scheme_of(port) == "listen":
        port = board_options.with_listen_options(port, sensor=table.get("chip"), **hints)
    earlier = options.NO_CALIBRATION if references else None
    with board_options.open_sensor(port, mode, earlier, model, frames=2) as sensor:
        counts = []
        for index in range(len(references) or 1):
            if len(references) > 1:
                click.pause(
                    f"Face the sensor to {terminal_text(references[index].name)}, then press any key.",
                    err=True,
                )
            counts.append(capture(sensor.board))
        return (
            sensor.estimator,
            counts,
            sensor.board_id,
            f"{'simulated ' * sensor.simulated}board {sensor.board_id}",
        )


def _forget(port: str | None) -> None:
    from whitepoint.sensor import open_board

    with closing(open_board(port, need_sensor=False)) as board:
        board_id = board.board_id
    kept = calibration_store.forget(board_id)
    click.echo(
        f"Board {board_id} is now uncalibrated; the old file is {kept}"
        if kept
        else f"Board {board_id} has no calibration."
    )
