"""How evidence of the light moves when the view changes, and when the light does.

Evidence is one vector: the log share of each channel of a reading, then the log chroma of the white point
that a picture gives in the typical camera. Whatever is missing is NaN. In these coordinates the light and
the view add, and each moves in its own directions: surfaces have smooth spectra, while lamps differ in
narrow bands and in the infrared.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures import from_picture
from whitepoint.estimation.pictures.chroma import log_chroma, tinted
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.lamps import measured_lamps
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.standard_tables import standard_table
from whitepoint.spectra.surfaces import measured_reflectances

CHANNELS, CHROMA = slice(0, -2), slice(-2, None)
RULED_OUT_BOUNDS = 1.5  # an estimate's error passes so many of its own bounds a few times in a hundred

# A picture's error in log chroma: mostly in warmth, which moves red and blue opposite ways.
_PICTURE_COVARIANCE = 0.06**2 * np.array([[1, -0.6], [-0.6, 1]])
# Of its variance, this much is the same in every view: the camera's description, and the unit's bias.
_SHARED_PICTURE_ERROR = {"picture": 0.4, "scene": 0.55, "incident": 0.8}
_PICTURE_SAY = 0.8  # less than all, as the pictures of one room also err alike
_LEAST_VIEWS = 1.05  # fewer are one view, and save a second look at the picture
_LEAST_SHARE = 1e-3  # added to each share, so that the noise of an empty channel stays small in the log
_VIEW_PURITY = 0.19  # a view differs from grey about as this much of one colour sample on grey does
# Standard deviations on each axis, for what the standard samples and lamps leave out.
_OTHER_VIEWS, _OTHER_LAMPS, _OTHER_DAYLIGHTS = 0.017, 0.03, 0.02
_FILAMENTS_K = np.array([[2700], [3200], [4500]])
_LAMP_NOISE, _PICTURE_NOISE = 0.003, 0.006  # from one reading or frame to the next, with nothing moving
_ELECTRONS_PER_COUNT = 4.0
_DEGREES_OF_FREEDOM = 10  # a few views and lamps lie far out, so densities are Student's t


@dataclass(frozen=True)
class Covariances:
    """Of evidence: among views under one light, among all lamps, and among daylights and filaments."""

    view: Floats
    lamp: Floats
    daylight: Floats

    @classmethod
    def of(cls, estimator: Estimator | None, surroundings: float = 0.0) -> "Covariances":
        """From standard lamps and colour samples, through the model's channels. None has no channels.

        In incident mode, the sensor's view varies by the share `surroundings` of what it would in scene mode.
        """
        response: Floats = np.zeros((0, len(WAVELENGTHS_NM)))
        if estimator is not None:
            response = estimator.model.tables["response"]
        lamps, daylights, views = _standard_spectra()
        identity = np.eye(len(response) + 2)

        def evidence(spectra: Floats) -> Floats:
            whites = spectra[:, VISIBLE] @ default_sensitivities().T
            return np.hstack([log_shares(spectra @ response.T), log_chroma(whites)])

        view = np.zeros_like(identity)
        if estimator is not None:
            lit = np.resize(lamps, views.shape)
            scatter = np.cov((evidence(lit * views) - evidence(lit)).T) + _OTHER_VIEWS**2 * identity
            share = 1 if estimator.mode == "scene" else surroundings
            view[CHANNELS, CHANNELS] = share**2 * scatter[CHANNELS, CHANNELS]
        view[CHROMA, CHROMA] = _PICTURE_COVARIANCE
        return cls(
            view,
            np.cov(evidence(lamps).T) + _OTHER_LAMPS**2 * identity,
            np.cov(evidence(daylights).T) + _OTHER_DAYLIGHTS**2 * identity,
        )

    def among(self, axes: NDArray[np.intp]) -> "Covariances":
        """Of these axes of the evidence alone."""
        return Covariances(*(each[np.ix_(axes, axes)] for each in (self.view, self.lamp, self.daylight)))


def log_shares(basic_counts: Floats) -> Floats:
    """The channels' part of the evidence, for one reading or rows."""
    counts = np.maximum(basic_counts, 0, dtype=float)
    return np.log(counts / np.nansum(counts, -1, keepdims=True) + _LEAST_SHARE)


