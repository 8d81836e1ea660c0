"""White balance from one multispectral pixel. Start with `connect`, or `Estimator.load` without a board."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from whitepoint.errors import CalibrationError, DeviceError, InputError, WhitepointError

if TYPE_CHECKING:
    from whitepoint.device.reading import Reading
    from whitepoint.estimation.calibration import Calibration
    from whitepoint.estimation.camera import Camera
    from whitepoint.estimation.estimator import Estimator
    from whitepoint.estimation.light import Light, Lights
    from whitepoint.estimation.status import Status
    from whitepoint.formats.exports import write_spectrum
    from whitepoint.formats.readings import read_readings
    from whitepoint.sensor import Sensor, connect

__all__ = [
    "Calibration",
    "CalibrationError",
    "Camera",
    "DeviceError",
    "Estimator",
    "InputError",
    "Light",
    "Lights",
    "Reading",
    "Sensor",
    "Status",
    "WhitepointError",
    "connect",
    "read_readings",
    "write_spectrum",
]

# Imported on first use, so that a command pays only for what it needs.
_MODULE_OF = {
    "Calibration": "estimation.calibration",
    "Camera": "estimation.camera",
    "Estimator": "estimation.estimator",
    "Light": "estimation.light",
    "Lights": "estimation.light",
    "Reading": "device.reading",
    "Sensor": "sensor",
    "Status": "estimation.status",
    "connect": "sensor",
    "read_readings": "formats.readings",
    "write_spectrum": "formats.exports",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
