"""The option that names a camera."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from whitepoint.estimation.camera import Camera


def load_camera(context: click.Context, parameter: click.Parameter, path: str | None) -> "Camera | None":
    from whitepoint.estimation.camera import Camera

    return None if path is None else Camera.load(path)


camera_option = click.option(
    "--camera",
    metavar="FILE[:NAME]",
    callback=load_camera,
    help="The camera's sensitivities or XYZ-to-camera matrix; NAME picks one from a table of several.  "
    "[default: Nikon 5100]",
)
