"""The options that the studies share, and the scenes and sensor that they ask for."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from whitepoint.chips import CHANNELS
from whitepoint.cli.options import Command, force_option, format_option, new_file, with_options
from whitepoint.cli.printing import note
from whitepoint.estimation.camera import Camera
from whitepoint.training.photo_sets import Photos, read_photos

if TYPE_CHECKING:
    from whitepoint.studies.scenes import Scenes
    from whitepoint.studies.sensors import SensorDesign

REGRESSORS = ("kernel-ridge", "random-forest", "mlp")
GENERATED_SCENES = 1800
folder = click.Path(exists=True, file_okay=False, path_type=Path)

camera_option = click.option(
    "--camera",
    metavar="FILE[:NAME]",
    help="The camera's spectral sensitivities; NAME picks one from a table of several.  "
    "[required with PHOTOS; otherwise Nikon 5100]",
)
images_option = click.option(
    "--images", type=folder, help="The folder of the table's 16-bit linear images.  [default: beside it]"
)
reflectances_option = click.option(
    "--reflectances", metavar="FILE", help="The reflectance library.  [default: colour-science's]"
)
regressor_option = click.option(
    "--regressor",
    type=click.Choice(REGRESSORS),
    default=REGRESSORS[0],
    help="The forest takes several times as long as the default, and the MLP tens of times.",
)
sensor_option = click.option(
    "--sensor",
    "chip",
    type=click.Choice(list(CHANNELS), case_sensitive=False),
    help="A real chip's curves.  [default: 14 Gaussian bands of 20 nm]",
)
noise_option = click.option("--noise", is_flag=True, help="Add the photon noise of very low light.")
seed_option = click.option(
    "--seed", type=click.IntRange(0, 2**32 - 1), default=0, help="For the folds, noise and generated scenes."
)


def photo_options(required: bool) -> Callable[[Command], Command]:
    argument = click.argument("photos", required=required)
    return with_options(argument, camera_option, images_option, reflectances_option, format_option)


def plot_options(default: str) -> Callable[[Command], Command]:
    plot = click.option("--plot", type=new_file, default=default, help="The figure: PNG, SVG or PDF.")
    return with_options(plot, force_option)


def open_photos(
    photos: str, camera: str | None, images: Path | None, option: str = "--camera"
) -> tuple[Photos, Camera]:
    if camera is None:
        raise click.UsageError(f"give the spectral sensitivities of the camera of {photos} with {option}")
    loaded = Camera.load(camera)
    return read_photos(photos, images, loaded.name), loaded


def converted(photos: Photos, camera: Camera, reflectances: str | None) -> "Scenes":
    from whitepoint.studies.photo_spectra import photo_scenes, unmatched
    from whitepoint.studies.reflectances import reflectance_library
    from whitepoint.studies.scenes import sensitivities_of

    scenes = photo_scenes(photos, sensitivities_of(camera), reflectance_library(reflectances))
    parts = "images" if photos.images else "mean colours"
    note(f"Made spectra from {len(scenes):,} {parts}, seen by {camera.name}. Readings are simulated.")
    if missed := unmatched(scenes, photos):
        note(f"Too saturated to match exactly, but kept: {len(missed)} of them, such as {missed[0]}.")
    return scenes


def chosen_scenes(
    seed: int, photos: str | None, camera: str | None, images: Path | None, reflectances: str | None
) -> tuple["Scenes", str]:
    """The scenes of PHOTOS, or generated ones, and words for which they are."""
    if photos is not None:
        return converted(*open_photos(photos, camera, images), reflectances), Path(photos).name
    if images or reflectances:
        raise click.UsageError("--images and --reflectances go with PHOTOS")

    from whitepoint.studies.scenes import generated_scenes, sensitivities_of

    scenes = generated_scenes(
        GENERATED_SCENES, sensitivities_of(Camera.load(camera) if camera else None), seed
    )
    note(f"No PHOTOS given: generated {len(scenes):,} scenes. Readings are simulated.")
    return scenes, "generated scenes"


def chosen_sensor(chip: str | None) -> "SensorDesign":
    from whitepoint.studies.sensors import chip_sensor, even_sensor

    return chip_sensor(chip) if chip else even_sensor()
