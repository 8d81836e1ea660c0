"""Fit the classifier of `estimation.light_change`."""

import warnings

import numpy as np
from numpy.random import Generator
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from whitepoint.estimation.light_change import compare, describe
from whitepoint.estimation.model import BOUND_DEG, Model
from whitepoint.estimation.smoothing import view_weight
from whitepoint.spectra.grid import Floats
from whitepoint.training.samples import SAMPLES_PER_UNIT, Sampler

_HIDDEN_NEURONS = 40
_SEQUENCES_AT_ONCE = 2000


def fit_change_classifier(model: Model, sampler: Sampler, count: int, rng: Generator) -> dict[str, Floats]:
    parts = [_examples(model, sampler, rng) for _ in range(max(1, count // _SEQUENCES_AT_ONCE))]
    inputs, changed = (np.concatenate(part) for part in zip(*parts, strict=True))
    axes = PCA().fit(inputs)
    whitening = axes.components_.T / np.sqrt(axes.explained_variance_ + 1e-4)
    classifier = MLPClassifier(
        (_HIDDEN_NEURONS,),
        batch_size=400,
        learning_rate_init=4e-3,
        alpha=0.01,
        max_iter=40,
        random_state=rng.integers(2**31),
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        classifier.fit((inputs - axes.mean_) @ whitening, changed)
    weights = whitening @ classifier.coefs_[0]
    return {
        "change_weights": weights,
        "change_biases": classifier.intercepts_[0] - axes.mean_ @ weights,
        "change_votes": np.append(classifier.coefs_[1], classifier.intercepts_[1]),
    }


def _examples(model: Model, sampler: Sampler, rng: Generator) -> tuple[Floats, np.ndarray]:
    """Some views under one light, then a last reading: of a new view, or under a new light."""
    shape = (_SEQUENCES_AT_ONCE, SAMPLES_PER_UNIT)
    changed = rng.random(shape[0]) < 0.5
    lights = np.repeat(rng.integers(len(sampler.lights), size=(shape[0], 1)), shape[1], 1)
    lights[changed, -1] = rng.integers(len(sampler.lights), size=changed.sum())
    scenes = rng.integers(len(sampler.scenes), size=shape)
    held_still = changed & (rng.random(shape[0]) < 0.6)
    scenes[held_still, -1] = scenes[held_still, -2]
    batch = sampler.observe(sampler.lights[lights.ravel()], sampler.scenes[scenes.ravel()], calibrated=False)
    spectrum, summary = model.run(batch.basic_counts, batch.contexts[:1], batch.noise)
    descriptions = describe(batch.basic_counts, spectrum, summary[:, BOUND_DEG]).reshape(*shape, -1)
    seen = np.arange(shape[1] - 1) >= rng.integers(shape[1] - 1, size=(shape[0], 1))
    weights = view_weight(summary[:, BOUND_DEG].reshape(shape)[:, :-1]) * seen
    remembered = np.einsum("sv,svd->sd", weights / weights.sum(1, keepdims=True), descriptions[:, :-1])
    return compare(descriptions[:, -1], remembered, descriptions[:, -2]), changed
