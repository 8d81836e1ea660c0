"""Which adjustment to ask for next."""

from typing import NamedTuple

import numpy as np

from whitepoint.vision.answers import Answers
from whitepoint.vision.colours import REFERENCES, direction_at, slider_reach
from whitepoint.vision.eye import Steps
from whitepoint.vision.guessing import guessing_probability
from whitepoint.vision.posterior import fit_posterior

OPENING_QUERIES = 8
_CANDIDATES_PER_REFERENCE = 90
_DRAWS = 96
# Along the confusion line everyone's answers are large, as a guesser's are; across it they differ most. So
# every third query goes across, for as long as guessing is more probable than this.
_ACROSS_EVERY, _GUESSING_RULED_OUT = 3, 0.01


class Query(NamedTuple):
    reference: np.ndarray
    direction: np.ndarray  # of unit length
    reach: float  # gamma at the slider's end


def next_query(answers: Answers | None, rng: np.random.Generator) -> Query:
    """A few evenly spread queries, then always the one whose answer is expected to tell the most.

    That is the one of greatest posterior predictive variance in log gamma, censored at the slider's end.
    `answers` are those so far, or None. The reference is in CIE xy, and the reach is a distance in xy.
    """
    count = len(answers) if answers else 0
    if answers is None or count < OPENING_QUERIES:
        reference = REFERENCES[count % len(REFERENCES)]
        direction = direction_at(np.pi * ((3 * count + rng.random()) / OPENING_QUERIES + rng.integers(2)))
        return Query(reference, direction, float(slider_reach(reference, direction)))

    angles = 2 * np.pi * (np.arange(_CANDIDATES_PER_REFERENCE) + rng.random()) / _CANDIDATES_PER_REFERENCE
    references = np.repeat(REFERENCES, len(angles), axis=0)
    directions = np.tile(direction_at(angles), (len(REFERENCES), 1))
    reaches = slider_reach(references, directions)
    posterior = fit_posterior(answers, REFERENCES)
    eyes = posterior.draw(_DRAWS, rng)
    expected = Steps(REFERENCES, references, directions).log_thresholds(eyes.parameters)
    if count % _ACROSS_EVERY == 0 and guessing_probability(answers, posterior) > _GUESSING_RULED_OUT:
        smallest = expected.mean(0).reshape(len(REFERENCES), -1).argmin(1)
        site = count % len(REFERENCES)
        best = site * len(angles) + smallest[site]
    else:
        best = np.minimum(expected, np.log(reaches)).var(0).argmax()
    return Query(references[best], directions[best], float(reaches[best]))
