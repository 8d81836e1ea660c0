"""The default method: from answers to a profile."""

from datetime import datetime

import numpy as np

from whitepoint.vision.answers import Answers
from whitepoint.vision.guessing import guessing_probability
from whitepoint.vision.posterior import fit_posterior
from whitepoint.vision.profile import Profile

FEWEST_ANSWERS = 8
DRAWS = 200
_SMALLEST_THRESHOLD = 5e-5  # in xy: a seventh of MacAdam's narrowest ellipse
_WIDEST_BEST_AXIS = 0.03  # in xy: several times that of any kind of colour vision


def fit(answers: Answers) -> Profile:
    """The same answers always give the same profile."""
    posterior = fit_posterior(answers)
    doubt = ""
    if len(answers) < FEWEST_ANSWERS:
        doubt = f"There are too few answers; at least {FEWEST_ANSWERS} are needed."
    elif np.median(answers.distances) < _SMALLEST_THRESHOLD:
        doubt = "The answers are smaller than anyone can see; was the slider moved?"
    elif guessing_probability(answers, posterior) > 0.5:
        doubt = "The answers are too scattered to be told from random ones."
    elif np.median([ellipse.minor for ellipse in posterior.eye.ellipses()]) > _WIDEST_BEST_AXIS:
        doubt = "Even large differences went unseen in every direction."
    draws = posterior.draw(DRAWS, np.random.default_rng(0))
    created = datetime.now().astimezone().isoformat(timespec="milliseconds")
    return Profile(posterior.eye, draws, posterior.log_noise, len(answers), doubt, created=created)
