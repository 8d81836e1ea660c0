"""What each command gets without asking: --verbose, and that it never replaces one of its own inputs."""

import logging
import os
import platform
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from typing import Any
from urllib.parse import unquote

import click

from whitepoint.textio.text import split_choice

_log = logging.getLogger("whitepoint")


def _start_trace(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if not wanted or context.meta.get("whitepoint.tracing"):
        return
    from importlib.metadata import version

    context.meta["whitepoint.tracing"] = True
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(module)s: %(message)s", "%H:%M:%S"))
    context.find_root().call_on_close(partial(_log.removeHandler, handler))
    context.find_root().call_on_close(partial(_log.setLevel, _log.level))
    _log.addHandler(handler)
    _log.setLevel(logging.DEBUG)
    _log.debug(
        "whitepoint %s, Python %s, %s", version("whitepoint"), platform.python_version(), platform.platform()
    )


verbose_option = click.option(
    "--verbose",
    is_flag=True,
    is_eager=True,  # other options already load files
    expose_value=False,
    callback=_start_trace,
    help="Trace the serial lines and each decision on standard error.",
)


@cache
def prepared(command: click.Command) -> click.Command:
    """The command and its subcommands, with --verbose and the guard.

    --output and each `options.new_file` are outputs. Any other parameter that names a file is an input.
    """
    for parameter in command.params:
        is_path = isinstance(parameter.type, click.Path)
        if (is_path and not parameter.type.readable) or "--output" in parameter.opts:  # type: ignore[attr-defined]
            parameter.callback = _after(_claim_output, parameter.callback)
        elif is_path or parameter.type is click.STRING:
            parameter.callback = _after(_protect_input, parameter.callback)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            prepared(subcommand)
    return verbose_option(command)


def _after(step: Callable[[click.Context, str], None], callback: Callable[..., Any] | None) -> Any:
    """A parameter's callback, with `step` first done for each of the parameter's values."""

    def both(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
        for each in value if isinstance(value, tuple) else [value]:
            if each is not None:
                step(context.find_root(), str(each))
        return callback(context, parameter, value) if callback else value

    return both


def _claim_output(root: click.Context, name: str) -> None:
    claimed, path = root.meta.setdefault("whitepoint.outputs", set()), os.path.realpath(name)
    if path in claimed and path != os.devnull:
        raise click.UsageError(f"{name} is named for two outputs; give each its own file")
    claimed.add(path)


def _protect_input(root: click.Context, value: str) -> None:
    from whitepoint.textio.output import protecting  # not at the top: --help does without numpy

    for file in _files_named(value):
        root.with_resource(protecting(file))


def _files_named(value: str) -> Iterator[os.stat_result]:
    """The files in "lamp.csv", "lamps.csv:NAME" or "sim://as7343?light=lamp.csv"; "-" is standard input."""
    in_url = re.findall(r"=([^&]+)", value) if "://" in value else []
    for name in (value, *(unquote(text).strip() for text in in_url)):
        with suppress(OSError, ValueError):
            yield os.fstat(sys.stdin.fileno()) if name == "-" else split_choice(name)[0].stat()
