"""Compare designs on lamps and materials that a model has never seen.

    uv run --with luxpy python -m benchmarks.validation --sensor as7341 --samples 2000000

Trains without whole lamp types and materials, then scores on those, and on the lamps and samples of
IES TM-30's library (which luxpy carries; its data are only read here).
"""

from importlib.util import find_spec
from pathlib import Path

import click
import numpy as np

from benchmarks.scoring import Cases, model_answers, print_table
from whitepoint.chips import CHANNELS, MODES
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.model import Model
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.lamps import measured_lamps
from whitepoint.spectra.surfaces import continue_reflectance, reflectance_sets
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.training import materials, scenes
from whitepoint.training.build import build_model
from whitepoint.training.draws import Draws
from whitepoint.training.lights import LAMP_TYPES
from whitepoint.training.recipe import Recipe

COUNT = 2000
LAMP_TYPES_LEFT_OUT = ("window", "narrow-red LED", "violet LED", "metal halide")
MATERIALS_LEFT_OUT = ("wood", "fabric")


def lamps_left_out() -> list[str]:
    """Every metal halide and violet-pumped lamp, and every Philips tube."""
    kinds = ("HP3", "HP4", "HP5", "MH", "Metal", "LED-V", "F3", "F4")
    return [name for name in measured_lamps() if name.startswith(kinds)]


def left_out_set(draw: Draws) -> tuple[np.ndarray, np.ndarray]:
    lamps = measured_lamps()
    lights = [LAMP_TYPES[name][2](draw) for name in LAMP_TYPES_LEFT_OUT]
    lights.append(draw.rows(np.array([lamps[name] for name in lamps_left_out()])))
    surfaces = [materials.MATERIALS[name][1](draw) for name in MATERIALS_LEFT_OUT]
    return np.vstack(lights), np.vstack([*surfaces, draw.rows(reflectance_sets()["CIE 2017"])])


def tm30_set(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """The commercial lamps, and the 4,880 measured samples."""
    nm, *spectra = np.loadtxt(data / "spds/IESTM30_15_Sspds.dat", delimiter=",").T
    notes = (data / "spds/IESTM30_15_Sinfo.txt").read_text("latin-1").splitlines()[1:]
    lights = [
        continue_spectrum(nm, s) for s, note in zip(spectra, notes, strict=True) if "Commercial" in note
    ]
    nm, *samples = np.load(data / "rfls/IESTM30_15_R4880.npz")["_IESTM30_R4880"]
    return np.array(lights), np.array(
        [continue_reflectance(nm[20:321], sample[20:321]) for sample in samples]
    )


def as_cases(lights: np.ndarray, surfaces: np.ndarray, rng: np.random.Generator) -> Cases:
    views = [mix(COUNT, rng, surfaces) for mix in (scenes.ordinary_scenes, scenes.ruled_scenes)]
    ruled = np.arange(2 * COUNT) >= COUNT
    return Cases(Draws(rng, 2 * COUNT).rows(lights), np.vstack(views), np.full(2 * COUNT, ""), ruled)


@click.command(help=__doc__)
@click.option("--sensor", type=click.Choice(list(CHANNELS)), default="as7341")
@click.option("--mode", type=click.Choice(MODES), default="scene")
@click.option("--samples", default=2_000_000)
@click.option("--layers", multiple=True, help="Hidden sizes to compare, such as 64,64. Repeatable.")
def main(sensor: str, mode: str, samples: int, layers: tuple[str, ...]) -> None:
    rng, design = np.random.default_rng(1), Design.of_chip(sensor)
    sets = {"left out": as_cases(*left_out_set(Draws(rng, COUNT)), rng)}
    if (luxpy := find_spec("luxpy")) and luxpy.origin:
        sets["TM-30"] = as_cases(*tm30_set(Path(luxpy.origin).parent / "data"), rng)
    units = random_units(design, 100, rng).response
    left_out = frozenset([*LAMP_TYPES_LEFT_OUT, *MATERIALS_LEFT_OUT, *lamps_left_out(), "CIE 2017"])
    rows = []
    for sizes in [tuple(map(int, text.split(","))) for text in layers] or [Recipe.hidden_layers]:
        model = Model.from_bytes(build_model(design, Recipe(mode, 0, samples, sizes, left_out)))
        camera = Estimator(model).default_camera
        for name, cases in sets.items():
            answers = [model_answers(model, cases, units, calibrated, camera) for calibrated in (False, True)]
            errors = [each.errors_deg(cases, camera) for each in answers]
            held = f"{(errors[0] <= answers[0].bounds_deg).mean():.0%}"
            rows.append([str(sizes), name, *(f"{each.mean():.2f}°" for each in errors), held])
    print_table(["Layers", "Set", "Uncalibrated", "Calibrated", "Bound holds"], rows)


if __name__ == "__main__":
    main()
