"""What the picture network is trained to do."""

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.pictures.chroma import rgb_of
from whitepoint.estimation.pictures.model import answer_of, reach_deg

COVERAGE = 0.9
_BOUND_WEIGHT, _MISMATCH_WEIGHT = 0.3, 0.5
_SMOOTHING_DEG = 0.05  # rounds the angle's point at zero


def angles_deg(miss: Floats, true_chroma: Floats) -> tuple[Floats, Floats]:
    """The angle by which a small miss in log chroma turns a white, and its gradient."""
    squares = rgb_of(true_chroma) ** 2
    shares = (squares / squares.sum(1, keepdims=True))[:, ::2]
    pull = shares * (miss - np.vecdot(shares, miss)[:, None]) * np.degrees(1) ** 2
    angle = np.sqrt(np.vecdot(pull, miss) + _SMOOTHING_DEG**2)
    return angle, pull / angle[:, None]


def loss(
    outputs: Floats, wanted: Floats, true_chroma: Floats, bounds_deg: Floats, mismatched: NDArray[np.bool_]
) -> tuple[float, Floats]:
    """The mean loss and its gradient: angular error, pinball loss on the bound, cross-entropy on mismatch."""
    answer, reach = answer_of(outputs, bounds_deg), reach_deg(bounds_deg)
    angle, slope = angles_deg(answer.correction - wanted, true_chroma)
    excess = np.log(angle / answer.bound_deg)
    pinball = _BOUND_WEIGHT * ~mismatched * (COVERAGE - (excess < 0))
    # Without this weight, good sensors' small errors would count for nothing.
    weight = ~mismatched / np.sqrt(reach)
    odds = answer.mismatch_log_odds
    losses = (
        weight * angle + pinball * excess + _MISMATCH_WEIGHT * (np.logaddexp(0, odds) - mismatched * odds)
    )
    gradient = np.column_stack(
        [
            (weight * np.radians(reach))[:, None]
            * slope,  # the bound follows the error, and does not lead it
            -pinball,
            _MISMATCH_WEIGHT * (0.5 + 0.5 * np.tanh(odds / 2) - mismatched),
        ]
    )
    return float(losses.mean()), (gradient / len(outputs)).astype(outputs.dtype)
