"""`whitepoint balance`."""

import re
import sys
from collections import Counter, defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from tqdm import tqdm

from whitepoint.cli import board_options, camera_options, options
from whitepoint.cli.printing import note
from whitepoint.cli.table_options import table_options
from whitepoint.device.errors import NoBoardError
from whitepoint.errors import InputError
from whitepoint.estimation.camera import TRIMMED, Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import Setup
from whitepoint.formats.table_hints import TableHints
from whitepoint.integrations.timeline import Timeline
from whitepoint.saved_readings import open_readings
from whitepoint.textio.output import RowWriter, check_new

if TYPE_CHECKING:
    from whitepoint.integrations.balance import Batch, Outcome

_NUMBER = r"(\d{1,9}(?:\.\d+)?)"
_OFFSET_FORMS = (
    re.compile(rf"(\d{{1,6}}):(\d\d):{_NUMBER}"),
    re.compile(rf"(?=.)(?:{_NUMBER}h)?(?:{_NUMBER}m(?:in)?)?(?:{_NUMBER}s?)?"),
)
_INTERRUPTED = 130  # the shell's status for Ctrl-C
_LARGEST_OFFSET_S = 100 * 365 * 86400
_TABLE_COLUMNS = ("photo", "status", "spell", "cct_k", "duv", "uncertainty_deg", "gap_s", "output")
_NUMBER_FORMATS = {
    "cct_k": "%.0f",
    **dict.fromkeys(["uncertainty_deg", "gap_s"], "%.1f"),
    "duv": "%.4f",
}


def _offset_s(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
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
    metavar="TIME",
    callback=_offset_s,
    help="How far the camera's clock is ahead of the recording's: 37 (seconds), -2m15s, 1h.  "
    "[default: 0, with a check for the hour of daylight saving]",
)
@click.option(
    "--use",
    type=click.Choice(["sensor", "picture", "both"], case_sensitive=False),
    help="The evidence of the light. The pictures alone need no board or recording.  [default: both]",
)
@board_options.port_option
@options.mode_option
@options.calibration_option
@options.model_option
@table_options
@click.option(
    "--camera",
    metavar="FILE[:NAME]",
    callback=camera_options.load_camera,
    help=f"{camera_options.CAMERA_HELP}  [default: each raw file's own colour matrices]",
)
@click.option(
    "--save-camera",
    type=options.new_file,
    help="Save the camera as JSON, once the recording and the pictures have trimmed it.",
)
@click.option(
    "--to",
    type=click.Choice(["tiff", "jpeg", "xmp", "darktable", "rawtherapee"], case_sensitive=False),
    help="16-bit TIFF, JPEG, or a sidecar: xmp for Lightroom and Camera Raw, or that editor's own.  "
    "[default: tiff]",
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
    "--force",
    is_flag=True,
    help="Replace earlier results, and a white balance that was set by hand (a copy is kept).",
)
@options.format_option
def command(
    photos: tuple[Path, ...],
    light: str | None,
    recording: str | None,
    clock_offset_s: float | None,
    port: str | None,
    mode: str | None,
    calibration: str | None,
    model: Path | None,
    table: TableHints,
    save_camera: Path | None,
    shot_at: str | None,
    style: str,
    **choices: Any,
) -> int:
    """White-balance PHOTOS, which are files or folders. Originals are never changed.

    The light is that of --light. Or it is estimated, from the pictures together with --recording or with one
    reading from the board now. The exit status is 1 if a photograph failed, or if all were skipped.
    """
    # Not at the top, so that --help works without the photos extra.
    from whitepoint.integrations.balance import Batch, Settings
    from whitepoint.integrations.given_light import given_light

    settings = Settings(shot_at=given_light(shot_at) if shot_at else None, **choices)
    if sum(source is not None for source in (light, recording, port)) > 1:
        raise InputError("give only one of --light, --recording and --port")
    if clock_offset_s and recording is None:
        raise InputError("--clock-offset needs --recording")
    if save_camera and (recording is None or settings.use not in (None, "both")):
        raise InputError("--save-camera needs --recording and --use both")
    if save_camera:
        check_new(save_camera, settings.force)

    source: Light | Timeline | None
    if light is not None or settings.use == "picture":
        source, simulated = None if light is None else given_light(light), False
    elif recording is not None:
        readings = open_readings(recording, mode=mode, calibration=calibration, model=model, **table)
        source = Timeline(*readings, clock_offset_s)
        simulated = bool(source.recording and source.recording.simulated)
        span = ", from {:%Y-%m-%d %H:%M:%S} to {:%Y-%m-%d %H:%M:%S %Z}".format(*source.span)
        _name_source(source.estimator, simulated, span)
        for remark in source.notes:
            note(remark)
    else:
        try:
            with board_options.open_sensor(port, mode, calibration, model) as sensor:
                source, simulated = sensor.read(), sensor.simulated
        except NoBoardError as error:
            raise NoBoardError(
                f"{error}; without a board, give --light, --recording or --use picture"
            ) from None
        _name_source(sensor.estimator, simulated)

    batch = Batch(photos, source, settings)
    finished = _run(batch)
    outcomes = batch.outcomes
    rows = [_row(outcome) | {"simulated": simulated} for outcome in outcomes]
    names = _TABLE_COLUMNS if style == "table" else rows[0]
    RowWriter(sys.stdout, style, _NUMBER_FORMATS).write({name: [row[name] for row in rows] for name in names})
    _summarise(outcomes)
    if not finished:
        return _INTERRUPTED
    if any("no reading within" in (outcome.note or "") for outcome in outcomes):
        note(
            "If the camera's clock or time zone is off, give --clock-offset; --use picture needs no readings"
        )
    if isinstance(source, Timeline):
        _report_trim(outcomes, settings.camera, save_camera, settings.force)
    statuses = {outcome.status for outcome in outcomes}
    return int("failed" in statuses or statuses == {"skipped"})


