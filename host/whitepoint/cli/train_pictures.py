"""`whitepoint train --pictures`."""

from collections.abc import Sequence
from pathlib import Path

import click

from whitepoint.textio.output import check_new, create

pictures_option = click.option(
    "--pictures",
    metavar="PHOTOS",
    multiple=True,
    help="Build the picture model from linear images with true white points. Repeat it for each camera.",
)


def train_pictures(
    pictures: Sequence[str], images: str | None, seed: int, output: Path | None, force: bool
) -> str:
    """Write the model, and return a line that says how it did."""
    from whitepoint.estimation.pictures.model import FILE_NAME, PictureModel
    from whitepoint.training.photo_sets import read_each_camera
    from whitepoint.training.pictures.build import build_picture_model

    path = check_new(output / FILE_NAME if output and output.is_dir() else output or FILE_NAME, force)
    sets = [photos for source in pictures for photos in read_each_camera(source, images)]
    content = build_picture_model(sets, [Path(source).name for source in pictures], seed)
    with create(path, force) as scratch:
        scratch.write_bytes(content)
    errors = PictureModel.from_bytes(content).recipe["held_out_error_deg"]
    return (
        f"{path}: {len(content) / 1000:.0f} kB; mean error on photos held out: "
        f"{errors['picture']:.2f}° alone; with a modelled sensor, {errors['scene']:.2f}° in scene mode "
        f"and {errors['incident']:.2f}° in incident mode"
    )
