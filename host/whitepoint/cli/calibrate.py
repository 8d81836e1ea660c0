"""`whitepoint calibrate`."""

import sys
from contextlib import closing
from pathlib import Path

import click

from whitepoint import calibration_store
from whitepoint.calibrating import Capture, calibrate, capture, design_of, usable_counts
from whitepoint.chips import CHANNELS
from whitepoint.cli import board_options, options, table_options
from whitepoint.device.identity import Identity
from whitepoint.errors import InputError
from whitepoint.estimation.calibration_file import write_calibration
from whitepoint.estimation.model import Model
from whitepoint.formats.readings import read_readings
from whitepoint.spectra.references import Reference
from whitepoint.spectra.tolerances import Design
from whitepoint.textio.output import check_new, terminal_text


@click.command(epilog="Example: whitepoint calibrate --reference halogen:2900 --diffuser 'PTFE 0.5 mm'")
@click.argument("files", nargs=-1)
@click.option(
    "--reference",
    "sources",
    metavar="FILE|NAME",
    multiple=True,
    help="The light: a spectrum file, or a name such as daylight, daylight:5500 or halogen:2900. Repeatable.",
)
@board_options.port_option
@table_options.sensor_option
@table_options.columns_option
@options.model_option
@click.option(
    "--lux",
    type=options.NumberRange(1, 1e6),
    help="A lux meter's reading of the first light, to correct lux too.",
)
@click.option("--diffuser", default="", metavar="TEXT", help="What covers the sensor, for the record.")
@click.option("--output", type=options.new_file, help="Write the calibration here. Needed with FILES.")
@click.option(
    "--forget", is_flag=True, help="Drop the board's calibration: its sensor or diffuser has changed."
)
@options.force_option
def command(
    files: tuple[str, ...],
    sources: tuple[str, ...],
    port: str | None,
    chip: str | None,
    columns: str | None,
    model: Path | None,
    lux: float | None,
    diffuser: str,
    output: Path | None,
    forget: bool,
    force: bool,
) -> None:
    """Fit one sensor unit to reference lights, with the sensor facing the light.

    Without FILES it reads the board, saves the result for that board and applies it from then on. With
    FILES, a table of readings or a recording for each reference, it writes --output and nothing else.
    """
    if forget:
        if files or sources or output:
            raise click.UsageError("--forget goes with --port alone")
        return _forget(port)
    if not sources:
        raise click.UsageError("name the light with --reference: a spectrum file, daylight or halogen:2900")
    if files and (port or not output):
        raise click.UsageError("calibrating from a file takes --output, and no --port")
    if output:
        check_new(output, force)
        if any(
            Path(name).exists() and output.exists() and output.samefile(name) for name in (*files, *sources)
        ):
            raise InputError(f"{output} is one of the inputs; choose another name for the calibration")
    references = [Reference.load(source) for source in sources]
    if files:
        design, captures = _read_files(files, references, chip, columns, model)
        identity = None
    else:
        design, captures, identity = _read_board(port, references, model)
    calibration = calibrate(design, captures, diffuser, lux)
    click.echo("\n".join(map(terminal_text, calibration.report())))
    if identity:
        board = f"{'simulated board' if identity.simulated else 'board'} {identity.board_id}"
        path = calibration_store.save(identity.board_id, calibration)
        click.echo(f"Saved for {board}, and applied from now on: {path}")
    if output:
        write_calibration(output, calibration, force)
        click.echo(f"Written to {output}; use it with --calibration.")


def _read_files(
    files: tuple[str, ...],
    references: list[Reference],
    chip: str | None,
    columns: str | None,
    model: Path | None,
) -> tuple[Design, list[Capture]]:
    if len(files) != len(references):
        raise click.UsageError(
            f"give one file of readings for each --reference, in order ({len(files)} for {len(references)})"
        )
    own = design_of(Model.load(model)) if model else None
    channels = own.channels if own and own.name not in CHANNELS else None
    captures: list[Capture] = []
    for file, reference in zip(files, references, strict=True):
        readings = read_readings(file, chip=own.name if own else chip, channels=channels, columns=columns)
        chip, block = readings.chip, readings.whole()
        for problem in block.problems[:10]:
            click.echo(terminal_text(f"{problem} (left out)"), err=True)
        captures.append((usable_counts(block.basic_counts, block.exposure, block.trouble), reference))
    return own or Design.of_chip(str(chip)), captures


def _read_board(
    port: str | None, references: list[Reference], model: Path | None
) -> tuple[Design, list[Capture], Identity]:
    if len(references) > 1 and not sys.stdin.isatty():
        raise click.UsageError(
            "several lights need a terminal to ask for each; or record each, and give the files"
        )
    with board_options.open_sensor(port, calibration=options.NO_CALIBRATION, model=model, frames=2) as sensor:
        captures: list[Capture] = []
        for reference in references:
            if len(references) > 1:
                click.pause(
                    f"Face the sensor to {terminal_text(reference.name)}, then press any key.", err=True
                )
            captures.append((capture(sensor.board), reference))
        return design_of(sensor.estimator.model), captures, sensor.board.identity


def _forget(port: str | None) -> None:
    from whitepoint.sensor import open_board

    with closing(open_board(port, need_sensor=False)) as board:
        board_id = board.identity.board_id
    kept = calibration_store.forget(board_id)
    click.echo(
        f"Board {board_id} is now uncalibrated; the old file is {kept}"
        if kept
        else f"Board {board_id} has no calibration."
    )
