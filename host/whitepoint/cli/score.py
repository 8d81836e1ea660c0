"""`whitepoint score`."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click
import numpy as np

from whitepoint.chips import CHIPS, MODES
from whitepoint.cli import options
from whitepoint.cli.camera_options import load_camera
from whitepoint.cli.printing import note
from whitepoint.cli.table_options import table_options
from whitepoint.estimation.camera import TYPICAL_CAMERA, Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.formats.table_hints import TableHints
from whitepoint.textio.output import RowWriter

_MOST_READINGS = 100_000


@click.command(epilog="Example: whitepoint score --sensor as7343 --mode incident")
@click.argument("readings", required=False)
@click.option("--references", metavar="FILE", help="With READINGS: the true spectrum of each row's light.")
@click.option(
    "--data",
    type=click.Choice(["colour-science", "tm30", "public"]),
    default="colour-science",
    help="The lamps and materials. tm30 needs luxpy; public is the folder that WHITEPOINT_DATA names.",
)
@click.option("--lamps", metavar="FILE", multiple=True, help="Your own lights instead. Repeatable.")
@click.option("--materials", metavar="FILE", multiple=True, help="Your own surfaces instead. Repeatable.")
@click.option("--responses", metavar="FILE", help="Measured channel responses, in place of simulated units.")
@click.option("--photos", metavar="TABLE", help="Score on these linear photographs; needs --camera.")
@click.option("--images", metavar="FOLDER", help="The linear images that the table of --photos names.")
@click.option("--quality", is_flag=True, help="Score colour rendering, PPFD and melanopic EDI instead.")
@options.model_option
@click.option(
    "--mode", type=click.Choice(MODES, case_sensitive=False), help="[default: both, or a file's own]"
)
@options.calibration_option
@click.option(
    "--camera",
    metavar="FILE[:NAME]",
    callback=load_camera,
    help="The camera in whose raw space angles are taken.  [default: Nikon 5100]",
)
@table_options
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For the cases and the units.")
@options.format_option
def command(
    readings: str | None,
    references: str | None,
    data: str,
    lamps: tuple[str, ...],
    materials: tuple[str, ...],
    responses: str | None,
    photos: str | None,
    images: str | None,
    quality: bool,
    model: Path | None,
    mode: str | None,
    calibration: str | None,
    camera: Camera | None,
    table: TableHints,
    seed: int,
    style: str,
) -> None:
    """Score a model, beside the least-squares matrix.

    With READINGS and --references, it scores a real sensor against a spectrometer. Otherwise the sensor is
    simulated, on measured lamps and materials or on --photos. By default, each chip is scored.
    """
    if bool(readings) != bool(references):
        raise click.UsageError("READINGS and --references go together")
    if readings and (lamps or materials or responses or photos):
        raise click.UsageError("READINGS are scored against --references alone")
    if calibration and not readings:
        raise click.UsageError("--calibration goes with READINGS; simulated units are calibrated here")
    if quality and (photos or mode == "scene"):
        raise click.UsageError("--quality needs incident mode, and no --photos")
    mode = "incident" if quality else mode
    if readings and references:
        rows = _real_rows(
            readings,
            references,
            camera or TYPICAL_CAMERA,
            quality,
            table,
            mode=mode,
            calibration=calibration,
            model=model,
        )
        return _print(rows, style)

    from whitepoint.studies.scoring.libraries import load_library, read_responses
    from whitepoint.studies.scoring.simulated import score_model

    chip = table.get("chip")
    if (responses or photos) and not (chip or model):
        raise click.UsageError("name the chip with --sensor, or give --model")
    if photos and (camera is None or responses):
        raise click.UsageError("--photos needs the --camera that took them, and takes no --responses")
    library = load_library(data, lamps, materials)
    sensors: list[str | Path] = [model] if model else [chip] if chip else list(CHIPS)
    models = [
        Estimator.load(each, its_mode).model
        for each in sensors
        for its_mode in ([mode] if model or mode else MODES)
    ]
    if data == "colour-science" and not (lamps and (materials or mode == "incident")):
        note("The shipped models were trained on variations of these spectra; --data tm30 is independent.")
    if photos and camera:
        from whitepoint.studies.picture_scores import score_pictures
        from whitepoint.training.photo_sets import read_photos

        note("The photographs are real, and the sensor's readings are simulated. Mean error in degrees:")
        return _print(
            score_pictures(read_photos(photos, images, camera.name), camera, models, library, seed), style
        )
    through = "measured responses" if responses else "simulated units"
    note(f"Simulated readings of measured spectra, through {through}.")
    units = read_responses(responses, models[0].channels) if responses else None
    scores = (
        score_model(each, library, camera or TYPICAL_CAMERA, units, quality=quality, seed=seed)
        for each in models
    )
    _print((row for rows_of_one in scores for row in rows_of_one), style)


def _real_rows(
    path: str, references: str, camera: Camera, quality: bool, table: TableHints, **choices: Any
) -> Iterable[Mapping[str, Any]]:
    """Each reading's errors, and then their summary."""
    from whitepoint.formats.readings import ReadingBlock
    from whitepoint.saved_readings import open_readings
    from whitepoint.studies.scoring.figures import summary
    from whitepoint.studies.scoring.real_readings import score_readings

    file, estimator = open_readings(path, **choices, **table)
    blocks = []
    for block in file:
        blocks.append(block)
        if sum(map(len, blocks)) > _MOST_READINGS:
            raise click.UsageError(f"{path} has more than {_MOST_READINGS:,} readings to score")
    names, statuses, errors = score_readings(
        ReadingBlock.join(blocks), estimator, references, camera, quality
    )
    for row, (name, status) in enumerate(zip(names, statuses, strict=True)):
        yield {"reference": name, "status": status} | {
            figure: values[row] for figure, values in errors.items()
        }
    yield {"reference": "all", "status": f"{np.mean(statuses == 'ok'):.0%} ok"} | summary(errors)


def _print(rows: Iterable[Mapping[str, Any]], style: str) -> None:
    every = list(rows)
    formats = {name: "%.0f" if name.endswith("_k") else "%.2f" for name in every[0]}
    columns = {name: np.array([row[name] for row in every]) for name in every[0]}
    RowWriter(sys.stdout, style, formats).write(columns)
