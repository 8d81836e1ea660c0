"""MicroPython images: which chip a file is for, and which file a board needs."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path

from whitepoint.errors import InputError

DOWNLOADS = "https://micropython.org/download"
DOWNLOAD_NAMES = {
    "rp2040": "RPI_PICO",
    "rp2350": "RPI_PICO2",
    "esp32": "ESP32_GENERIC",
    "esp32s3": "ESP32_GENERIC_S3",
}
LARGEST_IMAGE_BYTES = 32 * 2**20

_UF2_MAGIC = b"UF2\nWQ]\x9e"
# Magic, flags, address, payload size, block number, block count, family, payload, end mark.
_UF2_BLOCK = struct.Struct("<8s6I476s4s")
_UF2_FAMILIES = {0xE48BFF56: "rp2040", 0xE48BFF59: "rp2350", 0xE48BFF5A: "rp2350", 0xE48BFF5B: "rp2350"}

_ESP_MAGIC = b"\xe9"
_ESP_CHIP_ID = slice(12, 14)
_ESP_PARTITION_TABLE_ADDRESS = 0x8000
_ESP_PARTITION_MAGIC = b"\xaa\x50"
# By the ID in an image's header: the chip as esptool names it, and where its flash image starts.
_ESP_CHIPS = {
    0: ("esp32", 0x1000),
    2: ("esp32s2", 0x1000),
    5: ("esp32c3", 0),
    9: ("esp32s3", 0),
    12: ("esp32c2", 0),
    13: ("esp32c6", 0),
    16: ("esp32h2", 0),
    18: ("esp32p4", 0x2000),
    23: ("esp32c5", 0x2000),
}


@dataclass(frozen=True)
class Image:
    path: Path
    processor: str  # "rp2040", "rp2350", "esp32", "esp32s3", ...
    address: int = 0  # where esptool writes it; a UF2 file carries its own addresses

    @property
    def is_uf2(self) -> bool:
        return self.processor in _UF2_FAMILIES.values()

    def require_processor(self, processor: str | None) -> None:
        if processor and processor != self.processor:
            raise InputError(
                f"{self.path} is for an {self.processor.upper()}, but the board has an "
                f"{processor.upper()}; {image_advice(processor)}"
            )


def processor_in(description: str) -> str | None:
    """The processor's family in a text such as "Pico with RP2040" or "NanoS3 with ESP32-S3-FN8"."""
    name = description.rpartition(" with ")[2].lower().replace("-", "")
    found = re.match(r"rp2040|rp2350|esp32([chps][1-9])?", name)
    return found[0] if found else None


def image_advice(processor: str | None) -> str:
    """Where to get MicroPython for a processor, and how to install it."""
    if processor in DOWNLOAD_NAMES:
        source = f"{DOWNLOADS}/{DOWNLOAD_NAMES[processor]}/ (or your board's own page there)"
    else:
        source = f"{DOWNLOADS}/ ({', '.join(DOWNLOAD_NAMES.values())}, ...)"
    return f"get an image from {source} and run: whitepoint flash --micropython IMAGE"


def read_image(path: Path) -> Image:
    """Check that a file is a whole MicroPython image, before anything on a board is touched."""
    content = path.read_bytes() if path.stat().st_size <= LARGEST_IMAGE_BYTES else b""
    if content.startswith(_UF2_MAGIC):
        image, program = _read_uf2(path, content)
    elif content.startswith(_ESP_MAGIC):
        image, program = _read_esp(path, content), content
    else:
        raise InputError(f"{path} is neither a .uf2 nor an ESP32 .bin image; {image_advice(None)}")
    if b"MicroPython" not in program or b"Adafruit CircuitPython" in program:
        raise InputError(f"{path} is not MicroPython; {image_advice(image.processor)}")
    return image


def _read_uf2(path: Path, content: bytes) -> tuple[Image, bytes]:
    whole_blocks = content[: len(content) - len(content) % _UF2_BLOCK.size]
    payloads, processor, promised = [], None, 0
    for magic, _, _, size, _, count, family, payload, _ in _UF2_BLOCK.iter_unpack(whole_blocks):
        if magic == _UF2_MAGIC and family in _UF2_FAMILIES:
            payloads.append(payload[:size])
            processor, promised = _UF2_FAMILIES[family], count
    if processor is None:
        raise InputError(f"{path} is not for an RP2040 or RP2350; for an ESP32, use the .bin image")
    if len(payloads) < promised:
        raise InputError(f"{path} is cut short or damaged; download it again")
    return Image(path, processor), b"".join(payloads)


def _read_esp(path: Path, content: bytes) -> Image:
    chip_id = int.from_bytes(content[_ESP_CHIP_ID], "little")
    if chip_id not in _ESP_CHIPS:
        raise InputError(f"{path} is for an unknown ESP32 chip (ID {chip_id}); install it with esptool")
    processor, address = _ESP_CHIPS[chip_id]
    if not content.startswith(_ESP_PARTITION_MAGIC, _ESP_PARTITION_TABLE_ADDRESS - address):
        raise InputError(f"{path} has no partition table; download the .bin image, not the .app-bin")
    return Image(path, processor, address)
