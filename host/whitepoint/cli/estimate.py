"""`whitepoint estimate`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import click

from whitepoint.chips import MODES
from whitepoint.cli import options
from whitepoint.cli.printing import note, start_rows
from whitepoint.cli.saving import Saving, saving_options
from whitepoint.cli.table_options import table_options
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.formats.estimates import Setup
from whitepoint.formats.readings import ReadingBlock
from whitepoint.formats.table_hints import TableHints
from whitepoint.saved_readings import estimate_blocks, open_readings
from whitepoint.textio.output import create

_MOST_PROBLEMS_SHOWN = 10
_STYLE_OF_SUFFIX = {".json": "json", ".jsonl": "json", ".txt": "table"}


@click.command(epilog="Example: whitepoint estimate readings.csv --mode incident --format csv")
@click.argument("file")
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    help="The sensor faced the scene, or (incident) the light or a grey card. "
    "Needed unless FILE is a recording.",
)
@table_options
@options.calibration_option
@options.row_options
@click.option(
    "--smooth/--no-smooth",
    default=None,
    help="Fuse each row with the earlier ones, as stream does.  [default: if a recording was shown so]",
)
@click.option("--output", type=options.new_file, help="Write the rows here: CSV, or JSON if named .json.")
@saving_options
def command(
    file: str,
    table: TableHints,
    mode: str | None,
    camera: Camera | None,
    calibration: str | None,
    model: Path | None,
    style: str,
    extras: tuple[str, ...],
    smooth: bool | None,
    output: Path | None,
    **saving_choices: Any,
) -> None:
    """Estimate the light for each reading in a table, a log or a recording.

    FILE has a header or labels that name the channels. Values are basic counts, or raw counts where the gain
    and the integration time are given. Other columns are carried along. A FILE of - is standard input,
    and each reading is answered as it comes.
    """
    saving = Saving(**saving_choices)
    if output and click.get_current_context().get_parameter_source("style").name == "DEFAULT":  # type: ignore[union-attr]
        style = _STYLE_OF_SUFFIX.get(output.suffix.lower(), "csv")
    readings, estimator = open_readings(file, mode=mode, calibration=calibration, model=model, **table)
    if smooth is None:
        smooth = bool(readings.recording and readings.recording.smoothed)
    setup = Setup(estimator, camera, readings.recording.simulated if readings.recording else None)
    with ExitStack() as files:
        stream = None
        if output:
            scratch = files.enter_context(create(output, saving.force))
            stream = files.enter_context(scratch.open("w", encoding="utf-8", newline="\n"))
        estimates = estimate_blocks(_with_remarks(readings), estimator, smooth)
        first = next(estimates)
        if saving:
            if len(first[1]) > 1 or next(estimates, None):
                raise InputError(f"{file} has several readings; a spectrum or camera is saved from just one")
            setup = saving.save(first[1][0], setup)
        rows = start_rows(style, setup, extras, stream)
        # Ctrl-C is how a live pipe ends, so the rows so far are kept.
        with suppress(KeyboardInterrupt) if file == "-" else nullcontext():
            for block, lights in chain([first], estimates):
                rows.write_batch(lights, block.carried, bool(block.level_known.any()))


def _with_remarks(blocks: Iterable[ReadingBlock]) -> Iterator[ReadingBlock]:
    """Print the reader's notes, and name the first few bad rows."""
    problems = 0
    for block in blocks:
        for remark in (*block.notes, *block.problems[: max(0, _MOST_PROBLEMS_SHOWN - problems)]):
            note(remark)
        problems += len(block.problems)
        yield block
    if problems > _MOST_PROBLEMS_SHOWN:
        note(f"{problems} rows in all are invalid")
