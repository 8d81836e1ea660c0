"""`whitepoint vision`: the colour-vision test, and the uses of its profile."""

import json
import re
import sys
from contextlib import ExitStack
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from whitepoint import vision
from whitepoint.cli import board_options, options
from whitepoint.cli.printing import note
from whitepoint.cli.vision_printing import print_summary
from whitepoint.errors import DeviceError, InputError
from whitepoint.textio.figures import check_figure_path, write_figure
from whitepoint.textio.output import RowWriter, check_new

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light
    from whitepoint.vision.profile import Profile

profile_option = click.option(
    "--profile",
    "who",
    metavar="NAME|FILE",
    help="A stored profile, or a profile's file.  [default: the newest]",
)
result_format_option = click.option(
    "--format", "style", type=click.Choice(["table", "json"], case_sensitive=False), default="table"
)


@click.group(epilog="Example: whitepoint vision test")
def command() -> None:
    """Test how someone sees colour, and adapt pictures to them. No result is a diagnosis."""


@command.command(epilog="Example: whitepoint vision test Ann")
@click.argument("name", required=False)
@board_options.port_option
@click.option("--no-sensor", is_flag=True, help="Do not look for a board to record the room's light.")
@options.page_options
def test(
    name: str | None, port: str | None, no_sensor: bool, http_port: int | None, no_browser: bool
) -> None:
    """Take the test in a browser, in five to ten minutes.

    NAME opens that person's result or unfinished test, or offers them a new one. Without it, the first page
    lists everyone.
    """
    from whitepoint.demo.app import create_app
    from whitepoint.demo.server import serve
    from whitepoint.demo.vision import front_door, vision_page
    from whitepoint.vision import store

    if name is not None and (person := store.person(name)) and person.problem:
        note(person.problem)
    with ExitStack() as stack:
        latest_light = None
        if not no_sensor:
            try:
                sensor = board_options.open_sensor(port)
            except DeviceError as error:
                if port:
                    raise
                click.echo(f"The room's light is not recorded: {error}", err=True)
            else:
                latest_light = stack.enter_context(sensor).latest
                latest_light()  # starts the readings, so that the first page finds one
        app = create_app(vision_page(latest_light), front_door(name))
        serve(app, http_port, path="/" if name else "/vision/", open_browser=not no_browser)


@command.command(epilog="Example: whitepoint vision fit answers.csv --save me")
@click.argument("answers_file", metavar="ANSWERS.csv")
@click.option("--method", type=click.Choice(["joint", "published"], case_sensitive=False), default="joint")
@result_format_option
@click.option("--save", "name", metavar="NAME", help="Store the profile, for `recolor` and the demo.")
@click.option("--output", "-o", type=options.new_file, help="Write the profile to a file.")
@options.force_option
def fit(
    answers_file: str, method: str, style: str, name: str | None, output: Path | None, force: bool
) -> None:
    """Fit a table of answers.

    Its columns are ref_x, ref_y, dir_x, dir_y, gamma and optionally at_end. Each threshold lies at
    ref + gamma × dir in CIE xy, or beyond it where at_end is 1.
    """
    from whitepoint.vision.profile_file import write_profile

    if method == "published" and (name or output):
        raise click.UsageError("only the joint method makes a profile")
    if output:
        check_new(output, force)
    answers = vision.read_answers(answers_file)
    if method == "published":
        print_summary(vision.fit_published(answers).summary(), style)
        return
    profile = replace(vision.fit(answers), name=name or Path(answers_file).stem)
    if name:
        click.echo(f"Stored in {vision.save_profile(profile, force)}", err=True)
    if output:
        write_profile(output, profile, force)
    print_summary(profile.summary(), style)


@command.command(epilog="Example: whitepoint vision show --profile me")
@profile_option
@result_format_option
def show(who: str | None, style: str) -> None:
    """Print a profile."""
    profile = _required(who)
    about = {name: getattr(profile, name) for name in ("name", "created", "display", "light_changed")}
    print_summary(about | profile.summary(), style)


@command.command("list", epilog="Example: whitepoint vision list")
@options.format_option
def list_people(style: str) -> None:
    """List everyone, finished or not, newest first."""
    people = vision.people()
    profiles = [person.profile for person in people]
    named = [person.profile or person.sitting for person in people]
    RowWriter(sys.stdout, style).write(
        {
            "name": [person.name for person in people],
            "created": [profile and profile.created for profile in profiles],
            "display": [each and each.display for each in named],
            "type": [profile and profile.type for profile in profiles],
            "status": [person.status for person in people],
            "pictures": [person.sitting and person.sitting.answered for person in people],
        }
    )
    for person in people:
        if person.problem:
            note(person.problem)


