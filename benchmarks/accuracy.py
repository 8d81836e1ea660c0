"""The model card's figures: the shipped models on measured spectra, beside the least-squares matrix.

    python -m benchmarks.accuracy ../shared/bench --plot models/error-by-family.png

The folder's own code draws the scenes and the sensor units. It needs pandas.
"""

import sys
from importlib import import_module
from itertools import product
from pathlib import Path
from types import ModuleType

import click
import numpy as np

from benchmarks.scoring import Answers, Cases, matrix_answers, model_answers, print_table, read
from whitepoint.arrays import Floats
from whitepoint.chips import CHANNELS, MODES
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.estimator import Estimator
from whitepoint.estimation.smoothing import Smoother
from whitepoint.spectra.grid import STEP_NM, VISIBLE, angle_deg
from whitepoint.training.draws import Draws
from whitepoint.training.tables import strange_lights

UNITS = 200
SEED = 11
Key = tuple[str, str, bool]  # chip, mode, calibrated


def accuracy_table(
    cases: Cases, camera: Camera, ours: dict[Key, Answers], matrix: dict[Key, Answers]
) -> None:
    rows = []
    for calibrated, mode in product((False, True), MODES):
        for name, chosen in cases.subsets(mode).items():
            errors = [
                each[chip, mode, calibrated].errors_deg(cases, camera)
                for chip in CHANNELS
                for each in (ours, matrix)
            ]
            rows.append([name, "yes" if calibrated else "no", *(f"{e[chosen].mean():.2f}°" for e in errors)])
    print_table(["Mean error", "Calibrated", "AS7341", "Its matrix", "AS7343", "Its matrix"], rows)


