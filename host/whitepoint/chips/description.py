"""What describes a chip."""

from dataclasses import dataclass, field
from typing import NamedTuple

Curve = dict[int, float]  # heights at wavelengths in nm, joined by straight lines


class Passband(NamedTuple):
    """A filter's peak, and the wavelengths at which it has fallen to a half and to a tenth."""

    height: float
    peak_nm: float
    half_height_nm: tuple[float, float]
    tenth_height_nm: tuple[float, float]


class Diode(NamedTuple):
    """A diode's response is `scale` times its passband, and times `floor` outside it."""

    passband: Passband | None  # None for an unfiltered diode
    floor: Curve
    scale: float  # basic counts per W/m² at height 1


class Spread(NamedTuple):
    """How units differ from the design. `spectra.tolerances` draws units from it."""

    log_gain: float = 0.1  # each channel's standard deviation; datasheets allow about ±25%
    typical_share: float = 0.12  # of units whose peaks and positions lie close to the datasheet's
    log_leak: float = 0.17  # standard deviation of the leakage common to a unit's filters
    visible_leak: float = 0.003  # the mean of what datasheets' plots miss, over a middling channel's peak


@dataclass(frozen=True, eq=False)
class Chip:
    name: str
    register_map: str  # the chip whose registers, and so whose emulator, this one shares
    address: int  # 7-bit I2C
    centres_nm: dict[str, int | None]  # each channel's nominal centre, in array order; None if unfiltered
    passes: tuple[tuple[str, ...], ...]  # the diodes that each pass of a frame reads, by converter
    true_gains: dict[float, float]  # each nominal gain, by register code, and what it typically is
    step_ms: float  # of the integration timer; full scale is one count for each step, up to 65535
    diodes: dict[str, Diode]  # the channels, and any diode that is no model input
    unfiltered_diode: str  # stray light has this diode's spectrum
    spread: Spread
    # Gains that some physical units have shown, far outside the datasheet's limits:
    outlier_gains: dict[str, float] = field(default_factory=dict)
    optional_channels: tuple[str, ...] = ()  # other drivers leave these out, all together

    @property
    def channels(self) -> tuple[str, ...]:
        return tuple(self.centres_nm)

    @property
    def gains(self) -> tuple[float, ...]:
        """The nominal gains; the index of each is its register code."""
        return tuple(self.true_gains)


def gains_from_ratios(ratios_to_64x: list[float]) -> dict[float, float]:
    """`Chip.true_gains` from a datasheet's typical ratios, for register codes from 0."""
    return {2**code / 2: 64 * ratio for code, ratio in enumerate(ratios_to_64x)}
