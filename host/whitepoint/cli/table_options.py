"""Options that say how to read a table or log of readings, for every command that takes one."""

from functools import wraps
from typing import Any

import click

from whitepoint.chips import CHANNELS
from whitepoint.cli.options import Command, NumberRange, with_options
from whitepoint.formats.table_hints import TableHints
from whitepoint.textio.times import DATE_ORDERS

_positive = NumberRange(0, 1e6, min_open=True)
sensor_option = click.option(
    "--sensor",
    "chip",
    type=click.Choice(list(CHANNELS), case_sensitive=False),
    help="The chip in a log.  [default: recognised from the channels' names]",
)
columns_option = click.option(
    "--columns",
    metavar="NAMES",
    help="A log's columns: all in order (time,F1,F2,...), new names (uv=F1,...), "
    "or a pattern that picks one set of channels ('*_a').",
)
_options = with_options(
    sensor_option,
    columns_option,
    click.option("--gain", type=_positive, metavar="TIMES", help="The gain of the log's raw counts."),
    click.option("--integration-ms", type=_positive, metavar="MS", help="Their integration time."),
    click.option(
        "--dates",
        type=click.Choice(DATE_ORDERS, case_sensitive=False),
        help="Whether a date such as 01/05/2026 has the day or the month first.",
    ),
)


def table_options(command: Command) -> Command:
    """Add the options, and hand them to the command as one argument, `table: TableHints`."""

    @wraps(command)
    def with_table(*arguments: Any, **choices: Any) -> Any:
        table = {name: choices.pop(name) for name in TableHints.__annotations__}
        return command(*arguments, table=table, **choices)

    return _options(with_table)
