"""Tell a change of light from a change of view, with a small classifier that travels with the model."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.shapes import bell

_BANDS = bell(np.linspace(410, 720, 9)[:, None], 40)[:, VISIBLE].T


def describe(basic_counts: Floats, spectrum: Floats, bound_deg: Floats) -> Floats:
    """What the classifier knows of each reading and its estimate, along the last axis."""
    shares = basic_counts.clip(0) / basic_counts.sum(-1, keepdims=True)
    return np.log(np.concatenate([shares + 1e-3, spectrum @ _BANDS + 1e-3, bound_deg[..., None]], -1))


def compare(new: Floats, remembered: Floats, previous: Floats) -> Floats:
    """The classifier's inputs, from descriptions of this reading, the fused ones and the one before."""
    return np.concatenate([new - remembered, new - previous, remembered[..., -_BANDS.shape[1] - 1 :]], -1)


def log_odds_of_change(tables: dict[str, Floats], inputs: Floats) -> float:
    hidden = (inputs @ tables["change_weights"] + tables["change_biases"]).clip(0)
    return float(hidden @ tables["change_votes"][:-1] + tables["change_votes"][-1])
