"""The published method's simulations, on people who follow its model exactly."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from whitepoint.progress import shown
from whitepoint.vision.colours import REFERENCES, STANDARD_POINTS, direction_at, slider_reach, unit
from whitepoint.vision.observers import EllipseObserver, gaussian_queries
from whitepoint.vision.ordinal import ITEMS_SHOWN, ordinal_metric
from whitepoint.vision.published import Estimate, cross_cones, estimate_ellipses, least_squares_ellipse

_POINT = STANDARD_POINTS["protan"]
_MINOR = 0.005
_LARGEST_EIGENVALUE = _MINOR**-2
_POINT_ERROR = "Copunctal-point error (xy)"
_ADJUSTMENTS = ("adjustment", "adjustment, relative loss")

Simulation = Callable[[float, np.random.Generator], float]


@dataclass(frozen=True)
class Experiment:
    name: str
    title: str
    setting: str
    settings: Sequence[float]
    measure: str
    series: dict[str, Simulation]
    expected_slope: float | None = None  # on log-log axes, where the theorems give one


@dataclass(frozen=True)
class ExperimentErrors:
    """What an experiment measured, for each of its series."""

    experiment: Experiment
    errors: dict[str, np.ndarray]  # (settings, trials), infinite where the method gave no answer

    def quantile(self, series: str, share: float) -> np.ndarray:
        return np.quantile(self.errors[series], share, axis=1, method="nearest")

    def slope(self, series: str) -> float:
        return float(np.polyfit(np.log(self.experiment.settings), np.log(self.quantile(series, 0.5)), 1)[0])


def run_study(trials: int, seed: int = 0) -> Iterator[ExperimentErrors]:
    for experiment in shown(experiments(), "experiments"):
        errors = {
            name: np.array(
                [
                    [trial(setting, np.random.default_rng([seed, index])) for index in range(trials)]
                    for setting in experiment.settings
                ]
            )
            for name, trial in experiment.series.items()
        }
        yield ExperimentErrors(experiment, errors)


def medians(results: list[ExperimentErrors]) -> dict[str, tuple]:
    """The columns experiment, series, setting and median_error."""
    rows = [
        (result.experiment.name, series, float(setting), median)
        for result in results
        for series in result.errors
        for setting, median in zip(result.experiment.settings, result.quantile(series, 0.5), strict=True)
    ]
    names = ("experiment", "series", "setting", "median_error")
    return dict(zip(names, zip(*rows, strict=True), strict=True))


def experiments() -> list[Experiment]:
    def cones(
        name: str, title: str, setting: str, values: list, trial: Simulation, slope: float | None
    ) -> Experiment:
        return Experiment(name, title, setting, values, _POINT_ERROR, {"published method": trial}, slope)

    def kinds_of_query(log_noise: float) -> Experiment:
        return Experiment(
            f"query kind, {log_noise:.0%} noise",
            f"Kinds of query, {log_noise:.0%} noise",
            "Queries",
            [10, 20, 40, 80, 160],
            "Relative error of the metric",
            {kind: partial(_metric_error, kind, log_noise) for kind in (*_ADJUSTMENTS, *ITEMS_SHOWN)},
        )

    taus, gaps = [0.002, 0.004, 0.008, 0.016, 0.032], [0.06, 0.12, 0.24, 0.48, 0.96]
    return [
        cones("tau", "A looser bound τ", "τ ÷ largest eigenvalue", taus, _by_tau, 1),
        cones("gap", "A wider eigenvalue gap", "Gap ÷ largest eigenvalue", gaps, _by_gap, -1),
        cones(
            "answers", "More answers", "Answers per reference, M", [100, 400, 1600, 6400], _by_answers, -0.5
        ),
        cones("references", "More references", "References, N", [2, 4, 8, 16], _by_references, None),
        kinds_of_query(0.01),
        kinds_of_query(0.1),
    ]


def _observer(references: np.ndarray, gap: float = 0.96) -> EllipseObserver:
    ones = np.ones(len(references))
    return EllipseObserver.aimed_at("protan", _POINT, references, _MINOR * ones, ones / np.sqrt(1 - gap))


def _point_error(estimates: list[Estimate]) -> float:
    point = cross_cones(estimates).point_xy
    return np.inf if point is None else float(np.linalg.norm(point - _POINT))


def _perturbed(observer: EllipseObserver, tau_share: float, rng: np.random.Generator) -> float:
    """The error when each metric is off by a random symmetric matrix whose norm is within τ."""
    tau, estimates = tau_share * _LARGEST_EIGENVALUE, []
    for ellipse in observer.ellipses:
        error = rng.standard_normal(3)[[[0, 1], [1, 2]]]
        error *= tau * rng.random() / np.linalg.norm(error, 2)
        estimates.append(Estimate(np.array(ellipse.centre_xy), ellipse.metric + error, tau))
    return _point_error(estimates)


def _by_tau(tau_share: float, rng: np.random.Generator) -> float:
    return _perturbed(_observer(REFERENCES), tau_share, rng)


def _by_gap(gap: float, rng: np.random.Generator) -> float:
    return _perturbed(_observer(REFERENCES, gap), 0.002, rng)


def _by_answers(count: float, rng: np.random.Generator) -> float:
    queries = gaussian_queries(int(count) * len(REFERENCES), rng)
    return _point_error(estimate_ellipses(_observer(REFERENCES).answer(*queries, rng, 0.02, bounded=False)))


def _by_references(count: float, rng: np.random.Generator) -> float:
    spokes = unit(rng.standard_normal((16, 2)))
    distances = np.sqrt(rng.random(16)) * slider_reach(REFERENCES[:1], spokes)
    return _perturbed(_observer((REFERENCES[0] + distances[:, None] * spokes)[: int(count)]), 0.008, rng)


def _metric_error(kind: str, log_noise: float, count: float, rng: np.random.Generator) -> float:
    """Orders say nothing of scale, so each metric is first scaled to a Frobenius norm of 1."""
    white = REFERENCES[:1]
    far_point = white[0] + direction_at(rng.uniform(0, np.pi))
    observer = EllipseObserver.aimed_at("", far_point, white, np.array([_MINOR]), np.array([3.0]))
    truth = observer.ellipses[0].metric
    if kind in _ADJUSTMENTS:
        answers = observer.answer(*gaussian_queries(int(count), rng, white), rng, log_noise, bounded=False)
        if kind != "adjustment":  # scaling each direction to its answer makes the loss (γ²aᵀΣa − 1)²
            steps = answers.directions * answers.gamma[:, None]
            answers = replace(answers, directions=steps, gamma=np.ones(len(answers)))
        estimate = least_squares_ellipse(answers).metric
    else:
        estimate = ordinal_metric(kind, truth, int(count), log_noise, rng)
    return float(np.linalg.norm(estimate / np.linalg.norm(estimate) - truth / np.linalg.norm(truth)))
