"""`whitepoint flash` with the real mpremote against real MicroPython. Bootloaders are stand-ins."""

import itertools
import json
import os
import shutil
import struct
import sys
import threading
import zipfile

import pytest

from whitepoint.cli import flash as flash_command
from whitepoint.device.flashing import files, procedure, repl, uf2_drive
from whitepoint.device.flashing.files import firmware_files
from whitepoint.device.flashing.images import processor_in, read_image
from whitepoint.device.flashing.repl import Repl
from whitepoint.device.ports import UsbPort, open_serial
from whitepoint.errors import DeviceError, InputError

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs pseudo-terminals")

RP2040, RP2350 = 0xE48BFF56, 0xE48BFF59
SETTINGS = {"whitepoint.json": b'{"version": 1, "pins": {"sda": 4, "scl": 5}}'}
OLD_PROGRAM = {"main.py": b"import time\nwhile True:\n    print('mine')\n    time.sleep(0.05)\n"}
OTHER_FILES = {"lib/notes/ünï 'x'.bin": bytes(range(256)) * 9}


def on(board):
    paths = (path for path in board.root.rglob("*") if path.is_file())
    return {path.relative_to(board.root).as_posix(): path.read_bytes() for path in paths}


def backed_up(home):
    """Every (name, content) in any backup."""
    found = set()
    for path in (home / "backups").glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            found |= {(name, archive.read(name)) for name in archive.namelist()}
    return found


def erase(board):
    for path in board.root.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def uf2(path, family=RP2040, text=b"MicroPython", blocks=3, promised=3):
    header = (b"UF2\nWQ]\x9e", 0x2000, 0x10000000, 256)
    path.write_bytes(
        b"".join(
            struct.pack("<8s6I476sI", *header, number, promised, family, text, 0x0AB16F30)
            for number in range(blocks)
        )
    )
    return path


def esp_image(path, chip_id=9, address=0):
    header = b"\xe9" + bytes(11) + chip_id.to_bytes(2, "little")
    path.write_bytes(header.ljust(0x8000 - address, b"\xff") + b"\xaa\x50MicroPython")
    return path


def mount(folder, board_id="RPI-RP2"):
    folder.mkdir(exist_ok=True)
    (folder / "INFO_UF2.TXT").write_text(f"UF2 Bootloader v3.0\nBoard-ID: {board_id}\n")
    return folder


def assert_refused(result, *words):
    assert result.returncode != 0
    message = result.stderr.splitlines()[-1]
    assert message.startswith("whitepoint: ")
    assert all(word in message for word in words), message


@pytest.fixture
def board(start_micropython):
    unix = start_micropython(OLD_PROGRAM | SETTINGS | OTHER_FILES)
    unix.set_irradiance(unix.setup.irradiance())
    return unix


@pytest.fixture
def silent_port(monkeypatch):
    from whitepoint.sim.targets.terminal import Terminal

    monkeypatch.setattr(repl, "PROMPT_WAIT_S", 0.1)
    terminal = Terminal()
    yield terminal.name
    terminal.close()


@pytest.fixture
def esptool(tmp_path, monkeypatch):
    """A program in esptool's place, which logs its arguments and runs a test's code."""

    def install(code=""):
        program, log = tmp_path / "bin" / "esptool", tmp_path / "esptool.log"
        program.parent.mkdir(exist_ok=True)
        program.write_text(
            f"#!{sys.executable}\nimport shutil, sys, pathlib\nwords = sys.argv[1:]\n"
            f"print(*words, file=open({str(log)!r}, 'a'))\n{code}\n"
        )
        program.chmod(0o755)
        monkeypatch.setenv("PATH", str(program.parent))
        return log

    return install


def erasing(board):
    root = str(board.root)
    return f"for p in pathlib.Path({root!r}).iterdir(): shutil.rmtree(p) if p.is_dir() else p.unlink()"


def test_installs_over_a_running_program_and_saves_it(board, run_cli, user_home, attached):
    attached.ports += [UsbPort(board.port, 0x2E8A, 0x0005), UsbPort("printer", 0x1A86, 0x7523)]
    result = run_cli("flash")
    assert result.returncode == 0, result.stderr
    assert "Simulated AS7343 on SDA 4, SCL 5" in result.stdout
    assert on(board) == firmware_files() | SETTINGS | OTHER_FILES
    assert backed_up(user_home) == set(OLD_PROGRAM.items())

    assert "up to date" in run_cli("flash").stderr
    assert len(list((user_home / "backups").iterdir())) == 1


