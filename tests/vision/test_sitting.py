"""The test's rules: what it shows, when it stops, and when it trusts the answers."""

import numpy as np
import pytest

from benchmarks.vision import GUESSERS, by_guessing, by_sight, people, take_test
from whitepoint.vision.sitting import LONGEST_TEST, PRACTICE_TRIALS, SHORTEST_TEST, SLIDER_STEPS, Sitting


def test_steady_answers_end_the_test_early_and_sliders_differ(tested, rng):
    trials, stop_at = [], by_sight(tested["tritan"][0], rng, 0.1)
    sitting = take_test(lambda trial: trials.append(trial) or stop_at(trial), Sitting("me", "", seed=3))
    kinds = [response.kind for response in sitting.responses[PRACTICE_TRIALS:]]
    assert [kinds.count(kind) for kind in ("query", "bright", "blank")] == [30, 2, 1]
    assert np.ptp([np.searchsorted(trial.gamma, 0.01) for trial in trials]) > 20
    assert sitting.profile().type == "tritan"


def test_answers_as_noisy_as_real_ones_go_on_until_the_type_is_clear():
    right, lengths = [], []
    for person, rng in people(12, seed=7):
        sitting = take_test(by_sight(person, rng, 1.0), Sitting("me", "", seed=len(right)))
        right.append(sitting.profile().type == person.type)
        lengths.append(sitting.answered)
    assert sum(right) >= 10
    assert SHORTEST_TEST <= min(lengths) < max(lengths) <= LONGEST_TEST


@pytest.mark.parametrize("guesser", GUESSERS)
def test_random_answers_that_pass_every_check_run_to_the_end_and_are_inconclusive(guesser, rng):
    sitting = take_test(by_guessing(guesser, rng), Sitting("me", "", seed=3))
    assert (sitting.answered, sitting.profile().type) == (88, "inconclusive")


def test_refining_adds_pictures_and_can_be_stopped_at_any_of_them(tested, rng):
    stop_at = by_sight(tested["protan"][0], rng, 0.1)
    sitting = take_test(stop_at, Sitting("me", "", seed=3))
    sitting.refine()
    take_test(stop_at, sitting, SHORTEST_TEST + 5)
    assert sitting.refining
    sitting.stop_refining()
    assert (sitting.finished, sitting.answered) == (True, SHORTEST_TEST + 5)
    sitting.refine()
    assert take_test(stop_at, sitting).answered == SHORTEST_TEST + 5 + 22


def test_one_slip_on_a_check_picture_does_not_spoil_the_test(tested, rng):
    sitting = Sitting("me", "", seed=3)
    stop_at = by_sight(tested["deutan"][0], rng, 0.1)
    while (trial := take_test(stop_at, sitting, sitting.answered + 1).trial()).kind != "bright":
        pass
    sitting.respond(trial, SLIDER_STEPS, None)
    assert take_test(stop_at, sitting).profile().type == "deutan"
