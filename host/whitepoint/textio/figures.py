"""Figures, in the format that their name asks for."""

from pathlib import Path
from typing import TYPE_CHECKING

from whitepoint.errors import InputError
from whitepoint.textio.output import check_new, create

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SUFFIXES = (".png", ".svg", ".pdf")


def check_figure_path(path: Path, force: bool) -> None:
    """Call it before the work that the figure shows."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"{path}: a figure's name ends in {', '.join(SUFFIXES)}")
    check_new(path, force)


def write_figure(path: Path, figure: "Figure", force: bool) -> None:
    with create(path, force) as scratch:
        figure.savefig(scratch)
