"""Chooses between a board and the virtual studio."""

import re

from whitepoint.demo.studio import Studio
from whitepoint.device.board import Board
from whitepoint.device.errors import NoBoardError
from whitepoint.sensor import open_board
from whitepoint.sim.virtual.setup import SCHEME

# An imperfect unit, as a bought one is.
STUDIO_URL = "sim://as7343?unit=1"
_OWN_LIGHT = re.compile(r"[?&](light|scene|lux|flicker)=", re.IGNORECASE)


def open_source(port: str | None) -> tuple[Board, Studio | None]:
    """The studio runs if no board is attached, or on a virtual board that names no light of its own."""
    if port is None:
        try:
            return open_board(), None
        except NoBoardError:
            port = STUDIO_URL
    if not port.lower().startswith(SCHEME) or _OWN_LIGHT.search(port):
        return open_board(port), None
    studio = Studio(port)
    return Board(studio.port), studio
