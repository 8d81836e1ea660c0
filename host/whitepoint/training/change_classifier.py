"""Fit the classifier of `estimation.light_change`."""

import warnings

import numpy as np
from numpy.random import Generator
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from whitepoint.arrays import Floats
from whitepoint.estimation.light_change import compare, describe
from whitepoint.estimation.model import BOUND_DEG, Model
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
    scenes = sampler.scenes[rng.integers(len(sampler.scenes), size=shape)]
    # The view jumps, creeps or rests. Lamps are mostly switched while it rests.
    moved = rng.random(shape[0]) ** 2 * np.where(changed, rng.random(shape[0]) < 0.4, 1)
    moved = np.where(rng.random(shape[0]) < np.where(changed, 0.1, 0.35), 1, moved)[:, None]
    scenes[:, -1] = moved * scenes[:, -1] + (1 - moved) * scenes[:, -2]
    light, scene = sampler.lights[lights.ravel()], scenes.reshape(lights.size, -1)
    batch = sampler.observe(light, scene, views=1, uncalibrated=True)
    spectrum, summary = model.run(batch.basic_counts, batch.units[:1], batch.conditions)
    descriptions = describe(batch.basic_counts, spectrum, summary[:, BOUND_DEG]).reshape(*shape, -1)
    seen = np.arange(shape[1] - 1) >= rng.integers(shape[1] - 1, size=(shape[0], 1))
    remembered = np.einsum("sv,svd->sd", seen / seen.sum(1, keepdims=True), descriptions[:, :-1])
    return compare(descriptions[:, -1], remembered, descriptions[:, -2]), changed
