"""Split a whole sequence of views into runs under one light, steady or drifting.

Neighbouring runs are merged, likeliest first, while one light explains them better than two (bottom-up
segmentation by Bayes factor). Runs that lie on one ramp are then joined as a drift, which is followed by
local linear regression. Trends run along the order of the views, not the clock, so a fade may pause.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.estimation.light_change import Covariances, log_densities

# The chance of a new light between two views: in quick succession, and after a pause much longer than this.
_LEAST_HAZARD, _MOST_HAZARD, _PAUSE_S = 0.02, 0.4, 600.0
_CHANGES = (0.3, 1.0)  # a new light's distance, in standard deviations of all lamps or of daylights
_SHARED_VIEW = 0.1  # of the variance among views, this much is a place's own, and never averages out
_USUAL_VIEWS = 4  # the usual covariance of views counts as much as this many of a run's own
_LEAST_VIEWS_IN_A_DRIFT = 6
_SLOWEST_PAN_S = 30.0  # an even trend whose middle half takes longer than this is no pan, however small
_DRIFT_LOG_ODDS = -2.0  # the prior: about one run in eight drifts
_RAMP_MARGIN = 0.9  # a line explains 4/3 as much of a ramp as a step does, and 3/4 of a step
_BANDWIDTH = 0.2  # of the regression's Gaussian kernel, as a share of the drift's views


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

    def runs(self, cuts: ArrayLike = ()) -> list[Run]:
        """All the views, in order. `cuts` are views known to be under another light than the one before."""
        edges = self._merged_edges(cuts)
        on_ramp = [self._is_ramp(*edges[index : index + 3]) for index in range(len(edges) - 2)]
        kept = [index for index, joined in enumerate([False, *on_ramp, False]) if not joined]
        return [
            Run(edges[first], edges[last], last - first > 1 or self._drifts(slice(edges[first], edges[last])))
            for first, last in pairwise(kept)
        ]

    def light_at(self, run: Run, view: int) -> tuple[Floats, float]:
        """The evidence of an average view under this view's light, and its worth in independent views."""
        rows = slice(run.start, run.stop)
        weights, variety = self._weights[rows], 1.0
        shares = weights / weights.sum()
        if run.drifting:
            gaps = (np.arange(run.start, run.stop) - view) / (_BANDWIDTH * len(weights))
            design = np.column_stack([np.ones_like(gaps), gaps])
            weighted = design.T * weights * np.exp(-(gaps**2) / 2)
            shares = np.linalg.solve(weighted @ design, weighted)[0]
            variety = min(self._variety(rows), 1)  # on a tripod, the views differ only by the drift
        worth = 1 / (shares**2 / weights).sum()
        return shares @ self._evidence[rows], min(worth, 1 + variety * (worth - 1))

    def _merged_edges(self, cuts: ArrayLike) -> NDArray[np.intp]:
        """Where each run starts, and where the last stops."""
        edges = np.arange(len(self._evidence) + 1)
        while len(edges) > 2:
            runs = self._summaries(edges)
            pauses_s = self._times_s[edges[1:-1]] - self._times_s[edges[1:-1] - 1]
            hazards = _MOST_HAZARD + (_LEAST_HAZARD - _MOST_HAZARD) * np.exp(-pauses_s / _PAUSE_S)
            priors = np.log(1 / hazards - 1)
            odds = priors + self._agreement(runs, 1)
            if odds.max() <= 0 and len(odds) > 1:
                # One odd view, between two runs that agree, would otherwise cost two changes of light.
                odds[:-1] += (self._agreement(runs, 2) > 0) * priors[1:]
            odds[np.isin(edges[1:-1], cuts)] = -np.inf
            padded = np.pad(odds, 1, constant_values=-np.inf)
            merged = (odds > 0) & (odds >= padded[:-2]) & (odds > padded[2:])
            if not merged.any():
                break
            edges = np.delete(edges, 1 + np.flatnonzero(merged))
        return edges

    def _summaries(self, edges: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
        """Each run's weight, mean and scatter matrix."""
        weighted = self._weights[:, None] * self._evidence
        weights, sums = (np.add.reduceat(each, edges[:-1]) for each in (self._weights, weighted))
        squares = np.add.reduceat(weighted[:, :, None] * self._evidence[:, None], edges[:-1])
        means = sums / weights[:, None]
        return weights, means, squares - sums[:, :, None] * means[:, None]

    def _agreement(self, runs: tuple[Floats, Floats, Floats], lag: int) -> Floats:
        """Log Bayes factors between runs `lag` apart, whose own scatter refines the usual covariance."""
        weights, means, scatters = runs
        weights = np.maximum(weights, 1)[:, None, None]
        pooled = _USUAL_VIEWS * self._scatter + scatters[lag:] + scatters[:-lag]
        pooled /= _USUAL_VIEWS + weights[lag:] + weights[:-lag] - 2
        variances = 1 / weights[lag:] + 1 / weights[:-lag] + 2 * _SHARED_VIEW
        return self._log_bayes_factors(means[lag:] - means[:-lag], variances * pooled)

    def _log_bayes_factors(self, differences: Floats, same: Floats) -> Floats:
        """For one light against two, given differences whose covariance under one light is `same`."""

        def log_likelihoods(covariances: Floats) -> Floats:
            solved = np.linalg.solve(covariances, differences[..., None])[..., 0]
            return log_densities(np.vecdot(differences, solved), covariances)

        kinds = (self._covariances.lamp, self._covariances.daylight)
        changed = [log_likelihoods(same + size**2 * kind) for kind in kinds for size in _CHANGES]
        return log_likelihoods(same) - np.logaddexp.reduce(changed) + np.log(len(changed))

    def _is_ramp(self, start: int, middle: int, stop: int) -> bool:
        rows, order = slice(start, stop), np.arange(start, stop)
        by_line, by_step = self._explained(rows, order), self._explained(rows, order >= middle)
        return stop - start >= _LEAST_VIEWS_IN_A_DRIFT and by_line > _RAMP_MARGIN * by_step

    def _drifts(self, rows: slice) -> bool:
        """Whether the trend from the first view to the last is more than their variety explains."""
        times_s = self._times_s[rows]
        if len(times_s) < _LEAST_VIEWS_IN_A_DRIFT:
            return False
        shares, variance = self._slope(rows, np.linspace(0, 1, len(times_s)))
        variance = min(variance, 2) + 2 * _SHARED_VIEW  # no more than between two single views
        if np.ptp(np.quantile(times_s, [0.25, 0.75])) > _SLOWEST_PAN_S:
            variance *= self._variety(rows)
        trend = shares @ self._evidence[rows]
        return bool(self._log_bayes_factors(trend[None], variance * self._scatter[None])[0] < _DRIFT_LOG_ODDS)

    def _variety(self, rows: slice) -> float:
        """The views' variance about a line, over the usual. Two imaginary usual views steady it."""
        whitened, weights = self._whitened[rows], self._weights[rows]
        total = weights @ ((whitened - weights @ whitened / weights.sum()) ** 2).sum(1)
        left = (total - self._explained(rows, np.arange(len(weights)))) / weights.sum() / whitened.shape[1]
        return float(left + 2 / len(weights))

    def _slope(self, rows: slice, predictor: NDArray[Any]) -> tuple[Floats, float]:
        """What each row adds to the slope of a weighted least-squares line, and the slope's variance."""
        weights = self._weights[rows]
        centred = predictor - weights @ predictor / weights.sum()
        variance = 1 / (weights @ centred**2)
        return weights * centred * variance, variance

    def _explained(self, rows: slice, predictor: NDArray[Any]) -> float:
        """The sum of squares that such a line explains."""
        shares, variance = self._slope(rows, predictor)
        return float(((shares @ self._whitened[rows]) ** 2).sum() / variance)