def bound_table(cases: Cases, camera: Camera, ours: dict[Key, Answers]) -> None:
    rows = []
    for (chip, mode, calibrated), answers in ours.items():
        errors = answers.errors_deg(cases, camera)
        confident = errors[answers.bounds_deg.argsort()[: len(errors) // 2]].mean() / errors.mean()
        figures = (
            f"{(errors <= answers.bounds_deg).mean():.0%}",
            f"{confident:.2f}",
            f"{answers.ok.mean():.1%}",
        )
        rows.append([f"{chip.upper()} {mode}", "yes" if calibrated else "no", *figures])
    print_table(["Model", "Calibrated", "Bound holds", "Confident half ÷ all", "Status ok"], rows)


def camera_table(cases: Cases, cameras: list[Camera], units: dict[str, Floats]) -> None:
    rows = []
    for chip, mode in product(CHANNELS, MODES):
        estimator, rng = Estimator.load(chip, mode), np.random.default_rng(SEED)
        arriving = cases.arriving(mode)
        lights = estimator.estimate(
            np.array([read(s, units[chip][i % UNITS], rng) for i, s in enumerate(arriving)])
        )
        observer, truth = estimator.model.colorimetry.observer, cases.lights[:, VISIBLE]
        errors, by_matrix, held = [], [], []
        for camera in cameras:
            response = np.asarray(camera.sensitivities)
            matrix = Camera.from_matrix(np.linalg.lstsq(observer.T, response.T)[0].T)
            errors.append(angle_deg(lights.white_point(camera), truth @ response.T))
            by_matrix.append(np.nanmean(angle_deg(lights.white_point(matrix), truth @ response.T)))
            held.append((errors[-1] <= lights.uncertainty_in(camera)).mean())
        spans = (
            " / ".join(f"{q:.2f}°" for q in np.percentile(m, [0, 50, 100]))
            for m in (np.nanmean(errors, 1), by_matrix)
        )
        rows.append([f"{chip.upper()} {mode}", *spans, f"{min(held):.0%} to {max(held):.0%}"])
    print_table(
        [
            f"{len(cameras)} cameras: best / median / worst",
            "From sensitivities",
            "From a matrix",
            "Bound holds",
        ],
        rows,
    )


def fusion_table(cases: Cases, camera: Camera, units: dict[str, Floats]) -> None:
    """Each run pans over 12 views, 4 frames apart; then the view rests and the lamp is swapped."""
    rows, response = [], np.asarray(camera.sensitivities).T
    for chip in CHANNELS:
        estimator, rng = Estimator.load(chip), np.random.default_rng(SEED)
        errors, steps, followed = [], [], []
        for run in range(2 * UNITS):
            first, second = rng.choice(cases.lights, 2)
            views = rng.choice(cases.reflectances, 12)
            position = np.append(np.arange(0, 11, 0.25), [11] * 6)[:, None]
            pan = (1 - np.abs(position - np.arange(12))).clip(0) @ views
            lamps = np.array([first] * (len(pan) - 3) + [second] * 3)
            single, smoother = (
                estimator.estimate(read(0.01 * lamps * pan, units[chip][run % UNITS], rng)),
                Smoother(estimator),
            )
            whites = np.array(
                [single.white_point(camera), [smoother.update(each).white_point(camera) for each in single]]
            )
            truth = lamps[:, VISIBLE] @ response
            errors.append(angle_deg(whites, truth)[:, 16:44].mean(1))
            steps.append(angle_deg(whites[:, 16:43], whites[:, 17:44]).mean(1))
            if angle_deg(truth[0], truth[-1]) > 5:
                followed.append(angle_deg(whites[0, -1], whites[1, -1]) < 1)
        (single_deg, fused_deg), (single_step, fused_step) = np.mean(errors, 0), np.mean(steps, 0)
        gain = f"{single_deg:.2f}° → {fused_deg:.2f}° ({fused_deg / single_deg - 1:+.0%})"
        rows.append(
            [chip.upper(), gain, f"{single_step:.2f}° → {fused_step:.2f}°", f"{np.mean(followed):.0%}"]
        )
    print_table(
        ["Single → fused", "Error in a pan", "Step between frames", "Lamp changes followed in 3 frames"], rows
    )


def strange_light_table(camera: Camera, units: dict[str, Floats]) -> None:
    rows, rng = [], np.random.default_rng(SEED)
    lights = strange_lights(Draws(rng, 2000))
    cases = Cases(lights, np.ones_like(lights), np.full(len(lights), ""), np.zeros(len(lights), bool))
    for chip, mode in product(CHANNELS, MODES):
        ours = model_answers(Estimator.load(chip, mode).model, cases, units[chip], False, camera)
        both = (
            each.errors_deg(cases, camera)[~ours.ok]
            for each in (ours, matrix_answers(chip, mode, cases, units[chip], False))
        )
        rows.append(
            [
                f"{chip.upper()} {mode}",
                f"{1 - ours.ok.mean():.0%}",
                *(f"{errors.mean():.1f}°" for errors in both),
            ]
        )
    print_table(["Random peaks", "Not ok", "Error of those", "The matrix's"], rows)


def plot_families(
    path: Path, cases: Cases, camera: Camera, ours: dict[Key, Answers], matrix: dict[Key, Answers]
) -> None:
    from matplotlib.figure import Figure

    families = sorted(set(cases.families))
    figure = Figure((9, 5.5), layout="constrained")
    bars = {
        "matrix": (matrix, False, "0.7"),
        "whitepoint": (ours, False, "#2a6fb0"),
        "calibrated": (ours, True, "#0b2f52"),
    }
    for axes, (mode, chip) in zip(
        figure.subplots(2, 2, sharey="row").flat, product(MODES, CHANNELS), strict=True
    ):
        for offset, (label, (answers, calibrated, colour)) in enumerate(bars.items()):
            errors = answers[chip, mode, calibrated].errors_deg(cases, camera)
            means = [errors[cases.families == family].mean() for family in families]
            drawn = axes.bar(
                np.arange(len(families)) + 0.28 * (offset - 1), means, 0.26, color=colour, label=label
            )
            axes.bar_label(drawn, fmt="%.1f", fontsize=8)
        axes.set(title=f"{chip.upper()}, {mode} mode", ylabel="mean error (°)", ymargin=0.1)
        axes.set_xticks(range(len(families)), [family.replace("led", "LED") for family in families])
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle("Error by lamp family (simulated on measured spectra)")
    figure.savefig(path, dpi=90)


def draw_units(score: ModuleType, chip: str) -> Floats:
    rng, (_, curves, broad) = np.random.default_rng(SEED), score.datasheet_curves(chip)
    return STEP_NM * np.array([score.random_unit(rng, curves, broad) for _ in range(UNITS)])


@click.command(help=__doc__)
@click.argument("bench", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--plot", type=click.Path(path_type=Path))
def main(bench: Path, plot: Path | None) -> None:
    sys.path.insert(0, str(bench))
    score, source = import_module("score"), import_module("cases")
    drawn = source.build(seed=SEED)
    cases = Cases(drawn["light"], drawn["reflectance"], drawn["family"], drawn["hard"])
    names = [
        name[:-2] for name in source.columns(source.DATA / "cameras/rawtoaces.csv") if name.endswith("_R")
    ]
    cameras = {name: Camera.load(source.DATA / "cameras/rawtoaces.csv", name) for name in names}
    camera, units = cameras["Nikon_D810"], {chip: draw_units(score, chip) for chip in CHANNELS}
    ours, matrix = {}, {}
    for key in product(CHANNELS, MODES, (False, True)):
        chip, mode, calibrated = key
        ours[key] = model_answers(Estimator.load(chip, mode).model, cases, units[chip], calibrated, camera)
        matrix[key] = matrix_answers(chip, mode, cases, units[chip], calibrated)
    accuracy_table(cases, camera, ours, matrix)
    bound_table(cases, camera, ours)
    camera_table(cases, list(cameras.values()), units)
    fusion_table(cases, camera, units)
    strange_light_table(camera, units)
    if plot:
        plot_families(plot, cases, camera, ours, matrix)


if __name__ == "__main__":
    main()