def counts_like(logs: Floats, basic_counts: Floats) -> Floats:
    """The inverse of `log_shares`, with the level and the missing channels of `basic_counts`."""
    present = np.isfinite(basic_counts)
    padded = np.where(present, np.exp(logs), np.nan)
    shares = padded * (1 + present.sum() * _LEAST_SHARE) / np.nansum(padded) - _LEAST_SHARE
    return np.maximum(shares, 0) * np.nansum(basic_counts)


def noise_covariance(basic_counts: Floats, exposure: float | None = None) -> Floats:
    """Of one reading's evidence. `exposure` is gain × ms × frames; without it, photons are plentiful."""
    relative = np.full(len(basic_counts), _LAMP_NOISE**2)
    if exposure is not None:
        counts = np.fmax(basic_counts * exposure, 0) + _LEAST_SHARE * np.nansum(basic_counts) * exposure
        relative += 1 / (_ELECTRONS_PER_COUNT * counts) + 0.25 / counts**2
    covariance = np.diag([*relative, _PICTURE_NOISE**2, _PICTURE_NOISE**2])
    covariance[CHANNELS, CHANNELS] += 1  # what all channels share is level, which says nothing of colour
    return covariance


def log_densities(distances_squared: Floats, covariances: Floats) -> Floats:
    """Student's t, less a constant, at these squared Mahalanobis distances."""
    power = (_DEGREES_OF_FREEDOM + covariances.shape[-1] - 1) / 2
    return -np.linalg.slogdet(covariances)[1] / 2 - power * np.log1p(distances_squared / _DEGREES_OF_FREEDOM)


def chroma_of(light: Light) -> Floats:
    """The picture's part of the evidence, for a light that has numbers."""
    return log_chroma(default_sensitivities() @ np.asarray(light.spectrum))


def picture_evidence(pair: Light, raw_rgb: ArrayLike, camera: Camera, views: float) -> Floats:
    """The chroma of an estimate from a reading and a picture, for averaging over so many unlike views.

    The unit's bias is in every pair, while the pictures' errors average out. So with more views the
    picture alone gets more say, in proportion to the share that it has in the pair.
    """
    if pair.mode == "picture" or views < _LEAST_VIEWS:
        return chroma_of(pair)
    alone = from_picture(raw_rgb, camera)
    share = min((pair.uncertainty_deg or 0) / (alone.uncertainty_deg or np.inf), 1) ** 2
    return chroma_of(pair) + _PICTURE_SAY * share * (1 - 1 / views) * (chroma_of(alone) - chroma_of(pair))


def with_chroma(light: Light, chroma: Floats, bound_deg: float) -> Light:
    """The inverse of `chroma_of`: this light, smoothly tinted."""
    spectrum = tinted(np.asarray(light.spectrum, float), default_sensitivities(), chroma)
    return light.with_spectrum(spectrum, bound_deg)


def bound_share(if_independent: float, mode: str) -> float:
    """The bound of several pictures over one's, given what it would be if their errors were independent."""
    shared = _SHARED_PICTURE_ERROR[mode]
    return float(shared + (1 - shared) * if_independent**2) ** 0.5


@cache
def _standard_spectra() -> tuple[Floats, Floats, Floats]:
    samples = measured_reflectances()
    levelled = samples / samples[:, VISIBLE].mean(1, keepdims=True)
    return (
        np.array(list(measured_lamps().values())),
        np.vstack([standard_table("daylights")[::4], blackbody(_FILAMENTS_K)]),
        1 + _VIEW_PURITY * (levelled - 1),
    )
