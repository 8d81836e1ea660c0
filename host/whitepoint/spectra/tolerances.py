"""How one manufactured sensor differs from its design: the prior that training and calibration share."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHIPS, chip_named
from whitepoint.chips.description import Spread
from whitepoint.spectra.grid import STEP_NM, WAVELENGTHS_NM
from whitepoint.spectra.responses import extra_responses, nominal_leakage, nominal_response
from whitepoint.spectra.shapes import bell, edge, tilt

# Units differ more in what they leak the further into the infrared it is.
FAR_INFRARED = ((WAVELENGTHS_NM - 750) / 250).clip(0)
# The standard deviation of a filter's log response, for each factor of e that it has fallen down its side.
SKIRT_STEEPNESS = 0.06
# The unfiltered and infrared diodes lie apart from the rest, so no unit has them nearer than this.
_OUTER_LOG_GAIN = 0.07


class _Deviates(NamedTuple):
    """A population's standard deviations."""

    log_gain: float
    tilt: float
    common_shift_nm: float
    own_shift_nm: float
    leak_share: float  # of the chip's `Spread.log_leak`
    stray: float  # its mean is 1.5 times this
    # A thicker diffuser is warmer, and sends in oblique rays, which interference filters pass further to the
    # blue and block less well. This is how far those go together; 1 is a usual difference.
    diffuser: float


_TYPICAL = _Deviates(0.04, 0.1, 1.2, 1.8, 0.95, 0.0013, 1.0)
_WIDE = _Deviates(np.nan, 0.04, 4.5, 2.0, 0.4, 0.0065, 0.0)  # its log_gain is the chip's


class Deviations(NamedTuple):
    """One unit's differences from the design, or several units' along a first axis."""

    log_gains: Floats  # for each channel
    shifts_nm: Floats  # of each passband
    log_leaks: Floats  # of each channel's response outside its passband
    log_far_leak: Floats  # more of the same at 1000 nm, for all channels; shape (..., 1), as are the rest
    visible_leak: Floats  # on every diode, as a fraction of a middling channel's peak
    stray: Floats  # unfiltered light on every diode, likewise
    tilt: Floats  # the diffuser's tint: the exponent of a power law in wavelength

    @classmethod
    def from_vector(cls, vector: Floats) -> "Deviations":
        count = (vector.shape[-1] - 4) // 3
        return cls(*np.split(vector, np.cumsum([count, count, count, 1, 1, 1]), -1))

    def as_vector(self) -> Floats:
        return np.concatenate(self, -1)


class Population(NamedTuple):
    """A Gaussian over `Deviations.as_vector`, and the share of units that come from it."""

    share: float
    mean: Floats
    covariance: Floats


