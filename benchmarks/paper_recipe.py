"""The paper's recipe beside the shipped models, on the measured spectra of an accuracy benchmark.

    python -m benchmarks.paper_recipe ../shared/bench

Prints the last two Markdown tables of docs/studies.md. The folder's own code draws the scenes and the sensor
units and scores every row. It needs pandas, and `whitepoint` on PATH.
"""

import io
import re
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any
from unittest.mock import patch

import click
import numpy as np

from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS
from whitepoint.estimation.camera import Camera
from whitepoint.progress import shown
from whitepoint.spectra.grid import VISIBLE
from whitepoint.spectra.responses import nominal_response
from whitepoint.studies.illuminants import camera_colours
from whitepoint.studies.photo_spectra import photo_scenes
from whitepoint.studies.reflectances import reflectance_library
from whitepoint.studies.regressors import METHODS, Regressor
from whitepoint.studies.scenes import Scenes, sensitivities_of
from whitepoint.studies.sensors import chip_sensor, even_sensor, noise_source
from whitepoint.training.photo_sets import Photos, read_photos

SEED = 1  # the benchmark's own
CASES = [f"{scenes} {state}" for state in ("uncalibrated", "calibrated") for scenes in ("ordinary", "hard")]


class Recipe:
    """One of the paper's regressors on a real chip, in the place of the benchmark's `Product`."""

    def __init__(self, chip: str, method: str, noisy: bool, cube: Scenes, sensitivities: Floats) -> None:
        self._sensor, self._peaks = chip_sensor(chip), nominal_response(chip).max(1)
        readings = self._sensor.read(cube.spectra, noise_source(noisy, SEED))
        self._regressor = Regressor(method, readings, camera_colours(cube.lights, sensitivities))

    def calibrate(self, readings: Floats, spectrum: Floats) -> Floats:
        """The paper has no calibration, so it gets the usual one: a gain for each channel."""
        return readings.mean(0) / self._peaks / self._sensor.read(spectrum)

    def estimate(self, readings: Floats, mode: str, gains: Floats | float = 1.0) -> Any:
        rows = import_module("pandas").DataFrame(
            self._regressor.white_points(readings / self._peaks / gains), columns=list("rgb")
        )
        return rows.assign(uncertainty_deg=np.nan, status="ok")  # it gives no bound


def mean_errors(score: ModuleType, chip: str, scenes: dict[str, Any], recipe: Recipe | None) -> list[str]:
    """What the benchmark prints for each of `CASES`, with a recipe or else with the `whitepoint` command."""
    contender = score.Product if recipe is None else lambda *_: recipe
    with (
        tempfile.TemporaryDirectory() as folder,
        patch.object(score, "Product", contender),
        redirect_stdout(io.StringIO()) as printed,
    ):
        score.score_simulated(chip, scenes, SEED, folder)
    means = dict(re.findall(r"^scene (\w+ \w+) +mean (\S+)", printed.getvalue(), re.MULTILINE))
    return [means[case] for case in CASES]


def chip_row(
    name: str, score: ModuleType, scenes: dict[str, Any], recipes: Sequence[Recipe | None]
) -> list[str]:
    per_chip = [
        mean_errors(score, chip, scenes, recipe) for chip, recipe in zip(CHANNELS, recipes, strict=True)
    ]
    return [name, *map(" / ".join, zip(*per_chip, strict=True))]


def origin_rows(scenes: dict[str, Any], cube: Scenes, camera: Floats, library: Floats) -> list[list[str]]:
    """The paper's ideal sensor on the ordinary scenes, with each part measured or remade from its RGB."""
    lights, reflectances = (scenes[part][~scenes["hard"]] for part in ("light", "reflectance"))
    truth = camera_colours(lights, camera)
    photos = Photos([], truth, camera_colours(lights * reflectances, camera), None)
    remade, sensor = photo_scenes(photos, camera, library), even_sensor()
    tests = {
        ("from RGB", "from RGB"): remade.spectra,
        ("from RGB", "measured"): remade.lights * reflectances,
        ("measured", "from RGB"): lights * remade.reflectances,
        ("measured", "measured"): lights * reflectances,
    }
    training = sensor.read(cube.spectra), camera_colours(cube.lights, camera)
    regressors = [Regressor(method, *training) for method in shown(METHODS, "ideal sensor")]
    return [
        [*origins, *(f"{each.errors_deg(sensor.read(spectra), truth).mean():.2f}" for each in regressors)]
        for origins, spectra in tests.items()
    ]


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]) + "\n"


@click.command(help=__doc__)
@click.argument("bench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--shipped-only", is_flag=True, help="Print only the shipped models' row.")
def main(bench: Path, shipped_only: bool) -> None:
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(bench))
    score, cases = import_module("score"), import_module("cases")
    scenes, camera = cases.build(seed=SEED), cases.camera()[:, VISIBLE]
    rows = []
    if not shipped_only:
        library = reflectance_library(cases.DATA / "reflectances/munsell_matte_1269.csv")
        canon = sensitivities_of(Camera.load(cases.DATA / "cameras/rawtoaces.csv", "Canon_EOS_600D"))
        cube = photo_scenes(read_photos(cases.DATA / "photos/cube_plus.csv"), canon, library)
        click.echo(markdown(["Light", "Reflectance", *METHODS], origin_rows(scenes, cube, camera, library)))
        for noisy, method in shown(list(product((False, True), METHODS)), "recipes"):
            recipes = [Recipe(chip, method, noisy, cube, camera) for chip in CHANNELS]
            rows.append(
                chip_row(f"{method}, trained {'noisy' if noisy else 'clean'}", score, scenes, recipes)
            )
    rows.append(chip_row("**Shipped models**", score, scenes, [None] * len(CHANNELS)))
    click.echo(markdown(["Method", *(case.replace(" ", ", ").capitalize() for case in CASES)], rows))


if __name__ == "__main__":
    main()
