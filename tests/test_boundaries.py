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
# Each layer may import only those before it. Parts within one tuple may not import each other.
LAYERS = [
    ("arrays", "errors", "locations", "progress"),
    ("textio",),
    ("chips",),
    ("spectra",),
    ("estimation",),
    ("device",),
    ("formats",),
    ("calibration_store",),
    ("sensor", "saved_readings"),
    ("calibrating", "doctor"),
    ("sim",),
    ("training",),
    ("studies", "vision", "integrations"),
    ("demo",),
    ("cli",),
    ("__main__",),
]
RANKS = {part: rank for rank, parts in enumerate(LAYERS) for part in parts}


def imports(path):
    """The dotted names that a file imports, apart from those for type checking."""

    def walk(node):
        if isinstance(node, ast.If) and "TYPE_CHECKING" in ast.unparse(node.test):
            return
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        for child in ast.iter_child_nodes(node):
            yield from walk(child)

    return list(walk(ast.parse(path.read_text("utf-8"))))


def imports_of(folder):
    found = [module for path in folder.rglob("*.py") for module in imports(path)]
    assert found
    return found


@pytest.mark.parametrize(
    "part", sorted({path.stem for path in PACKAGE.iterdir()} - {"__init__", "__pycache__", "py"})
)
def test_a_layer_imports_only_earlier_layers(part):
    files = list(PACKAGE.glob(f"{part}/**/*.py")) or [PACKAGE / f"{part}.py"]
    later = {
        (file.name, module)
        for file in files
        for module in imports(file)
        if module.startswith("whitepoint.")
        and (used := module.split(".")[1]) != part
        and RANKS[used] >= RANKS[part]
    }
    assert part in RANKS and not later


def test_estimation_knows_no_port():
    assert not [module for module in imports_of(PACKAGE / "estimation") if module.startswith("serial")]


def test_device_knows_no_colour():
    colourful = ("whitepoint.spectra", "whitepoint.estimation")
    assert not [module for module in imports_of(PACKAGE / "device") if module.startswith(colourful)]


@pytest.mark.parametrize("part", ["device", "cli"])
def test_no_colour_science_in(part):
    assert not {module.split(".")[0] for module in imports_of(PACKAGE / part)} & {"colour", "scipy"}


def test_the_emulators_and_the_firmware_share_nothing():
    assert not any(module.startswith("whitepoint") for module in imports_of(FIRMWARE))
    assert not any("wp_firmware" in module for module in imports_of(PACKAGE / "sim" / "emulators"))


def test_reading_a_sensor_loads_nothing_heavy():
    program = """
import sys, numpy, whitepoint, whitepoint.cli.read, whitepoint.cli.stream
from whitepoint.device.board import Board
from whitepoint.sim.virtual.port import VirtualPort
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
