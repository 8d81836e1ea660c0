"""Options that ask for the gels which match a light to another."""

import click

from whitepoint.cli.options import with_options
from whitepoint.integrations.gels import TEMPERATURE_GELS, Target

# What `load_target` takes.
target_options = with_options(
    click.option(
        "--target",
        metavar="LIGHT",
        help="Add the shifts and gels that match the light to this one: 5600K, a name such as D65, "
        "or a file from --save-spectrum.",
    ),
    click.option(
        "--gels",
        "maker",
        type=click.Choice(list(TEMPERATURE_GELS), case_sensitive=False),
        default="lee",
        help="Whose gels to suggest for --target.",
    ),
)


def load_target(target: str | None, maker: str) -> Target | None:
    if target is None:
        return None
    from whitepoint.integrations.given_light import given_light

    return Target(target, given_light(target), maker)
