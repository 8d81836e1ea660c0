import json

import numpy as np
import pytest

from benchmarks.vision import measured_ellipses, people, recover
from whitepoint import vision
from whitepoint.errors import InputError
from whitepoint.vision.classification import line_error_deg
from whitepoint.vision.colours import REFERENCES, STANDARD_POINTS, axis_deg, direction_at, slider_reach, unit
from whitepoint.vision.observers import TYPES, ConeObserver, EllipseObserver, gaussian_queries


def aimed_at(point, references=REFERENCES, ratio=10):
    ones = np.ones(len(references))
    return EllipseObserver.aimed_at("", np.array(point), references, 0.005 * ones, ratio * ones)


def test_adaptive_queries_find_type_and_lines_sooner_than_random_ones():
    adaptive, plain = [], []
    for person, rng in people(16, seed=5):
        profile = vision.fit(person.take_adaptive_test(24, rng, 0.2, 0.05))
        assert profile.type == person.type
        if person.type != "normal":
            unplanned = vision.fit(person.answer(*gaussian_queries(24, rng), rng, 0.2, 0.05))
            adaptive.append(line_error_deg(profile.eye.parameters, person.copunctal_xy))
            plain.append(line_error_deg(unplanned.eye.parameters, person.copunctal_xy))
    assert np.median(adaptive) < min(1, np.median(plain))


def test_answers_as_noisy_as_real_ones_still_give_the_type():
    right = [
        vision.fit(person.answer(*gaussian_queries(160, rng), rng, 1.0, 0.05)).type == person.type
        for person, rng in people(40, seed=6)
    ]
    assert np.mean(right) >= 0.85


def test_intervals_hold_the_truth_about_nine_times_in_ten(rng):
    held, widths = [], []
    for index in range(45):
        person = EllipseObserver.random(TYPES[index % 3], rng)
        answers = person.answer(*gaussian_queries(80, rng), rng, 0.2, 0.05)
        low, high = vision.fit(answers).summary()["line_angle_interval_deg"]
        held.append(low < axis_deg(person.copunctal_xy - REFERENCES[0]) < high)
        widths.append(high - low)
    assert np.mean(held) >= 0.8
    assert np.median(widths) < 6


def test_severity_follows_the_loss():
    def severity(type, remaining):
        rng = np.random.default_rng(1)
        person = ConeObserver.random(type, rng, remaining)
        return vision.fit(person.answer(*gaussian_queries(400, rng), rng, 0.1)).severity

    assert severity("normal", 1) == 0
    for type in ("deutan", "tritan"):
        assert [severity(type, share) for share in (0.25, 0.1, 0)] == pytest.approx([0.75, 0.9, 1], abs=0.1)


def test_parallel_lines_have_a_direction_and_no_point(rng):
    person = aimed_at(1e6 * direction_at(np.radians(150)))
    summary = vision.fit(person.answer(*gaussian_queries(200, rng), rng, 0.1)).summary()
    assert summary["copunctal_xy"] is None
    assert axis_deg(np.array(summary["copunctal_direction"])) == pytest.approx(150, abs=1)


def test_a_point_far_from_the_standard_ones_is_found_and_given_no_type(rng):
    profile = vision.fit(aimed_at([0.4, -0.3]).answer(*gaussian_queries(200, rng), rng, 0.1))
    assert profile.copunctal_xy == pytest.approx([0.4, -0.3], abs=0.05)
    assert profile.type == "inconclusive"
    assert "none of the usual kinds" in profile.reason


def test_every_answer_may_have_its_own_reference(rng):
    references = rng.uniform(0.25, 0.42, (120, 2))
    person = aimed_at(STANDARD_POINTS["protan"] + 0.04, references)
    profile = vision.fit(person.answer(*gaussian_queries(120, rng, references), rng, 0.1))
    assert line_error_deg(profile.eye.parameters, person.copunctal_xy) < 1.5


def test_answers_at_the_end_are_lower_bounds_whether_marked_or_evident(rng):
    person = aimed_at(STANDARD_POINTS["deutan"], ratio=300)
    references, directions = gaussian_queries(120, rng)
    directions[:60] = unit(person.copunctal_xy - references[:60])
    marked = person.answer(references, directions, rng, 0.1)
    unmarked = vision.Answers.of(references, directions, marked.gamma)
    denied = vision.Answers.of(references, directions, marked.gamma, np.zeros(120))
    assert marked.at_end[:60].all()
    assert (unmarked.at_end == marked.at_end).all()
    assert vision.fit(marked).eye.ellipses()[0].major > 1.5 * vision.fit(denied).eye.ellipses()[0].major


def test_a_negative_gamma_is_a_step_the_other_way(rng):
    answers = aimed_at(STANDARD_POINTS["tritan"]).answer(*gaussian_queries(40, rng), rng, 0.1)
    mirrored = vision.Answers.of(answers.references, -answers.directions, -answers.gamma)
    assert vision.fit(mirrored).summary() == vision.fit(answers).summary()


@pytest.mark.parametrize(
    "guess",
    [
        lambda rng, reach: rng.uniform(0, reach),
        lambda rng, reach: rng.uniform(0, 0.05, len(reach)),
        lambda rng, reach: np.exp(rng.uniform(np.log(0.001), np.log(0.3), len(reach))),
        lambda rng, reach: reach,
        lambda rng, reach: np.zeros(len(reach)),
        lambda rng, reach: np.full(len(reach), 0.05),
    ],
)
@pytest.mark.parametrize("normalise", [unit, np.asarray])
def test_careless_answers_are_inconclusive_and_give_no_numbers(guess, normalise, rng):
    for count in (40, 80, 160):
        references, directions = gaussian_queries(count, rng)
        directions = normalise(directions)
        answers = vision.Answers.of(references, directions, guess(rng, slider_reach(references, directions)))
        summary = vision.fit(answers).summary()
        assert (summary["type"], summary["copunctal_xy"], summary["severity"]) == ("inconclusive", None, None)
        json.dumps(summary, allow_nan=False)


def test_a_few_answers_are_not_enough(rng):
    answers = aimed_at(STANDARD_POINTS["protan"]).answer(*gaussian_queries(7, rng), rng, 0)
    assert "too few" in vision.fit(answers).reason


@pytest.mark.parametrize("name", ["MacAdam 1942", "Brown 1957"])
def test_measured_ellipses_are_recovered_and_normal(name, shared_data, rng):
    type, errors = recover(measured_ellipses(shared_data)[name], rng)
    assert type == "normal"
    assert (np.median(errors, axis=0) < [3, 0.07, 0.05]).all()


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        (([[0.3, 0.3]], [[1, 0]], [np.nan]), "finite"),
        (([[31, 33]], [[1, 0]], [0.01]), "chromaticity"),
        (([[0.3, 0.3]], [[0, 0]], [0.01]), "no length"),
        (([0.3, 0.3], [1, 0], [0.01]), "shape"),
        ((np.full((10_001, 2), 0.3), np.ones((10_001, 2)), np.ones(10_001)), "10,000"),
    ],
)
def test_unusable_arrays_are_refused(arrays, cause):
    with pytest.raises(InputError, match=cause):
        vision.Answers.of(*arrays)
