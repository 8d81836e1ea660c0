"""The import rules of docs/architecture.md."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import whitepoint
from whitepoint.locations import FIRMWARE

PACKAGE = Path(whitepoint.__file__).parent
HEAVY = {"colour", "scipy", "sklearn", "onnx", "matplotlib", "flask", "pandas", "PIL", "rawpy", "mpremote"}
COMMON = {"errors", "chips", "locations", "progress"}
# Each part of the package, and the others that it may import.
MAY_IMPORT = {
    "device": set(),
    "spectra": {"formats"},
    "estimation": {"spectra", "formats"},
    "training": {"spectra", "estimation", "formats", "studies"},
    "studies": {"spectra", "estimation", "formats", "training"},
    "vision": {"spectra", "estimation", "formats"},
    "formats": {"spectra", "estimation", "device", "vision"},
    "sim": {"spectra", "estimation", "formats", "device"},
    "integrations": {"spectra", "estimation", "formats", "saved_readings"},
}


def imports(path):
    """(module, the name of the function that imports it, or None), apart from those for type checking."""

    def walk(node, function):
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            return
        if isinstance(node, ast.Import):
            yield from ((alias.name, function) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((f"{node.module}.{alias.name}", function) for alias in node.names)
        for child in ast.iter_child_nodes(node):
            yield from walk(child, node.name if isinstance(node, ast.FunctionDef) else function)

    return list(walk(ast.parse(path.read_text("utf-8")), None))


def imports_of(folder):
    found = [(path.name, *each) for path in folder.rglob("*.py") for each in imports(path)]
    assert found
    return found


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_it_may(part):
    used = {
        module.split(".")[1]
        for _, module, _ in imports_of(PACKAGE / part)
        if module.startswith("whitepoint.")
    }
    assert used <= MAY_IMPORT[part] | COMMON | {part}


def test_estimation_knows_no_port_and_reads_files_only_in_load():
    for file, module, function in imports_of(PACKAGE / "estimation"):
        assert not module.startswith("serial"), file
        assert not module.startswith("whitepoint.formats") or function == "load", file


def test_only_the_command_line_imports_the_command_line():
    users = {
        path
        for path in PACKAGE.rglob("*.py")
        for module, _ in imports(path)
        if module.startswith("whitepoint.cli")
    }
    assert {path for path in users if path.parent.name != "cli"} == {PACKAGE / "__main__.py"}


@pytest.mark.parametrize("part", ["device", "cli"])
def test_no_colour_science_in(part):
    assert not {module.split(".")[0] for _, module, _ in imports_of(PACKAGE / part)} & {"colour", "scipy"}


def test_the_emulators_and_the_firmware_share_nothing():
    assert not any(module.startswith("whitepoint") for _, module, _ in imports_of(FIRMWARE))
    for name in ("chip.py", "as7341.py", "as7343.py"):
        assert not any("wp_firmware" in module for module, _ in imports(PACKAGE / "sim" / name))


def test_reading_a_sensor_loads_nothing_heavy():
    program = """
import sys, numpy, whitepoint, whitepoint.cli.read, whitepoint.cli.stream
from whitepoint.device.board import Board
from whitepoint.sim.port import VirtualPort
with whitepoint.connect(Board(VirtualPort("sim://as7343?clock=fast", numpy.full(141, 0.01)))) as sensor:
    light = next(sensor.stream())
    assert light.cct_k and light.gains()
print(*sys.modules)
"""
    loaded = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    ).stdout
    assert "onnxruntime" in loaded.split() and not HEAVY & set(loaded.split())


def test_a_missing_extra_is_named(tmp_path):
    program = """
import sys
class Without:
    def find_spec(self, name, *_):
        if name.startswith("matplotlib"):
            raise ModuleNotFoundError(name=name)
sys.meta_path.insert(0, Without())
from whitepoint.cli.main import main
main()
"""
    command = [sys.executable, "-c", program, "replay", "A", "--report", "a.html"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "needs the plots extra" in done.stderr
    assert not list(tmp_path.iterdir())
