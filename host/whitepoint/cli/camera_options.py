"""The option that names a camera."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from whitepoint.estimation.camera import Camera

CAMERA_HELP = (
    "The camera's curves or XYZ-to-camera matrix, one of its raw files, a Pi tuning file, or a "
    "ColorChecker's patch values; or srgb. NAME picks one camera from a table, or is the light on the chart."
)


def load_camera(context: click.Context, parameter: click.Parameter, path: str | None) -> "Camera | None":
    from whitepoint.estimation.camera import Camera

    if path is None:
        return None
    camera = Camera.load(path)
    if not context.params.get("grey_card"):  # an eager option, so it is known by now
        camera.check_scaled()
    return camera


camera_option = click.option(
    "--camera", metavar="FILE[:NAME]", callback=load_camera, help=f"{CAMERA_HELP}  [default: srgb]"
)
