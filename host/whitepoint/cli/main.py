"""The `whitepoint` command: finds a subcommand, and turns a user's mistake into one line."""

import errno
import io
import os
import sys
from contextlib import suppress
from importlib import import_module

import click

from whitepoint.cli.every_command import prepared, verbose_option
from whitepoint.errors import WhitepointError

# Each is `command` in the module of its name, imported only when it runs.
SUMMARIES = {
    "demo": "Open the live white-balance page",
    "read": "Print one estimate from a board",
    "stream": "Print estimates from a board until stopped",
    "record": "Save a board's raw readings",
    "estimate": "Turn saved readings into estimates",
    "calibrate": "Fit one sensor unit to reference lights",
    "balance": "White-balance photographs",
    "flash": "Install the firmware on a board",
    "doctor": "Check a board, and suggest remedies",
    "replay": "Score firmware and model on known spectra",
    "score": "Score a model, or real readings against a spectrometer",
    "train": "Build a model",
    "study": "Run the published method's experiments",
    "vision": "Test how you see colour, and recolour pictures to suit",
}
EXTRA_WITH_MODULE = {
    "matplotlib": "plots",
    "sklearn": "train",
    "onnx": "train",
    "joblib": "train",
    "threadpoolctl": "train",
    "rawpy": "photos",
    "tifffile": "photos",
    "exiv2": "photos",
    "lxml": "photos",
    "cv2": "studies",
}


class LazyCommands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return (
            prepared(import_module(f"whitepoint.cli.{cmd_name}").command) if cmd_name in SUMMARIES else None
        )

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(SUMMARIES.items()))


@click.group(
    cls=LazyCommands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
    epilog="Example: whitepoint read --port sim://as7343",
)
@verbose_option
@click.version_option(package_name="whitepoint")
def cli() -> None:
    """White balance from one multispectral pixel (ams AS7341, AS7343 or TCS3448)."""


def run(arguments: list[str] | None = None) -> int:
    """Run a command line and return its exit status."""
    try:
        status = cli.main(arguments, prog_name="whitepoint", standalone_mode=False) or 0
        sys.stdout.flush()
        return status
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except click.Abort:
        return 130
    except WhitepointError as error:
        return _fail(str(error))
    except ModuleNotFoundError as error:
        if (extra := EXTRA_WITH_MODULE.get(str(error.name).partition(".")[0])) is None:
            raise
        return _fail(
            f"this needs the {extra} extra; in the checkout, run: pip install '.[{extra}]' (or '.[all]')"
        )
    except BrokenPipeError:  # the reader has had enough, as `head` soon has
        return 1
    except OSError as error:
        if error.errno == errno.EBADF and not error.filename:
            return _fail("standard output is closed, so there is nowhere to print")
        cause = error.strerror or str(error)
        return _fail(f"{os.fsdecode(error.filename)}: {cause}" if error.filename else cause)


def _fail(message: str, status: int = 1) -> int:
    with suppress(OSError):
        click.echo(f"whitepoint: {' '.join(message.split())}", err=True)
    return status


def _fill_closed_streams() -> None:
    """Python leaves a closed stream as None, and the next file or port to be opened would take its number."""
    # Standard output is opened for reading, so that printing a result fails as it does in other programs.
    for name, access in (("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), "r" if name == "stdin" else "w"))


def main() -> None:
    _fill_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every terminal has ° or a user's letters
    status = run()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # or Python would try once more as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)
