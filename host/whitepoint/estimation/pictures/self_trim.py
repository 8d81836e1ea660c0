"""Learn the fixed error between a sensor and a camera from their pairs of reading and picture.

A unit's bias and a wrong camera description move every white point alike, whereas each scene misleads the
picture in its own way. So the trim is the pair of gains at which sensor and pictures agree on average.
"""

import logging
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.light import Light
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of
from whitepoint.estimation.pictures.fusion import from_picture, with_picture
from whitepoint.estimation.pictures.model import reach_deg
from whitepoint.estimation.pictures.thumbnails import is_featureless, thumbnail
from whitepoint.estimation.status import Status

_log = logging.getLogger("whitepoint")

LEAST_SCENES = 6
_MOST_PAIRS = 200  # more are thinned evenly: the pictures' own bias is the larger error by then
_BINS, _BIN_WIDTHS = 20, (0.1, 0.1, 0.5)  # of a histogram over log chroma and log brightness
# The overlap of two histograms at which they begin to count as one scene, and at which they fully do.
_ALIKE = (0.65, 0.85)

# The rest are in log chroma. The prior has two equal parts: a pair that is right, and one that is not.
_PRIOR_DEVIATIONS = (0.008, 0.05)
_PICTURE_BIAS = 0.008  # the standard deviation of what no number of pictures averages away
_PROBE = 0.04  # the step of the finite differences
# Real light is a little greener than a sensor reads it, by this much for each degree of `reach_deg`.
# The picture model allows for that, so a trim must not.
_EXPECTED_MISS = np.array([0.001, -0.006])
# A place's materials warm or cool all its readings in scene mode, by about this much. That is no fixed error.
_PLACE_BIAS = np.array([0.022, -0.028])


def self_trimmed(camera: Camera, pairs: Iterable[tuple[Light, ArrayLike]]) -> Camera:
    """`camera` with its red and blue scaled to agree with one sensor. It needs no chart or known light.

    Each pair is the sensor's own estimate and the raw picture taken with it; a few dozen are enough. With
    fewer than six unlike scenes the result is `camera` itself. Keep the result with `Camera.save`.
    """
    usable = _usable(pairs, camera)
    shares = _scene_shares([small for _, small in usable])
    _log.debug("self-trimming: %d usable pairs show %.1f unlike scenes", len(usable), shares.sum())
    if shares.sum() < LEAST_SCENES:
        return camera
    sensed, thumbnails = zip(*usable, strict=True)
    sensor_deg = np.array([light.uncertainty_deg for light in sensed])

    def disagreements(trim: Floats) -> tuple[Floats, Floats]:
        """From the sensor's white to the picture's under this trim, and the picture's bound."""
        trial = camera.scaled(rgb_of(trim))
        pictured = [from_picture(small, trial) for small in thumbnails]
        ours, theirs = (np.array([light.white_point(trial) for light in each]) for each in (sensed, pictured))
        apart = log_chroma(theirs / ours) - reach_deg(sensor_deg)[:, None] * _EXPECTED_MISS
        return apart, np.array([light.uncertainty_deg for light in pictured])

    apart, picture_deg = disagreements(np.zeros(2))
    weights = shares / (sensor_deg**2 + picture_deg**2)
    weights /= weights.sum()
    # One Gauss-Newton step. The slope is not -1, since a picture's answer leans on the camera's daylight too.
    steps = _PROBE * np.diag(np.where(weights @ apart < 0, -1, 1))
    slope = np.column_stack([weights @ (disagreements(step)[0] - apart) / step.sum() for step in steps])
    trims = -apart @ np.linalg.pinv(slope).T
    # The sandwich estimate of the mean's covariance, in which the pictures of one scene count once.
    errors = weights[:, None] * (trims - weights @ trims)
    covariance = errors.T @ (errors / shares[:, None]) + _PICTURE_BIAS**2 * np.eye(2)
    if sensed[0].mode == "scene":
        covariance += np.outer(_PLACE_BIAS, _PLACE_BIAS)
    gains = rgb_of(_posterior_mean(weights @ trims, covariance))
    _log.debug("self-trimming: red × %.3f, blue × %.3f", gains[0], gains[2])
    return replace(camera.scaled(gains), name=f"{camera.name.removesuffix(' (trimmed)')} (trimmed)")


def _usable(pairs: Iterable[tuple[Light, ArrayLike]], camera: Camera) -> list[tuple[Light, Floats]]:
    """The pairs whose pictures tell something and belong, with thumbnails."""
    kept = [
        (light, small)
        for light, raw_rgb in pairs
        if light.status == Status.OK and light.mode != "picture"
        if not is_featureless(small := thumbnail(raw_rgb))
    ]
    thinned = kept[:: len(kept) // (_MOST_PAIRS + 1) + 1]
    return [pair for pair in thinned if with_picture(*pair, camera).status == Status.OK]


def _scene_shares(thumbnails: list[Floats]) -> Floats:
    """One over the number of pictures that look like each, so that every scene adds up to about 1."""
    roots = np.zeros((len(thumbnails), _BINS**3), np.float32)
    for row, picture in enumerate(thumbnails):
        pixels = picture[picture[..., 1] > 0]
        # Relative to the picture's own mean, so that neither the light nor the exposure plays a part.
        pixels = pixels / pixels.mean(0)
        places = np.column_stack([log_chroma(pixels), np.log(pixels[:, 1])]) // _BIN_WIDTHS + _BINS // 2
        bins = np.ravel_multi_index(tuple(places.T.astype(int)), (_BINS,) * 3, mode="clip")
        roots[row] = np.sqrt(np.bincount(bins, pixels[:, 1], _BINS**3) / len(pixels))
    return 1 / np.interp(roots @ roots.T, _ALIKE, (0, 1)).sum(1)  # the Bhattacharyya coefficient


def _posterior_mean(measured: Floats, covariance: Floats) -> Floats:
    """Shrinks a trim that is within its own noise nearly to nothing, and leaves a clear one nearly whole."""
    means, log_evidence = [], []
    for deviation in _PRIOR_DEVIATIONS:
        total = covariance + deviation**2 * np.eye(2)
        pull = np.linalg.solve(total, measured)
        means.append(deviation**2 * pull)
        log_evidence.append(-(measured @ pull + np.log(np.linalg.det(total))) / 2)
    return np.average(means, 0, np.exp(np.subtract(log_evidence, max(log_evidence))))
