"""Split a shoot into spells of one light, and estimate each from all its readings and pictures.

With the whole shoot in hand, what came after a photograph counts as much as what came before it.
"""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation import light_change
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light, Lights
from whitepoint.estimation.light_change import CHANNELS, CHROMA, Covariances, chroma_of, with_chroma
from whitepoint.estimation.pictures import from_picture, thumbnail, with_picture
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of
from whitepoint.estimation.segmentation import Run, Views
from whitepoint.estimation.status import Status
from whitepoint.spectra.grid import angle_deg

_log = logging.getLogger("whitepoint")

_SURROUNDINGS = 0.25  # a hand-held sensor that faces the light still sees some of the room
_SAME_VIEW_NOISES = 3  # readings whose squared distance is under this many times noise's show one view
_MOST_VIEWS = 5000  # bounds time and memory
_UNLIKE_PICTURES_CHROMA = 0.02  # pictures whose mean colours differ by less are partly repeats, as in a burst
_BORROWING_S = 60.0  # a picture that tells nothing takes the light of one taken this near


@dataclass(frozen=True)
class Shot:
    """A photograph's moment, on the readings' clock, and its picture as for `Light.with_picture`."""

    time_s: float
    raw_rgb: ArrayLike | None = None
    camera: Camera | None = None


def estimate_spells(
    estimator: Estimator | None, times_s: Floats | None, lights: Lights | None, shots: Sequence[Shot]
) -> list[tuple[int, Light]]:
    """For each shot, its spell's number (from 0, in time order) and its light.

    `lights` are the estimator's answers to the readings at the rising `times_s`; with None, the pictures
    alone tell. The shots of a steady spell share one `Light`; in a drifting one, each has its own.
    """
    order = np.argsort([shot.time_s for shot in shots], kind="stable")
    in_order = [shots[index] for index in order]
    if estimator is None or times_s is None or lights is None:
        spells = _from_pictures(in_order)
    else:
        spells = _from_readings(estimator, np.asarray(times_s), lights, in_order)
    _log.debug("%d photographs fall into %d spells of one light", len(shots), len(spells))
    found = [(number, light) for number, spell in enumerate(spells) for light in spell]
    return [found[place] for place in np.argsort(order)]


def _from_readings(
    estimator: Estimator, times_s: Floats, lights: Lights, shots: list[Shot]
) -> list[list[Light]]:
    """The shots' lights, spell by spell."""
    logs = light_change.log_shares(lights.basic_counts)
    channels = np.flatnonzero(np.isfinite(logs).all(0))
    covariances = Covariances.of(estimator, _SURROUNDINGS).among(channels)
    views, starts = _distinct_views(times_s, logs[:, channels], covariances)
    nearest = _nearest(times_s, shots)
    shots_views = np.searchsorted(starts, nearest, "right") - 1

    def estimate(run: Run, index: int) -> Light:
        evidence, single = np.full(logs.shape[1], np.nan), lights[int(nearest[index])]
        evidence[channels], worth = views.light_at(run, shots_views[index])
        counts = light_change.counts_like(evidence, np.asarray(single.basic_counts))
        light = estimator.estimate(counts, views=worth if estimator.mode == "scene" else 1)
        return single if light.spectrum is None else light

    spells = []
    for run, members in _shots_by_run(views.runs(), shots_views):
        sensed = [estimate(run, index) for index in (members if run.drifting else members[:1])]
        pictured = [(lights[int(nearest[index])], shots[index]) for index in members]
        joined = _with_pictures(sensed, pictured)
        spells.append(joined if run.drifting else joined * len(members))
    return spells


def _distinct_views(
    times_s: Floats, logs: Floats, covariances: Covariances
) -> tuple[Views, NDArray[np.intp]]:
    """Readings of one view averaged, as its error repeats; and the row at which each view starts."""
    noise = light_change.noise_covariance(np.ones(logs.shape[1]))[CHANNELS, CHANNELS]
    if len(logs) > 10:
        # Dim readings are noisier. Motion leaves the calmest quarter of the second differences alone,
        # and for normal noise that quartile is 0.78 standard deviations.
        noise += np.diag(np.quantile(np.abs(np.diff(logs, 2, axis=0)), 0.25, axis=0) / 0.78) ** 2
    whitened = logs @ np.linalg.cholesky(np.linalg.inv(2 * logs.shape[1] * noise))
    starts = _view_starts(whitened, _SAME_VIEW_NOISES)
    sizes = np.diff(starts, append=len(logs))
    evidence = np.add.reduceat(logs, starts) / sizes[:, None]
    weights = _independence(evidence, np.sqrt(covariances.view.trace()))
    return Views(np.add.reduceat(times_s, starts) / sizes, evidence, weights, covariances, noise), starts


def _view_starts(whitened: Floats, least_distance2: float) -> NDArray[np.intp]:
    """The rows that lie further than this from the start before them, or further if they are too many."""
    starts = [0]
    for row in range(1, len(whitened)):
        step = whitened[row] - whitened[starts[-1]]
        if step @ step > least_distance2:
            starts.append(row)
        if len(starts) > _MOST_VIEWS:
            return _view_starts(whitened, 3 * least_distance2)
    return np.array(starts)


