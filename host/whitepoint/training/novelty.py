"""Where the training readings lie, so that a reading from elsewhere can be told."""

from dataclasses import dataclass

import numpy as np
from sklearn.cluster import KMeans

from whitepoint.arrays import Floats

_CLUSTERS = 20
_STRANGEST_SHARE = 0.001


@dataclass(frozen=True)
class Familiarity:
    """Gaussian clusters. Novelty, the least |ratios · matrix + offset|² + floor, is 1 at the limit."""

    matrix: Floats  # (ratios, clusters × ratios)
    offset: Floats
    floor: Floats  # (clusters,)

    @classmethod
    def fit(cls, ratios: Floats, seed: int) -> "Familiarity":
        ratios = ratios.astype(float)
        labels = KMeans(_CLUSTERS, n_init=1, random_state=seed).fit_predict(ratios)
        for _ in range(8):
            clusters = cls._of_clusters(ratios, labels)
            labels = clusters._costs(ratios).argmin(1)
        costs = clusters._costs(ratios).min(1) - clusters.floor.min()
        limit = np.quantile(costs, 1 - _STRANGEST_SHARE)
        return cls(
            clusters.matrix / limit**0.5,
            clusters.offset / limit**0.5,
            (clusters.floor - clusters.floor.min()) / limit,
        )

    @classmethod
    def _of_clusters(cls, ratios: Floats, labels: np.ndarray) -> "Familiarity":
        groups = [
            ratios[labels == label]
            for label in np.unique(labels)
            if (labels == label).sum() > 3 * ratios.shape[1]
        ]
        ridge = 1e-3 * np.eye(ratios.shape[1])
        roots = [np.linalg.cholesky(np.linalg.inv(np.cov(group.T) + ridge)) for group in groups]
        offsets = [-group.mean(0) @ root for group, root in zip(groups, roots, strict=True)]
        floor = [
            -2 * np.log(np.diag(root).prod() * len(group)) for group, root in zip(groups, roots, strict=True)
        ]
        return cls(np.hstack(roots), np.hstack(offsets), np.array(floor))

    def _costs(self, ratios: Floats) -> Floats:
        """Twice the negative log density under each cluster."""
        return ((ratios @ self.matrix + self.offset) ** 2).reshape(len(ratios), len(self.floor), -1).sum(
            2
        ) + self.floor
