"""Whether answers owe anything to the colours that were shown."""

import numpy as np
from scipy.special import expit

from whitepoint.vision.answers import Answers
from whitepoint.vision.posterior import LAPSE_RATE, Likelihood

_GUESSING_SHARE = 0.2


def guessing_probability(answers: Answers, log_evidence: float) -> float:
    """The probability that the answers owe nothing to the colours, against an eye with this evidence."""
    likelihood = Likelihood(answers)
    observed, exact = likelihood.observed, ~answers.at_end
    if exact.sum() < 3:
        return 1.0
    count, logs = len(answers), observed[exact]

    # Scattered around one size, which for a person who is guessing is seldom a small one.
    centres, spreads = np.meshgrid(
        logs.mean() + np.linspace(-0.5, 0.5, 11), logs.std() * np.geomspace(0.6, 1.6, 11)
    )
    spreads = np.maximum(spreads, 0.05)
    heights = likelihood.log_total(centres[..., None], spreads[..., None])
    heights -= 0.5 * (centres - np.log(0.03)) ** 2 + 0.5 * (np.log(spreads) / 0.5) ** 2
    scattered = (
        heights.max() + np.log(spreads.flat[heights.argmax()] / np.sqrt(count)) - np.log(2 * np.pi) / 2
    )

    # Anywhere on the slider, or anywhere in some range on a linear or a logarithmic scale.
    def anywhere(log_density: np.ndarray, fitted_limits: int) -> float:
        ends = np.clip(1 - exact.mean(), 1e-9, 1 - 1e-9)
        choices = count * (ends * np.log(ends) + (1 - ends) * np.log(1 - ends))
        densities = np.log((1 - LAPSE_RATE) * np.exp(log_density) + likelihood.lapse[exact])
        return float(densities.sum() + choices - fitted_limits * np.log(3 * count))

    rivals = [scattered, anywhere(logs - np.log(likelihood.slider_lengths[exact]), 0)]
    for values in (logs, np.log(np.maximum(answers.gamma[exact], 1e-12))):
        rivals.append(anywhere(values - np.log(np.ptp(np.exp(values)) + 0.1 * np.exp(values.min())), 2))
        rivals.append(anywhere(np.full(len(values), -np.log(np.ptp(values) + 0.1)), 2))
    return float(expit(max(rivals) - log_evidence + np.log(_GUESSING_SHARE / (1 - _GUESSING_SHARE))))
