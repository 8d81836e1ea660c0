"""`whitepoint train`."""

import signal
from multiprocessing import get_context
from pathlib import Path
from typing import TYPE_CHECKING

import click
from tqdm import tqdm

from whitepoint.chips import CHIPS, MODES
from whitepoint.cli import options
from whitepoint.cli.train_pictures import pictures_option, train_pictures
from whitepoint.estimation.estimator import shipped_model_name
from whitepoint.estimation.model import Model
from whitepoint.textio.output import check_new, create
from whitepoint.training.recipe import OwnData, Recipe

if TYPE_CHECKING:
    from whitepoint.spectra.tolerances import Design


@click.command(epilog="Example: whitepoint train --sensor as7343 --lamps studio.csv --output studio.onnx")
@click.option("--sensor", "chip", type=click.Choice(list(CHIPS), case_sensitive=False), help="The chip.")
@click.option(
    "--responses", metavar="FILE", help="Another sensor's channels, a column each, in place of --sensor."
)
@click.option(
    "--mode",
    type=click.Choice(MODES, case_sensitive=False),
    default="scene",
    help="Where the sensor will face.",
)
@click.option(
    "--all", "shipped", is_flag=True, help="Build every shipped sensor model into the folder --output."
)
@pictures_option
@click.option("--lamps", metavar="FILE", multiple=True, help="Spectra of your own lights. Repeatable.")
@click.option(
    "--reflectances", metavar="FILE", multiple=True, help="Spectra of your own surfaces. Repeatable."
)
@click.option(
    "--photos", metavar="TABLE|FOLDER", help="An RGB data set with true white points, as for `study compare`."
)
@click.option(
    "--images", metavar="FOLDER", help="The linear images that a table of --photos or --pictures names."
)
@click.option("--camera", metavar="FILE[:NAME]", help="Sensitivities of the camera that took --photos.")
@click.option(
    "--own-share",
    type=options.NumberRange(0, 1),
    default=Recipe.own_share,
    help="Share of samples from your own data.",
)
@click.option(
    "--samples",
    type=click.IntRange(10_000, 10**10),
    default=Recipe.samples,
    help="Fewer is quicker, and less exact.",
)
@click.option(
    "--seed",
    type=click.IntRange(0, 2**32 - 1),
    default=Recipe.seed,
    help="The same seed gives the same model.",
)
@click.option(
    "--output", type=click.Path(path_type=Path), help="The model file.  [default: SENSOR-MODE.onnx]"
)
@options.force_option
def command(
    chip: str | None,
    responses: str | None,
    mode: str,
    shipped: bool,
    pictures: tuple[str, ...],
    lamps: tuple[str, ...],
    reflectances: tuple[str, ...],
    photos: str | None,
    images: str | None,
    camera: str | None,
    own_share: float,
    samples: int,
    seed: int,
    output: Path | None,
    force: bool,
) -> None:
    """Build an int8 ONNX model from synthetic lights, scenes and sensor units.

    With no data of your own, this rebuilds a shipped model. Use the result with --model.
    """
    if [bool(chip), bool(responses), shipped, bool(pictures)].count(True) != 1:
        raise click.UsageError("give one of --sensor, --responses, --all and --pictures")
    if pictures:
        if lamps or reflectances or photos or camera:
            raise click.UsageError("--pictures learns from its photographs alone, and needs no camera file")
        return click.echo(train_pictures(pictures, images, seed, output, force))
    if (camera or images) and not photos:
        raise click.UsageError("a model serves every camera; --camera and --images only go with --photos")
    if reflectances and mode == "incident" and not shipped:
        raise click.UsageError("incident mode sees no surfaces; --reflectances goes with --mode scene")

    from whitepoint.spectra.tolerances import Design
    from whitepoint.training.own_data import read_design, read_own_data

    if shipped:
        wanted = [(Design.of_chip(name), each_mode, False) for name in CHIPS for each_mode in MODES]
        wanted += [
            (design.without(optional), each_mode, True)
            for design, each_mode, _ in wanted
            if (optional := CHIPS[design.name].optional_channels)
        ]
        (output or Path()).mkdir(parents=True, exist_ok=True)
    else:
        wanted = [(read_design(responses) if responses else Design.of_chip(str(chip)), mode, False)]
    jobs = []
    for design, each_mode, reduced in wanted:
        name = shipped_model_name(design.name, each_mode, reduced)
        path = output / name if output and output.is_dir() else output or Path(name)
        jobs.append((design, Recipe(each_mode, seed, samples, own_share=own_share), check_new(path, force)))
    photo_pairs = None
    if photos:
        if camera is None:
            raise click.UsageError("--photos needs --camera: the sensitivities of the camera that took them")
        from whitepoint.studies.photo_spectra import photo_spectra

        photo_pairs = photo_spectra(photos, camera, images=images)
    own = read_own_data(lamps, reflectances, photos, photo_pairs)
    if not shipped:
        click.echo(_train(*jobs[0], own, force))
        return
    # Ctrl-C reaches this process alone, and leaving the pool ends every job.
    with get_context("spawn").Pool(2, signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        for done in [pool.apply_async(_train, (*job, own, force, line % 2)) for line, job in enumerate(jobs)]:
            click.echo(done.get())


def _train(design: "Design", recipe: Recipe, path: Path, own: OwnData, force: bool, line: int = 0) -> str:
    from whitepoint.training.build import build_model

    with tqdm(
        desc=path.name, total=recipe.samples, unit=" samples", unit_scale=True, mininterval=1, position=line
    ) as bar:

        def progress(count: int, error_deg: float) -> None:
            bar.set_postfix_str(f"error {error_deg:.2f}°", refresh=False)
            bar.update(count)

        content = build_model(design, recipe, own, progress)
    with create(path, force) as scratch:
        scratch.write_bytes(content)
    record = Model.from_bytes(content).recipe
    return (
        f"{path}: {len(content) / 1000:.0f} kB; mean error on fresh synthetic samples, uncalibrated: "
        f"{record['int8_mean_error_deg']:.3f}° ({record['float32_mean_error_deg']:.3f}° before quantising)"
    )
