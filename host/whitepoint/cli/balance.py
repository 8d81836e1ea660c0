"""`whitepoint balance`."""

import re
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from whitepoint.cli import board_options, camera_options, options
from whitepoint.cli.printing import note
from whitepoint.device.errors import NoBoardError
from whitepoint.errors import InputError
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import Setup
from whitepoint.integrations.timeline import Timeline
from whitepoint.saved_readings import open_readings
from whitepoint.textio.output import RowWriter

if TYPE_CHECKING:
    from whitepoint.integrations.balance import Outcome

_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_OFFSET_FORMS = (
    re.compile(rf"(\d{{1,6}}):(\d\d):{_NUMBER}"),
    re.compile(rf"(?=.)(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s?)?"),
)
_LARGEST_OFFSET_S = 100 * 365 * 86400
_TABLE_COLUMNS = ("photo", "status", "cct_k", "duv", "uncertainty_deg", "gap_s", "output")
_NUMBER_FORMATS = {
    "cct_k": "%.0f",
    **dict.fromkeys(["uncertainty_deg", "gap_s"], "%.1f"),
    "duv": "%.4f",
}


def _offset_s(context: click.Context, parameter: click.Parameter, text: str) -> float:
    text = text.replace(" ", "").lower()
    for form in _OFFSET_FORMS:
        if match := form.fullmatch(text.removeprefix("+").removeprefix("-")):
            hours, minutes, seconds = map(float, match.groups("0"))
            if (offset_s := 3600 * hours + 60 * minutes + seconds) < _LARGEST_OFFSET_S:
                return -offset_s if text.startswith("-") else offset_s
    raise click.BadParameter(f"{text!r} is not a time such as 37, -2m15s, 1h or 1:00:37")


