"""Fuse successive estimates: steady while the view moves, quick when the light changes.

Many views of a room average to something nearer grey than any one of them, so their mean reading is
estimated afresh. That beats averaging the estimates, which all lean towards the usual light.
"""

from dataclasses import dataclass, replace

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light, Status
from whitepoint.estimation.light_change import compare, describe, log_odds_of_change

# Readings whose channel shares differ by less than this in sum show the same view of the same light ...
_SAME_VIEW = 0.012
# ... and unrelated views usually lie this far from their mean.
_USUAL_VARIETY = 0.07
_READINGS_IN_A_VIEW = 4
_READINGS_AT_REST = 3
_REMEMBERED_VIEWS = 48
# Earlier views fade by this much with each reading, so a change too small to notice is followed in the end.
_FADE = 0.98
# A step that ends a rest is likelier a lamp than one in the midst of a pan.
_LOG_ODDS_AT_REST, _LOG_ODDS_MOVING = 0.5, -2.5
_ENOUGH_LOG_ODDS = 5.0
_MOST_DOUBTFUL_READINGS = 3


@dataclass
class _View:
    """One view counts once however long it is held, because its error repeats."""

    shares: Floats
    description: Floats
    readings: int = 1
    freshness: float = 1.0

    def absorb(self, other: "_View") -> None:
        self.readings = min(self.readings + 1, _READINGS_IN_A_VIEW)
        self.shares = self.shares + (other.shares - self.shares) / self.readings
        self.description = self.description + (other.description - self.description) / self.readings
        self.freshness = 1.0


class Smoother:
    """Give `update` each estimate in turn. In incident mode it only averages noise, as there is no view."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator
        self._has_views = estimator.mode == "scene"
        self._gains = 1.0 if estimator.calibration is None else estimator.calibration.gains
        self.reset()

    def reset(self) -> None:
        self._views: list[_View] = []
        self._settled_views = 0  # the rest may be of another light
        self._doubtful_readings = 0
        self._log_odds = 0.0

    def update(self, light: Light) -> Light:
        """The fused estimate. One whose status is not ok passes through, and is not remembered."""
        if light.status != Status.OK or light.basic_counts is None or light.spectrum is None:
            return light
        counts = light.basic_counts / self._gains
        description = describe(counts, light.spectrum, np.array(light.uncertainty_deg))
        view = _View(counts / counts.sum(), description)
        for earlier in self._views:
            earlier.freshness *= _FADE
        if self._views and np.abs(view.shares - self._views[-1].shares).sum() < _SAME_VIEW:
            self._views[-1].absorb(view)
        else:
            self._views = [*self._views, view] if self._has_views else [view]
        self._watch_for_change(view)
        return self._fused(light, counts.sum())

    def _watch_for_change(self, view: _View) -> None:
        settled = self._views[: self._settled_views]
        if self._has_views and 0 < len(settled) < len(self._views):
            remembered = _weights(settled) @ [earlier.description for earlier in settled]
            log_odds = log_odds_of_change(
                self._estimator.model.tables, compare(view.description, remembered, settled[-1].description)
            )
            at_rest = settled[-1].readings >= _READINGS_AT_REST
            self._log_odds += log_odds + (_LOG_ODDS_AT_REST if at_rest else _LOG_ODDS_MOVING)
            self._doubtful_readings += 1
            if self._log_odds > 0:
                if self._log_odds < _ENOUGH_LOG_ODDS and self._doubtful_readings < _MOST_DOUBTFUL_READINGS:
                    return
                del self._views[: len(settled)]
        del self._views[:-_REMEMBERED_VIEWS]
        self._settled_views, self._doubtful_readings, self._log_odds = len(self._views), 0, 0.0

    def _fused(self, latest: Light, total: float) -> Light:
        weights, shares = _weights(self._views), np.array([view.shares for view in self._views])
        mean = weights @ shares
        # Views that follow each other in a slow pan are much alike, so variety counts as well as number.
        variety = float(weights @ np.abs(shares - mean).sum(1)) / _USUAL_VARIETY
        views = 1 / max(float(weights @ weights), 1 - variety**2)
        exposure = getattr(latest.reading, "exposure", None)
        fused = self._estimator.estimate(mean * total * self._gains, exposure=exposure, views=views)
        if fused.status != Status.OK:
            return latest
        return replace(latest, spectrum=fused.spectrum, uncertainty_deg=fused.uncertainty_deg)


def _weights(views: list[_View]) -> Floats:
    weights = np.array([view.freshness + 1e-9 for view in views])
    return weights / weights.sum()
