"""`whitepoint demo`: the live white-balance page."""

from collections.abc import Callable
from typing import Any

import click


def page_options(function: Callable[..., Any]) -> Callable[..., Any]:
    """The options of every command that serves a page."""
    http_port = click.option(
        "--http-port",
        type=click.IntRange(0, 65535),
        help="Port of the page on 127.0.0.1.  [default: 7343, or any free one]",
    )
    no_browser = click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
    return http_port(no_browser(function))
