"""The paper's three regressors from readings to white points (section 3.3), and their grid search."""

import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import config_context
from sklearn.ensemble import RandomForestRegressor
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import KFold, ParameterGrid
from sklearn.neural_network import MLPRegressor

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.grid import angle_deg

FOLDS = 3
MIN_SCENES = 12
_MOST_IN_SEARCH = 1200  # settings are chosen on this many scenes at most, then fitted to all
_MLP_SCHEDULE = ((1.0, 14), (0.4, 10), (0.12, 10), (0.03, 6))  # (share of the learning rate, epochs)

Settings = Mapping[str, Any]
Rows = NDArray[np.intp]


def _kernel_ridge(inputs: Floats, targets: Floats, kernel: str, gamma: float, alpha: float) -> Any:
    return KernelRidge(kernel=kernel, gamma=gamma / inputs.shape[1], alpha=alpha).fit(inputs, targets)


def _forest(inputs: Floats, targets: Floats, **settings: Any) -> Any:
    return RandomForestRegressor(100, n_jobs=-1, random_state=0, **settings).fit(inputs, targets)


def _mlp(inputs: Floats, targets: Floats, learning_rate: float) -> Any:
    network = MLPRegressor(
        hidden_layer_sizes=(512, 1024, 512),
        batch_size=min(64, len(inputs)),
        warm_start=True,
        n_iter_no_change=100,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for share, epochs in _MLP_SCHEDULE:
            network.set_params(learning_rate_init=share * learning_rate, max_iter=epochs)
            network.fit(inputs.astype(np.float32), targets.astype(np.float32))
    return network


@dataclass(frozen=True)
class Method:
    fit: Callable[..., Any]
    grid: Mapping[str, Sequence[Any]]
    search_folds: int  # how many of the three inner folds score each candidate


METHODS = {
    "kernel-ridge": Method(
        _kernel_ridge,
        {"kernel": ("rbf", "laplacian"), "gamma": (0.1, 0.4, 1.6), "alpha": (0.001, 0.02, 0.3)},
        3,
    ),
    "random-forest": Method(_forest, {"max_features": (0.33, 0.66), "min_samples_leaf": (1, 4)}, 1),
    "mlp": Method(_mlp, {"learning_rate": (3e-4, 1e-3)}, 1),
}


def features(readings: Floats) -> Floats:
    """A spectrum's shape without its level: each channel's log ratio to all, and to its neighbour.

    The first bears noise better, and the second shows a lamp's fine structure.
    """
    logs = np.log(readings + 0.003 * readings.mean(1, keepdims=True))
    return np.hstack([logs - logs.mean(1, keepdims=True), np.diff(logs)])


class Regressor:
    """One method, fitted to readings and their white points. Without `settings`, a grid search finds them."""

    def __init__(
        self, method: str, readings: Floats, white_points: Floats, settings: Settings | None = None
    ) -> None:
        self.settings = settings or best_settings(method, readings, white_points)
        inputs = features(readings)
        targets = white_points / np.linalg.norm(white_points, axis=1, keepdims=True)
        self._input_mean, self._input_scale = inputs.mean(0), inputs.std(0) + 1e-6
        # One scale for all three, so that squared error stays squared angle.
        self._target_mean, self._target_scale = targets.mean(0), targets.std(0).mean() + 1e-6
        with config_context(assume_finite=True):
            self._model = METHODS[method].fit(
                self._standard(readings), (targets - self._target_mean) / self._target_scale, **self.settings
            )

    def white_points(self, readings: Floats) -> Floats:
        return self._model.predict(self._standard(readings)) * self._target_scale + self._target_mean

    def errors_deg(self, readings: Floats, white_points: Floats) -> Floats:
        return angle_deg(self.white_points(readings), white_points)

    def _standard(self, readings: Floats) -> Floats:
        return (features(readings) - self._input_mean) / self._input_scale


def best_settings(method: str, readings: Floats, white_points: Floats) -> Settings:
    """The grid's lowest mean error, on folds of these scenes alone."""
    used = np.random.default_rng(0).permutation(len(readings))[:_MOST_IN_SEARCH]
    readings, white_points = readings[used], white_points[used]
    splits = list(KFold(FOLDS).split(used))[: METHODS[method].search_folds]

    def error_deg(settings: Settings) -> float:
        return sum(
            Regressor(method, readings[train], white_points[train], settings)
            .errors_deg(readings[test], white_points[test])
            .sum()
            for train, test in splits
        )

    return min(ParameterGrid(METHODS[method].grid), key=error_deg)


def folds(count: int, seed: int = 0) -> list[tuple[Rows, Rows]]:
    """The training and test rows of each of three random folds."""
    check_enough(count)
    return list(KFold(FOLDS, shuffle=True, random_state=seed).split(np.arange(count)))


def check_enough(count: int) -> None:
    if count < MIN_SCENES:
        raise InputError(f"{count} photos are too few to learn from; a study needs {MIN_SCENES} or more")


def cross_validated_errors_deg(
    method: str, readings: Floats, white_points: Floats, splits: Iterable[tuple[Rows, Rows]]
) -> Floats:
    """Each scene's error under a regressor that saw it neither in its search nor in its fit."""
    errors = np.empty(len(readings))
    for train, test in splits:
        regressor = Regressor(method, readings[train], white_points[train])
        errors[test] = regressor.errors_deg(readings[test], white_points[test])
    return errors
