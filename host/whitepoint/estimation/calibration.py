"""What is known about one sensor unit."""

from dataclasses import dataclass, replace
from os import PathLike
from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.tolerances import Deviations

# How much of the uncertainty between units a calibration removed (0 to 1), for each of these.
CERTAINTIES = ("daylight", "tungsten", "led", "infrared", "shift")
# The usual size of each of `Deviations`, which brings the model's inputs near 1.
_SCALES = (0.1, 4.0, 0.15, 0.3, 0.01, 0.01, 0.1)


class Leakage(NamedTuple):
    """What a unit's filters let through outside their passbands, and the rest that version 2 added."""

    factors: Floats  # for each channel, over the design's
    far_infrared: float  # a further factor at 1000 nm
    visible: float  # on every diode, as a fraction of a middling channel's peak
    tilt: float  # the diffuser's tint, as the exponent of a power law in wavelength
    typical: float  # the probability that the unit is one of the design's typical population


@dataclass(frozen=True, eq=False)
class Calibration:
    """A unit's differences from its design, as far as reference lights and a meter have shown them."""

    chip: str
    channels: tuple[str, ...]
    gains: Floats  # they include the level, if `level_calibrated`
    shifts_nm: Floats
    stray: float  # unfiltered light on every diode, as a fraction of a middling channel's peak
    certainty: Floats  # in the order of CERTAINTIES
    references: tuple[str, ...] = ()  # none if only the level is calibrated
    misfit: float = 0.0  # √(χ² ÷ degrees of freedom); about 1 is usual
    diffuser: str = ""
    created: str = ""  # ISO 8601
    name: str = "unsaved calibration"
    leakage: Leakage | None = None  # None if it was not fitted, as in a version 1 file
    level_calibrated: bool = False

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Calibration":
        """From a file that `whitepoint calibrate` wrote."""
        from whitepoint.estimation.calibration_file import read_calibration

        return read_calibration(path)

    @property
    def has_colour(self) -> bool:
        """False if only the level is calibrated."""
        return bool(self.references) or bool(np.any(self.certainty))

    @property
    def deviations(self) -> Deviations:
        factors, far_infrared, visible, tilt, _ = self.leakage or (
            np.ones(len(self.channels)),
            1.0,
            0.0,
            0.0,
            0.0,
        )
        common = np.array([[np.log(far_infrared)], [visible], [self.stray], [tilt]])
        return Deviations(np.log(self.gains), self.shifts_nm, np.log(factors), *common)

    def with_fit(self, unit: Deviations, certainty: Floats, typical: float) -> "Calibration":
        leakage = Leakage(
            np.exp(unit.log_leaks),
            np.exp(unit.log_far_leak).item(),
            unit.visible_leak.item(),
            unit.tilt.item(),
            typical,
        )
        return replace(
            self,
            gains=np.exp(unit.log_gains),
            shifts_nm=unit.shifts_nm,
            stray=unit.stray.item(),
            certainty=certainty,
            leakage=leakage,
        )

    def for_channels(self, channels: tuple[str, ...]) -> "Calibration":
        """The part that concerns these channels."""
        if channels == self.channels:
            return self
        certainty = self.certainty * (
            np.array(CERTAINTIES) != "infrared"
        )  # those channels are the optional ones
        kept = [self.channels.index(name) for name in channels]
        leakage = self.leakage and self.leakage._replace(factors=self.leakage.factors[kept])
        return replace(
            self,
            channels=channels,
            gains=self.gains[kept],
            shifts_nm=self.shifts_nm[kept],
            certainty=certainty,
            leakage=leakage,
        )

    def report(self) -> list[str]:
        """What was found, in lines for a person."""
        level = f"level: {'set by a meter' if self.level_calibrated else 'relative; --lux or --ppfd sets it'}"
        common = [f"diffuser: {self.diffuser or 'not named'}", level]
        if not self.has_colour:
            return [
                f"{self.chip.upper()} reads {self.gains[0]:.3g} of the light; its colour is uncalibrated",
                *common,
            ]
        unit = self.deviations
        known = ", ".join(
            f"{name} {share:.0%}" for name, share in zip(CERTAINTIES, self.certainty, strict=True)
        )
        return [
            f"{self.chip.upper()} fitted to {', '.join(self.references)}",
            *common,
            "channel  " + "".join(f"{name:>7}" for name in self.channels),
            "gain     " + "".join(f"{gain:7.3f}" for gain in self.gains),
            "shift nm " + "".join(f"{shift:+7.1f}" for shift in self.shifts_nm),
            "leakage  " + "".join(f"{factor:7.2f}" for factor in np.exp(unit.log_leaks)),
            f"stray light {self.stray:.1%}; visible leakage {unit.visible_leak[0]:.1%}; "
            f"misfit {self.misfit:.1f} (about 1 is a usual unit)",
            f"uncertainty removed: {known}",
        ]


def unit_input(unit: Deviations, certainty: Floats, typical: Floats | float) -> Floats:
    """The model's `unit` input, for one calibrated unit or several. An uncalibrated unit's is all zeros."""
    unit = unit._replace(log_gains=unit.log_gains - unit.log_gains.mean(-1, keepdims=True))
    scaled = [part / scale for part, scale in zip(unit, _SCALES, strict=True)]
    probability = np.asarray(typical)[..., None]
    return np.concatenate([*scaled, certainty, probability, 1 - probability], -1)


def certainty_of(unit_inputs: Floats) -> Floats:
    return unit_inputs[..., -len(CERTAINTIES) - 2 : -2]


def unit_input_v1(calibration: Calibration) -> Floats:
    """The same for a version 1 model."""
    return np.concatenate([calibration.shifts_nm / 4, [calibration.stray / 0.01], calibration.certainty])


def unit_input_size(channel_count: int) -> int:
    return 3 * channel_count + 4 + len(CERTAINTIES) + 2
