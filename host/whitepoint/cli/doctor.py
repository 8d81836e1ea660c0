"""`whitepoint doctor`."""

import sys
from dataclasses import asdict

import click

from whitepoint.cli import board_options, options
from whitepoint.doctor import CheckResult, Verdict, examine
from whitepoint.textio.output import RowWriter, terminal_text

_COLOURS = {Verdict.OK: "green", Verdict.WARNING: "yellow", Verdict.FAILED: "red", Verdict.SKIPPED: None}


@click.command(epilog="Example: whitepoint doctor --port /dev/ttyACM0")
@board_options.port_option
@options.format_option
def command(port: str | None, style: str) -> int:
    """Check port, permissions, firmware, sensor, clipping, light, noise and calibration.

    Each fault comes with its remedy. Run it in steady, ordinary light. The exit status is 1 if a check
    failed; a warning leaves it 0.
    """
    rows, failed = RowWriter(sys.stdout, style), False
    for finding in examine(port):
        failed |= finding.verdict == Verdict.FAILED
        if style == "table":
            _print(finding)
        else:
            rows.write(asdict(finding))
    return int(failed)


def _print(finding: CheckResult) -> None:
    verdict = click.style(f"{finding.verdict:<9}", fg=_COLOURS[finding.verdict])
    click.echo(f"{verdict}{finding.check:<13}{terminal_text(finding.detail)}".rstrip())
    if finding.remedy:
        click.echo(f"{'':<22}To mend it, {terminal_text(finding.remedy)}")