def test_upgrade_drops_old_modules_and_keeps_settings(start_micropython, run_cli, user_home):
    old = {"wp_firmware/ranging.py": b"edited = 1", "wp_firmware/gone.mpy": b"M"}
    board = start_micropython(firmware_files() | old | SETTINGS)
    assert run_cli("flash", "--port", board.port).returncode == 0
    assert on(board) == firmware_files() | SETTINGS
    assert backed_up(user_home) == set(old.items())


def test_pins_are_saved_only_if_they_work_and_can_be_forgotten(start_micropython, run_cli):
    board = start_micropython({})
    assert_refused(run_cli("flash", "--port", board.port, "--sda", 8, "--scl", 9), "not saved")
    assert run_cli("flash", "--port", board.port, "--sda", 4, "--scl", 5).returncode == 0
    assert json.loads(on(board)["whitepoint.json"])["pins"] == {"sda": 4, "scl": 5}
    assert run_cli("flash", "--port", board.port, "--forget-pins").returncode == 0
    assert json.loads(on(board)["whitepoint.json"])["pins"] == {}


class Killed(BaseException):
    pass


@pytest.mark.parametrize("power_too", [False, True], ids=["host killed", "power cut"])
def test_interrupted_at_every_step(start_micropython, monkeypatch, tmp_path, power_too):
    """A step is one write to the port, so some interruptions fall in the middle of a command."""
    old = {"main.py": b"import app.a", "app/a.py": b"v = 1", "app/old.py": b"o"} | SETTINGS
    new = {"main.py": b"import app.a, app.b", "app/a.py": b"v = 2", "app/b.py": b"#" * 1100}

    def install(board, writes=None):
        with Repl(board.port) as prompt:
            if writes is not None:
                port, left = prompt._transport.serial, iter(range(writes))

                def write(data, write=port.write):
                    if next(left, None) is None:
                        raise Killed
                    return write(data)

                port.write = write
            files.install(prompt, new, lambda text: None)

    board = start_micropython(old)
    for writes in itertools.count():
        monkeypatch.setenv("WHITEPOINT_HOME", str(home := tmp_path / str(writes)))
        erase(board)
        (board.root / "app").mkdir()
        for name, content in old.items():
            (board.root / name).write_bytes(content)
        try:
            install(board, writes)
            break
        except Killed:
            if power_too:
                board.cut_power()
        present = {name: content for name, content in on(board).items() if name in old | new}
        assert "main.py" not in present or present in (old, new | SETTINGS), "a mixture could run"
        install(board)
        assert on(board) == new | SETTINGS
        assert backed_up(home) >= set(old.items()) - set(SETTINGS.items())
    assert writes > 50


def test_file_damaged_in_transfer_replaces_nothing(board, run_cli, monkeypatch):
    write = Repl.write
    monkeypatch.setattr(Repl, "write", lambda self, name, content: write(self, name, content[:-1] + b"?"))
    assert_refused(run_cli("flash", "--port", board.port), "damaged in transfer")
    assert on(board)["main.py"] == OLD_PROGRAM["main.py"]


def test_nothing_is_replaced_if_the_backup_cannot_be_written(board, run_cli, user_home):
    (user_home / "backups").write_text("a file in the folder's place")
    assert_refused(run_cli("flash", "--port", board.port), "backups")
    assert on(board) == OLD_PROGRAM | SETTINGS | OTHER_FILES


def test_full_board(board, run_cli):
    (board.root / "boot.py").write_text("import os, sys\nclass Full:\n    def __getattr__(self, name):\n"
        "        return getattr(os, name)\n    def mkdir(self, path):\n        raise OSError(28)\n"
        "sys.modules['os'] = Full()")  # fmt: skip
    assert_refused(run_cli("flash", "--port", board.port), "is full")


def test_endless_boot_py_is_named(start_micropython, monkeypatch):
    board = start_micropython({"boot.py": OLD_PROGRAM["main.py"]})
    monkeypatch.setattr(procedure, "REBOOT_WAIT_S", 1)
    said = []
    with pytest.raises(DeviceError, match="no whitepoint firmware answers"):
        procedure.flash(board.port, report=said.append, agree=lambda reason: False)
    assert "boot.py" in said[1]


