from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import least_squares

from whitepoint import vision
from whitepoint.vision.colours import REFERENCES, axis_deg, axis_difference_deg, slider_reach
from whitepoint.vision.eye import Ellipse
from whitepoint.vision.observers import TYPES, EllipseObserver, gaussian_queries
from whitepoint.vision.published import Estimate, cross_cones, least_squares_ellipse
from whitepoint.vision.study import experiments


def cone(reference, angle_deg, half_angle_deg=2):
    estimate = Estimate(np.array(reference), Ellipse(reference, 0.05, 0.005, angle_deg).metric, 0)
    return estimate._replace(tau=estimate.gap * np.sin(np.radians(2 * half_angle_deg)) / 2)


@pytest.mark.parametrize("type", TYPES)
def test_exact_answers_give_the_exact_point(type, rng):
    person = EllipseObserver.random(type, rng)
    fitted = vision.fit_published(person.answer(*gaussian_queries(24, rng), rng, 0, bounded=False))
    assert (fitted.type, fitted.crossing.status) == (type, "bounded")
    assert fitted.crossing.point_xy == pytest.approx(person.copunctal_xy, abs=1e-3)


def test_the_ellipse_is_the_best_semidefinite_one(rng):
    person, collapsed = EllipseObserver.random("tritan", rng), 0
    for _ in range(10):
        answers = person.answer(*gaussian_queries(12, rng, REFERENCES[:1]), rng, 0.5, bounded=False)
        estimate, targets = least_squares_ellipse(answers), answers.gamma**-2

        def misses(root, answers=answers, targets=targets):
            return ((answers.directions @ root.reshape(2, 2)) ** 2).sum(1) - targets

        ours = np.einsum("ni,ij,nj->n", answers.directions, estimate.metric, answers.directions) - targets
        assert np.linalg.eigvalsh(estimate.metric)[0] > -1e-6
        assert ours @ ours <= 2 * least_squares(misses, [100, 0, 0, 100]).cost * (1 + 1e-6)
        collapsed += estimate.ellipse.major == np.inf
    assert collapsed


@given(st.integers(0, 10_000), st.floats(0.001, 0.15))
def test_a_cone_holds_the_true_axis_whenever_tau_bounds_the_error(seed, tau_share):
    truth, error = Ellipse((0.3, 0.3), 0.02, 0.005, 40), np.random.default_rng(seed).standard_normal((2, 2))
    tau = tau_share / truth.minor**2
    metric = truth.metric + tau * (error + error.T) / np.linalg.norm(error + error.T, 2)
    estimate = Estimate(REFERENCES[0], metric, tau)
    assert abs(axis_difference_deg(estimate.ellipse.angle_deg, 40)) <= np.degrees(estimate.half_angle_rad)


def test_cones_with_nothing_in_common_are_infeasible():
    cones = [cone((0.2, 0.2), 0), cone((0.5, 0.3), 90), cone((0.3, 0.4), 45)]
    assert cross_cones(cones) == ("infeasible", None, None)


def test_parallel_cones_are_unbounded_along_their_axis():
    crossing = cross_cones([cone((0.2, 0.2), 150), cone((0.3, 0.5), 150)])
    assert crossing.status == "unbounded"
    assert axis_deg(crossing.open_towards) == pytest.approx(150, abs=2)


def test_cones_may_meet_on_either_side_of_their_references():
    crossing = cross_cones([cone((0.2, 0.2), 45, 0.1), cone((0.5, 0.3), 0, 0.1), cone((0.3, 0.5), 90, 0.1)])
    assert crossing.point_xy == pytest.approx([0.3, 0.3], abs=1e-3)


def test_random_answers_are_inconclusive(rng):
    person = EllipseObserver.random("normal", rng)
    for _ in range(10):
        answers = person.answer(*gaussian_queries(80, rng), rng, 0)
        guessed = replace(answers, gamma=rng.uniform(0, slider_reach(answers.references, answers.directions)))
        assert vision.fit_published(guessed).type == "inconclusive"


def median_error(name, series, setting, trials=15):
    trial = next(each for each in experiments() if each.name == name).series[series]
    return np.median([trial(setting, np.random.default_rng(seed)) for seed in range(trials)])


@pytest.mark.parametrize(
    ("name", "settings", "slopes"),
    [
        ("tau", (0.002, 0.032), (0.9, 1.1)),
        ("gap", (0.06, 0.96), (-1.1, -0.9)),
        ("answers", (100, 6400), (-0.7, -0.3)),
        ("references", (2, 8), (-2, -0.2)),
    ],
)
def test_the_error_scales_as_published(name, settings, slopes):
    errors = [median_error(name, "published method", setting) for setting in settings]
    assert slopes[0] < np.log(errors[1] / errors[0]) / np.log(settings[1] / settings[0]) < slopes[1]


@pytest.mark.parametrize("kind", ["paired", "triplet", "nearest-neighbour", "ranking"])
def test_orders_converge_but_adjustments_start_closer(kind):
    few, many = (median_error("query kind, 1% noise", kind, count, 9) for count in (10, 160))
    assert many < few / 3
    assert median_error("query kind, 1% noise", "adjustment", 10, 9) < few
