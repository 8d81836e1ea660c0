"""Fuse successive estimates: steady while the view moves, quick when the light changes."""

from dataclasses import dataclass, replace

import numpy as np

from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light, Status
from whitepoint.estimation.light_change import compare, describe, log_odds_of_change
from whitepoint.spectra.grid import Floats

# Readings whose channel shares differ by less than this in sum show the same view of the same light.
_SAME_VIEW = 0.012
_READINGS_IN_A_VIEW = 4
_MOST_VIEWS = 24
# Earlier views fade by this much with each reading, so a change too small to notice is followed in the end.
_FADE = 0.97
_ENOUGH_LOG_ODDS = 5.0
_MOST_DOUBTFUL_READINGS = 3
# The share of an estimate's variance that more views cannot remove: it comes from the lamp and the unit.
_SHARED_VARIANCE = 0.55


def view_weight(bound_deg: Floats) -> Floats:
    """A little steeper than inverse variance, since only part of the bound differs between views."""
    return bound_deg**-3


@dataclass
class _View:
    """One view counts once however long it is held, because its error repeats."""

    shares: Floats
    spectrum: Floats
    description: Floats
    readings: int = 1
    freshness: float = 1.0

    @property
    def bound_deg(self) -> float:
        return float(np.exp(self.description[-1]))

    def absorb(self, other: "_View") -> None:
        self.readings = min(self.readings + 1, _READINGS_IN_A_VIEW)
        self.spectrum = self.spectrum + (other.spectrum - self.spectrum) / self.readings
        self.description = self.description + (other.description - self.description) / self.readings
        self.freshness = 1.0


class Smoother:
    """Give `update` each estimate in turn. In incident mode it only averages noise, as there is no view."""

    def __init__(self, estimator: Estimator) -> None:
        self._tables = estimator.model.tables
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
        view = _View(counts / counts.sum(), light.spectrum, description)
        for earlier in self._views:
            earlier.freshness *= _FADE
        if self._views and np.abs(view.shares - self._views[-1].shares).sum() < _SAME_VIEW:
            self._views[-1].absorb(view)
        else:
            self._views = [*self._views, view] if self._has_views else [view]
        self._watch_for_change(view)
        return self._fused(light)

    def _watch_for_change(self, view: _View) -> None:
        settled = self._views[: self._settled_views]
        if self._has_views and 0 < len(settled) < len(self._views):
            remembered = _weights(settled) @ [earlier.description for earlier in settled]
            log_odds = log_odds_of_change(
                self._tables, compare(view.description, remembered, settled[-1].description)
            )
            self._log_odds += log_odds
            self._doubtful_readings += 1
            if self._log_odds > 0:
                if self._log_odds < _ENOUGH_LOG_ODDS and self._doubtful_readings < _MOST_DOUBTFUL_READINGS:
                    return
                del self._views[: len(settled)]
        del self._views[:-_MOST_VIEWS]
        self._settled_views, self._doubtful_readings, self._log_odds = len(self._views), 0, 0.0

    def _fused(self, latest: Light) -> Light:
        weights = _weights(self._views)
        spectrum = weights @ [view.spectrum for view in self._views]
        # Views that follow each other in a slow pan are much alike, so variety, not their number, narrows the bound.
        shares = np.array([view.shares for view in self._views])
        variety = min(1.0, float(weights @ np.abs(shares - weights @ shares).sum(1)) / 0.06)
        narrowing = 1 - (1 - _SHARED_VARIANCE) * variety * (1 - weights @ weights)
        bound_deg = float(weights @ [view.bound_deg for view in self._views] * narrowing**0.5)
        xyz = tuple((latest.origin.colorimetry.observer @ spectrum).tolist())
        return replace(latest, spectrum=spectrum, xyz=xyz, uncertainty_deg=bound_deg)


def _weights(views: list[_View]) -> Floats:
    weights = view_weight(np.array([view.bound_deg for view in views])) * [
        view.freshness + 1e-9 for view in views
    ]
    return weights / weights.sum()