def test_old_micropython(board, run_cli, monkeypatch):
    monkeypatch.setattr(procedure, "OLDEST_MICROPYTHON", (9, 0))
    assert_refused(run_cli("flash", "--port", board.port), "9.0 or later", "--micropython")
    assert on(board) == OLD_PROGRAM | SETTINGS | OTHER_FILES


def test_no_sensor(board, run_cli):
    board.bus.unplug()
    assert_refused(run_cli("flash", "--port", board.port), "firmware is installed", "finds no sensor")


def test_firmware_that_does_not_start(board, run_cli, monkeypatch):
    monkeypatch.setattr(files, "firmware_files", lambda: {"main.py": b"1 / 0"})
    assert_refused(run_cli("flash", "--port", board.port), "stops as it starts")


def test_busy_port(board, run_cli):
    with open_serial(board.port):
        assert_refused(run_cli("flash", "--port", board.port), "in use")


def test_says_which_image_to_get(silent_port, run_cli, attached, tmp_path):
    assert_refused(run_cli("flash", "--port", silent_port), "does not answer", "micropython.org/download")
    attached.ports.append(UsbPort("printer", 0x1A86, 0x7523))
    assert_refused(run_cli("flash"), "printer (CH340)", "BOOTSEL", "download/RPI_PICO/")
    attached.mount_points.append(mount(tmp_path / "RP2350", "RP2350"))
    assert_refused(run_cli("flash"), "bootloader", "download/RPI_PICO2/")


@pytest.mark.parametrize(
    "arguments, words",
    [([], "several boards"), (["--port", "i2c://1"], "needs no flashing"), (["--sda", 4], "both together")],
)
def test_unclear_requests(run_cli, attached, arguments, words):
    attached.ports += [UsbPort("one", 0x2E8A, 0x0005), UsbPort("two", 0x2E8A, 0x0005)]
    assert_refused(run_cli("flash", *arguments), words)


def test_uf2_upgrade_puts_every_file_back(board, run_cli, tmp_path, attached, user_home):
    image, drive = uf2(tmp_path / "new.uf2"), tmp_path / "RPI-RP2"
    bystander = mount(tmp_path / "another board")
    attached.mount_points += [bystander, drive]
    board.on_bootloader = lambda: (erase(board), mount(drive))
    result = run_cli("flash", "--port", board.port, "--micropython", image)
    assert result.returncode == 0, result.stderr
    assert (drive / "micropython.uf2").read_bytes() == image.read_bytes()
    assert not (bystander / "micropython.uf2").exists()
    assert on(board) == firmware_files() | SETTINGS | OTHER_FILES
    assert backed_up(user_home) == set((OLD_PROGRAM | SETTINGS | OTHER_FILES).items())


def test_new_pico_is_asked_about_and_found_after_it_reboots(
    start_micropython, run_cli, tmp_path, attached, monkeypatch
):
    board, image, drive = start_micropython({}), uf2(tmp_path / "new.uf2"), mount(tmp_path / "RPI-RP2")
    attached.mount_points.append(drive)
    assert_refused(run_cli("flash", "--micropython", image), "cannot be copied", "--force")
    assert not (drive / "micropython.uf2").exists()

    def write_then_reboot(self, image, write=uf2_drive.Drive.write):
        write(self, image)
        threading.Timer(1, attached.ports.append, [UsbPort(board.port, 0x2E8A, 0x0005)]).start()

    monkeypatch.setattr(uf2_drive.Drive, "write", write_then_reboot)
    monkeypatch.setattr(flash_command, "_ask", lambda reason: True)
    assert run_cli("flash", "--micropython", image).returncode == 0
    assert on(board) == firmware_files()


def test_image_for_another_processor(run_cli, tmp_path):
    drive, image = mount(tmp_path / "RP2350", "RP2350"), uf2(tmp_path / "new.uf2")
    assert_refused(run_cli("flash", "--drive", drive, "--micropython", image, "--force"), "RPI_PICO2")
    assert not (drive / "micropython.uf2").exists()


