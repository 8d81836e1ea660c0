"""`whitepoint replay`."""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from whitepoint.chips import CHANNELS
from whitepoint.cli import board_options, camera_options, options
from whitepoint.cli.printing import start_rows
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.formats.estimates import Setup
from whitepoint.formats.readings import read_readings
from whitepoint.sim.replay import Replay, replay_recording, replay_spectra
from whitepoint.sim.replay_rig import DEFAULT_CHIP, Rig
from whitepoint.sim.replay_sources import is_recording, spectra_from
from whitepoint.textio.output import RowWriter, check_new, terminal_text, write_text

_TABLE_FORMATS = {
    **dict.fromkeys(["known_cct_k", "cct_k"], "%.0f"),
    **dict.fromkeys(["error_deg", "uncertainty_deg"], "%.2f"),
    "duv": "%+.4f",
    "direct_deg": "%.3f",
}


@click.command(
    epilog="Example: whitepoint replay lamps.csv --port sim://as7341 --mode incident --report lamps.html"
)
@click.argument("spectra", nargs=-1)
@click.option(
    "--port",
    metavar="PORT",
    help="A virtual board, or the serial port of a flashed board, whose own sensor is left unused.  "
    "[default: sim://as7343]",
)
@click.option(
    "--sensor",
    "chip",
    type=click.Choice(list(CHANNELS), case_sensitive=False),
    help="The chip to emulate.  [default: the recording's or the URL's, or as7343]",
)
@options.mode_option
@click.option("--lux", type=options.NumberRange(0, 1e7), help="The level at the sensor.  [default: 1000]")
@click.option(
    "--scene", metavar="SURFACE", help="What the light falls on: a name or a file.  [default: grey]"
)
@click.option(
    "--noise",
    type=options.NumberRange(0, 100),
    help="A multiple of the chip's usual noise; 0 is none.  [default: 1, or 0 for a recording]",
)
@click.option("--reference", metavar="LIGHT", help="The known light of a recording, to score it against.")
@board_options.frames_option
@camera_options.camera_option
@options.calibration_option
@options.model_option
@options.format_option
@click.option("--report", type=options.new_file, help="Also write an HTML page with plots.")
@options.force_option
def command(
    spectra: tuple[str, ...],
    port: str | None,
    mode: str | None,
    reference: str | None,
    frames: int,
    camera: Camera | None,
    calibration: str | None,
    model: Path | None,
    style: str,
    report: Path | None,
    force: bool,
    **choices: Any,
) -> None:
    """Play light through an emulated chip, the firmware, the serial link and the model, and score the result.

    SPECTRA are files (a table with wavelengths first and a column for each spectrum, or a spectrometer's
    export), names such as FL2, or one recording. Without any, colour-science's lamps are played.

    error_deg is the angle from the known light. direct_deg is the angle from the model's answer to the
    exact counts, which shows what chip, firmware and link add.
    """
    if report:
        from whitepoint.sim.replay_report import report_html

        check_new(report, force)
    readings = (
        read_readings(spectra[0], chip=choices["chip"])
        if len(spectra) == 1 and is_recording(spectra[0])
        else None
    )
    header = readings.recording if readings else None
    play: Callable[..., Replay]
    if readings and header:
        if choices["lux"] is not None or choices["scene"]:
            raise InputError("a recording has its own level and scene; leave out --lux and --scene")
        play = partial(replay_recording, recorded=readings.whole(), reference=reference)
        if choices["noise"] is None and "noise=" not in (port or ""):
            choices["noise"] = 0  # the recording has its own
        mode = mode or (None if model else header.mode)
    elif reference:
        raise InputError("--reference is for a recording; spectra are scored against themselves")
    else:
        play = partial(replay_spectra, spectra=spectra_from(spectra))

    with Rig.open(port, default_chip=header.chip if header else DEFAULT_CHIP, **choices) as rig:
        if header and header.chip != rig.setup.chip:
            raise InputError(
                f"{spectra[0]} was recorded with the {header.chip.upper()}; use sim://{header.chip}"
            )
        # A real board's stored calibration describes its real sensor, not the emulated one.
        usual = "stored" if rig.is_virtual and not header else "none"
        sensor = board_options.open_sensor(rig.board, mode, calibration or usual, model, frames)
        if header and not calibration:
            sensor.set_calibration(header.calibration)
        progress = partial(tqdm, delay=2, leave=False, disable=None)
        replay = play(rig, sensor.estimator, camera=camera, progress=progress)

    setup = Setup(sensor.estimator, camera, simulated=True)
    firmware = f"firmware on {'the virtual board' if rig.is_virtual else port}"
    _print(replay, setup, style)
    if report:
        write_text(report, report_html(replay, f"{setup.describe()}; {firmware}"), force)


def _print(replay: Replay, setup: Setup, style: str) -> None:
    rows, lights = start_rows(style, setup), replay.lights
    known = {"name": list(replay.names), "known_cct_k": replay.known_lights.cct_k.round()}
    scores = {"direct_deg": replay.direct_deg.round(4), "error_deg": replay.error_deg.round(4)}
    if style == "table":
        estimated = {"cct_k": lights.cct_k, "duv": lights.duv}
        trust = {"uncertainty_deg": lights.uncertainty_in(setup.camera), "status": lights.status}
        RowWriter(sys.stdout, style, _TABLE_FORMATS).write(known | estimated | scores | trust)
    else:
        rows.write_batch(lights, known | scores)
    for line in replay.summary():
        click.echo(terminal_text(line), err=style != "table")
