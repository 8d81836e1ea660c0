"""Options that say how to read a table of readings."""

import click

from whitepoint.chips import CHANNELS

sensor_option = click.option(
    "--sensor",
    "chip",
    type=click.Choice(list(CHANNELS), case_sensitive=False),
    help="The chip.  [default: recognised from the header]",
)
columns_option = click.option(
    "--columns",
    "pattern",
    metavar="PATTERN",
    help="Picks one of several sets of channel columns, as '*_a' picks F1_a, F2_a and so on.",
)
