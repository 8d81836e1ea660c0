from dataclasses import replace

import numpy as np
import pytest

from whitepoint import vision
from whitepoint.vision.observers import TYPES, ConeObserver


@pytest.fixture
def rng():
    return np.random.default_rng(11)


@pytest.fixture(scope="session")
def tested():
    """A simulated person of each type, with the profile that forty adaptive answers give."""
    people = {}
    for seed, type in enumerate(TYPES):
        rng = np.random.default_rng(seed)
        person = ConeObserver.random(type, rng, remaining=0.05)
        people[type] = person, replace(vision.fit(person.take_adaptive_test(40, rng, 0.2, 0.05)), name=type)
    return people


@pytest.fixture
def deutan(tested):
    return tested["deutan"][1]
