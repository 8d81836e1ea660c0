"""The steps of `whitepoint flash`, in order. Each leaves the board fit for a second run."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from whitepoint.device.board import Board
from whitepoint.device.errors import AtPromptError, NoBoardError, PortPermissionError, WrongProtocolError
from whitepoint.device.flashing import backups, files
from whitepoint.device.flashing.esptool import Esptool
from whitepoint.device.flashing.files import Report
from whitepoint.device.flashing.images import Image, image_advice, read_image
from whitepoint.device.flashing.repl import NoPromptError, Repl
from whitepoint.device.flashing.uf2_drive import Drive, find_drives
from whitepoint.device.ports import SerialPort, UsbPort, no_board_advice, usb_ports
from whitepoint.errors import DeviceError, InputError

OLDEST_MICROPYTHON = (1, 23)
# Long enough for a person to press a button or mount a drive, and for an emulated Pico to boot.
REBOOT_WAIT_S = 180.0
_RETRY_S = 0.25
_PERMISSION_WAIT_S = 3.0  # the system gives a new port its owner a moment after its name
_ESPRESSIF = 0x303A
_ESPRESSIF_BOOTLOADERS = (0x1001, 0x0002)

Found = TypeVar("Found")


def flash(
    port: str | None = None,
    *,
    micropython: Path | None = None,
    drive: Path | None = None,
    report: Report,
    agree: Callable[[str], bool],
) -> Board:
    """Install the firmware, after MicroPython itself if its image is given, and return the board, open.

    `agree` is asked before anything is erased that could not be saved.
    """
    image = read_image(micropython) if micropython else None
    return _Flashing(port, drive, report, agree).run(image)


class _Flashing:
    def __init__(
        self, port: str | None, drive: Path | None, report: Report, agree: Callable[[str], bool]
    ) -> None:
        if port and "://" in port:
            raise InputError(f"{port} is no serial port; it needs no flashing")
        self._named_drive, self._report, self._agree = drive, report, agree
        self._ports_before = {usb.device: usb for usb in usb_ports()}
        self._port = port or self._only_board()

    def run(self, image: Image | None) -> Board:
        if image:
            self._install_micropython(image)
        with self._reopen(Repl) if image else self._take_prompt() as repl:
            self._report(f"Found {repl.facts} at {repl.port}")
            if repl.boot_py_is_slow:
                self._report(
                    "The board's boot.py runs for a long time; the firmware starts only when it ends"
                )
            if repl.facts.version < OLDEST_MICROPYTHON:
                oldest = ".".join(map(str, OLDEST_MICROPYTHON))
                repl.reset()
                raise DeviceError(
                    f"the firmware needs MicroPython {oldest} or later; {image_advice(repl.facts.processor)}"
                )
            firmware = files.firmware_files()
            files.restore(repl, firmware, self._report)
            files.install(repl, firmware, self._report)
            self._report("Resetting the board")
            repl.reset()
        try:
            return self._reopen(
                lambda name: Board(SerialPort(name), need_sensor=False, timeout_s=REBOOT_WAIT_S)
            )
        except AtPromptError:
            raise DeviceError(
                "the firmware is installed but stops as it starts; "
                f"to see why, run `mpremote connect {self._port}` and press Ctrl-D"
            ) from None

    def _only_board(self) -> str | None:
        """None if there is no port that may be opened unasked, or a board is waiting in its bootloader."""
        boards = [name for name, usb in self._ports_before.items() if usb.is_micropython]
        drives = find_drives(self._named_drive)
        if self._named_drive and drives:
            return None
        if len(boards) + len(drives) > 1:
            found = ", ".join([*boards, *(str(drive.path) for drive in drives)])
            raise InputError(f"there are several boards ({found}); name one with --port or --drive")
        return boards[0] if boards else None

    def _take_prompt(self) -> Repl:
        if self._port is None:
            for drive in find_drives(self._named_drive):
                raise DeviceError(
                    f"the board at {drive.path} is in its bootloader; {image_advice(drive.processor)}"
                )
            raise self._no_board()
        try:
            return Repl(self._port)
        except NoPromptError as error:
            raise NoPromptError(f"{str(error).partition(';')[0]}; {image_advice(None)}") from None

    def _no_board(self) -> NoBoardError:
        advice = no_board_advice(self._ports_before.values())
        return NoBoardError(
            f"no MicroPython board found; {advice}. For a new Pico, hold BOOTSEL while you plug it in, "
            f"then {image_advice('rp2040')}"
        )

    def _install_micropython(self, image: Image) -> None:
        if image.is_uf2:
            self._install_uf2(image)
        else:
            self._install_with_esptool(image)
        self._report("Waiting for MicroPython to start; if it does not, press the board's RESET button")

    def _install_uf2(self, image: Image) -> None:
        others = find_drives(self._named_drive) if self._port else []
        if not (self._port or find_drives(self._named_drive)):
            raise self._no_board()
        saved = self._save_files(image, leave_in_bootloader=True)
        if self._port:
            self._report(
                f"Waiting for the bootloader's drive{'' if saved else '; replug the board with BOOTSEL held'}"
            )

        def new_drive() -> Drive:
            for drive in find_drives(self._named_drive):
                if self._named_drive or drive not in others:
                    return drive
            raise DeviceError("the bootloader's drive did not appear; mount it, and name it with --drive")

        drive = _patiently(new_drive)
        image.require_processor(drive.processor)
        if not saved:
            self._ask(f"Whatever is on the board at {drive.path} cannot be copied from its bootloader")
        self._report(f"Copying {image.path.name} to {drive.path}")
        drive.write(image)

    def _install_with_esptool(self, image: Image) -> None:
        esptool = Esptool(image)
        if self._port is None:
            raise self._no_board()
        usb = self._ports_before.get(self._port)
        native_usb = usb is not None and usb.vid == _ESPRESSIF
        # On MicroPython's own USB port esptool cannot reach the bootloader, which has a port of its own.
        changes_port = usb is not None and native_usb and not _is_esp_bootloader(usb)
        saved = self._save_files(image, leave_in_bootloader=changes_port)
        if changes_port:
            self._report("Waiting for the bootloader; if it does not start, hold BOOT and press RESET")
            bootloader = _patiently(self._esp_bootloader)
            del self._ports_before[self._port]  # so that it counts as new when the board returns to it
            self._port = bootloader
        if not saved:
            self._save_flash(esptool, self._port)
        self._report(f"Erasing the board and writing {image.path.name}")
        esptool.write(self._port, native_usb=native_usb)

    def _save_files(self, image: Image, *, leave_in_bootloader: bool) -> bool:
        """False if there is no MicroPython to read them with."""
        if self._port:
            with suppress(NoPromptError), Repl(self._port) as repl:
                image.require_processor(repl.facts.processor)
                files.back_up_everything(repl, self._report)
                if leave_in_bootloader:
                    repl.reset(to_bootloader=True)
                return True
        return False

    def _save_flash(self, esptool: Esptool, port: str) -> None:
        path = backups.new_backup_path("esp32", ".bin")
        self._report("Copying the board's whole flash memory, which can take a few minutes")
        try:
            esptool.read_flash(port, path)
            self._report(f"Saved it to {path}")
        except DeviceError as error:
            path.unlink(missing_ok=True)
            self._ask(f"What is on the board at {port} could not be copied: {str(error).partition(';')[0]}")

    def _ask(self, reason: str) -> None:
        if not self._agree(reason):
            raise InputError(f"{reason[0].lower()}{reason[1:]}, so nothing was changed; --force replaces it")

    def _esp_bootloader(self) -> str:
        for usb in usb_ports():
            is_new = self._ports_before.get(usb.device) != usb
            if is_new and _is_esp_bootloader(usb):
                return usb.device
        raise DeviceError(
            "the bootloader did not start; hold BOOT, press RESET, release BOOT and flash again"
        )

    def _reopen(self, open_named: Callable[[str], Found]) -> Found:
        """After a reboot the board may have another name. Ports that were there before are other boards."""

        def attempt() -> Found:
            new = [
                usb for usb in usb_ports() if usb.is_micropython and usb != self._ports_before.get(usb.device)
            ]
            # A bootloader's port can linger, but some builds of MicroPython have the same identity.
            new = [usb for usb in new if not _is_esp_bootloader(usb)] or new
            name = new[0].device if len(new) == 1 else self._port
            if name is None:
                raise NoBoardError("the board has not come back; replug it, and run `whitepoint flash`")
            opened = open_named(name)
            self._port = name
            return opened

        time.sleep(2 * _RETRY_S)  # until it has begun to reboot
        return _patiently(attempt)


def _is_esp_bootloader(usb: UsbPort) -> bool:
    return usb.vid == _ESPRESSIF and usb.pid in _ESPRESSIF_BOOTLOADERS


def _patiently(attempt: Callable[[], Found]) -> Found:
    deadline_s = time.monotonic() + REBOOT_WAIT_S
    while True:
        try:
            return attempt()
        except DeviceError as error:
            if isinstance(error, PortPermissionError):
                deadline_s = min(deadline_s, time.monotonic() + _PERMISSION_WAIT_S)
            if isinstance(error, AtPromptError | WrongProtocolError) or time.monotonic() > deadline_s:
                raise
        time.sleep(_RETRY_S)
