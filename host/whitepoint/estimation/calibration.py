"""What is known about one sensor unit."""

from dataclasses import dataclass
from os import PathLike

import numpy as np

from whitepoint.arrays import Floats

# How much of the uncertainty between units a calibration removed (0 to 1), for each of these.
CERTAINTIES = ("daylight", "tungsten", "led", "infrared", "shift")
_SHIFT_SCALE_NM = 4.0
_STRAY_SCALE = 0.01


@dataclass(frozen=True, eq=False)
class Calibration:
    """A unit's differences from its design, as far as reference lights have shown them."""

    chip: str
    channels: tuple[str, ...]
    gains: Floats
    shifts_nm: Floats
    stray: float  # unfiltered light on every diode, as a fraction of a middling channel's peak
    certainty: Floats  # in the order of CERTAINTIES
    references: tuple[str, ...] = ()
    misfit: float = 0.0  # how unusual a unit this is, in standard deviations per reading
    diffuser: str = ""
    created: str = ""  # ISO 8601
    name: str = "unsaved calibration"

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Calibration":
        from whitepoint.estimation.calibration_file import read_calibration

        return read_calibration(path)

    def report(self) -> list[str]:
        """What was found, in lines for a person."""
        known = ", ".join(
            f"{name} {share:.0%}" for name, share in zip(CERTAINTIES, self.certainty, strict=True)
        )
        return [
            f"{self.chip.upper()} fitted to {', '.join(self.references)}",
            f"diffuser: {self.diffuser or 'not named'}",
            "channel  " + "".join(f"{name:>7}" for name in self.channels),
            "gain     " + "".join(f"{gain:7.3f}" for gain in self.gains),
            "shift nm " + "".join(f"{shift:+7.1f}" for shift in self.shifts_nm),
            f"stray light {self.stray:.1%}; misfit {self.misfit:.1f} (about 1 is a usual unit)",
            f"uncertainty removed: {known}",
        ]


def unit_context(shifts_nm: Floats, stray: Floats, certainty: Floats) -> Floats:
    """The model's `unit` input, for one unit or several. An uncalibrated unit's is all zeros."""
    return np.concatenate([shifts_nm / _SHIFT_SCALE_NM, stray[..., None] / _STRAY_SCALE, certainty], -1)


def context_size(channel_count: int) -> int:
    return channel_count + 1 + len(CERTAINTIES)
