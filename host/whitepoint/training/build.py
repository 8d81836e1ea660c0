"""From a recipe to a model file's bytes."""

from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

from whitepoint.arrays import Floats
from whitepoint.estimation.model import FORMAT_VERSION, Model
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.spectra.tolerances import Design
from whitepoint.training import tables
from whitepoint.training.change_classifier import fit_change_classifier
from whitepoint.training.draws import Draws
from whitepoint.training.export import export_model
from whitepoint.training.features import Whitening
from whitepoint.training.network import Progress, fit_network
from whitepoint.training.novelty import Familiarity
from whitepoint.training.recipe import OwnData, Recipe
from whitepoint.training.samples import Batch, Sampler

_SURVEY_SIZE = 40_000


def build_model(
    design: Design, recipe: Recipe, own: OwnData | None = None, progress: Progress = lambda *_: None
) -> bytes:
    """The same recipe and packages give the same model."""
    own = own or OwnData()
    # Several threads would sum in another order from run to run, and gain little on matrices this small.
    with threadpool_limits(1):
        rng = np.random.default_rng(recipe.seed)
        sampler = Sampler(design, recipe, own, rng)
        survey = sampler.batch(_SURVEY_SIZE, plain=True)
        whitening = Whitening.fit(survey.basic_counts)
        familiarity = Familiarity.fit(whitening.ratios(survey.basic_counts), recipe.seed)
        layers = fit_network(sampler, whitening, recipe, progress)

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
        for name, quantised in (("float32", False), ("int8", True)):
            model = Model.from_bytes(export_model(layers, whitening, familiarity, metadata, quantised))
            spectra = _spectra(model, survey)
            camera = default_sensitivities().T
            record[f"{name}_mean_error_deg"] = round(
                float(angle_deg(spectra @ camera, survey.spectrum @ camera).mean()), 4
            )
        model_tables["error_modes"] = tables.error_modes(spectra, survey.spectrum)
        if recipe.mode == "scene":
            model_tables |= fit_change_classifier(model, sampler, min(recipe.samples // 30, 120_000), rng)
        return export_model(layers, whitening, familiarity, metadata)


def _spectra(model: Model, uncalibrated: Batch) -> Floats:
    return model.run(uncalibrated.basic_counts, uncalibrated.units[:1], uncalibrated.conditions)[0]
