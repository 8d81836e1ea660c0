from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from benchmarks.vision import compare_recolouring, confusable_pairs
from whitepoint import vision
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.srgb import decode_srgb, encode_srgb
from whitepoint.vision.colours import D65, STANDARD_POINTS, unit, xy_to_rgb, xy_to_uv
from whitepoint.vision.pictures import apply_view

DEFICIENT = list(STANDARD_POINTS)


@pytest.mark.parametrize("type", DEFICIENT)
def test_recolouring_leaves_under_half_the_confusions_that_daltonising_does(type, tested, rng):
    pairs, ours, generic, _ = compare_recolouring(*tested[type], np.inf, rng)
    assert pairs == 500
    assert ours < generic / 2


@pytest.mark.parametrize("view", [vision.recolour, vision.simulate])
@given(type=st.sampled_from(DEFICIENT), rgb=st.tuples(*[st.floats(0, 1)] * 3))
def test_greys_stay_and_colours_stay_on_the_display(view, tested, type, rgb):
    profile, grey = tested[type][1], np.full(3, rgb[0])
    assert view(grey, profile) == pytest.approx(grey, abs=1e-9)
    assert (np.abs(view(np.array(rgb), profile) - 0.5) <= 0.5).all()


@pytest.mark.parametrize("type", DEFICIENT)
def test_a_simulation_makes_confused_colours_alike_for_others(type, tested, rng):
    person, profile = tested[type]
    normal, pairs = tested["normal"][0], confusable_pairs(person, 0.02, rng)
    shown = vision.simulate(pairs, profile)
    assert np.median(normal.steps_between(*pairs, 0.02)) > 4
    assert np.median(normal.steps_between(*shown, 0.02)) < 1.3


@pytest.mark.parametrize("type", ["protan", "deutan"])
def test_a_vivid_red_and_green_end_up_far_apart_in_lightness(type, tested):
    profile = tested[type][1]
    signals = np.array([[0.8, 0, 0], [0, 0.35, 0]])
    red, green = vision.simulate(vision.recolour(signals, profile), profile)[:, 1]
    assert green > 2 * red


def test_normal_vision_and_unusable_answers_change_nothing(tested, deutan, rng):
    rgb = rng.random((20, 3))
    for profile in (tested["normal"][1], replace(deutan, rejection="random")):
        assert (vision.recolour(rgb, profile) == rgb).all()
        assert (vision.simulate(rgb, profile) == rgb).all()


def test_the_table_has_red_running_fastest(deutan):
    expected = 255 * encode_srgb(vision.recolour(decode_srgb(np.array([0.75, 0.5, 0.25])), deutan))
    assert vision.lookup_table(deutan, "recolour", 5)[1, 2, 3] == pytest.approx(expected, abs=0.5)


def test_a_picture_matches_the_formula_and_keeps_its_greys_and_alpha(deutan, rng, monkeypatch):
    monkeypatch.setattr("whitepoint.vision.pictures._STRIP_PIXELS", 256 * 7)
    codes = rng.integers(0, 256, (40, 256, 4), dtype=np.uint8)
    codes[0, :, :3] = np.arange(256)[:, None]
    apply_view(picture := Image.fromarray(codes).copy(), deutan, "recolour")
    shown = np.asarray(picture)
    exact = 255 * encode_srgb(vision.recolour(decode_srgb(codes[..., :3] / 255), deutan))
    assert np.quantile(np.abs(shown[..., :3] - exact), 0.99) < 1.5
    assert (shown[0] == codes[0]).all()
    assert (shown[..., 3] == codes[..., 3]).all()


@pytest.mark.parametrize("type", DEFICIENT)
def test_a_cast_along_the_confusion_line_is_hidden_from_that_person_alone(type, tested):
    person, profile = tested[type]
    along = 0.025 * unit(person.copunctal_xy - D65)
    hidden = vision.cast_visibility(xy_to_rgb(D65 + along), profile)
    across = vision.visibility(D65 + along[::-1] * [1, -1], profile=profile)
    assert (hidden.visible_personally, hidden.visible_normally) == (False, True)
    assert hidden.sentence.startswith("Hidden from you")
    true_steps = 0.025 / person.thresholds(D65[None], unit(along[None, ::-1] * [1, -1]))[0]
    assert across.personal == pytest.approx(true_steps, rel=0.3)
    assert across.personal_interval[0] < across.personal < across.personal_interval[1]


def test_normal_vision_needs_no_profile_and_has_the_published_tritan_threshold():
    shifted = D65 + 0.01 * unit(STANDARD_POINTS["tritan"] - D65)
    seen = vision.visibility(shifted)
    assert seen.normal == pytest.approx(np.linalg.norm(xy_to_uv(shifted) - xy_to_uv(D65)) / 0.0055)
    assert seen.personal is None


def test_lights_are_compared_either_way_round(deutan):
    lamp, daylight = (Light.from_spectrum(light_spectrum(name)) for name in ("A", "D65"))
    assert vision.visibility(lamp, daylight, deutan) == vision.visibility(daylight, lamp, deutan)
    assert vision.visibility(lamp, daylight, deutan).visible_personally
    assert not vision.visibility(daylight, profile=deutan).visible_normally


@pytest.mark.parametrize("xy", [(np.nan, 0.3), (31, 33), (0.3, 0.3, 0.4), None])
def test_what_is_no_chromaticity_is_refused(xy):
    with pytest.raises(InputError):
        vision.visibility(xy)
