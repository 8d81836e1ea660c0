"""Score a photo set: picture-only methods, the sensor alone, and both. The sensor's readings are modelled."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.random import Generator

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.light import Light
from whitepoint.estimation.model import Model
from whitepoint.estimation.pictures import from_picture, thumbnail, with_picture
from whitepoint.estimation.pictures.chroma import log_chroma, rgb_of
from whitepoint.estimation.pictures.thumbnails import is_featureless
from whitepoint.progress import shown
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.observer import observer
from whitepoint.spectra.tolerances import random_units
from whitepoint.studies.photo_spectra import check_white_points
from whitepoint.studies.scoring.figures import UNANSWERED_DEG
from whitepoint.studies.scoring.libraries import Library
from whitepoint.studies.scoring.simulated import read
from whitepoint.training.photo_sets import Photos
from whitepoint.training.pictures.lighting import Lighting

VIEWS = ("as_shot", "relit", "close_up")
_POOL_SIZE, _SURFACES_IN_VIEW = 4000, 8
_CLOSE_UP = 3 / 8  # of each side
_CLOSE_UP_TRIES = 20


def score_pictures(
    photos: Photos, camera: Camera, models: Sequence[Model], library: Library, seed: int = 0
) -> list[dict[str, str | float]]:
    """A row for each method, with its mean error in degrees in each of VIEWS; then how often bounds hold.

    "relit" puts each photo under any of the library's lamps, and "close_up" also crops it.
    """
    if photos.images is None:
        raise InputError("scoring pictures needs their images, and this photo set has only mean colours")
    rng, response = np.random.default_rng(seed), camera.response(observer())
    check_white_points(photos.white_points, response)
    lighting = Lighting(response, library.draw_lamps(_POOL_SIZE, rng)[0], _mixtures(library, rng), rng)
    whole = [thumbnail(image.read()) for image in shown(photos.images, "reading photos", delay_s=2)]
    rows: dict[str, dict[str, str | float]] = {}
    for view in shown(VIEWS, "scoring", delay_s=2):
        as_shot = view == "as_shot"
        lamps = (
            lighting.lamps_of(log_chroma(photos.white_points)) if as_shot else lighting.any_lamps(len(whole))
        )
        truth = rgb_of(lighting.chroma(lamps))
        gains = truth * photos.white_points[:, 1:2] / photos.white_points
        pictures = [_close_up(picture, rng) for picture in whole] if view == "close_up" else whole
        pictures = [picture * gain for picture, gain in zip(pictures, gains, strict=True)]
        means = np.array([picture.mean((0, 1)) for picture in pictures]) + 1e-30
        found = {"picture": [from_picture(picture, camera) for picture in pictures]}
        for model in models:
            arriving = lighting.reflected(lamps, means / truth) if model.mode == "scene" else lamps
            found[f"sensor, {model.mode}"] = sensed = _read(model, arriving, rng)
            joined = [with_picture(*pair, camera) for pair in zip(sensed, pictures, strict=True)]
            found[f"both, {model.mode}"] = joined
        figures = {
            "grey world": _errors_deg(means, truth).mean(),
            "OpenCV LearningBasedWB": _errors_deg(np.array([*map(_opencv_white, pictures)]), truth).mean(),
        }
        for method, figure in (figures | dict(_light_figures(found, camera, truth))).items():
            rows.setdefault(method, {"method": method})[view] = float(figure)
    return sorted(rows.values(), key=lambda row: "bound" in str(row["method"]))


def _light_figures(
    found: dict[str, list[Light]], camera: Camera, truth: Floats
) -> Iterator[tuple[str, float]]:
    for method, lights in found.items():
        whites = np.array([light.white_point(camera) or (np.nan,) * 3 for light in lights])
        errors_deg = _errors_deg(whites, truth)
        yield method, errors_deg.mean()
        bounds_deg = [light.uncertainty_in(camera) or 0 for light in lights]
        yield f"{method}: bound holds (%)", 100 * np.mean(errors_deg <= bounds_deg)


def _errors_deg(whites: Floats, truth: Floats) -> Floats:
    return np.nan_to_num(angle_deg(whites, truth), nan=UNANSWERED_DEG)


def _mixtures(library: Library, rng: Generator) -> Floats:
    """Mean reflectances of views. In half of them, one surface takes up to 90% more."""
    ruling = rng.uniform(0, 0.9, _POOL_SIZE) * (rng.random(_POOL_SIZE) < 0.5)
    weights = rng.dirichlet(np.full(_SURFACES_IN_VIEW, 0.7), _POOL_SIZE) * (1 - ruling[:, None])
    weights[:, 0] += ruling
    return np.einsum(
        "nk,nkw->nw", weights, rng.choice(library.draw_materials(_POOL_SIZE, rng), weights.shape)
    )


def _close_up(picture: Floats, rng: Generator) -> Floats:
    """A random part that is not mostly masked, or the whole if there is none."""
    size = np.ceil(np.array(picture.shape[:2]) * _CLOSE_UP).astype(int)
    for top, left in rng.integers(picture.shape[:2] - size + 1, size=(_CLOSE_UP_TRIES, 2)):
        part = picture[top : top + size[0], left : left + size[1]]
        if (part.min(-1) > 0).mean() > 0.3 and not is_featureless(part):
            return part
    return picture


def _read(model: Model, arriving: Floats, rng: Generator) -> list[Light]:
    """Each through an uncalibrated unit of its own."""
    units = random_units(model.design, len(arriving), rng).response
    counts = [read(spectrum, unit, rng) for spectrum, unit in zip(arriving, units, strict=True)]
    return list(Estimator(model).estimate_rows(np.array(counts)))


def _opencv_white(picture: Floats) -> Floats:
    """The white that OpenCV's learning-based balancer (Cheng et al., 2015) takes out of a linear picture."""
    import cv2

    if not picture.any():
        return np.full(3, np.nan)
    balancer = cv2.xphoto.createLearningBasedWB()
    balancer.setRangeMaxVal(2**16 - 1)
    balancer.setHistBinNum(128)  # better than its 64; 256 is a little better again, but far slower
    before = np.ascontiguousarray(picture[..., ::-1] / picture.max() * 60_000, np.uint16)
    return (before.sum((0, 1)) / balancer.balanceWhite(before).sum((0, 1)).clip(1))[::-1]
