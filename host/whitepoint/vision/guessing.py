"""Whether answers owe anything to the colours that were shown: an eye's evidence against a guesser's."""

import numpy as np
from scipy.special import expit

from whitepoint.vision.answers import Answers
from whitepoint.vision.posterior import LAPSE_RATE, Likelihood, Posterior

_GUESSING_SHARE = 0.25
_TYPICAL_GUESS = 0.03  # in xy: a guess is seldom as small as a threshold
_STEADIEST_GUESSING = 0.3  # a log SD; steadier answers are round ellipses
_AMPLE_ANSWERS = 80
_NOISIEST_USUAL = 1.0  # people who are trying scatter up to about this log SD around the fit


def guessing_probability(answers: Answers, posterior: Posterior) -> float:
    if (~answers.at_end).sum() < 3:
        return 1.0
    likelihood = Likelihood(answers)
    if likelihood.observed.std() < _STEADIEST_GUESSING:
        return 0.0
    guesser = max(_scattered(likelihood), *_evenly_spread(answers, likelihood))
    eye = posterior.log_evidence - 0.5 * (max(np.log(posterior.log_noise / _NOISIEST_USUAL), 0) / 0.15) ** 2
    # With few answers an eye's many parameters can hide the noise, so scattered ones need more proof.
    eye -= 4 * min(posterior.log_noise, 0.5) * np.log(max(_AMPLE_ANSWERS / len(answers), 1))
    return float(expit(guesser - eye + np.log(_GUESSING_SHARE / (1 - _GUESSING_SHARE))))


def _scattered(likelihood: Likelihood) -> float:
    """The log evidence for answers that are log-normal around one size, whatever the direction."""
    logs = likelihood.observed[~likelihood.at_end]
    centres, spreads = np.meshgrid(
        logs.mean() + np.linspace(-0.6, 0.6, 25), max(logs.std(), 0.05) * np.geomspace(0.7, 1.5, 15)
    )
    heights = likelihood.log_total(centres[..., None], spreads[..., None])
    heights -= 0.5 * (centres - np.log(_TYPICAL_GUESS)) ** 2 + 0.5 * (np.log(spreads) / 0.5) ** 2
    return float(heights.max() + np.log(spreads.flat[heights.argmax()] / np.sqrt(len(logs))))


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
    rivals = [evidence(distances - ends, 0), evidence(-np.log(ends - distances.min() + 0.1), 1)]
    for logs in (distances, np.log(np.maximum(answers.gamma[exact], 1e-12))):
        rivals.append(evidence(logs - np.log(np.ptp(np.exp(logs)) + 0.1 * np.exp(logs.min())), 2))
        rivals.append(evidence(np.full(len(logs), -np.log(np.ptp(logs) + 0.1)), 2))
    return rivals
