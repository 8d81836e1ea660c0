"""From photo sets to a picture model's bytes."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.pictures.features import MODES, PIXELS_IN_USE
from whitepoint.estimation.pictures.model import PictureModel, answer_of
from whitepoint.estimation.pictures.thumbnails import is_featureless, thumbnail
from whitepoint.progress import shown
from whitepoint.training.optimiser import Optimiser
from whitepoint.training.photo_sets import Photos
from whitepoint.training.pictures.examples import EXAMPLES_PER_VIEW, Examples, KnownPhoto, Stage, known_photos
from whitepoint.training.pictures.export import export_networks
from whitepoint.training.pictures.network import Weights, forward, initial_weights
from whitepoint.training.pictures.objective import angles_deg, loss

VIEWS = 150_000
_MEMBERS = 2  # each learns some photos by heart, and their mean forgets that
LEAST_PHOTOS = 50
_VIEWS_PER_ROUND = 6000
_MOST_VIEWS_PER_PHOTO = 150  # more only teach the network a small set by heart
_PASTED_SHARE = 0.4  # of the views trained on
_BATCH_SIZE = 192
_PEAK_RATE, _WEIGHT_DECAY = 5e-3, 0.15
_HELD_OUT_COVERAGE = 0.92  # for 90% in use: real lamps and cameras stray further than generated ones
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
        members = _fit(Stage(training, rng, _PASTED_SHARE), views, rng)
        examples = Stage(held_out, rng).examples(min(views // 10 + 100, 2000), PIXELS_IN_USE)
        errors_deg, bounds_deg = _errors_deg(PictureModel.from_bytes(export_networks(members, {})), examples)
    # Conformal scaling: the bound is learnt on photos that the network has seen, and so starts too tight.
    fair = ~examples.mismatched
    margin = np.quantile((errors_deg / bounds_deg)[fair], _HELD_OUT_COVERAGE)
    for weights in members:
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
    return export_networks(members, recipe)


def _split(sets: Sequence[Photos]) -> tuple[list[KnownPhoto], list[KnownPhoto]]:
    parts: tuple[list[KnownPhoto], list[KnownPhoto]] = ([], [])
    for photos in sets:
        if photos.images is None:
            raise InputError("a picture model learns from images, and this photo set has only mean colours")
        thumbnails = [thumbnail(image.read()) for image in shown(photos.images, "reading photos", delay_s=2)]
        for index, photo in enumerate(known_photos(thumbnails, photos.white_points)):
            if not is_featureless(photo.thumbnail):
                parts[index * _RUNS // len(thumbnails) % _HELD_OUT_EVERY == _HELD_OUT_EVERY // 4].append(
                    photo
                )
    if (count := sum(map(len, parts))) < LEAST_PHOTOS or not parts[1]:
        raise InputError(
            f"{count} usable photos are too few; a picture model needs {LEAST_PHOTOS} of a camera"
        )
    return parts


def _fit(stage: Stage, views: int, rng: Generator) -> list[Weights]:
    rounds = -(-views // _VIEWS_PER_ROUND)
    steps = max(1, views // rounds * EXAMPLES_PER_VIEW // _BATCH_SIZE)
    members = [initial_weights(rng) for _ in range(_MEMBERS)]
    optimisers = [
        Optimiser([*map(np.atleast_2d, weights.values())], _PEAK_RATE, rounds * steps, _WEIGHT_DECAY)
        for weights in members
    ]
    for _ in shown(range(rounds), "picture model"):
        examples = stage.examples(views // rounds)
        for weights, optimiser in zip(members, optimisers, strict=True):
            for rows in np.array_split(rng.permutation(len(examples)), steps):
                gradient = _gradient(weights, examples, rows)
                optimiser.step([np.atleast_2d(gradient[name]) for name in weights])
    return members


def _gradient(weights: Weights, examples: Examples, rows: NDArray[np.intp]) -> Weights:
    """Each pass is trained to give the whole answer, from wherever the pass before it left off."""
    backwards = []

    def network(pixels: Floats, context: Floats) -> Floats:
        outputs, backward = forward(weights, pixels, context)
        backwards.append(backward)
        return outputs

    truth = -examples.errors(rows), examples.true_chroma[rows], examples.bounds_deg[rows]
    slopes = [
        loss(outputs, *truth, examples.mismatched[rows])[1] for outputs in examples.passes(network, rows)
    ]
    parts = [backward(slope) for backward, slope in zip(backwards, slopes, strict=True)]
    return {name: np.sum([part[name] for part in parts], 0) for name in weights}


def _errors_deg(model: PictureModel, examples: Examples) -> tuple[Floats, Floats]:
    """Each example's error and bound."""
    rows = np.arange(len(examples))
    outputs = [examples.passes(model.run, some)[-1] for some in np.array_split(rows, len(rows) // 16)]
    answer = answer_of(np.vstack(outputs), examples.bounds_deg)
    return angles_deg(answer.correction + examples.errors(rows), examples.true_chroma)[0], answer.bound_deg
