"""Installs an image on an ESP32. esptool is under the GPL, so it runs as a program of its own."""

import shutil
import subprocess
from pathlib import Path

from whitepoint.device.flashing.images import Image
from whitepoint.errors import DeviceError

BAUD = 460_800
LONGEST_RUN_S = 1200  # reading 32 MB through a serial bridge


class Esptool:
    def __init__(self, image: Image) -> None:
        program = shutil.which("esptool")
        if program is None:
            raise DeviceError("installing MicroPython on an ESP32 needs esptool 5; run: pip install esptool")
        self._program = program
        self._image = image

    def read_flash(self, port: str, destination: Path) -> None:
        self._run(port, "--after", "no-reset", "read-flash", "0", "ALL", str(destination))

    def write(self, port: str, *, native_usb: bool) -> None:
        """Erases the whole flash first. esptool refuses a chip other than the image's before it erases."""
        # On native USB there is no reset line that could take the chip out of its bootloader.
        after = "watchdog-reset" if native_usb else "hard-reset"
        image = self._image
        self._run(
            port,
            "--after",
            after,
            "write-flash",
            "--erase-all",
            hex(image.address),
            str(image.path.resolve()),
        )

    def _run(self, port: str, *arguments: str) -> None:
        port = port.partition("?")[0]  # esptool drives DTR and RTS itself
        command = [
            self._program,
            "--chip",
            self._image.processor,
            "--port",
            port,
            "--baud",
            str(BAUD),
            *arguments,
        ]
        try:
            result = subprocess.run(
                command, capture_output=True, text=True, errors="replace", timeout=LONGEST_RUN_S
            )
        except subprocess.TimeoutExpired:
            raise DeviceError(f"esptool did not finish on {port}; plug the board in again") from None
        if result.returncode:
            lines = [line for line in (result.stdout + result.stderr).splitlines() if line.strip()] or [""]
            reason = next((line for line in lines if "error" in line.lower()), lines[-1])
            raise DeviceError(
                f"esptool failed ({reason.strip()}); hold BOOT, press RESET, release BOOT and flash again"
            )