def _run(batch: "Batch") -> bool:
    """Whether it ran to the end, with no Ctrl-C."""
    counted = partial(tqdm, total=len(batch), unit="photo", leave=False, disable=None)
    try:
        with closing(batch.work(partial(counted, desc="Reading"))) as outcomes:
            for _ in counted(outcomes, desc="Balancing"):
                pass
    except KeyboardInterrupt:
        return False
    return True


def _report_trim(outcomes: list["Outcome"], given: Camera | None, path: Path | None, force: bool) -> None:
    cameras = {outcome.camera for outcome in outcomes} - {given}
    trimmed = [camera for camera in cameras if camera and camera.name.endswith(TRIMMED)]
    for camera in trimmed:
        note(f"{camera.name.removesuffix(TRIMMED)} was trimmed to the sensor, from this shoot's pictures")
    if path is None:
        return
    if len(trimmed) != 1:
        raise InputError(
            f"{path} was not saved: it takes one camera's pictures of at least six unlike scenes"
        )
    trimmed[0].save(path, force)
    note(f"Saved the trimmed camera; use it with --camera {path}")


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
        "spell": outcome.spell,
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
    spells = defaultdict(list)
    for outcome in outcomes:
        if outcome.spell and outcome.light:
            spells[outcome.spell].append(outcome)
    for spell, members in sorted(spells.items()):
        note(f"Spell {spell}: {_some([each.photo for each in members])}, {_temperatures(members)}")
    photos_with_note = defaultdict(list)
    for outcome in outcomes:
        if outcome.note:
            photos_with_note[outcome.status, outcome.note].append(outcome.photo)
    for (status, remark), photos in photos_with_note.items():
        note(f"{_some(photos)}: {status}: {remark}")
    counts = Counter(outcome.status for outcome in outcomes)
    click.echo(", ".join(f"{count} {status}" for status, count in counts.items()), err=True)


def _some(photos: list[Path]) -> str:
    return click.format_filename(photos[0]) + (f" and {len(photos) - 1} more" if photos[1:] else "")


def _temperatures(outcomes: list["Outcome"]) -> str:
    known_k = sorted({round(each.light.cct_k) for each in outcomes if each.light and each.light.cct_k})
    if not known_k:
        return "coloured light"
    return f"{known_k[0]} K" if len(known_k) == 1 else f"drifting between {known_k[0]} and {known_k[-1]} K"
