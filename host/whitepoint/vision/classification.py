"""From thresholds to a type and a severity."""

import numpy as np

from whitepoint.vision.colours import STANDARD_POINTS, axis_deg, axis_difference_deg, unit, xy_to_rgb
from whitepoint.vision.eye import Eye, confusion_directions

NOT_A_DIAGNOSIS = "This is not a diagnosis. An optometrist can test colour vision properly."
KINDS = ("normal", "protan", "deutan", "tritan", "other")
_NORMAL, _PROTAN, _DEUTAN, _TRITAN, _OTHER = range(len(KINDS))
LONGEST_THRESHOLD = 0.3  # in xy; no display shows a longer step
# Red-green over blue-yellow threshold. Sizes alone depend on the display and on how cautious a person is.
NORMAL_BALANCE, TRITAN_BELOW, RED_GREEN_ABOVE = 0.6, 0.28, 1.3
_NEVER_NORMAL = 2.2  # a balance that marks a weakness however small the thresholds
_LONGEST_NORMAL_RATIO = 5.5  # of the axes; about twice that of MacAdam's typical ellipse
_FARTHEST_MISS_DEG = 20  # lines farther than this from every standard kind get no type
_SURELY_NORMAL_RED_GREEN, _SURELY_NORMAL_TRITAN = 0.006, 0.012  # inside the Cambridge Colour Test's limits

_GRID = np.stack(np.meshgrid(np.linspace(0.2, 0.6, 9), np.linspace(0.15, 0.55, 9)), -1).reshape(-1, 2)
SRGB_GRID = _GRID[(xy_to_rgb(_GRID) >= 0).all(-1)]


def line_error_deg(lines: np.ndarray, point_xy: np.ndarray, where: np.ndarray = SRGB_GRID) -> np.ndarray:
    """The mean angle between the confusion lines (φ, κ) and the lines through a point."""
    angles_deg = axis_deg(confusion_directions(lines, where))
    return np.abs(axis_difference_deg(angles_deg, axis_deg(point_xy - where))).mean(-1)


def classify(eye: Eye) -> tuple[np.ndarray, np.ndarray]:
    """The index into KINDS and the loss, of one eye or of each draw."""
    return classify_metrics(eye.sites, eye.metrics(eye.sites), eye.parameters)


def classify_metrics(
    sites: np.ndarray, metrics: np.ndarray, lines: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For metrics (..., sites, 2, 2) and lines (..., 2): the index into KINDS, and the loss.

    The loss is how many times larger the thresholds on the weak axis are than the strong axis would suggest.
    """

    def typical(sizes: np.ndarray) -> np.ndarray:
        return np.exp(-0.5 * np.log(np.maximum(sizes, LONGEST_THRESHOLD**-2)).mean(-1))

    def along(directions: np.ndarray) -> np.ndarray:
        return typical(np.einsum("...i,...ij,...j->...", directions, metrics, directions))

    protan, deutan, tritan = (along(unit(point - sites)) for point in STANDARD_POINTS.values())
    red_green = np.maximum(protan, deutan)
    major, minor = map(typical, np.moveaxis(np.linalg.eigvalsh(metrics), -1, 0))
    long = major / minor > _LONGEST_NORMAL_RATIO
    balance = red_green / tritan
    misses = np.array([line_error_deg(lines, point, sites) for point in STANDARD_POINTS.values()])
    weak_red_green = balance > np.where(red_green > _SURELY_NORMAL_RED_GREEN, RED_GREEN_ABOVE, _NEVER_NORMAL)
    weak_tritan = (balance < TRITAN_BELOW) & (tritan > _SURELY_NORMAL_TRITAN)
    # Only a long ellipse says reliably where it points.
    kinds = np.select(
        [long & (misses.min(0) > _FARTHEST_MISS_DEG), long, weak_red_green, weak_tritan],
        [_OTHER, _PROTAN + misses.argmin(0), _PROTAN + misses[:2].argmin(0), _TRITAN],
        default=_NORMAL,
    )
    worst = along(confusion_directions(lines, sites))
    red_green_loss = np.maximum(worst, red_green) / tritan / NORMAL_BALANCE
    tritan_loss = np.maximum(worst, tritan) / red_green * NORMAL_BALANCE
    losses = np.select(
        [kinds == _TRITAN, np.isin(kinds, (_PROTAN, _DEUTAN))], [tritan_loss, red_green_loss], 1.0
    )
    return kinds, np.maximum(losses, 1)


def describe_loss(loss: float) -> str:
    return "mild" if loss < 4 else "moderate" if loss < 10 else "strong"
