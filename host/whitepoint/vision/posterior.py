"""One likelihood over all answers: log-normal noise, lower bounds at the slider's end, and lapses.

The prior is a mixture: eyes near each known kind, and eyes with any copunctal point at all. Each component
gets a Laplace approximation, weighted by its evidence. They are fitted side by side in one array, which is
what keeps a whole refit within milliseconds; a general optimiser takes longer over one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr, softmax

from whitepoint.vision.answers import Answers
from whitepoint.vision.colours import STANDARD_POINTS, slider_reach, unit
from whitepoint.vision.eye import ELONGATION, LOG_WIDTH, PER_SITE, SHARED, Eye, Steps, line_parameters

LAPSE_RATE = 0.05  # the share of answers that owe nothing to the picture
MOST_SITES = 32  # each adds three parameters, and more would slow the fit
_TYPICAL_LOG_WIDTH = np.log(0.004)  # the prior mean: a normal minor semi-axis in xy, on a screen
_SITE_SD = (0.25, 0.25, 0.6)  # prior SDs of each site's offsets in log width, log ratio and shear
_PRIOR_NOISE, _PRIOR_NOISE_ANSWERS = 0.25, 1.0  # a log SD, and the prior's weight in answers
# Queries crowd around the confusion line, where the curvature at the mode overstates what is known of it.
_LINE_WIDENING = 1.4
_STEP_LENGTHS = np.array([0, 0.1, 0.35, 1, 2])  # of the line search
_LOG_ROOT_2PI = 0.5 * np.log(2 * np.pi)
# Starting values of (φ, κ) for eyes with any copunctal point.
_LINE_GRID = np.stack(np.meshgrid(np.radians(np.arange(0, 180, 6)), [-4, -2.5, -1, 0, 1, 2.5, 4]), -1)


@dataclass(frozen=True)
class Posterior:
    sites: np.ndarray
    weights: np.ndarray  # (components,)
    modes: np.ndarray  # (components, p)
    covariances: np.ndarray  # (components, p, p)
    log_noises: np.ndarray  # (components,): the SD of log gamma
    log_evidence: float

    @property
    def eye(self) -> Eye:
        return Eye(self.sites, self.modes[self.weights.argmax()])

    @property
    def log_noise(self) -> float:
        return float(self.weights @ self.log_noises)

    def draw(self, count: int, rng: np.random.Generator) -> Eye:
        components = np.searchsorted(np.cumsum(self.weights), (np.arange(count) + 0.5) / count)
        spread = np.linalg.cholesky(self.covariances) @ rng.standard_normal((self.modes.shape[1], count))
        spread[:, :LOG_WIDTH] *= _LINE_WIDENING
        return Eye(self.sites, self.modes[components] + spread[components, :, np.arange(count)])


class Likelihood:
    """How probable the answers are, given their predicted logarithms (..., n) and the noise (..., 1)."""

    def __init__(self, answers: Answers) -> None:
        distances = answers.distances
        self.observed = np.log(distances)
        self.at_end = answers.at_end
        reach = slider_reach(answers.references, unit(answers.directions))
        self.slider_lengths = np.where(reach * 1.01 >= distances, reach, max(distances.max(), 0.3))
        # A lapse lands anywhere on the slider, whether that is linear or spans decades.
        anywhere = 0.5 * distances / self.slider_lengths + 0.5 / np.log(1e4)
        self.lapse = LAPSE_RATE * np.where(self.at_end, 0.1, 0.9 * anywhere)

    def without_lapses(self, predicted: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Standardised residuals, and each answer's log density if it is no lapse."""
        residuals = (self.observed - predicted) / noise
        log_density = -0.5 * residuals**2 - (np.log(noise) + _LOG_ROOT_2PI)
        log_density[..., self.at_end] = log_ndtr(-residuals[..., self.at_end])
        return residuals, log_density

    def log_total(self, predicted: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return np.log((1 - LAPSE_RATE) * np.exp(self.without_lapses(predicted, noise)[1]) + self.lapse).sum(
            -1
        )

    def scores(self, predicted: np.ndarray, noise: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Per answer, in units of the noise: the log likelihood's slope and curvature, and the residual."""
        residuals, log_density = self.without_lapses(predicted, noise)
        density = (1 - LAPSE_RATE) * np.exp(log_density)
        slope, curvature = residuals.copy(), np.ones_like(residuals)
        beyond = residuals[..., self.at_end]
        hazard = np.exp(-0.5 * beyond**2 - _LOG_ROOT_2PI - log_density[..., self.at_end])
        slope[..., self.at_end] = hazard
        curvature[..., self.at_end] = np.clip(hazard * (hazard - beyond), 0, 1)
        responsibility = density / (density + self.lapse)  # the probability that an answer is no lapse
        return responsibility * slope, responsibility * curvature, residuals


def fit_posterior(answers: Answers, sites: np.ndarray | None = None) -> Posterior:
    """`sites` are the colours (n, 2) in xy at which ellipses may differ; by default, the references."""
    sites = _choose_sites(answers.references) if sites is None else sites
    steps, likelihood = Steps(sites, answers.references, answers.directions), Likelihood(answers)
    shares, means, deviations = _prior(_best_lines(answers, sites), len(sites))
    precisions, rows = deviations**-2, np.arange(len(means))

    modes = means.copy()
    modes[:, LOG_WIDTH] += np.median(likelihood.observed - steps.log_thresholds(modes), axis=1)
    predicted = steps.log_thresholds(modes)
    noise = np.full((len(modes), 1), 0.8)  # starting wide keeps early misfits from being taken for lapses
    for _ in range(40):  # Gauss-Newton, trying several lengths of each step at once
        slope, curvature, _ = likelihood.scores(predicted, noise)
        jacobian = steps.jacobian(modes) / noise[..., None]
        information = jacobian.mT @ (curvature[..., None] * jacobian)
        covariances = np.linalg.inv(information + precisions[:, None] * np.eye(modes.shape[1]))
        gradient = np.einsum("kn,knp->kp", slope, jacobian) - precisions * (modes - means)
        trials = modes + _STEP_LENGTHS[:, None, None] * np.einsum("kpq,kq->kp", covariances, gradient)
        predictions = steps.log_thresholds(trials)
        log_priors = -0.5 * (precisions * (trials - means) ** 2).sum(-1)
        log_posteriors = likelihood.log_total(predictions, noise) + log_priors
        best = log_posteriors.argmax(0)
        modes, predicted, log_posterior = (
            trials[best, rows],
            predictions[best, rows],
            log_posteriors[best, rows],
        )
        previous_noise, noise = noise, _next_noise(likelihood, predicted, noise, covariances * information)
        # Converged when each component is still, or cannot come within 30 nats of the best in 20 such steps.
        moving = (log_posterior - log_posteriors[0] > 0.005) | (
            np.abs(np.log(noise / previous_noise))[:, 0] > 0.01
        )
        hopeless = log_posterior + 20 * (log_posterior - log_posteriors[0]) < log_posterior.max() - 30
        if not (moving & ~hopeless).any():
            break

    log_occam_factor = 0.5 * np.linalg.slogdet(covariances)[1] - np.log(deviations).sum(1)
    evidence = np.log(shares) + log_posterior + log_occam_factor
    total = float(np.logaddexp.reduce(evidence))
    return Posterior(sites, softmax(evidence), modes, covariances, noise[:, 0], total)


def _next_noise(
    likelihood: Likelihood, predicted: np.ndarray, noise: np.ndarray, used: np.ndarray
) -> np.ndarray:
    """Re-estimate the noise, discounting the degrees of freedom that the fit has used."""
    slope, curvature, residuals = likelihood.scores(predicted, noise)
    # The fixed point of Σ slope × residual = Σ responsibility of the exact answers. Negative terms change
    # sides, which keeps the variance positive.
    squares = np.maximum(slope * residuals, 0).sum(1)
    dof = (curvature * ~likelihood.at_end).sum(1) - np.minimum(slope * residuals, 0).sum(1)
    dof = np.maximum(dof - used.sum((1, 2)), 0) + _PRIOR_NOISE_ANSWERS
    variance = (squares * noise[:, 0] ** 2 + _PRIOR_NOISE_ANSWERS * _PRIOR_NOISE**2) / dof
    return np.clip(np.sqrt(variance)[:, None], 0.6 * noise, 3)


def _prior(free_lines: np.ndarray, site_count: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each component's share, and the mean and SD of its parameters."""
    near_standard = (np.radians(6), 0.5)
    components = [  # share, (φ, κ), their SDs, about the axis ratio, its log SD
        (0.3, line_parameters(STANDARD_POINTS["tritan"]), (np.radians(15), 1.0), 1.8, 0.35),
        *((0.2, line_parameters(point), near_standard, 10.0, 1.0) for point in STANDARD_POINTS.values()),
        *((0.05, line, (1.25, 2.5), 5.0, 1.2) for line in free_lines),
    ]
    shares = np.array([share for share, *_ in components])
    means = np.zeros((len(components), SHARED + PER_SITE * site_count))
    means[:, :SHARED] = [(*line, _TYPICAL_LOG_WIDTH, np.log(ratio)) for _, line, _, ratio, _ in components]
    deviations = [
        (*line_sd, 0.7, ratio_sd, *_SITE_SD * site_count) for *_, line_sd, _, ratio_sd in components
    ]
    return shares, means, np.array(deviations)


def _best_lines(answers: Answers, sites: np.ndarray) -> np.ndarray:
    """The coarse (φ, κ) that best explains the answers, for a point on either side of the diagram."""
    some = answers[:: 1 + len(answers) // 400]
    grid = np.zeros((*_LINE_GRID.shape[:2], SHARED + PER_SITE))
    grid[..., :2], grid[..., ELONGATION] = _LINE_GRID, np.log(6)
    residuals = np.log(some.distances) - Steps(sites[:1], some.references, some.directions).log_thresholds(
        grid
    )
    costs = np.abs(residuals - residuals.mean(-1, keepdims=True)).sum(-1)
    sides = (_LINE_GRID[..., 1] < 0, _LINE_GRID[..., 1] >= 0)
    return np.array([_LINE_GRID[side][costs[side].argmin()] for side in sides])


def _choose_sites(references: np.ndarray) -> np.ndarray:
    """The distinct references in order of appearance or, of very many, a well-spread few."""
    distinct = references[np.sort(np.unique(references.round(4), axis=0, return_index=True)[1])]
    if len(distinct) <= MOST_SITES:
        return distinct
    chosen, gaps = [0], np.full(len(distinct), np.inf)
    while len(chosen) < MOST_SITES:
        gaps = np.minimum(gaps, np.linalg.norm(distinct - distinct[chosen[-1]], axis=1))
        if gaps.max() < 0.02:
            break
        chosen.append(int(gaps.argmax()))
    return distinct[chosen]
