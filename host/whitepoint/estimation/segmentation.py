"""Split a whole sequence of views into runs under one light, steady or drifting.

Neighbouring runs are merged, likeliest first, while one light explains them better than two (bottom-up
segmentation by Bayes factor). Runs that lie on one ramp in time are then joined as a drift, which is followed
by local linear regression.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.light_change import Covariances, log_densities

# The chance of a new light between two views: in quick succession, and after a pause much longer than this.
_LEAST_HAZARD, _MOST_HAZARD, _PAUSE_S = 0.01, 0.4, 600.0
_CHANGES = (0.3, 1.0)  # a new light's distance, in standard deviations of all lamps or of daylights
_SHARED_VIEW = 0.1  # of the variance among views, this much is a place's own, and never averages out
_SHORTEST_DRIFT_S = 60.0  # a smaller trend over less time is taken for a slow pan
_DRIFT_LOG_ODDS = -2.0
_RAMP_MARGIN = 1.1  # a line explains 4/3 as much of a ramp as a step does, and at most as much of a step
_KERNEL_SPANS = 0.2  # the regression's bandwidth, as a share of the drift's length


@dataclass(frozen=True)
class Run:
    """Views `start` to `stop` (exclusive), under one light."""

    start: int
    stop: int
    drifting: bool


class Views:
    """Evidence (see `light_change`) of successive views, a row each, with no NaN.

    `weights` say how much of an independent view each is. `noise` is the covariance of a row's noise.
    """

    def __init__(
        self, times_s: Floats, evidence: Floats, weights: Floats, covariances: Covariances, noise: Floats
    ) -> None:
        self._times_s, self._evidence, self._weights = times_s, evidence, weights
        self._covariances, self._scatter = covariances, covariances.view + noise
        self._whitened = evidence @ np.linalg.cholesky(np.linalg.inv(self._scatter))

    def runs(self) -> list[Run]:
        """All the views, in order."""
        edges = self._merged_edges()
        on_ramp = [self._is_ramp(*edges[index : index + 3]) for index in range(len(edges) - 2)]
        kept = np.flatnonzero(np.logical_not([False, *on_ramp, False]))
        return [
            Run(edges[first], edges[last], last - first > 1 or self._drifts(slice(edges[first], edges[last])))
            for first, last in pairwise(kept)
        ]

    def light_at(self, run: Run, time_s: float) -> tuple[Floats, float]:
        """The evidence of an average view at that time, and how many independent views it is worth."""
        rows = slice(run.start, run.stop)
        weights, variety = self._weights[rows], 1.0
        shares = weights / weights.sum()
        if run.drifting:
            times_s = self._times_s[rows]
            gaps_s = times_s - np.clip(time_s, times_s[0], times_s[-1])
            bandwidth_s = max(_KERNEL_SPANS * np.ptp(times_s), np.sort(np.abs(gaps_s))[1])
            near = weights * np.exp(-((gaps_s / bandwidth_s) ** 2) / 2)
            design = np.column_stack([np.ones_like(gaps_s), gaps_s / bandwidth_s])
            shares = np.linalg.pinv(design.T * near @ design)[0] @ (design.T * near)
            variety = min(self._variety(rows), 1)  # on a tripod, the views differ only by the drift
        worth = 1 / (shares**2 / weights).sum()
        return shares @ self._evidence[rows], min(worth, 1 + variety * (worth - 1))

    def _merged_edges(self) -> NDArray[np.intp]:
        """Where each run starts, and where the last stops."""
        edges = np.arange(len(self._evidence) + 1)
        while len(edges) > 2:
            weights = np.add.reduceat(self._weights, edges[:-1])
            means = np.add.reduceat(self._weights[:, None] * self._evidence, edges[:-1]) / weights[:, None]
            variances = 1 / np.maximum(weights, 1) + _SHARED_VIEW
            pauses_s = self._times_s[edges[1:-1]] - self._times_s[edges[1:-1] - 1]
            hazards = _MOST_HAZARD + (_LEAST_HAZARD - _MOST_HAZARD) * np.exp(-pauses_s / _PAUSE_S)
            priors = np.log(1 / hazards - 1)
            odds = priors + self._log_bayes_factors(np.diff(means, axis=0), variances[1:] + variances[:-1])
            if odds.max() <= 0 and len(odds) > 1:
                # One odd view, between two runs that agree, would otherwise cost two changes of light.
                agree = self._log_bayes_factors(means[2:] - means[:-2], variances[2:] + variances[:-2]) > 0
                odds[:-1] += agree * priors[1:]
            padded = np.pad(odds, 1, constant_values=-np.inf)
            merged = (odds > 0) & (odds >= padded[:-2]) & (odds > padded[2:])
            if not merged.any():
                break
            edges = np.delete(edges, 1 + np.flatnonzero(merged))
        return edges

    def _log_bayes_factors(self, differences: Floats, variances: Floats) -> Floats:
        """For one light against two, given differences of means whose variance is so many single views'."""
        same = variances[:, None, None] * self._scatter

        def log_likelihoods(covariances: Floats) -> Floats:
            solved = np.linalg.solve(covariances, differences[..., None])[..., 0]
            return log_densities(np.vecdot(differences, solved), covariances)

        kinds = (self._covariances.lamp, self._covariances.daylight)
        changed = [log_likelihoods(same + size**2 * kind) for kind in kinds for size in _CHANGES]
        return log_likelihoods(same) - np.logaddexp.reduce(changed) + np.log(len(changed))

    def _is_ramp(self, start: int, middle: int, stop: int) -> bool:
        rows = slice(start, stop)
        step = (np.arange(start, stop) >= middle).astype(float)
        return self._explained(rows, self._times_s[rows]) > _RAMP_MARGIN * self._explained(rows, step)

    def _drifts(self, rows: slice) -> bool:
        times_s = self._times_s[rows]
        if np.ptp(times_s) < _SHORTEST_DRIFT_S:
            return False
        slope_shares = self._slope_shares(rows, (times_s - times_s[0]) / np.ptp(times_s))
        variance = self._variety(rows) * ((slope_shares**2 / self._weights[rows]).sum() + 2 * _SHARED_VIEW)
        trend = slope_shares @ self._evidence[rows]
        return bool(_DRIFT_LOG_ODDS > self._log_bayes_factors(trend[None], np.array([variance]))[0])

    def _variety(self, rows: slice) -> float:
        """The views' variance about a line in time, over the usual. Two imaginary usual views steady it."""
        whitened, weights = self._whitened[rows], self._weights[rows]
        total = weights @ ((whitened - weights @ whitened / weights.sum()) ** 2).sum(1)
        left = (total - self._explained(rows, self._times_s[rows])) / weights.sum() / whitened.shape[1]
        return float((2 + left * len(weights)) / max(len(weights), 2))

    def _slope_shares(self, rows: slice, predictor: Floats) -> Floats:
        """What each row adds to the slope of a weighted least-squares line."""
        weights = self._weights[rows]
        centred = predictor - weights @ predictor / weights.sum()
        return weights * centred / (weights @ centred**2 + 1e-12)

    def _explained(self, rows: slice, predictor: Floats) -> float:
        """The sum of squares that such a line explains."""
        shares = self._slope_shares(rows, predictor)
        return float(
            ((shares @ self._whitened[rows]) ** 2).sum() / ((shares**2 / self._weights[rows]).sum() + 1e-30)
        )
