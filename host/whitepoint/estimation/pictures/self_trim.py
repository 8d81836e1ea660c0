"""Learn the fixed error between a sensor and a camera from their pairs of reading and picture.

A unit's bias and a wrong camera description move every white point alike, whereas a scene misleads the
picture in its own way. So the trim is the pair of gains at which the pictures, on average, correct nothing.
"""

import logging
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of
from whitepoint.estimation.pictures.fusion import corrected
from whitepoint.estimation.pictures.thumbnails import is_featureless, thumbnail

_log = logging.getLogger("whitepoint")

LEAST_SCENES = 6
_MOST_PAIRS = 200  # more are thinned evenly: the pictures' own bias is the larger error by then
_CAMERA_DOUBT_DEG = 4.0  # widens each sensor's bound while the camera's description is in question
# In log chroma. The prior has two equal parts: a pair that is already right, and one that is not.
_PRIOR_DEVIATIONS = (0.008, 0.05)
_PICTURE_BIAS = 0.008  # the standard deviation of what no number of pictures averages away
_PROBE = 0.04  # the step of the finite differences
_HISTOGRAM_BINS, _HISTOGRAM_REACH = 24, 1.2
# The overlap of two colour histograms, from where they begin to count as one scene to where they fully do.
_ALIKE = (0.75, 0.9)


def self_trimmed(camera: Camera, pairs: Iterable[tuple[Light, ArrayLike]]) -> Camera:
    """`camera` with its red and blue scaled to agree with one sensor. It needs no chart or known light.

    Each pair is the sensor's own estimate and the raw picture taken with it; a few dozen are enough. With
    fewer than six unlike scenes the result is `camera` itself. Keep the result with `Camera.save`.
    """
    usable = _usable(pairs, camera)
    shares = _scene_shares([small / light.white_point(camera) for light, small in usable])
    _log.debug("self-trimming: %d usable pairs show %.1f unlike scenes", len(usable), shares.sum())
    if shares.sum() < LEAST_SCENES:
        return camera

    def corrections(trim: Floats) -> tuple[Floats, Floats]:
        """What each picture does to the sensor's white under this trim, and the bound of the result."""
        trial = _scaled(camera, usable[0][0], trim)
        joined = [corrected(light, small, trial)[0] for light, small in usable]
        before, after = (np.array([light.white_point(trial) for light in each]) for each in (sensed, joined))
        return log_chroma(after / before), np.array([light.uncertainty_deg for light in joined])

    sensed = [light for light, _ in usable]
    moves, bounds_deg = corrections(np.zeros(2))
    weights = shares / bounds_deg**2
    weights /= weights.sum()
    # Gauss-Newton on the mean correction, with its slope by finite differences towards the answer.
    steps = _PROBE * np.diag(np.where(weights @ moves < 0, -1, 1))
    slope = np.column_stack([weights @ (corrections(step)[0] - moves) / step.sum() for step in steps])
    undo = -np.linalg.pinv(slope)
    trim = undo @ (weights @ moves)
    moves, _ = corrections(trim)
    trim += undo @ (weights @ moves)
    # The sandwich estimate of its covariance, in which the pictures of one scene count once.
    errors = weights[:, None] * (moves - weights @ moves) @ undo.T
    covariance = errors.T @ (errors / shares[:, None]) + _PICTURE_BIAS**2 * np.eye(2)
    trim = _posterior_mean(trim, covariance)
    _log.debug("self-trimming: red × %.3f, blue × %.3f", *np.exp(trim))
    return _scaled(camera, sensed[0], trim)


def _usable(pairs: Iterable[tuple[Light, ArrayLike]], camera: Camera) -> list[tuple[Light, Floats]]:
    """The pairs whose pictures tell something and belong, as thumbnails, with the bounds widened."""
    kept = [
        (light.with_spectrum(light.spectrum, np.hypot(light.uncertainty_deg or 0, _CAMERA_DOUBT_DEG)), small)
        for light, raw_rgb in pairs
        if light.spectrum is not None
        and light.mode != "picture"
        and not is_featureless(small := thumbnail(raw_rgb))
    ]
    return [pair for pair in kept[:: len(kept) // (_MOST_PAIRS + 1) + 1] if corrected(*pair, camera)[1]]


def _scene_shares(balanced: list[Floats]) -> Floats:
    """One over the number of pictures that look like each, so that every scene adds up to about 1."""
    roots = np.zeros((len(balanced), _HISTOGRAM_BINS**2))
    for row, picture in enumerate(balanced):
        pixels = picture[picture[..., 1] > 0]
        # Centred on the picture's own mean, so that neither the light nor the sensor's error plays a part.
        chroma = log_chroma(pixels / pixels.mean(0)).clip(-_HISTOGRAM_REACH, _HISTOGRAM_REACH)
        reach = [(-_HISTOGRAM_REACH, _HISTOGRAM_REACH)] * 2
        counts = np.histogramdd(chroma, _HISTOGRAM_BINS, reach, weights=pixels[:, 1])[0]
        roots[row] = np.sqrt(counts.ravel() / counts.sum())
    return 1 / np.interp(roots @ roots.T, _ALIKE, (0, 1)).sum(1)  # the Bhattacharyya coefficient


def _posterior_mean(measured: Floats, covariance: Floats) -> Floats:
    """Shrinks a trim that is within its own noise nearly to nothing, and leaves a clear one nearly whole."""
    means, log_evidence = [], []
    for deviation in _PRIOR_DEVIATIONS:
        total = covariance + deviation**2 * np.eye(2)
        pull = np.linalg.solve(total, measured)
        means.append(deviation**2 * pull)
        log_evidence.append(-(measured @ pull + np.log(np.linalg.det(total))) / 2)
    return np.average(means, 0, np.exp(log_evidence - np.max(log_evidence)))


def _scaled(camera: Camera, light: Light, trim: Floats) -> Camera:
    return camera.trimmed(light, light.white_point(camera) * rgb_of(trim))
