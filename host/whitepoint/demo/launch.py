"""Chooses between a source of readings and the virtual studio."""

import re

from whitepoint.demo.studio import Studio
from whitepoint.device.errors import NoBoardError
from whitepoint.device.source import Source, scheme_of
from whitepoint.sensor import open_board
from whitepoint.sim.virtual.source import VirtualSource

# An imperfect unit, as a bought one is.
STUDIO_URL = "sim://as7343?unit=1"
_OWN_LIGHT = re.compile(r"[?&](light|scene|lux|flicker\w*)=", re.IGNORECASE)


def source_and_studio(port: str | None) -> tuple[Source, Studio | None]:
    """The studio runs if no board is attached, or on a virtual board that names no light of its own."""
    if port is None:
        try:
            return open_board(), None
        except NoBoardError:
            port = STUDIO_URL
    if scheme_of(port) != "sim" or _OWN_LIGHT.search(port):
        return open_board(port), None
    studio = Studio(port)
    return VirtualSource(studio.port), studio
