"""The default method: from answers to a profile."""

from datetime import datetime

import numpy as np

from whitepoint.vision.answers import CHECKS, Answers
from whitepoint.vision.guessing import guessing_probability
from whitepoint.vision.posterior import fit_posterior
from whitepoint.vision.profile import Profile

FEWEST_ANSWERS = 8  # twice the number of shared parameters
DRAWS = 200  # from the posterior, which gives probabilities in steps of half a percent
_SMALLEST_THRESHOLD = 5e-5  # in xy: a seventh of MacAdam's narrowest ellipse
_WIDEST_BEST_AXIS = 0.03  # in xy: several times that of any kind of colour vision


def fit(answers: Answers) -> Profile:
    """Fit one person's threshold ellipses and copunctal point to all of their answers at once.

    This is a maximum a posteriori fit in log gamma, with a Laplace approximation for its intervals. Answers
    that cannot be used give an inconclusive profile with the reason. The same answers give the same result.
    """
    posterior = fit_posterior(answers)
    rejection = ""
    if answers.failed_check:
        rejection = CHECKS[answers.failed_check]
    elif len(answers) < FEWEST_ANSWERS:
        rejection = f"There are too few answers; at least {FEWEST_ANSWERS} are needed."
    elif np.median(answers.distances) < _SMALLEST_THRESHOLD:
        rejection = "The answers are smaller than anyone can see; was the slider moved?"
    elif guessing_probability(answers, posterior) > 0.5:
        rejection = "The answers are too scattered to be told from random ones."
    elif np.median([ellipse.minor for ellipse in posterior.eye.ellipses()]) > _WIDEST_BEST_AXIS:
        rejection = "Even large differences went unseen in every direction."
    draws = posterior.draw(DRAWS, np.random.default_rng(0))
    created = datetime.now().astimezone().isoformat(timespec="milliseconds")
    return Profile(posterior.eye, draws, posterior.log_noise, len(answers), rejection, created=created)
