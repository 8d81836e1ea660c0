"""The paper's recipe on measured spectra: the last table of docs/studies.md.

    python -m benchmarks.paper_recipe

Kernel ridge learns from Cube+'s pixels, made into spectra. WHITEPOINT_DATA names the public data.
"""

import numpy as np

from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.spectra.grid import angle_deg
from whitepoint.spectra.tolerances import random_units
from whitepoint.studies.illuminants import camera_colours
from whitepoint.studies.photo_spectra import photo_scenes
from whitepoint.studies.reflectances import reflectance_library
from whitepoint.studies.regressors import Regressor
from whitepoint.studies.scenes import sensitivities_of
from whitepoint.studies.scoring.libraries import data_folder, load_library
from whitepoint.studies.scoring.simulated import Cases, read
from whitepoint.studies.sensors import chip_sensor, even_sensor
from whitepoint.training.photo_sets import Photos, read_photos

CHIP, METHOD, SCENES = "as7343", "kernel-ridge", 1200


def main() -> None:
    rng, samples = np.random.default_rng(0), reflectance_library()
    camera = Camera.load(data_folder() / "cameras/rawtoaces.csv", "Canon_EOS_600D")
    curves = sensitivities_of(camera)
    cube = photo_scenes(read_photos(data_folder() / "photos/pictures/cube_plus.csv"), curves, samples)
    cases = Cases.draw(load_library("public"), "scene", SCENES, rng)
    lights, arriving = (spectra[cases.subsets["ordinary"]] for spectra in (cases.lights, cases.arriving))
    truth = camera_colours(lights, curves)
    remade = photo_scenes(Photos([], truth, camera_colours(arriving, curves), None), curves, samples)

    ideal, chip, shipped = even_sensor(), chip_sensor(CHIP), Estimator.load(CHIP)
    on_ideal = Regressor(METHOD, ideal.read(cube.spectra), cube.white_points)
    # Trained with noise, which is the recipe's best against the differences between units.
    on_chip = Regressor(METHOD, chip.read(cube.spectra, rng), cube.white_points)
    design = shipped.model.design
    units = random_units(design, SCENES, rng).response
    counts = np.array([read(spectrum, unit, rng) for spectrum, unit in zip(arriving, units, strict=True)])
    estimates = {
        "recipe, 14 bands, spectra remade from RGB": on_ideal.white_points(ideal.read(remade.spectra)),
        "recipe, 14 bands, measured spectra": on_ideal.white_points(ideal.read(arriving)),
        "recipe, uncalibrated units, measured spectra": on_chip.white_points(counts / design.response.max(1)),
        "shipped, uncalibrated units, measured spectra": shipped.estimate_rows(counts).white_point(camera),
    }
    for name, white_points in estimates.items():
        print(f"{name}: {np.nanmean(angle_deg(white_points, truth)):.2f}°")


if __name__ == "__main__":
    main()
