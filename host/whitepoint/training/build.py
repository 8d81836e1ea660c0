"""From a recipe to a model file's bytes."""

from collections.abc import Callable
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

from whitepoint.estimation.model import FORMAT_VERSION, Model
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.tolerances import Design
from whitepoint.training import tables
from whitepoint.training.draws import Draws
from whitepoint.training.export import export_model
from whitepoint.training.features import Whitening
from whitepoint.training.network import Layers, Network
from whitepoint.training.novelty import Familiarity
from whitepoint.training.objective import OUTPUT_COUNTS, first_outputs, loss
from whitepoint.training.optimiser import Optimiser
from whitepoint.training.recipe import OwnData, Recipe
from whitepoint.training.samples import Sampler

# Called after each step with its sample count and the running mean error in degrees.
Progress = Callable[[int, float], None]

_SURVEY_SIZE = 30_000
_BATCH_SIZE = 1024
_PEAK_LEARNING_RATE = 5e-3
_WEIGHT_DECAY = 0.01


def build_model(
    design: Design, recipe: Recipe, own: OwnData | None = None, progress: Progress = lambda *_: None
) -> bytes:
    """The same recipe and packages give the same model."""
    own = own or OwnData()
    # Several threads would sum in another order from run to run, and gain little on matrices this small.
    with threadpool_limits(1):
        rng = np.random.default_rng(recipe.seed)
        sampler = Sampler(design, recipe, own, rng)
        survey = sampler.batch(min(_SURVEY_SIZE, recipe.samples // 16 * 8), plain=True)
        whitening = Whitening.fit(survey.basic_counts)
        seen = survey.families != "infrared"  # too few kinds of infrared lamp are generated to vouch for one
        familiarity = Familiarity.fit(whitening.ratios(survey.basic_counts[seen]), recipe.seed)
        layers = _fit_network(sampler, whitening, recipe, rng, progress)

        packages = {name: version(name) for name in ("whitepoint", "scikit-learn", "colour-science", "numpy")}
        record = recipe.to_json() | {"own_data": own.sources, "packages": packages}
        model_tables = tables.fallback_tables(design, survey, sampler.units.responses, Draws(rng, 2000))
        metadata = {
            "format_version": FORMAT_VERSION,
            "sensor": design.name,
            "mode": recipe.mode,
            "channels": design.channels,
            "recipe": record,
            "tables": model_tables,
        }
        camera = default_sensitivities().T
        for name, quantised in (("float32", False), ("int8", True)):
            model = Model.from_bytes(export_model(layers, whitening, familiarity, metadata, quantised))
            outputs = model.run(survey.basic_counts, survey.units[:1], survey.conditions)
            errors_deg = angle_deg(outputs.spectrum @ camera, survey.spectrum @ camera)
            record[f"{name}_mean_error_deg"] = round(float(errors_deg.mean()), 4)
        model_tables["error_modes"] = tables.error_modes(outputs.spectrum, survey.spectrum)
        return export_model(layers, whitening, familiarity, metadata)


def _fit_network(
    sampler: Sampler, whitening: Whitening, recipe: Recipe, rng: np.random.Generator, progress: Progress
) -> Layers:
    batch = sampler.batch(_BATCH_SIZE)
    network = Network(
        [whitening.inputs(batch).shape[1], *recipe.hidden_layers, OUTPUT_COUNTS[recipe.mode]], rng
    )
    network.layers[-1][1][:] = first_outputs(batch, recipe.mode)
    steps, mean_deg = max(1, recipe.samples // _BATCH_SIZE), 0.0
    optimiser = Optimiser(network.matrices, _PEAK_LEARNING_RATE, steps, _WEIGHT_DECAY)
    for step in range(steps):
        batch = sampler.batch(_BATCH_SIZE)
        activations = network.forward(whitening.inputs(batch))
        _, gradient, error_deg = loss(activations[-1], batch, recipe.mode)
        optimiser.step(network.backward(activations, gradient))
        mean_deg += (error_deg.mean() - mean_deg) / min(step + 1, 100)
        progress(_BATCH_SIZE, float(mean_deg))
    return network.layers
