"""`whitepoint demo`: the live white-balance page."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from whitepoint.cli import board_options, camera_options, options, table_options

if TYPE_CHECKING:
    from whitepoint.estimation.camera import Camera


@click.command(epilog="Example: whitepoint demo --port sim://as7341")
@board_options.port_option
@board_options.exposure_options
@table_options.sensor_option
@table_options.columns_option
@options.page_options
@options.mode_option
@camera_options.camera_option
@options.calibration_option
@options.model_option
@click.option("--profile", metavar="NAME", help="Whose colour vision a new tab shows.  [default: the newest]")
def command(
    port: str | None,
    gain: float | None,
    integration_ms: float | None,
    chip: str | None,
    columns: str | None,
    http_port: int | None,
    no_browser: bool,
    mode: str | None,
    camera: "Camera | None",
    calibration: str | None,
    model: Path | None,
    profile: str | None,
) -> None:
    """Open the live white-balance page, which only this computer can reach.

    With a board, it corrects the webcam. With none, a virtual board watches a rendered scene.
    """
    from whitepoint.demo.instrument import Instrument
    from whitepoint.demo.launch import source_and_studio
    from whitepoint.demo.live import describe_board, live_app
    from whitepoint.demo.server import serve

    source, studio = source_and_studio(board_options.with_listen_options(port, sensor=chip, columns=columns))
    sensor = board_options.open_sensor(
        source, mode, calibration, model, frames=1, gain=gain, integration_ms=integration_ms
    )
    with Instrument(sensor, studio, camera) as instrument:
        app = live_app(instrument, profile)
        hint = " If a board is attached, name it with --port." if studio and not port else ""
        click.echo(describe_board(instrument) + hint, err=True)
        serve(app, http_port, open_browser=not no_browser)
        recording = instrument.recorder.running
    if recording and recording.count:
        click.echo(instrument.recorder.describe_saved(), err=True)
