"""`whitepoint estimate`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

import click

from whitepoint.cli import options, table_options
from whitepoint.cli.printing import note, start_rows
from whitepoint.cli.saving import Saving, saving_options
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Lights
from whitepoint.formats.estimates import Setup
from whitepoint.formats.readings import ReadingBlock
from whitepoint.saved_readings import open_readings
from whitepoint.textio.output import create

_MOST_PROBLEMS_SHOWN = 10
_STYLE_OF_SUFFIX = {".json": "json", ".jsonl": "json", ".txt": "table"}


@click.command(epilog="Example: whitepoint estimate readings.csv --mode incident --format csv")
@click.argument("file")
@table_options.sensor_option
@table_options.columns_option
@options.mode_option
@options.calibration_option
@options.row_options
@click.option("--output", type=options.new_file, help="Write the rows here: CSV, or JSON if named .json.")
@saving_options
def command(
    file: str,
    chip: str | None,
    pattern: str | None,
    mode: str | None,
    camera: Camera | None,
    calibration: str | None,
    model: Path | None,
    style: str,
    extras: tuple[str, ...],
    output: Path | None,
    **saving_choices: Any,
) -> None:
    """Estimate the light for each row of a table of readings or a recording.

    The header of FILE names the channels. Values are basic counts, or raw counts where there are columns
    gain and integration_ms. Other columns are carried along. A FILE of - is standard input.
    """
    saving = Saving(**saving_choices)
    if output and click.get_current_context().get_parameter_source("style").name == "DEFAULT":  # type: ignore[union-attr]
        style = _STYLE_OF_SUFFIX.get(output.suffix.lower(), "csv")
    readings, estimator = open_readings(
        file, chip, pattern=pattern, mode=mode, calibration=calibration, model=model
    )
    setup = Setup(estimator, camera, readings.recording.simulated if readings.recording else None)
    with ExitStack() as files:
        stream = None
        if output:
            scratch = files.enter_context(create(output, saving.force))
            stream = files.enter_context(scratch.open("w", encoding="utf-8", newline="\n"))
        estimates = _estimates(readings, estimator)
        first = next(estimates)
        if saving:
            if len(first[1]) > 1 or next(estimates, None):
                raise InputError(f"{file} has several readings; a spectrum or camera is saved from just one")
            setup = saving.save(first[1][0], setup)
        rows = start_rows(style, setup, extras, stream)
        for block, lights in chain([first], estimates):
            rows.write_batch(lights, block.carried, block.level_known)


def _estimates(blocks: Iterable[ReadingBlock], estimator: Estimator) -> Iterator[tuple[ReadingBlock, Lights]]:
    """Estimate block by block, naming the first few bad rows."""
    problems, level_known = 0, True
    for block in blocks:
        for problem in block.problems[: max(0, _MOST_PROBLEMS_SHOWN - problems)]:
            note(problem)
        problems += len(block.problems)
        if level_known and not (level_known := block.level_known):
            click.echo("No lux: these look like raw counts, which need gain and integration_ms", err=True)
        yield block, estimator.estimate(block.basic_counts, exposure=block.exposure, trouble=block.trouble)
    if problems > _MOST_PROBLEMS_SHOWN:
        click.echo(f"{problems} rows in all are invalid", err=True)
