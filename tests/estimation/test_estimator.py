from pathlib import Path

import numpy as np
import onnx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from whitepoint import Estimator, InputError, Light, Lights
from whitepoint.chips import CHANNELS, MODES
from whitepoint.locations import MODELS
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.responses import nominal_response
from whitepoint.spectra.shapes import bell
from whitepoint.training.draws import Draws
from whitepoint.training.tables import strange_lights

AS7343 = Estimator.load("as7343")


@pytest.mark.parametrize("mode", MODES)
def test_a_shipped_model_is_small_int8_and_describes_itself(chip, mode):
    path = MODELS / f"{chip}-{mode}.onnx"
    constants = onnx.load(path).graph.initializer
    sizes = [(np.prod(tensor.dims), tensor.data_type == onnx.TensorProto.INT8) for tensor in constants]
    assert path.stat().st_size <= 200_000
    assert sum(size for size, int8 in sizes if int8) > 0.85 * sum(size for size, _ in sizes)
    model = Estimator.load(chip, mode).model
    assert (model.channels, model.mode, model.recipe["own_data"]) == (CHANNELS[chip], mode, [])
    assert model.recipe["int8_mean_error_deg"] - model.recipe["float32_mean_error_deg"] <= 0.05


def test_a_rows_answer_does_not_depend_on_its_batch(chip, counts_of):
    estimator, row = Estimator.load(chip), counts_of("FL2", "orange")
    others = np.random.default_rng(0).lognormal(0, 3, (1500, len(row)))
    others[5], others[700] = np.nan, row
    alone, among = estimator.estimate(row), estimator.estimate(others)[700]
    np.testing.assert_allclose(among.spectrum, alone.spectrum, rtol=1e-4)
    assert (among.cct_k, among.uncertainty_deg) == pytest.approx(
        (alone.cct_k, alone.uncertainty_deg), rel=1e-5
    )


def test_a_batch_has_the_same_figures_as_its_rows(chip, counts_of):
    lights = Estimator.load(chip, "incident").estimate([counts_of("A"), 0 * counts_of("A"), counts_of("D65")])
    assert lights.status.tolist() == ["ok", "dark", "ok"]
    for name in ("cct_k", "duv", "lux", "uncertainty_deg"):
        np.testing.assert_allclose(
            getattr(lights, name),
            np.array([getattr(each, name) for each in lights], float),
            rtol=1e-4,
            atol=1e-6,
        )
    np.testing.assert_allclose(lights.gains()[2], lights[2].gains(), rtol=1e-5)
    assert np.isnan(lights.reflected_lux).all() and lights[1].gains() is None


@pytest.mark.parametrize("lux", [2, 500, 80_000])
def test_level_gives_lux_and_leaves_the_colour(chip, counts_of, lux):
    estimator = Estimator.load(chip, "incident")
    light = estimator.estimate(counts_of("LED-B3", lux=lux))
    assert light.lux == pytest.approx(lux, rel=0.1) and light.reflected_lux is None
    assert angle_deg(light.white_point(), estimator.estimate(counts_of("LED-B3")).white_point()) < 0.001


def test_few_counts_widen_the_bound(chip, counts_of):
    estimator, counts = Estimator.load(chip, "incident"), counts_of("FL2")
    dim, bright = (estimator.estimate(counts, exposure=level / counts.mean()) for level in (10, 10_000))
    assert dim.uncertainty_deg > 1.3 * bright.uncertainty_deg


def test_trouble_has_a_name_and_no_numbers(chip, counts_of):
    estimator, good = Estimator.load(chip), counts_of("A")
    dead_channel, negative = good.copy(), good.copy()
    dead_channel[-1 if chip == "as7341" else 5], negative[3] = 0, -good[3]
    for light, status in (
        (estimator.estimate(0 * good), "dark"),
        (estimator.estimate(good, exposure=1 / good.mean()), "dark"),
        (estimator.estimate(good, trouble="clipped"), "clipped"),
        (estimator.estimate(good * np.nan), "invalid"),
        (estimator.estimate(dead_channel), "impossible"),
        (estimator.estimate(negative), "impossible"),
    ):
        assert (light.status, light.xy, light.cct_k, light.gains(), light.uncertainty_deg) == (
            status,
            *[None] * 4,
        )


@pytest.mark.parametrize("mode", MODES)
def test_strange_lights_are_named_and_answered_better_than_by_the_matrix(chip, mode):
    spectra, estimator = strange_lights(Draws(np.random.default_rng(5), 400)), Estimator.load(chip, mode)
    counts, camera = spectra @ nominal_response(chip).T, estimator.default_camera.sensitivities.T
    lights = estimator.estimate(counts)
    strange = lights.status == "unfamiliar"
    by_matrix = (counts @ estimator.model.tables["matrix"])[:, VISIBLE] @ camera
    ours, theirs = (
        angle_deg(rgb, spectra[:, VISIBLE] @ camera)[strange] for rgb in (lights.spectrum @ camera, by_matrix)
    )
    assert strange.mean() > 0.1 and "impossible" not in lights.status
    assert ours.mean() < theirs.mean() and (ours < lights.uncertainty_deg[strange]).mean() > 0.8


