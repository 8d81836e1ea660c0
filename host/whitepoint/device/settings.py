"""How the board takes its readings."""

from dataclasses import dataclass
from typing import Literal

from whitepoint.chips import CHIPS
from whitepoint.errors import InputError

DEFAULT_FRAMES = 3
MAX_FRAMES = 1000
MAX_INTEGRATION_MS = 5000


@dataclass(frozen=True)
class ReadingSettings:
    frames: int = DEFAULT_FRAMES  # averaged into each reading
    gain: float | None = None  # None is automatic
    integration_ms: float | None = None  # None is automatic: 50 ms, and up to 400 ms in dim light
    # Look for mains flicker after each reading, which takes about half a second. "if-steady" looks before
    # it instead, and gives up when the light changes, so that no change waits.
    flicker: bool | Literal["if-steady"] = False

    def __post_init__(self) -> None:
        if self.frames not in range(1, MAX_FRAMES + 1):
            raise InputError(f"frames must be a whole number from 1 to {MAX_FRAMES}, not {self.frames!r}")

    def fields(self, chip: str) -> dict[str, object]:
        """As the firmware takes them."""
        if self.integration_ms is not None and self.integration_ms not in range(1, MAX_INTEGRATION_MS + 1):
            raise InputError(
                f"integration_ms must be 1 to {MAX_INTEGRATION_MS}, and whole, not {self.integration_ms!r}"
            )
        if self.gain is not None and self.gain not in CHIPS[chip].gains:
            choices = ", ".join(f"{gain:g}" for gain in CHIPS[chip].gains)
            raise InputError(f"the {chip.upper()} has no gain {self.gain!r}; choose one of {choices}")
        return {
            "frames": int(self.frames),
            "gain": "auto" if self.gain is None else f"{self.gain:g}",
            "integration": "auto" if self.integration_ms is None else int(self.integration_ms),
            "flicker": 2 if self.flicker == "if-steady" else int(bool(self.flicker)),
        }
