"""`whitepoint study`: the published method's experiments."""

import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from whitepoint.cli.options import format_option
from whitepoint.cli.printing import note
from whitepoint.cli.study_inputs import (
    REGRESSORS,
    camera_option,
    chosen_scenes,
    chosen_sensor,
    converted,
    folder,
    noise_option,
    open_photos,
    photo_options,
    plot_options,
    reflectances_option,
    regressor_option,
    seed_option,
    sensor_option,
)
from whitepoint.estimation.camera import Camera
from whitepoint.spectra.grid import WAVELENGTHS_NM
from whitepoint.textio.figures import check_figure_path, write_figure
from whitepoint.textio.output import RowWriter

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@click.group(epilog="Example: whitepoint study compare cube_plus.csv --camera cameras.csv:Canon_EOS_600D")
def command() -> None:
    """Run the experiments of "Single Pixel Spectral Color Constancy". All sensor readings are simulated.

    PHOTOS is a table of true white points (gt_r, gt_g, gt_b) with either mean colours (mean_r, mean_g,
    mean_b) or image names (image), or a folder with one such table and its images. A sheet TABLE.webp may
    hold them instead. TABLE:NAME picks one camera's photos.
    """


@command.command(
    epilog="Example: whitepoint study compare cube_plus.csv --camera cameras.csv:Canon_EOS_600D "
    "--test intel_tau.csv:Nikon_D810 --test-camera cameras.csv:Nikon_D810"
)
@photo_options(required=True)
@click.option("--test", metavar="PHOTOS", help="Train on all of PHOTOS, and test on these.")
@click.option("--test-camera", metavar="FILE[:NAME]", help="Their camera; required with --test.")
@click.option("--test-images", type=folder, help="The folder of their images.")
@click.option(
    "--regressor",
    "regressors",
    type=click.Choice(REGRESSORS),
    multiple=True,
    help="May be repeated.  [default: all]",
)
@sensor_option
@noise_option
@seed_option
def compare(
    photos: str,
    camera: str | None,
    images: Path | None,
    reflectances: str | None,
    style: str,
    test: str | None,
    test_camera: str | None,
    test_images: Path | None,
    regressors: tuple[str, ...],
    chip: str | None,
    noise: bool,
    seed: int,
) -> None:
    """Spectral regressors beside RGB methods.

    Prints angular errors in degrees, from three-fold cross-validation or on the photos of --test.
    """
    if test is None and (test_camera or test_images):
        raise click.UsageError("--test-camera and --test-images go with --test")
    training = open_photos(photos, camera, images)
    testing = open_photos(test, test_camera, test_images, "--test-camera") if test else None

    from whitepoint.studies import compare as study
    from whitepoint.studies.regressors import check_enough

    check_enough(len(training[0].names))
    scenes, sensor, methods = (
        converted(*training, reflectances),
        chosen_sensor(chip),
        regressors or REGRESSORS,
    )
    if testing:
        test_scenes = converted(*testing, reflectances)
        errors = study.rgb_errors(test_scenes, testing[0].images)
        errors |= study.cross_dataset(scenes, test_scenes, sensor, methods, noise, seed)
    else:
        errors = study.rgb_errors(scenes, training[0].images)
        errors |= study.cross_validate(scenes, sensor, methods, noise, seed)
    _print(study.summary(errors), style)


@command.command(epilog="Example: whitepoint study design cube_plus.csv --camera cameras.csv:Canon_EOS_600D")
@photo_options(required=False)
@regressor_option
@seed_option
@plot_options("design.png")
def design(regressor: str, seed: int, style: str, plot: Path, force: bool, **source: Any) -> None:
    """Error against the number and width of channels.

    4 to 16 channels of 10, 20 and 30 nm, and each chip, clean and noisy. Without PHOTOS it runs on generated
    scenes. `whitepoint study search` goes on to find the best centres and widths.
    """
    check_figure_path(plot, force)
    scenes, origin = chosen_scenes(seed, **source)

    from whitepoint.studies.design import sweep_designs
    from whitepoint.studies.plots import design_figure

    scores = sweep_designs(scenes, regressor, seed)
    _print({name: [getattr(score, name) for score in scores] for name in asdict(scores[0])}, style)
    _save(design_figure(scores, f"Simulated sensors on {origin} ({regressor})"), plot, force)