@given(st.lists(st.floats(width=32) | st.floats(0, 10), min_size=12, max_size=12))
def test_any_numbers_give_a_usable_answer_or_none(counts):
    with np.errstate(all="ignore"):
        light = AS7343.estimate(counts)
    if light.status in ("ok", "unfamiliar"):
        assert (
            np.isfinite([*light.xy, *light.gains(), light.uncertainty_deg]).all() and min(light.gains()) > 0
        )
    else:
        assert light.xy is None


@pytest.mark.parametrize("counts", [np.ones(10), np.ones((2, 2, 12)), ["bright"] * 12])
def test_the_wrong_shape_is_named(counts):
    with pytest.raises(InputError, match=r"12 channels|must be numbers"):
        AS7343.estimate(counts)


def test_a_version_1_model_opens():
    light = Estimator.load(Path(__file__).parent / "samples/model-v1.onnx").estimate(
        nominal_response("as7341").sum(1)
    )
    assert light.status == "ok" and light.cct_k == pytest.approx(3895, abs=40)


def test_a_damaged_or_newer_model_gets_a_clear_message(tmp_path):
    model = onnx.load(MODELS / "as7341-scene.onnx")
    (tmp_path / "cut.onnx").write_bytes(model.SerializeToString()[:5000])
    next(entry for entry in model.metadata_props if entry.key == "format_version").value = "3"
    onnx.save(model, tmp_path / "newer.onnx")
    for name, message in (("cut", "damaged"), ("newer", "upgrade whitepoint"), ("absent", "neither")):
        with pytest.raises(InputError, match=message):
            Estimator.load(tmp_path / f"{name}.onnx")


def test_slices_and_masks_give_batches(chip, counts_of):
    lights = Estimator.load(chip, "incident").estimate([counts_of(name) for name in ("A", "D65", "FL2")])
    assert isinstance(lights[0:2], Lights) and lights[1:][0].cct_k == pytest.approx(lights[1].cct_k)
    assert lights[lights.cct_k > 3500].quality.cri_ra.tolist() == lights.quality.cri_ra[1:].tolist()
    assert len(Estimator.load(chip).estimate(lights.basic_counts[:0]).cct_k) == 0


def test_an_unknown_trouble_is_named():
    with pytest.raises(InputError, match="unknown trouble 'melted'"):
        AS7343.estimate(np.ones(12), trouble="melted")


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("peak_nm", [850, 940])
def test_an_infrared_illuminator_has_no_colour(chip, mode, peak_nm):
    light = Estimator.load(chip, mode).estimate(nominal_response(chip) @ bell(peak_nm, 40))
    assert light.status != "ok" and (peak_nm == 940 or light.xy is None)


def test_a_candle_is_not_infrared(chip, counts_of):
    assert Estimator.load(chip, "incident").estimate(counts_of("blackbody:1850")).cct_k == pytest.approx(
        1850, rel=0.2
    )


def test_f1_to_f8_alone_get_an_estimate_beside_whole_rows():
    counts = np.tile(nominal_response("as7341") @ light_spectrum("D65"), (3, 1))
    counts[1, 8:] = counts[2, 9:] = np.nan
    lights = Estimator.load("as7341", "incident").estimate(counts)
    assert lights.status.tolist() == ["ok", "ok", "invalid"]
    assert lights[1].cct_interval_k[0] < 6504 < lights[1].cct_interval_k[1]
    assert lights[1].uncertainty_deg > lights[0].uncertainty_deg and lights[1].quality.cri_ra > 90


def test_quality_is_given_for_white_incident_light_alone(chip, counts_of):
    incident, truth = Estimator.load(chip, "incident"), Light.from_spectrum(light_spectrum("FL2")).quality
    tube = incident.estimate(counts_of("FL2")).quality
    assert truth.cri_ra == pytest.approx(64, abs=0.5) and truth.cri_ra_bound == 0
    assert abs(tube.cri_ra - truth.cri_ra) < tube.cri_ra_bound
    assert tube.ppfd_umol_m2_s == pytest.approx(500 / 76, rel=0.12)
    grow_light = incident.estimate(nominal_response(chip) @ (bell(450, 20) + 3 * bell(660, 22))).quality
    assert grow_light.cri_ra is None and grow_light.ppfd_umol_m2_s > 0
    assert set(vars(Estimator.load(chip).estimate(counts_of("FL2")).quality).values()) == {None}
