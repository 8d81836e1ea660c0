"""Raw editors' sidecars: set the white balance, and keep everything else that they hold."""

from whitepoint.integrations.sidecars.adobe import AdobeSidecar
from whitepoint.integrations.sidecars.darktable import DarktableSidecar
from whitepoint.integrations.sidecars.rawtherapee import RawTherapeeSidecar
from whitepoint.integrations.sidecars.sidecar import Sidecar

SIDECARS: dict[str, type[Sidecar]] = {
    "xmp": AdobeSidecar,
    "darktable": DarktableSidecar,
    "rawtherapee": RawTherapeeSidecar,
}
