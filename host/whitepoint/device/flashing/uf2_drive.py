"""Installs an image on an RP2040 or RP2350, through the drive that its bootloader shows."""

import os
import string
from dataclasses import dataclass
from pathlib import Path

from whitepoint.device.flashing.images import Image

INFO_FILE = "INFO_UF2.TXT"
_BOARD_IDS = {"RPI-RP2": "rp2040", "RP2350": "rp2350"}
_VOLUME_PARENTS = ("/Volumes", "/media", "/media/*", "/run/media/*", "/mnt")


@dataclass(frozen=True)
class Drive:
    path: Path
    processor: str

    def write(self, image: Image) -> None:
        """The board takes the file as it arrives, then reboots."""
        try:
            with (self.path / "micropython.uf2").open("wb") as file:
                file.write(image.path.read_bytes())
                file.flush()
                os.fsync(file.fileno())
        except OSError:
            # The drive vanishes with the last block, often before the system hears that it was written.
            if drive_at(self.path):
                raise


def drive_at(path: Path) -> Drive | None:
    try:
        info = (path / INFO_FILE).read_text(errors="replace")
    except OSError:
        return None
    return next((Drive(path, chip) for name, chip in _BOARD_IDS.items() if f"Board-ID: {name}" in info), None)


def mount_points() -> list[Path]:
    if os.name == "nt":
        return [Path(f"{letter}:/") for letter in string.ascii_uppercase[3:]]
    return [path for parent in _VOLUME_PARENTS for path in Path("/").glob(f"{parent[1:]}/RP*")]


def find_drives(named: Path | None = None) -> list[Drive]:
    return [drive for path in ([named] if named else mount_points()) if (drive := drive_at(path))]
