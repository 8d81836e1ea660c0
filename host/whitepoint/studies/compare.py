"""Spectral regressors beside RGB methods: the paper's tables 1 and 2."""

from collections.abc import Sequence

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.progress import shown
from whitepoint.spectra.grid import angle_deg
from whitepoint.studies.grayness import grayness_white_point
from whitepoint.studies.illuminants import camera_colours
from whitepoint.studies.regressors import Regressor, check_enough, cross_validated_errors_deg, folds
from whitepoint.studies.scenes import Scenes
from whitepoint.studies.sensors import SensorDesign, noise_source
from whitepoint.training.photo_sets import PhotoImage

Errors = dict[str, Floats]  # for each method, each scene's angular error in degrees


def rgb_errors(scenes: Scenes, images: Sequence[PhotoImage] | None) -> Errors:
    """Grey world and, where there are images, the Grayness Index."""
    errors = {"grey-world": angle_deg(scenes.mean_colours, scenes.white_points)}
    if images is not None:
        estimates = [grayness_white_point(image.read()) for image in shown(images, "grayness-index")]
        errors["grayness-index"] = angle_deg(estimates, scenes.white_points)
    return errors


def cross_validate(
    scenes: Scenes, sensor: SensorDesign, methods: Sequence[str], noisy: bool = False, seed: int = 0
) -> Errors:
    """Three-fold cross-validation, with a grid search inside each fold."""
    readings, splits = sensor.read(scenes.spectra, noise_source(noisy, seed)), folds(len(scenes), seed)
    return {
        method: cross_validated_errors_deg(method, readings, scenes.white_points, shown(splits, method))
        for method in methods
    }


def cross_dataset(
    train: Scenes,
    test: Scenes,
    sensor: SensorDesign,
    methods: Sequence[str],
    noisy: bool = False,
    seed: int = 0,
) -> Errors:
    """Learn from one data set and test on another. The training lights are seen through the test camera."""
    check_enough(len(train))
    noise = noise_source(noisy, seed)
    readings, test_readings = sensor.read(train.spectra, noise), sensor.read(test.spectra, noise)
    white_points = camera_colours(train.lights, test.sensitivities)
    return {
        method: Regressor(method, readings, white_points).errors_deg(test_readings, test.white_points)
        for method in shown(methods, "regressors")
    }


def summary(errors: Errors) -> dict[str, list[str] | Floats]:
    """The columns method, mean, median and p95."""
    table = np.array(list(errors.values()))
    median, p95 = np.percentile(table, [50, 95], axis=1)
    return {"method": list(errors), "mean": table.mean(1), "median": median, "p95": p95}