def test_esp32_files_survive_an_erase_that_is_interrupted(board, run_cli, tmp_path, esptool):
    arguments = ("flash", "--port", board.port, "--micropython", esp_image(tmp_path / "new.bin", 0, 0x1000))
    esptool(f"{erasing(board)}\nsys.exit('A fatal error occurred: The chip stopped responding.')")
    assert_refused(run_cli(*arguments), "stopped responding")
    assert on(board) == {}

    log = esptool(erasing(board))
    assert run_cli(*arguments).returncode == 0
    assert log.read_text().splitlines()[-1].startswith("--chip esp32 ")
    assert "write-flash --erase-all 0x1000" in log.read_text()
    assert on(board) == firmware_files() | SETTINGS | OTHER_FILES

    (board.root / "whitepoint.json").unlink()
    assert run_cli("flash", "--port", board.port).returncode == 0
    assert "whitepoint.json" not in on(board), "a backup is put back only once"


@pytest.mark.parametrize("lingers", [False, True], ids=["bootloader's port goes", "it stays listed"])
def test_esp32_on_native_usb_is_followed_to_its_bootloader_and_back(
    board, run_cli, tmp_path, esptool, attached, monkeypatch, lingers
):
    own, rom = UsbPort(board.port, 0x303A, 0x4001), UsbPort(str(tmp_path / "rom"), 0x303A, 0x1001)
    attached.ports = [own]
    board.on_bootloader = lambda: setattr(attached, "ports", [rom])

    def write_then_reboot(*arguments, write=procedure.Esptool.write, **options):
        write(*arguments, **options)
        attached.ports = [rom] * lingers + [own]

    monkeypatch.setattr(procedure.Esptool, "write", write_then_reboot)
    monkeypatch.setattr(procedure, "REBOOT_WAIT_S", 20)
    log = esptool(erasing(board))
    assert run_cli("flash", "--micropython", esp_image(tmp_path / "new.bin")).returncode == 0
    assert f"--port {tmp_path / 'rom'} " in log.read_text()
    assert "--after watchdog-reset write-flash --erase-all 0x0" in log.read_text()
    assert on(board) == firmware_files() | SETTINGS | OTHER_FILES


def test_esp32_without_micropython_is_copied_whole_or_asked_about(
    silent_port, run_cli, tmp_path, esptool, user_home, monkeypatch
):
    monkeypatch.setattr(procedure, "REBOOT_WAIT_S", 0)
    arguments = ("flash", "--port", silent_port, "--micropython", esp_image(tmp_path / "new.bin"))
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_refused(run_cli(*arguments), "pip install esptool")

    log = esptool("if 'read-flash' in words: sys.exit('Error: the flash is protected')")
    assert_refused(run_cli(*arguments), "protected", "--force")
    assert "write-flash" not in log.read_text()
    run_cli(*arguments, "--force")
    assert "write-flash" in log.read_text()

    esptool("if 'read-flash' in words: open(words[-1], 'w').write('their sketch')")
    assert "Erasing" in run_cli(*arguments).stderr
    assert [path.read_text() for path in (user_home / "backups").iterdir()] == ["their sketch"]


@pytest.mark.parametrize(
    "make, cause",
    [
        (lambda path: path.write_text("<html>Not found</html>"), "neither"),
        (lambda path: uf2(path, blocks=2), "cut short"),
        (lambda path: uf2(path, text=b"Blink"), "not MicroPython"),
        (lambda path: uf2(path, family=0xC47E5767), "use the .bin"),
        (lambda path: esp_image(path, address=0x1000), "no partition table"),
        (lambda path: esp_image(path, chip_id=999), "unknown ESP32 chip"),
    ],
)
def test_unusable_images(tmp_path, make, cause):
    make(tmp_path / "image")
    with pytest.raises(InputError, match=cause):
        read_image(tmp_path / "image")


def test_processors_are_recognised(tmp_path):
    assert read_image(uf2(tmp_path / "image", RP2350)).processor == "rp2350"
    assert processor_in("Raspberry Pi Pico2 with RP2350-RISCV") == "rp2350"
    assert processor_in("Generic ESP32S3 module with Octal-SPIRAM with ESP32-S3") == "esp32s3"
    for name, family in (("S3-FN8", "s3"), ("C3FH4", "c3"), ("PICO-D4", ""), ("S2FN4R2", "s2")):
        assert processor_in(f"A board with ESP32-{name}") == f"esp32{family}"
    assert processor_in("linux [GCC 12] version") is None