@command.command(epilog="Example: whitepoint study search --channels 8 --lamps our_lamps.csv")
@photo_options(required=False)
@click.option("--channels", "count", type=click.IntRange(3, 24), default=8, help="How many bands.")
@click.option("--lamps", metavar="FILE", help="The lamps left out.  [default: half of colour-science's]")
@noise_option
@regressor_option
@seed_option
@plot_options("search.png")
def search(
    count: int,
    lamps: str | None,
    noise: bool,
    regressor: str,
    seed: int,
    style: str,
    plot: Path,
    force: bool,
    **source: Any,
) -> None:
    """The best centres and widths for a number of channels.

    Searches on generated lamps, and says what that gains over even spacing on measured lamps left out of the
    search. PHOTOS, if given, supply the scenes' reflectances.
    """
    check_figure_path(plot, force)
    scenes, origin = chosen_scenes(seed, **source)

    from whitepoint.studies.band_search import search_bands
    from whitepoint.studies.plots import search_figure

    result = search_bands(count, scenes, lamps=lamps, method=regressor, noisy=noise, seed=seed)
    designs = (result.even, result.found)
    gain_deg, standard_error_deg = result.gain_deg
    columns = {
        "design": ["even", "searched"],
        "search_deg": [bands.searched_deg for bands in designs],
        "left_out_deg": [bands.left_out_deg.mean() for bands in designs],
        "gain_deg": [None, gain_deg],
        "gain_se_deg": [None, standard_error_deg],
        "left_out_lamps": len(result.even.left_out_deg),
        "centres_nm": [" ".join(f"{nm:.0f}" for nm in bands.centres_nm) for bands in designs],
        "widths_nm": [" ".join(f"{nm:.0f}" for nm in bands.widths_nm) for bands in designs],
    }
    _print(columns, style)
    _save(search_figure(result, f"{count} simulated bands on {origin} ({regressor})"), plot, force)


@command.command(epilog="Example: whitepoint study channels --sensor as7343 --plot as7343.png")
@photo_options(required=False)
@regressor_option
@sensor_option
@noise_option
@seed_option
@plot_options("channels.png")
def channels(
    regressor: str,
    chip: str | None,
    noise: bool,
    seed: int,
    style: str,
    plot: Path,
    force: bool,
    **source: Any,
) -> None:
    """Each channel's importance under each family of lamps.

    Leaves each channel out in turn, and fits again. Without PHOTOS it runs on generated scenes.
    """
    check_figure_path(plot, force)
    scenes, origin = chosen_scenes(seed, **source)

    from whitepoint.studies.channels import channel_importance
    from whitepoint.studies.plots import channels_figure

    sensor = chosen_sensor(chip)
    families = channel_importance(scenes, sensor, regressor, noise, seed)
    cells = [(family, at) for family in families for at in range(len(sensor.channels))]
    columns = {
        "family": [family.family for family, _ in cells],
        "scenes": [family.scenes for family, _ in cells],
        "channel": [sensor.channels[at] for _, at in cells],
        "with_deg": [family.error_deg for family, _ in cells],
        "without_deg": [family.without_deg[at] for family, at in cells],
        "increase_percent": [family.increase_percent[at] for family, at in cells],
    }
    _print(columns, style)
    _save(
        channels_figure(families, sensor, f"Simulated {sensor.name} on {origin} ({regressor})"), plot, force
    )


@command.command(
    epilog="Example: whitepoint study convert cube_plus.csv --camera canon.json --format csv > spectra.csv"
)
@photo_options(required=True)
@click.option(
    "--give",
    type=click.Choice(["readings", "lights", "reflectances"]),
    default="readings",
    help="A sensor's photon counts, or spectra from 350 to 1050 nm.",
)
@sensor_option
@noise_option
@seed_option
def convert(give: str, chip: str | None, noise: bool, seed: int, style: str, **source: Any) -> None:
    """Turn RGB photos into spectral data, one row for each."""
    photos, camera = open_photos(source["photos"], source["camera"], source["images"])
    scenes = converted(photos, camera, source["reflectances"])
    if give == "readings":
        from whitepoint.studies.sensors import noise_source

        sensor = chosen_sensor(chip)
        names, values = sensor.channels, sensor.read(scenes.spectra, noise_source(noise, seed))
    else:
        names, values = tuple(f"{nm:g}nm" for nm in WAVELENGTHS_NM), getattr(scenes, give)
    truth = dict(zip(("gt_r", "gt_g", "gt_b"), scenes.white_points.T, strict=True))
    columns = {
        "image": photos.names,
        "family": scenes.families,
        **truth,
        **dict(zip(names, values.T, strict=True)),
    }
    RowWriter(sys.stdout, style).write(columns)


@command.command("round-trip", epilog="Example: whitepoint study round-trip --reflectances munsell.csv")
@camera_option
@reflectances_option
@format_option
@plot_options("round-trip.png")
def round_trip(camera: str | None, reflectances: str | None, style: str, plot: Path, force: bool) -> None:
    """A ColorChecker from spectra to RGB and back."""
    check_figure_path(plot, force)

    from whitepoint.studies.plots import round_trip_figure
    from whitepoint.studies.reflectances import reflectance_library
    from whitepoint.studies.round_trip import colour_checker_round_trip
    from whitepoint.studies.scenes import sensitivities_of

    sensitivities = sensitivities_of(Camera.load(camera) if camera else None)
    trip = colour_checker_round_trip(sensitivities, reflectance_library(reflectances))
    _print(
        {
            "patch": trip.patches,
            "rgb_error_percent": trip.rgb_error_percent,
            "spectral_rms": trip.spectral_rms,
        },
        style,
    )
    _save(round_trip_figure(trip, "A ColorChecker from spectra to RGB and back"), plot, force)


def _print(columns: Mapping[str, Any], style: str) -> None:
    RowWriter(sys.stdout, style, dict.fromkeys(columns, "%.3f")).write(columns)


def _save(figure: "Figure", plot: Path, force: bool) -> None:
    write_figure(plot, figure, force)
    note(f"Saved {plot}")
