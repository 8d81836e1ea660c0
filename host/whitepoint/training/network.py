"""Fit scikit-learn's multilayer perceptron to the objective."""

from collections.abc import Callable

import numpy as np
import sklearn
from sklearn.neural_network import MLPRegressor

from whitepoint.arrays import Floats
from whitepoint.training.features import Whitening
from whitepoint.training.objective import BANDS, BOUND, LEVEL, OUTPUTS, Objective
from whitepoint.training.recipe import Recipe
from whitepoint.training.samples import Batch, Sampler

Layers = list[tuple[Floats, Floats]]  # (weights, biases), with a rectifier between layers
# Called after each step with its sample count and the running mean error in degrees.
Progress = Callable[[int, float], None]

_BATCH_SIZE = 512
_PEAK_LEARNING_RATE = 6e-3
_WARM_UP_STEPS = 100


def fit_network(sampler: Sampler, whitening: Whitening, recipe: Recipe, progress: Progress) -> Layers:
    objective = Objective(recipe.mode)
    network = MLPRegressor(
        hidden_layer_sizes=recipe.hidden_layers,
        alpha=0.02,
        batch_size=_BATCH_SIZE,
        shuffle=False,
        random_state=recipe.seed,
    )
    steps = max(1, recipe.samples // _BATCH_SIZE)
    mean_deg = np.nan
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        _start_at_the_mean(network, whitening, sampler.batch(_BATCH_SIZE))
        for step in range(steps):
            batch = sampler.batch(_BATCH_SIZE)
            inputs = whitening.inputs(batch)
            outputs = network.predict(inputs)
            gradient, error_deg = objective.gradient(outputs, batch)
            # scikit-learn has no public schedule for Adam.
            network._optimizer.learning_rate_init = _PEAK_LEARNING_RATE * min(
                (step + 1) / _WARM_UP_STEPS, 1 - step / steps
            )
            # It also knows only squared error, whose gradient towards this target is the objective's.
            network.partial_fit(inputs, outputs - gradient)
            mean_deg = error_deg.mean() if step == 0 else 0.99 * mean_deg + 0.01 * error_deg.mean()
            if step % 100 == 0:
                _forget_idle_weights(network)
            progress(_BATCH_SIZE, float(mean_deg))
    return list(zip(network.coefs_, network.intercepts_, strict=True))


def _start_at_the_mean(network: MLPRegressor, whitening: Whitening, batch: Batch) -> None:
    network.partial_fit(whitening.inputs(batch), np.zeros((len(batch.light), OUTPUTS), np.float32))
    network.coefs_[-1] *= 0.1
    network.intercepts_[-1][:BANDS] = np.log(batch.spectrum.mean(0) / batch.spectrum.mean() + 1e-6)
    network.intercepts_[-1][BOUND] = 1.5
    network.intercepts_[-1][LEVEL] = Objective.log_lux_per_count(batch).mean()


def _forget_idle_weights(network: MLPRegressor) -> None:
    """A silent neuron's numbers decay into subnormal floats, which are many times slower to multiply."""
    for values in (*network.coefs_, *network._optimizer.ms, *network._optimizer.vs):
        small = np.abs(values) < 1e-12
        values[small] = 1e-12
