"""Runs the firmware's own files under CPython, each board with its own copy of every module."""

import builtins
import io
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from whitepoint.locations import FIRMWARE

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
                raise ImportError(f"the firmware has no stand-in for a module named {name!r}")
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


def time_module(
    now_s: Callable[[], float], sleep_s: Callable[[float], None], first_tick_ms: int = 0
) -> SimpleNamespace:
    """MicroPython's `time`, wrapping as on a 32-bit board."""
    zero_s = now_s() - first_tick_ms / 1000
    return SimpleNamespace(
        ticks_ms=lambda: int((now_s() - zero_s) * 1000 + 1e-4) % TICKS_PERIOD,
        ticks_us=lambda: int((now_s() - zero_s) * 1e6) % TICKS_PERIOD,
        ticks_diff=lambda new, old: (new - old + TICKS_PERIOD // 2) % TICKS_PERIOD - TICKS_PERIOD // 2,
        sleep_ms=lambda ms: sleep_s(ms / 1e3),
        sleep_us=lambda us: sleep_s(us / 1e6),
    )


def console_modules(
    platform: str,
    description: str,
    poll: Callable[[int], bool],
    waiting: bytearray,
    write: Callable[[bytes], int],
) -> dict[str, SimpleNamespace]:
    """`sys` and `select`. `poll(timeout_ms)` waits for bytes in `waiting`, which is standard input."""

    def read_into(buffer: bytearray) -> int:
        if len(waiting) < len(buffer):
            raise TimeoutError("the firmware would block on its console")
        buffer[:] = waiting[: len(buffer)]
        del waiting[: len(buffer)]
        return len(buffer)

    poller = SimpleNamespace(register=lambda stream, events: None, poll=poll)
    return {
        "select": SimpleNamespace(POLLIN=1, poll=lambda: poller),
        "sys": SimpleNamespace(
            platform=platform,
            implementation=SimpleNamespace(_machine=description),
            stdin=SimpleNamespace(buffer=SimpleNamespace(readinto=read_into)),
            stdout=SimpleNamespace(buffer=SimpleNamespace(write=write)),
        ),
    }


@cache
def _compiled(name: str) -> CodeType:
    path = FIRMWARE.joinpath(*name.split("."))
    path = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    return compile(path.read_bytes(), path, "exec")
