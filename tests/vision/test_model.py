import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint.spectra import srgb
from whitepoint.spectra.science import colour
from whitepoint.vision import colours
from whitepoint.vision.colours import REFERENCES, STANDARD_POINTS, axis_deg, direction_at
from whitepoint.vision.eye import Eye, Steps, line_parameters
from whitepoint.vision.observers import ConeObserver, gaussian_queries

channels = st.floats(0.001, 1)


@given(st.tuples(channels, channels, channels))
def test_conversions_agree_with_colour_science(rgb):
    rgb = np.array(rgb)
    xy = colours.rgb_to_xy(rgb)
    assert xy == pytest.approx(colour.XYZ_to_xy(colour.RGB_to_XYZ(rgb, "sRGB")), abs=2e-4)
    assert colours.xy_to_uv(xy) == pytest.approx(colour.xy_to_Luv_uv(xy))
    assert colours.xy_to_rgb(xy, colours.RGB_TO_XYZ[1] @ rgb) == pytest.approx(rgb)
    assert srgb.encode_srgb(rgb) == pytest.approx(colour.cctf_encoding(rgb))
    assert srgb.decode_srgb(rgb) == pytest.approx(colour.cctf_decoding(rgb), abs=1e-6)


@given(st.sampled_from(range(4)), st.floats(0, 2 * np.pi))
def test_a_slider_ends_on_the_edge_of_srgb(index, angle):
    reference, direction = REFERENCES[index], direction_at(angle)
    rgb = colours.xy_to_rgb(reference + colours.slider_reach(reference, direction) * direction)
    assert min(rgb.min(), 1 - rgb.max()) == pytest.approx(0, abs=1e-9)


@given(st.integers(0, 1000))
def test_the_jacobian_matches_finite_differences(seed):
    rng = np.random.default_rng(seed)
    steps = Steps(REFERENCES, rng.uniform(0.25, 0.4, (9, 2)), rng.standard_normal((9, 2)))
    parameters, nudges = rng.standard_normal(16), 1e-6 * np.eye(16)
    numeric = (steps.log_thresholds(parameters + nudges) - steps.log_thresholds(parameters - nudges)) / 2e-6
    assert steps.jacobian(parameters) == pytest.approx(numeric.T, abs=1e-4)


@pytest.mark.parametrize("point", STANDARD_POINTS.values())
def test_ellipses_point_at_the_copunctal_point(point):
    parameters = np.r_[line_parameters(point), np.log(0.004), np.log(np.sqrt(24)), np.zeros(12)]
    _, majors, minors, angles_deg = zip(*Eye(REFERENCES, parameters).ellipses(), strict=True)
    assert angles_deg == pytest.approx(axis_deg(point - REFERENCES))
    assert (majors, minors) == (pytest.approx([0.02] * 4), pytest.approx([0.004] * 4))


def test_a_simulated_dichromat_sees_nothing_along_a_confusion_line(rng):
    person = ConeObserver.random("protan", rng, remaining=0)
    away = colours.unit(REFERENCES - person.copunctal_xy)
    assert person.answer(REFERENCES, away, rng, 0.2).at_end.all()
    assert not person.answer(REFERENCES, away[:, ::-1] * [1, -1], rng, 0.2).at_end.any()


def test_the_length_of_a_direction_does_not_move_the_threshold(rng):
    person, (references, directions) = ConeObserver.random("normal", rng), gaussian_queries(8, rng)
    short, long = (person.answer(references, scale * directions, rng, 0).distances for scale in (0.01, 5))
    assert short == pytest.approx(long)