def _with_pictures(sensed: list[Light], pictured: list[tuple[Light, Shot]]) -> list[Light]:
    """The sensor's light, or each shot's, moved by how far the pairs of reading and picture lie from it."""
    bases, pairs, shots = [], [], []
    for light, (single, shot) in zip(cycle(sensed), pictured):
        pair = (
            single if shot.raw_rgb is None or shot.camera is None else with_picture(single, *_picture(shot))
        )
        if pair is not single and pair.status == Status.OK:
            bases.append(chroma_of(light))
            pairs.append(pair)
            shots.append(shot)
    if not pairs:
        return sensed
    weights, usual_deg = _picture_weights(shots, pairs)
    bound_deg = usual_deg * light_change.bound_share(weights.sum() ** -0.5, pairs[0].mode)
    chromas = [
        light_change.picture_evidence(pair, *_picture(shot), weights.sum())
        for pair, shot in zip(pairs, shots, strict=True)
    ]
    offset = np.average(np.subtract(chromas, bases), axis=0, weights=weights)
    joined = []
    for light in sensed:
        # Both rest on the same unit, so their weighted mean is credited with no more than the better one.
        sensed_deg = light.uncertainty_deg or 0.0
        share = sensed_deg**2 / (sensed_deg**2 + bound_deg**2)
        joined.append(with_chroma(light, chroma_of(light) + share * offset, min(sensed_deg, bound_deg)))
    return joined


def _from_pictures(shots: list[Shot]) -> list[list[Light]]:
    """The shots' lights, spell by spell. A picture that tells nothing, far from any other, has no numbers."""
    singles = [from_picture(*_picture(shot)) for shot in shots]
    telling = [shot for shot, light in zip(shots, singles, strict=True) if light.spectrum is not None]
    told = [light for light in singles if light.spectrum is not None]
    if not told:
        return [[light] for light in singles]
    times_s, chromas = np.array([shot.time_s for shot in telling]), np.array(list(map(chroma_of, told)))
    weights, usual_deg = _picture_weights(telling, told)
    noise = light_change.noise_covariance(np.ones(0))[CHROMA, CHROMA]
    views, nearest = Views(times_s, chromas, weights, Covariances.of(None), noise), _nearest(times_s, shots)
    # Two numbers a picture are thin evidence of a change, so pictures that rule each other out force one.
    bounds_deg = np.array([light.uncertainty_deg for light in told])
    apart_deg = angle_deg(rgb_of(chromas[1:]), rgb_of(chromas[:-1]))
    cuts = apart_deg > light_change.RULED_OUT_BOUNDS * np.hypot(bounds_deg[1:], bounds_deg[:-1])

    def estimate(run: Run, index: int) -> Light:
        chroma, worth = views.light_at(run, nearest[index])
        bound_deg = usual_deg * light_change.bound_share(worth**-0.5, "picture")
        return with_chroma(told[nearest[index]], chroma, bound_deg)

    spells = []
    is_far = np.abs(times_s[nearest] - [shot.time_s for shot in shots]) > _BORROWING_S
    for run, members in _shots_by_run(views.runs(1 + np.flatnonzero(cuts)), nearest):
        found = [estimate(run, index) for index in (members if run.drifting else members[:1])]
        spells.append(
            [singles[index] if is_far[index] else light for light, index in zip(cycle(found), members)]
        )
    return spells


def _picture(shot: Shot) -> tuple[ArrayLike, Camera]:
    if shot.raw_rgb is None or shot.camera is None:
        raise InputError("without readings, every shot needs its picture and its camera")
    return shot.raw_rgb, shot.camera


def _picture_weights(shots: list[Shot], lights: list[Light]) -> tuple[Floats, float]:
    """What each picture's light is worth, in independent pictures of the usual bound; and that bound."""
    means = np.array([thumbnail(_picture(shot)[0]).mean((0, 1)) for shot in shots])
    bounds_deg = np.array([light.uncertainty_deg for light in lights])
    usual_deg = float(np.median(bounds_deg))
    return _independence(log_chroma(means), _UNLIKE_PICTURES_CHROMA) * (
        usual_deg / bounds_deg
    ) ** 2, usual_deg


def _independence(evidence: Floats, unlike: float) -> Floats:
    """How much of an independent view each row is, by its distance from its neighbours."""
    steps = np.linalg.norm(np.diff(evidence, axis=0), axis=1) / unlike
    either_side = np.pad(steps.clip(1e-3, 1), 1, constant_values=1)
    return (either_side[1:] + either_side[:-1]) / 2


def _nearest(times_s: Floats, shots: list[Shot]) -> NDArray[np.intp]:
    return np.searchsorted((times_s[1:] + times_s[:-1]) / 2, [shot.time_s for shot in shots])


def _shots_by_run(runs: list[Run], shots_views: NDArray[np.intp]) -> list[tuple[Run, range]]:
    """The runs that have shots, each with its shots' indices."""
    spans = [(run, range(*np.searchsorted(shots_views, [run.start, run.stop]))) for run in runs]
    return [(run, members) for run, members in spans if members]