@command.command(epilog="Example: whitepoint vision forget me")
@click.argument("name")
def forget(name: str) -> None:
    """Delete a person's stored profile and answers."""
    from whitepoint.vision import store

    store.forget(name)


@command.command(epilog="Example: whitepoint vision recolor photo.jpg -o for-me.jpg")
@click.argument("image", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--output", "-o", type=options.new_file, help="[default: beside IMAGE, as NAME-recolored]")
@profile_option
@click.option("--strength", type=options.NumberRange(0, 3), default=1.0, help="How much contrast to add.")
@click.option("--simulate", is_flag=True, help="Instead, show others how this person sees the picture.")
@options.force_option
def recolor(
    image: Path, output: Path | None, who: str | None, strength: float, simulate: bool, force: bool
) -> None:
    """Recolour a picture for one person.

    The picture should be white-balanced already, and may have up to 500 megapixels. Greys stay grey.
    """
    from whitepoint.textio.images import check_writable, image_format, read_image, write_image
    from whitepoint.vision.pictures import apply_view

    profile = _required(who)
    if profile.type == "inconclusive" and not profile.needs_recolouring:
        raise InputError(f"the profile {profile.name} is inconclusive. {profile.reason}")
    suffix = image.suffix if image_format(image) else ".png"
    output = output or image.with_name(f"{image.stem}-{'simulated' if simulate else 'recolored'}{suffix}")
    check_new(output, force)
    picture = read_image(image)
    check_writable(output, picture)
    apply_view(picture, profile, "simulate" if simulate else "recolour", strength)
    write_image(output, picture, force)
    unchanged = "" if profile.needs_recolouring else ", so the colours are unchanged"
    note(f"For {profile.name}: {profile.headline.lower()}{unchanged}")
    click.echo(output)


@command.command(epilog="Example: whitepoint vision visible daylight:6000 0.3127,0.3290")
@click.argument("first")
@click.argument("second", default="0.3127,0.3290")
@profile_option
@result_format_option
def visible(first: str, second: str, who: str | None, style: str) -> None:
    """Say whether two lights look different.

    The answer is given for one person and for normal vision. Each light is x,y, a lamp's name or a
    spectrum's file. Without SECOND, FIRST is a cast on the screen's white.
    """
    profile = _profile(who)
    seen = vision.visibility(_light(first), _light(second), profile)
    if profile and seen.personal is not None:
        note(f"For {profile.name}:")
    verdicts = {"visible_normally": seen.visible_normally, "visible_personally": seen.visible_personally}
    click.echo(json.dumps(asdict(seen) | verdicts) if style == "json" else seen.sentence)


@command.command(epilog="Example: whitepoint vision study -o study.png")
@click.option("--output", "-o", type=options.new_file, default="vision-study.png", help="A PNG, SVG or PDF.")
@click.option("--trials", type=click.IntRange(3, 10_000), default=50, help="Simulated people at each point.")
@click.option("--seed", type=click.IntRange(min=0), default=0)
@options.format_option
@options.force_option
def study(output: Path, trials: int, seed: int, style: str, force: bool) -> None:
    """Plot the published method's simulations, and print medians."""
    from whitepoint.vision.plots import study_figure
    from whitepoint.vision.study import medians, run_study

    check_figure_path(output, force)
    results = list(run_study(trials, seed))
    write_figure(output, study_figure(results), force)
    RowWriter(sys.stdout, style).write(medians(results))
    click.echo(f"All simulated. The plots are in {output}", err=True)


def _profile(who: str | None) -> "Profile | None":
    if who and who.lower() not in vision.profile_names() and (Path(who).is_file() or who.endswith(".json")):
        return vision.read_profile(Path(who))
    return vision.stored_profile(who)


def _required(who: str | None) -> "Profile":
    if (profile := _profile(who)) is None:
        raise InputError("there is no profile yet; run `whitepoint vision test`, or `vision fit --save NAME`")
    return profile


def _light(text: str) -> "list[float] | Light":
    if pair := re.fullmatch(r"(\d*\.\d+)\s*,\s*(\d*\.\d+)", text):
        return [float(number) for number in pair.groups()]
    from whitepoint.integrations.given_light import given_light

    return given_light(text)