@dataclass(frozen=True)
class Design:
    """A kind of sensor: its channels, their typical responses, and how its units vary."""

    name: str
    channels: tuple[str, ...]
    response: Floats  # (channels, 141)
    leakage: Floats  # the part of `response` outside each passband
    unfiltered: Floats  # (141,), the shape of stray light, peak 1
    outlier_log_gains: Floats  # see Chip.outlier_gains; 0 for most channels
    spread: Spread

    @classmethod
    def of_chip(cls, chip: str) -> "Design":
        described = CHIPS[chip := chip_named(chip)]
        channels, response = described.channels, nominal_response(chip)
        diodes = dict(zip(channels, response, strict=True)) | extra_responses(chip)
        broad = diodes[described.unfiltered_diode]
        outliers = np.log([described.outlier_gains.get(name, 1) for name in channels])
        return cls(
            chip, channels, response, nominal_leakage(chip), broad / broad.max(), outliers, described.spread
        )

    @classmethod
    def of_responses(cls, name: str, responses: dict[str, Floats]) -> "Design":
        """Another sensor. Its stray light is taken as bare silicon's, and its side lobes as leakage."""
        response = np.array(list(responses.values()))
        main_lobes = [
            np.append(np.minimum.accumulate(curve[peak::-1])[:0:-1], np.minimum.accumulate(curve[peak:]))
            for curve, peak in zip(response, response.argmax(1), strict=True)
        ]
        silicon = cls.of_chip("as7341").unfiltered
        return cls(
            name,
            tuple(responses),
            response,
            response - main_lobes,
            silicon,
            np.zeros(len(response)),
            Spread(),
        )

    def without(self, channels: tuple[str, ...]) -> "Design":
        kept = [name not in channels for name in self.channels]
        return replace(
            self,
            channels=tuple(name for name in self.channels if name not in channels),
            response=self.response[kept],
            leakage=self.leakage[kept],
            outlier_log_gains=self.outlier_log_gains[kept],
        )

    @cached_property
    def centres_nm(self) -> Floats:
        passbands = self.response - self.leakage
        return passbands @ WAVELENGTHS_NM / passbands.sum(1)

    @cached_property
    def stray_response(self) -> Floats:
        return np.median(self.response.max(1)) * self.unfiltered

    @cached_property
    def visible_leak_response(self) -> Floats:
        """It ends where the leakage that datasheets do show begins."""
        return np.median(self.response.max(1)) * edge(420, 15) * (1 - edge(660, 30))

    @cached_property
    def populations(self) -> tuple[Population, Population]:
        """Typical units, as measured in laboratories; then those that use the datasheet's whole tolerance."""
        share, wide = self.spread.typical_share, _WIDE._replace(log_gain=self.spread.log_gain)
        return self._population(share, _TYPICAL, self.spread.visible_leak), self._population(
            1 - share, wide, 0
        )

    def _population(self, share: float, deviates: _Deviates, visible_leak: float) -> Population:
        each, one = np.ones(len(self.channels)), np.ones(1)
        none = Deviations(0 * each, 0 * each, 0 * each, 0 * one, 0 * one, 0 * one, 0 * one)
        leak = deviates.leak_share * self.spread.log_leak
        mean = none._replace(visible_leak=visible_leak * one, stray=1.5 * deviates.stray * one)
        independent = Deviations(
            np.maximum(deviates.log_gain, _OUTER_LOG_GAIN * (self.centres_nm > 700)),
            deviates.own_shift_nm * each,
            0.9 * leak * each,
            2.5 * leak * one,
            (0.25 * visible_leak + 5e-4) * one,
            deviates.stray * one,
            deviates.tilt * one,
        )
        diffuser = none._replace(
            shifts_nm=-0.0064 * self.centres_nm,
            log_leaks=0.08 * each,
            log_far_leak=0.2 * one,
            tilt=0.22 * one,
        )
        shared = np.array(
            [
                none._replace(shifts_nm=deviates.common_shift_nm * each).as_vector(),
                none._replace(log_leaks=leak * each).as_vector(),
                deviates.diffuser * diffuser.as_vector(),
            ]
        )
        return Population(share, mean.as_vector(), np.diag(independent.as_vector() ** 2) + shared.T @ shared)

    def passbands(self, shifts_nm: Floats) -> Floats:
        """The filters without their leakage, each moved: shifts (..., channels) give (..., channels, 141)."""
        steps = -shifts_nm / STEP_NM
        whole, margin = np.floor(steps).astype(int), int(np.abs(steps).max()) + 2
        padded = np.pad(self.response - self.leakage, ((0, 0), (margin, margin)), mode="edge")
        windows = np.lib.stride_tricks.sliding_window_view(padded, len(WAVELENGTHS_NM), axis=1)
        below, above = (windows[np.arange(len(self.channels)), margin + whole + step] for step in (0, 1))
        return below + (above - below) * (steps - whole)[..., None]

    def leaks(self, unit: Deviations) -> Floats:
        """A unit's `leakage`."""
        return (
            self.leakage
            * np.exp(unit.log_leaks[..., None])
            * np.exp(unit.log_far_leak * FAR_INFRARED)[..., None, :]
        )

    def background(self, unit: Deviations) -> Floats:
        """What all of a unit's diodes see alike; shape (..., 1, 141)."""
        return (unit.visible_leak * self.visible_leak_response + unit.stray * self.stray_response)[
            ..., None, :
        ]

    def response_of(self, unit: Deviations) -> Floats:
        diodes = self.passbands(unit.shifts_nm) + self.leaks(unit) + self.background(unit)
        return diodes * np.exp(unit.log_gains)[..., None] * tilt(unit.tilt)[..., None, :]

    @property
    def mean_response(self) -> Floats:
        """The average unit's. It has the stray light and visible leakage that `response` lacks."""
        return self.response_of(
            Deviations.from_vector(np.sum([each.share * each.mean for each in self.populations], 0))
        )

    def skirt_depth(self, passbands: Floats) -> Floats:
        """How far down its side a filter is, in natural log units, up to where blocking takes over."""
        return -np.log((passbands / self.response.max(1, keepdims=True)).clip(0.05))


@dataclass(frozen=True)
class Unit:
    """One sensor, or several along a first axis."""

    deviations: Deviations
    response: Floats


def random_units(design: Design, count: int, rng: np.random.Generator) -> Unit:
    """Plausible sensors behind plausible diffusers. They vary in more ways than `Deviations` describes."""
    each, whole = (count, len(design.channels)), (count, 1, 1)
    typical, wide = design.populations
    drawn = [
        rng.multivariate_normal(0 * p.mean, p.covariance, count, method="cholesky") for p in (typical, wide)
    ]
    is_typical = rng.random((count, 1)) < typical.share
    heavy_tail = np.where(rng.random((count, 1)) < 0.06, 1.5, 0.97)
    unit = Deviations.from_vector(
        np.where(is_typical, typical.mean, wide.mean) + heavy_tail * np.where(is_typical, *drawn)
    )
    outliers = (rng.random((count, 1)) < 0.25) * rng.normal(0.85, 0.3, each) * design.outlier_log_gains
    unit = unit._replace(
        log_gains=unit.log_gains + outliers,
        shifts_nm=unit.shifts_nm.clip(-12, 12),
        visible_leak=unit.visible_leak.clip(0),
        stray=unit.stray.clip(0),
    )
    passbands = design.passbands(unit.shifts_nm)
    passbands = passbands * np.exp(design.skirt_depth(passbands) * rng.normal(0, SKIRT_STEEPNESS, (*each, 1)))
    # Interference filters leak in ripples, which differ from channel to channel.
    bumps = bell(np.arange(400.0, 1051, 65)[:, None], 90)
    ripples = np.exp(rng.normal(0, np.where(is_typical, 0.2, 0.1)[..., None], (*each, len(bumps))) @ bumps)
    leaks = (design.leaks(unit) + unit.visible_leak[..., None] * design.visible_leak_response) * ripples
    # Some plastic diffusers absorb the violet.
    violet = np.where(rng.random(whole) < 0.06, edge(rng.uniform(350, 395, whole), 7), 1)
    diffuser = tilt(unit.tilt[..., None]) * violet
    stray = unit.stray[..., None] * design.stray_response
    return Unit(unit, (passbands + leaks + stray) * np.exp(unit.log_gains)[..., None] * diffuser)


def random_unit(chip: str, rng: np.random.Generator) -> Unit:
    units = random_units(Design.of_chip(chip), 1, rng)
    return Unit(Deviations(*(part[0] for part in units.deviations)), units.response[0])
