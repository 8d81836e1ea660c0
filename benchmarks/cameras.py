"""Score what reaches rawtoaces' cameras under measured LEDs and tubes, and print a Markdown table.

python -m benchmarks.cameras

The lamps, materials and cameras are the public measurements in the WHITEPOINT_DATA folder.
"""

import numpy as np

from whitepoint import Camera, Estimator, Light
from whitepoint.arrays import Floats
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.grid import VISIBLE, angle_deg
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.science import colour
from whitepoint.spectra.standard_tables import standard_table
from whitepoint.spectra.surfaces import colour_checker
from whitepoint.spectra.tolerances import Design, random_units
from whitepoint.studies.scoring.libraries import data_folder, load_library
from whitepoint.studies.scoring.simulated import read

CHART = np.array(list(colour_checker().values()))[:, VISIBLE]
D65, TUNGSTEN = (light_spectrum(name)[VISIBLE] for name in ("D65", "A"))
TO_SRGB = standard_table("xyz_to_srgb")


def daylight_matrix(curves: Floats) -> Floats:
    """From XYZ to the camera, as a raw converter has it."""
    matrix = np.linalg.lstsq(CHART * D65 @ observer().T, CHART * D65 @ curves.T)[0].T
    return matrix * (curves @ D65 / (matrix @ observer() @ D65))[:, None]


def in_daylight(materials: Floats) -> Floats:
    return materials * D65 @ observer().T / (observer()[1] @ D65)


def chart_matrix(curves: Floats, light: Floats) -> Floats:
    """From balanced raw to linear sRGB, with rows that sum to 1."""
    raw, wanted = CHART * light @ curves.T / (curves @ light), in_daylight(CHART) @ TO_SRGB.T
    first = np.linalg.lstsq(raw[:, :2] - raw[:, 2:], wanted - raw[:, 2:])[0]
    return np.vstack([first, 1 - first.sum(0)]).T


def delta_e(matrix: Floats, curves: Floats, light: Floats, materials: Floats) -> float:
    shown = materials * light @ curves.T / (curves @ light) @ matrix.T @ np.linalg.inv(TO_SRGB).T
    return colour.delta_E(colour.XYZ_to_Lab(shown), colour.XYZ_to_Lab(in_daylight(materials))).mean()


def main() -> None:
    rng, library, table = (
        np.random.default_rng(0),
        load_library("public"),
        data_folder() / "cameras/rawtoaces.csv",
    )
    lamps = np.vstack(
        [rng.choice(library.lamps[kind], count) for kind, count in (("led", 40), ("discharge", 20))]
    )
    # The typical camera is a Nikon D5100, so that one is left out.
    names = [name[:-2] for name in read_spectra(table) if name.endswith("_R") and "D5100" not in name]
    cameras = [camera for name in names if not (camera := Camera.load(table, name)).needs_grey_card]
    print(f"| {len(cameras)} cameras | Error |\n|---|---|")
    for label, spectra in (
        ("LEDs and tubes", lamps),
        ("daylight", rng.choice(library.lamps["daylight"], 20)),
    ):
        errors_deg = []
        for camera in cameras:
            by_matrix = Camera.from_matrix(daylight_matrix(np.asarray(camera.sensitivities)))
            lights = map(Light.from_spectrum, spectra)
            errors_deg += [
                angle_deg(each.white_point(by_matrix), each.white_point(camera)) for each in lights
            ]
        print(f"| White point from a matrix, {label} | {np.mean(errors_deg):.2f}° |")
    units = random_units(Design.of_chip("as7343"), len(lamps), rng).response
    estimates = Estimator.load("as7343", "incident").estimate(
        [read(*pair, rng) for pair in zip(lamps, units, strict=True)]
    )
    materials, found = library.draw_materials(300, rng)[:, VISIBLE], []
    for camera in cameras[::5]:
        curves = np.asarray(camera.sensitivities)
        warm, cool = chart_matrix(curves, TUNGSTEN), chart_matrix(curves, D65)
        for lamp, estimate in zip(lamps[:, VISIBLE], estimates, strict=True):
            warmth = np.interp(1e6 / (estimate.cct_k or 2856), [1e6 / 6504, 1e6 / 2856], [0, 1])
            matrices = estimate.colour_matrix(camera), warmth * warm + (1 - warmth) * cool
            found.append([delta_e(matrix, curves, lamp, materials) for matrix in matrices])
    for label, error in zip(("Our colour matrix", "The usual blend"), np.mean(found, 0), strict=True):
        print(f"| {label}, CIEDE2000 | {error:.2f} |")


if __name__ == "__main__":
    main()
