"""From thresholds to a type and a severity."""

import numpy as np

from whitepoint.vision.colours import STANDARD_POINTS, axis_deg, axis_difference_deg, unit, xy_to_rgb
from whitepoint.vision.eye import Eye, confusion_directions

NOT_A_DIAGNOSIS = "This is not a diagnosis. An optometrist can test colour vision properly."
KINDS = ("normal", "protan", "deutan", "tritan", "other")
LONGEST_THRESHOLD = 0.3  # in xy; no display shows a longer step
# Red-green over blue-yellow threshold. Sizes alone depend on the display and on how cautious a person is.
NORMAL_BALANCE, TRITAN_BELOW, RED_GREEN_ABOVE = 0.6, 0.28, 1.3
_LONGEST_NORMAL_RATIO = 5.5
_SURELY_NORMAL_RED_GREEN, _SURELY_NORMAL_TRITAN = 0.006, 0.012  # inside the Cambridge Colour Test's limits

_GRID = np.stack(np.meshgrid(np.linspace(0.2, 0.6, 9), np.linspace(0.15, 0.55, 9)), -1).reshape(-1, 2)
SRGB_GRID = _GRID[(xy_to_rgb(_GRID) >= 0).all(-1)]


def line_error_deg(lines: np.ndarray, point_xy: np.ndarray, where: np.ndarray = SRGB_GRID) -> np.ndarray:
    """The mean angle between the confusion lines (φ, κ) and the lines through a point."""
    angles_deg = axis_deg(confusion_directions(lines, where))
    return np.abs(axis_difference_deg(angles_deg, axis_deg(point_xy - where))).mean(-1)


def classify(eye: Eye) -> tuple[np.ndarray, np.ndarray]:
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
    misses = [line_error_deg(lines, point, sites) for point in STANDARD_POINTS.values()]
    weak_red_green = (balance > RED_GREEN_ABOVE) & (long | (red_green > _SURELY_NORMAL_RED_GREEN))
    weak_tritan = (balance < TRITAN_BELOW) & (long | (tritan > _SURELY_NORMAL_TRITAN))
    kinds = np.select(
        [weak_red_green, weak_tritan, long],
        [np.where(misses[0] < misses[1], 1, 2), 3, np.where(misses[2] < 15, 3, 4)],
        default=0,
    )
    worst = along(confusion_directions(lines, sites))
    red_green_loss = np.maximum(worst, red_green) / tritan / NORMAL_BALANCE
    tritan_loss = np.maximum(worst, tritan) / red_green * NORMAL_BALANCE
    losses = np.select([kinds == 3, (kinds == 1) | (kinds == 2)], [tritan_loss, red_green_loss], 1.0)
    return kinds, np.maximum(losses, 1)


def describe_loss(loss: float) -> str:
    return "mild" if loss < 4 else "moderate" if loss < 10 else "strong"
