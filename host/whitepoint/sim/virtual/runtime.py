"""Runs the firmware's own files under CPython, each board with its own copy of every module."""

import builtins
import io
from collections.abc import Mapping, Sequence
from functools import cache
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from whitepoint.locations import FIRMWARE
from whitepoint.sim.emulators.bus import VirtualClock

PACKAGE = "wp_firmware"
TICKS_PERIOD = 1 << 30
_SAME_AS_CPYTHON = ("binascii", "json", "math")


class Runtime:
    """An importer that gives the firmware stand-ins for MicroPython's modules and files."""

    def __init__(self, stand_ins: Mapping[str, object], files: dict[str, str]) -> None:
        def rename(old: str, new: str) -> None:
            files[new] = files.pop(old)

        self._modules: dict[str, Any] = {
            "micropython": SimpleNamespace(const=lambda value: value),
            "os": SimpleNamespace(rename=rename),
            **{name: __import__(name) for name in _SAME_AS_CPYTHON},
            **stand_ins,
        }
        self._files = files
        self._builtins = {**vars(builtins), "__import__": self._import, "open": self._open}

    def module(self, name: str) -> Any:
        if name not in self._modules:
            if name.partition(".")[0] != PACKAGE:
                raise ImportError(f"the virtual board has no module named {name!r}")
            module = self._modules[name] = ModuleType(name)
            vars(module)["__builtins__"] = self._builtins
            exec(_compiled(name), vars(module))
        return self._modules[name]

    def _import(
        self, name: str, _globals: Any, _locals: Any, fromlist: Sequence[str] | None, _level: int
    ) -> Any:
        module = self.module(name)
        for item in fromlist or ():
            if name == PACKAGE and not hasattr(module, item):
                setattr(module, item, self.module(f"{name}.{item}"))
        return module

    def _open(self, path: str, mode: str = "r") -> io.StringIO:
        files = self._files
        if mode == "r":
            if path not in files:
                raise FileNotFoundError(path)
            return io.StringIO(files[path])

        class SavedOnClose(io.StringIO):
            def close(self) -> None:
                files[path] = self.getvalue()
                super().close()

        return SavedOnClose()


def time_module(clock: VirtualClock, first_tick_ms: int) -> SimpleNamespace:
    """MicroPython's `time` on a virtual clock, wrapping as on a 32-bit board."""
    zero_s = clock.now_s - first_tick_ms / 1000

    def sleep_s(seconds: float) -> None:
        clock.now_s += seconds

    return SimpleNamespace(
        ticks_ms=lambda: int((clock.now_s - zero_s) * 1000 + 1e-4) % TICKS_PERIOD,
        ticks_diff=lambda new, old: (new - old + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2,
        sleep_ms=lambda ms: sleep_s(ms / 1e3),
        sleep_us=lambda us: sleep_s(us / 1e6),
    )


@cache
def _compiled(name: str) -> CodeType:
    path = FIRMWARE.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return compile(path.read_bytes(), path, "exec")
