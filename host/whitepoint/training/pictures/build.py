"""From photo sets to a picture model's bytes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.random import Generator
from threadpoolctl import threadpool_limits

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.pictures.features import MODES, PIXELS_IN_USE
from whitepoint.estimation.pictures.model import PictureModel, answer_of
from whitepoint.estimation.pictures.thumbnails import is_featureless, thumbnail
from whitepoint.progress import shown
from whitepoint.training.adam import Adam
from whitepoint.training.photo_sets import Photos
from whitepoint.training.pictures.examples import Examples, Shot, Stage, shots_of
from whitepoint.training.pictures.export import export_network
from whitepoint.training.pictures.network import Weights, forward, initial_weights
from whitepoint.training.pictures.objective import COVERAGE, angles_deg, loss

VIEWS = 240_000
LEAST_PHOTOS = 50
_VIEWS_PER_ROUND = 6000
_MOST_VIEWS_PER_PHOTO = 150  # more only teach the network a small set by heart
_BATCH_SIZE = 64
_PEAK_RATE, _WEIGHT_DECAY = 4e-3, 0.05
# Runs of consecutive photos are held out, since neighbours often show one scene.
_RUNS, _HELD_OUT_EVERY = 48, 16


def build_picture_model(
    sets: Sequence[Photos], sources: Sequence[str], seed: int = 0, views: int = VIEWS
) -> bytes:
    """Each set is one camera's. The same photos, seed, sensor models and packages give the same model."""
    training, held_out = _split(sets)
    views = min(views, _MOST_VIEWS_PER_PHOTO * len(training))
    with threadpool_limits(1):
        rng = np.random.default_rng(seed)
        weights = _fit(Stage(training, rng), views, rng)
        examples = Stage(held_out, rng).examples(min(views // 10 + 100, 2000), PIXELS_IN_USE)
        errors_deg, bounds_deg = _errors_deg(PictureModel.from_bytes(export_network(weights, {})), examples)
    # Conformal scaling: the bound is learnt on photos that the network has seen, and so starts too tight.
    fair = ~examples.mismatched
    margin = np.quantile((errors_deg / bounds_deg)[fair], COVERAGE)
    list(weights.values())[-1][2] += np.log(margin)
    recipe: dict[str, Any] = {
        "seed": seed,
        "views": views,
        "photo_sets": list(sources),
        "photos": len(training),
        "bound_margin": round(float(margin), 3),
        "held_out_error_deg": {
            mode: round(float(errors_deg[fair & (examples.modes == index)].mean()), 3)
            for index, mode in enumerate(MODES)
        },
        "packages": {name: version(name) for name in ("whitepoint", "numpy")},
    }
    return export_network(weights, recipe)


def _split(sets: Sequence[Photos]) -> tuple[list[Shot], list[Shot]]:
    parts: tuple[list[Shot], list[Shot]] = ([], [])
    for photos in sets:
        if photos.images is None:
            raise InputError("a picture model learns from images, and this photo set has only mean colours")
        thumbnails = [thumbnail(image.read()) for image in shown(photos.images, "reading photos", delay_s=2)]
        for index, shot in enumerate(shots_of(thumbnails, photos.white_points)):
            if not is_featureless(shot.thumbnail):
                parts[index * _RUNS // len(thumbnails) % _HELD_OUT_EVERY == _HELD_OUT_EVERY // 2].append(shot)
    if (count := sum(map(len, parts))) < LEAST_PHOTOS or not parts[1]:
        raise InputError(
            f"{count} usable photos are too few; a picture model needs {LEAST_PHOTOS} of a camera"
        )
    return parts


def _fit(stage: Stage, views: int, rng: Generator) -> Weights:
    rounds = -(-views // _VIEWS_PER_ROUND)
    weights = initial_weights(rng)
    optimisers = {name: Adam(values, _PEAK_RATE, _WEIGHT_DECAY) for name, values in weights.items()}
    for done in shown(range(rounds), "picture model"):
        examples = stage.examples(views // rounds)
        batches = np.array_split(rng.permutation(len(examples)), len(examples) // _BATCH_SIZE)
        for step, rows in enumerate(batches):
            pixels, context, wanted = examples.batch(rows)
            outputs, backward = forward(weights, pixels, context)
            truth = examples.true_chroma[rows], examples.bounds_deg[rows], examples.mismatched[rows]
            for name, gradient in backward(loss(outputs, wanted, *truth)[1]).items():
                optimisers[name].step(gradient, (done + step / len(batches)) / rounds)
    return weights


def _errors_deg(model: PictureModel, examples: Examples) -> tuple[Floats, Floats]:
    """Each example's error and bound."""
    batches = map(examples.batch, np.array_split(np.arange(len(examples)), len(examples) // _BATCH_SIZE))
    outputs, wanted = zip(*((model.run(*inputs), wanted) for *inputs, wanted in batches), strict=True)
    answer = answer_of(np.vstack(outputs), examples.bounds_deg)
    return angles_deg(answer.correction - np.vstack(wanted), examples.true_chroma)[0], answer.bound_deg
