"""The mean reflectance of a view: a mix of materials."""

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.estimation.estimator import MOST_VIEWS
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.shapes import edge
from whitepoint.spectra.surfaces import reflectance_sets
from whitepoint.training import materials
from whitepoint.training.draws import Draws, share_of

_SURFACES_IN_VIEW = 6
RULED_SHARE = 0.45
_HUE_BALANCE = 0.25  # 0 draws ruling hues as materials have them, and 1 draws all alike
_SEEN_RIPPLE, _UNSEEN_RIPPLE = 0.015, 0.14  # log deviations, within the visible range and beyond it


def generate_materials(count: int, rng: Generator, left_out: frozenset[str] = frozenset()) -> Floats:
    """About `count` reflectances. `left_out` names materials, and colour-science sets, to do without."""
    groups = [
        generate(Draws(rng, share_of(count, share)))
        for name, (share, generate) in materials.MATERIALS.items()
        if name not in left_out
    ]
    measured = np.vstack([samples for name, samples in reflectance_sets().items() if name not in left_out])
    groups.append(materials.varied(Draws(rng, share_of(count, materials.MEASURED_SHARE)), measured))
    surfaces = np.vstack(groups)
    return surfaces * Draws(rng, len(surfaces)).ripple(0.015, 70)


def ordinary_scenes(count: int, rng: Generator, surfaces: Floats) -> Floats:
    return _mix(rng, surfaces, rng.dirichlet(np.full(_SURFACES_IN_VIEW, 0.8), count))


def ruled_scenes(count: int, rng: Generator, surfaces: Floats) -> Floats:
    """Views in which one coloured surface fills half the frame or more."""
    # A grey wall that fills the frame is an easy scene, so the ruling surface is drawn by its colourfulness,
    # and more often if its hue is rare: people paint walls blue, though few things around them are.
    rgb = np.log(surfaces[:, VISIBLE] @ default_sensitivities().T / default_sensitivities().sum(1))
    hues = np.digitize(
        np.arctan2(rgb[:, 0] - rgb[:, 1], rgb[:, 2] - rgb[:, 1]), np.linspace(-np.pi, np.pi, 13)
    )
    appeal = cast_deg(surfaces).clip(0.5, 12) ** 2
    appeal /= np.bincount(hues, appeal)[hues] ** _HUE_BALANCE
    ruler = surfaces[rng.choice(len(surfaces), count, p=appeal / appeal.sum())]
    share = rng.uniform(0.45, 0.97, (count, 1))
    return share * ruler + (1 - share) * ordinary_scenes(count, rng, surfaces)


def generate_scenes(count: int, rng: Generator, surfaces: Floats) -> Floats:
    ruled = round(count * RULED_SHARE)
    scenes = np.vstack([ordinary_scenes(count - ruled, rng, surfaces), ruled_scenes(ruled, rng, surfaces)])
    # Real materials keep no rule as well as generated ones do, least of all where nobody sees their colour.
    draw = Draws(rng, count)
    unseen = draw.ripple(_UNSEEN_RIPPLE, 120) ** (1 - edge(410, 10) + edge(720, 20))
    return scenes * unseen * draw.ripple(_SEEN_RIPPLE, 110)


def panned_scenes(count: int, rng: Generator, scenes: Floats) -> tuple[Floats, Floats]:
    """Means of several views, as `Smoother` forms them, and the effective number of views in each."""
    weights = rng.gamma(10 ** rng.uniform(-0.7, 0.8, (count, 1)), size=(count, MOST_VIEWS)) + 1e-9
    weights /= weights.sum(1, keepdims=True)
    views = 1 / (weights**2).sum(1)
    # A last, uncounted share stands for what the views from one place have in common.
    common = rng.uniform(0, 0.25, (count, 1))
    levelled = scenes / scenes[:, VISIBLE].mean(1, keepdims=True)
    return _mix(rng, levelled, np.hstack([weights * (1 - common), common])).astype(np.float32), views


def cast_deg(reflectances: Floats) -> Floats:
    """How far each turns the default camera's white under equal-energy light."""
    camera = default_sensitivities()
    return angle_deg(reflectances[:, VISIBLE] @ camera.T, camera.sum(1))


def _mix(rng: Generator, surfaces: Floats, weights: Floats) -> Floats:
    mixed = np.zeros((len(weights), surfaces.shape[1]))
    for weight in weights.T:
        mixed += weight[:, None] * surfaces[rng.integers(len(surfaces), size=len(weights))]
    return mixed
