"""Whether answers owe anything to the colours that were shown.

This is Bayesian model comparison: the fitted eye's evidence (marginal likelihood) against that of the best of
several models of a guesser. The constants were set on simulated people and guessers.
"""

import numpy as np
from scipy.special import expit, logit

from whitepoint.vision.answers import Answers
from whitepoint.vision.posterior import LAPSE_RATE, Likelihood, Posterior

_PRIOR_GUESSING = 0.25
# Log-normal priors (median, log SD) on a guesser's usual answer, which is seldom as small as a threshold.
_GUESSED_DISTANCE = (0.03, 0.6)  # in xy
_GUESSED_SHARE = (0.2, 0.6)  # of the slider's length
_GUESSED_SCATTER_LOG_SD = 0.5  # of the prior on a guesser's own log SD, whose median is 1
_STEADIEST_GUESSING = 0.3  # a log SD; steadier answers are round ellipses
_SLIDER_GROWTH = 4.5  # the test's sliders grow on average as exp(4.5 × position) − 1
# People who are trying scatter up to a log SD of about 1; beyond it, the prior falls off with this log SD.
_NOISIEST_USUAL, _NOISIER_LOG_SD = 1.0, 0.15
# Below this many answers an eye's many parameters can hide noise, which costs up to 2 nats per e-fold.
_AMPLE_ANSWERS, _FEW_ANSWERS_NATS, _FULLY_NOISY = 80, 2.0, 0.5


def guessing_probability(answers: Answers, posterior: Posterior) -> float:
    """The posterior probability that the answers are random."""
    if (~answers.at_end).sum() < 3:
        return 1.0
    likelihood = Likelihood(answers)
    if likelihood.observed.std() < _STEADIEST_GUESSING:
        return 0.0
    guesser = max(
        _log_normal(likelihood, np.ones(len(answers)), *_GUESSED_DISTANCE),
        _log_normal(likelihood, likelihood.slider_lengths, *_GUESSED_SHARE),
        *_evenly_spread(answers, likelihood),
    )
    excess_noise = max(np.log(posterior.log_noise / _NOISIEST_USUAL), 0)
    shortfall = max(np.log(_AMPLE_ANSWERS / len(answers)), 0) * min(posterior.log_noise / _FULLY_NOISY, 1)
    eye = posterior.log_evidence - 0.5 * (excess_noise / _NOISIER_LOG_SD) ** 2 - _FEW_ANSWERS_NATS * shortfall
    return float(expit(guesser - eye + logit(_PRIOR_GUESSING)))


def _log_normal(likelihood: Likelihood, units: np.ndarray, prior_median: float, prior_log_sd: float) -> float:
    """The log evidence for answers that scatter around one multiple of `units`, whatever the direction."""
    logs = (likelihood.observed - np.log(units))[~likelihood.at_end]
    means, deviations = np.meshgrid(
        logs.mean() + np.linspace(-0.6, 0.6, 25), max(logs.std(), 0.05) * np.geomspace(0.7, 1.5, 15)
    )
    log_posterior = likelihood.log_total(means[..., None] + np.log(units), deviations[..., None])
    log_posterior -= 0.5 * ((means - np.log(prior_median)) / prior_log_sd) ** 2
    log_posterior -= 0.5 * (np.log(deviations) / _GUESSED_SCATTER_LOG_SD) ** 2
    standard_error = deviations.flat[log_posterior.argmax()] / np.sqrt(len(logs))
    return float(log_posterior.max() + np.log(standard_error / prior_log_sd))  # Occam factor of the mean


def _evenly_spread(answers: Answers, likelihood: Likelihood) -> list[float]:
    """The log evidence for answers anywhere on the slider, or in some range, linear or logarithmic."""
    exact = ~answers.at_end
    share = min(exact.mean(), 1 - 1e-9)
    which_end = len(answers) * (share * np.log(share) + (1 - share) * np.log(1 - share))

    def evidence(log_density: np.ndarray, fitted_limits: int) -> float:
        densities = (1 - LAPSE_RATE) * np.exp(log_density) + likelihood.lapse[exact]
        return float(np.log(densities).sum() + which_end - fitted_limits * np.log(len(answers)))

    distances = likelihood.observed[exact]
    ends = np.log(likelihood.slider_lengths[exact])
    flat_start = 1 / np.expm1(_SLIDER_GROWTH)
    rivals = [
        evidence(distances - ends, 0),
        evidence(-np.log(ends - distances.min() + 0.1), 1),
        evidence(-np.log(_SLIDER_GROWTH * (1 + flat_start * np.exp(ends - distances))), 0),
    ]
    for logs in (distances, np.log(np.maximum(answers.gamma[exact], 1e-12))):
        rivals.append(evidence(logs - np.log(np.ptp(np.exp(logs)) + 0.1 * np.exp(logs.min())), 2))
        rivals.append(evidence(np.full(len(logs), -np.log(np.ptp(logs) + 0.1)), 2))
    return rivals
