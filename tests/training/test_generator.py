import numpy as np
import pandas as pd
import pytest

from whitepoint.spectra import temperature
from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.observer import default_sensitivities, observer
from whitepoint.spectra.tolerances import Design
from whitepoint.training import lights, materials, scenes
from whitepoint.training.draws import Draws
from whitepoint.training.network import Network
from whitepoint.training.objective import first_outputs, loss
from whitepoint.training.recipe import OwnData, Recipe
from whitepoint.training.samples import Sampler


def cct_duv(spectra):
    mireds, duv = temperature.mired_duv(spectra[:, VISIBLE] @ observer().T)
    return 1e6 / np.nan_to_num(mireds, nan=1), np.nan_to_num(duv, nan=1)


@pytest.mark.parametrize("name", lights.LAMP_TYPES)
def test_each_lamp_type_is_a_white_light(name):
    spectra = lights.LAMP_TYPES[name][2](Draws(np.random.default_rng(0), 200))
    cct_k, duv = cct_duv(spectra)
    assert spectra.min() >= 0
    assert np.quantile(np.abs(duv), 0.9) < 0.013 and 1900 < np.median(cct_k) < 7000


def test_only_incident_mode_learns_strongly_coloured_light():
    shares = [
        (
            np.abs(cct_duv(lights.generate_lights(1500, np.random.default_rng(0), mode).spectra)[1]) > 0.05
        ).mean()
        for mode in ("scene", "incident")
    ]
    assert shares[0] < 0.003 and shares[1] > 0.05


@pytest.mark.parametrize("name", materials.MATERIALS)
def test_each_material_reflects_no_more_than_it_gets(name):
    surfaces = materials.MATERIALS[name][1](Draws(np.random.default_rng(0), 200))
    assert surfaces.min() > 0 and surfaces.max() < 1


def test_foliage_has_its_red_edge():
    leaves = np.median(materials.foliage(Draws(np.random.default_rng(0), 200)), 0)
    green, red, infrared = np.interp([550, 675, 800], WAVELENGTHS_NM, leaves)
    assert red < green / 1.5 and infrared > 2.5 * green


def test_ordinary_scenes_are_cast_like_real_photographs(shared_data):
    photos = pd.read_csv(shared_data / "photos/nus.csv")
    real = np.log(photos.filter(like="mean_").to_numpy() / photos.filter(like="gt_").to_numpy())
    rng, camera = np.random.default_rng(0), default_sensitivities()
    ours = np.log(
        scenes.ordinary_scenes(2000, rng, scenes.generate_materials(2000, rng))[:, VISIBLE]
        @ camera.T
        / camera.sum(1)
    )
    real, ours = (logs[:, [0, 2]] - logs[:, [1]] for logs in (real, ours))
    np.testing.assert_allclose(ours.mean(0), real.mean(0), atol=0.07)
    np.testing.assert_allclose(ours.std(0), real.std(0), rtol=0.3)


@pytest.mark.parametrize("mode", ["scene", "incident"])
def test_the_losss_gradient_is_its_numerical_derivative(mode):
    rng = np.random.default_rng(0)
    batch = Sampler(Design.of_chip("as7341"), Recipe(mode, samples=1), OwnData(), rng).batch(32)
    outputs = first_outputs(batch, mode)
    outputs = outputs + rng.normal(0, 0.3, (32, len(outputs)))
    steps = 1e-6 * np.eye(outputs.shape[1])
    numerical = [
        (loss(outputs + step, batch, mode, outputs).value - loss(outputs - step, batch, mode, outputs).value)
        / 2e-6
        for step in steps
    ]
    np.testing.assert_allclose(
        loss(outputs, batch, mode).gradient, np.transpose(numerical), rtol=1e-3, atol=1e-4
    )


def test_backpropagation_gives_the_numerical_derivative():
    rng = np.random.default_rng(0)
    network, inputs, weights = Network([3, 6, 5, 2], rng), rng.normal(size=(8, 3)), rng.normal(size=(8, 2))
    for _, biases in network.layers:
        biases += 0.1  # off the rectifiers' corners
    gradients = network.backward(network.forward(inputs), weights)
    for matrix, gradient in zip(network.matrices, gradients, strict=True):
        direction, values = rng.normal(size=matrix.shape), []
        for step in (1e-4, -2e-4):
            matrix += step * direction
            values.append((network.forward(inputs)[-1] * weights).sum(1).mean())
        matrix += 1e-4 * direction
        assert (values[0] - values[1]) / 2e-4 == pytest.approx((gradient * direction).sum(), rel=0.01)
