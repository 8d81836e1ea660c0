"""How one manufactured sensor differs from its design."""

from dataclasses import dataclass

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, chip_named
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM
from whitepoint.spectra.responses import extra_responses, nominal_response
from whitepoint.spectra.shapes import edge, tilt

# Standard deviations over units. The datasheets allow ±10 nm and about ±25%.
COMMON_SHIFT_NM = 4.5
OWN_SHIFT_NM = 2.0
LOG_GAIN = 0.1
SKIRT_STEEPNESS = 0.06
DIFFUSER_TILT = 0.04  # the exponent of a power law in wavelength
# Stray light reaches every diode unfiltered, as a fraction of a middling channel's peak.
MOST_STRAY = 0.021


@dataclass(frozen=True)
class Design:
    """A kind of sensor: its channels and their typical responses."""

    name: str
    channels: tuple[str, ...]
    response: Floats  # (channels, 141)
    unfiltered: Floats  # (141,), the shape of stray light, peak 1
    # Log gains that some units have been seen with, far outside the datasheet's; 0 for most channels.
    odd_log_gain: Floats

    @classmethod
    def of_chip(cls, chip: str) -> "Design":
        described = CHIPS[chip := chip_named(chip)]
        channels, response, odd_gain = described.channels, nominal_response(chip), described.outlier_gains
        broad = (dict(zip(channels, response, strict=True)) | extra_responses(chip))[
            described.unfiltered_diode
        ]
        return cls(
            chip, channels, response, broad / broad.max(), np.log([odd_gain.get(c, 1) for c in channels])
        )

    @classmethod
    def of_responses(cls, name: str, responses: dict[str, Floats]) -> "Design":
        """Another sensor, whose stray light is taken to be that of bare silicon."""
        silicon = cls.of_chip("as7341").unfiltered
        return cls(
            name, tuple(responses), np.array(list(responses.values())), silicon, np.zeros(len(responses))
        )

    @property
    def stray_response(self) -> Floats:
        return np.median(self.response.max(1)) * self.unfiltered

    def outside_passband(self, filters: Floats) -> Floats:
        """Near 1 where a (shifted) filter should block, near 0 where it should pass."""
        return np.exp(-filters / (0.1 * self.response.max(1, keepdims=True)))

    def skirt_depth(self, filters: Floats) -> Floats:
        """How far down its side a filter is, in natural log units, up to where blocking takes over."""
        return -np.log((filters / self.response.max(1, keepdims=True)).clip(0.05))

    def shifted(self, shifts_nm: Floats) -> Floats:
        """The response with each filter moved: shifts (..., channels) give (..., channels, 141)."""
        steps = -shifts_nm / STEP_NM
        whole, margin = np.floor(steps).astype(int), int(np.abs(steps).max()) + 2
        padded = np.pad(self.response, ((0, 0), (margin, margin)), mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, len(WAVELENGTHS_NM), axis=1)
        below, above = (windows[np.arange(len(self.channels)), margin + whole + step] for step in (0, 1))
        return below + (above - below) * (steps - whole)[..., None]


@dataclass(frozen=True)
class Unit:
    """One sensor, or several along a first axis."""

    gains: Floats
    shifts_nm: Floats
    stray: Floats
    response: Floats


def random_units(design: Design, count: int, rng: np.random.Generator) -> Unit:
    """Plausible sensors behind plausible diffusers."""
    each, whole = (count, len(design.channels)), (count, 1, 1)
    shifts_nm = (rng.normal(0, COMMON_SHIFT_NM, (count, 1)) + rng.normal(0, OWN_SHIFT_NM, each)).clip(-12, 12)
    loose = rng.random((count, 1)) < 0.06
    odd = (rng.random((count, 1)) < 0.25) * rng.normal(0.85, 0.3, each) * design.odd_log_gain
    gains = np.exp(rng.normal(0, LOG_GAIN, each) * np.where(loose, 1.6, 0.97) + odd)
    stray = rng.uniform(-0.2 * MOST_STRAY, MOST_STRAY, count).clip(0) * np.where(loose[:, 0], 1.5, 1)
    filters = design.shifted(shifts_nm)
    filters = filters * np.exp(design.skirt_depth(filters) * rng.normal(0, SKIRT_STEEPNESS, (*each, 1)))
    # Blocking outside the passband varies more than the passband does.
    leakage = rng.normal(0, 0.05, whole) + rng.normal(0, 0.05, (*each, 1))
    filters = filters * np.exp(design.outside_passband(filters) * leakage)
    # Plastic diffusers are slightly tinted, and some absorb the violet.
    diffuser = tilt(rng.normal(0, DIFFUSER_TILT, whole)) * np.where(
        rng.random(whole) < 0.06, edge(rng.uniform(350, 395, whole), 7), 1
    )
    response = (filters + stray[:, None, None] * design.stray_response) * gains[..., None] * diffuser
    return Unit(gains, shifts_nm, stray, response)


def random_unit(chip: str, rng: np.random.Generator) -> Unit:
    units = random_units(Design.of_chip(chip), 1, rng)
    return Unit(units.gains[0], units.shifts_nm[0], units.stray[0], units.response[0])