@click.command(epilog="Example: whitepoint balance shoot/ --recording shoot.csv --to xmp")
@click.argument("photos", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option(
    "--light",
    metavar="LIGHT",
    help="A known light: 5600K, 5600K+10 (tint), 0.346,0.359 (x,y), D65, or a spectrum file.",
)
@click.option("--recording", metavar="FILE", help="From `whitepoint record`; matched by capture time.")
@click.option(
    "--clock-offset",
    "clock_offset_s",
    default="0",
    metavar="TIME",
    callback=_offset_s,
    help="How far the camera's clock is ahead of the recording's: 37 (seconds), -2m15s, 1h.",
)
@board_options.port_option
@options.mode_option
@options.calibration_option
@options.model_option
@click.option(
    "--camera",
    metavar="FILE[:NAME]",
    callback=camera_options.load_camera,
    help="The camera's sensitivities or matrix.  [default: each raw file's own colour matrices]",
)
@click.option(
    "--to",
    type=click.Choice(["tiff", "jpeg", "xmp"], case_sensitive=False),
    help="16-bit TIFF, JPEG, or a sidecar with temperature and tint.  [default: tiff]",
)
@click.option(
    "--output",
    type=click.Path(readable=False, path_type=Path),
    help="A folder, or a file for one photograph.  [default: ./balanced; sidecars beside the photographs]",
)
@click.option(
    "--exposure",
    "exposure_stops",
    type=options.NumberRange(-2, 6),
    default=0,
    help="Brighten by this many stops.",
)
@click.option("--shot-at", metavar="LIGHT", help="The camera's white balance setting, needed for JPEGs.")
@click.option("--with-flash", is_flag=True, help="Use the sensor's light even where the flash fired.")
@click.option("--recursive", is_flag=True, help="Include subfolders.")
@click.option(
    "--force", is_flag=True, help="Replace earlier results, and a white balance chosen in a sidecar."
)
@options.format_option
def command(
    photos: tuple[Path, ...],
    light: str | None,
    recording: str | None,
    clock_offset_s: float,
    port: str | None,
    mode: str | None,
    calibration: str | None,
    model: Path | None,
    shot_at: str | None,
    style: str,
    **choices: Any,
) -> int:
    """White-balance PHOTOS, which are files or folders. Originals are never changed.

    The light is that of --light, or of --recording as each photograph was taken, or else one reading from the
    board now. The exit status is 1 if a photograph failed, or if all were skipped.
    """
    # Not at the top, so that --help works without the photos extra.
    from whitepoint.integrations.balance import Batch, Settings
    from whitepoint.integrations.given_light import given_light

    if sum(source is not None for source in (light, recording, port)) > 1:
        raise InputError("give only one of --light, --recording and --port")
    if clock_offset_s and recording is None:
        raise InputError("--clock-offset needs --recording")
    settings = Settings(shot_at=given_light(shot_at) if shot_at else None, **choices)
    source: Light | Timeline
    if light is not None:
        source, simulated = given_light(light), False
    elif recording is not None:
        readings = open_readings(recording, mode=mode, calibration=calibration, model=model)
        source = Timeline(*readings, clock_offset_s)
        simulated = bool(source.recording and source.recording.simulated)
        _name_source(
            source.estimator, simulated, ", from {:%Y-%m-%d %H:%M:%S} to {:%H:%M:%S %Z}".format(*source.span)
        )
    else:
        try:
            with board_options.open_sensor(port, mode, calibration, model) as sensor:
                source, simulated = sensor.read(), sensor.simulated
        except NoBoardError as error:
            raise NoBoardError(f"{error}; without a board, give --light or --recording") from None
        _name_source(sensor.estimator, simulated)

    outcomes = list(tqdm(Batch(photos, source, settings), unit="photo", leave=False, disable=None))
    rows = [_row(outcome) | {"simulated": simulated} for outcome in outcomes]
    names = _TABLE_COLUMNS if style == "table" else rows[0]
    RowWriter(sys.stdout, style, _NUMBER_FORMATS).write({name: [row[name] for row in rows] for name in names})
    _summarise(outcomes)
    statuses = {outcome.status for outcome in outcomes}
    if recording is not None and "skipped" in statuses and statuses <= {"skipped", "failed"}:
        click.echo("If the camera's clock or time zone is off, give --clock-offset", err=True)
    return int("failed" in statuses or statuses == {"skipped"})


def _name_source(estimator: Estimator, simulated: bool, span: str = "") -> None:
    note(Setup(estimator, simulated=simulated).describe_sensor() + span.rstrip())


def _row(outcome: "Outcome") -> dict[str, object]:
    light = outcome.light
    x, y = (light and light.xy) or (None, None)
    red_gain, _, blue_gain = outcome.gains or (None, None, None)
    temperature_k, tint = map(round, outcome.sliders) if outcome.sliders else (None, None)
    return {
        "photo": click.format_filename(outcome.photo),
        "status": outcome.status,
        "output": outcome.output and click.format_filename(outcome.output),
        "x": x,
        "y": y,
        "cct_k": light and light.cct_k,
        "duv": light and light.duv,
        "uncertainty_deg": (light and light.uncertainty_in(outcome.camera)) or None,
        "gap_s": outcome.gap_s,
        "camera": outcome.camera and outcome.camera.name,
        "red_gain": red_gain,
        "blue_gain": blue_gain,
        "temperature_k": temperature_k,
        "tint": tint,
        "note": outcome.note,
    }


def _summarise(outcomes: list["Outcome"]) -> None:
    photos_with_note = defaultdict(list)
    for outcome in outcomes:
        if outcome.note:
            photos_with_note[outcome.status, outcome.note].append(outcome.photo)
    for (status, remark), (first, *others) in photos_with_note.items():
        more = f" and {len(others)} more" if others else ""
        note(f"{click.format_filename(first)}{more}: {status}: {remark}")
    counts = Counter(outcome.status for outcome in outcomes)
    click.echo(", ".join(f"{count} {status}" for status, count in counts.items()), err=True)
