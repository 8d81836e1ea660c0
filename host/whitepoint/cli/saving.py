"""What `read` and `estimate` save from one estimate: a report, its spectrum, and a trimmed camera."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from whitepoint.cli.options import force_option, new_file, with_options
from whitepoint.errors import InputError
from whitepoint.estimation.camera import SRGB, TYPICAL_CAMERA
from whitepoint.estimation.light import Light
from whitepoint.formats.estimates import Setup
from whitepoint.formats.exports import spectrum_suffix, write_spectrum
from whitepoint.formats.quantities import Readout
from whitepoint.integrations.gels import Target
from whitepoint.textio.output import check_new, write_text


def _three_numbers(context: click.Context, parameter: click.Parameter, text: str | None) -> Any:
    try:
        if text is None:
            return None
        red, green, blue = map(float, re.split(r"[,\s]+", text.strip()))
    except ValueError:
        raise click.BadParameter("give three numbers, as in 1210,2480,1655") from None
    return red, green, blue


# What `Saving` takes.
saving_options = with_options(
    click.option(
        "--report", type=new_file, help="Save one .html page with the spectrum, the colour and every figure."
    ),
    click.option(
        "--save-spectrum",
        type=new_file,
        help="Save the estimated spectrum as .csv, .spdx (IES TM-27) or .sp (Argyll).",
    ),
    click.option(
        "--grey-card",
        metavar="R,G,B",
        callback=_three_numbers,
        is_eager=True,  # --camera takes curves of unknown balance only if a grey card will trim them
        help="What the camera recorded of a grey card in this light: linear raw, black level subtracted.",
    ),
    click.option("--save-camera", type=new_file, help="Save the camera, trimmed by --grey-card, as JSON."),
    force_option,
)


@dataclass(frozen=True)
class Saving:
    """The files asked for. They are checked at once, before anything is measured."""

    report: Path | None
    save_spectrum: Path | None
    grey_card: tuple[float, float, float] | None
    save_camera: Path | None
    force: bool

    def __post_init__(self) -> None:
        if (self.grey_card is None) != (self.save_camera is None):
            raise click.UsageError("--grey-card and --save-camera go together")
        if self.report and check_new(self.report, self.force).suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{self.report}: a report's name ends in .html; a browser can print it as PDF")
        if self.save_camera:
            check_new(self.save_camera, self.force)
        if self.save_spectrum:
            spectrum_suffix(check_new(self.save_spectrum, self.force))

    def __bool__(self) -> bool:
        return bool(self.report or self.save_spectrum or self.save_camera)

    def save(
        self, light: Light, setup: Setup, target: Target | None = None, more: Sequence[Readout] = ()
    ) -> Setup:
        """Write the files, and return the set-up with its camera trimmed if that was asked for.

        `target` and `more` lines go in the report.
        """
        if self.save_camera and self.grey_card:
            # With no camera named, the trim starts from a typical one: no raw colour is like sRGB's.
            start = setup.camera if setup.camera and setup.camera is not SRGB else TYPICAL_CAMERA
            camera = start.trimmed(light, self.grey_card)
            camera.save(self.save_camera, self.force)
            click.echo(f"Saved the trimmed camera; use it with --camera {self.save_camera}", err=True)
            setup = Setup(setup.estimator, camera, setup.simulated)
        if self.save_spectrum:
            write_spectrum(self.save_spectrum, light, self.force, bool(setup.simulated))
            click.echo(f"Saved the estimated spectrum in {self.save_spectrum}", err=True)
        if self.report:
            from whitepoint.integrations.lamp_report import report_html

            write_text(self.report, report_html(light, setup, self.report.stem, target, more), self.force)
            click.echo(f"Saved the report in {self.report}", err=True)
        return setup
