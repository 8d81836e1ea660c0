"""Where the training readings lie, so that a reading from elsewhere can be told."""

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture

from whitepoint.arrays import Floats

_COMPONENTS = 20
_STRANGEST_SHARE = 0.001


@dataclass(frozen=True)
class Familiarity:
    """A Gaussian mixture. Novelty, the least |ratios · matrix + offset|² + floor, is 1 at the limit."""

    matrix: Floats  # (ratios, components × ratios)
    offset: Floats
    floor: Floats  # (components,)

    @classmethod
    def fit(cls, ratios: Floats, seed: int) -> "Familiarity":
        mixture = GaussianMixture(_COMPONENTS, reg_covar=1e-3, max_iter=15, random_state=seed)
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(ratios.astype(float))
        roots = mixture.precisions_cholesky_
        matrix, offset = np.hstack(roots), -np.einsum("kr,krs->ks", mixture.means_, roots).ravel()
        floor = -2 * (np.linalg.slogdet(roots)[1] + np.log(mixture.weights_))
        floor -= floor.min()
        # Twice the negative log density under the likeliest component.
        costs = (((ratios @ matrix + offset) ** 2).reshape(len(ratios), _COMPONENTS, -1).sum(2) + floor).min(
            1
        )
        limit = np.quantile(costs, 1 - _STRANGEST_SHARE)
        return cls(matrix / limit**0.5, offset / limit**0.5, floor / limit)
