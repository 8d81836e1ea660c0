"""RGB to spectra, and each study, on generated data the size of Cube+."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.commands import command
from benchmarks.timing import Case
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.studies.photo_spectra import photo_spectra
from whitepoint.studies.reflectances import ReflectanceRecovery, reflectance_library
from whitepoint.studies.scenes import generated_scenes

PHOTOS = 1707


def cases(folder: Path) -> Iterator[Case]:
    sensitivities, rng = default_sensitivities(), np.random.default_rng(0)
    recovery = ReflectanceRecovery(light_spectrum("D65"), sensitivities, reflectance_library())
    for size, image in (
        ("64 × 64 pixels", rng.lognormal(0, 0.25, (64, 64, 3))),
        ("1 megapixel, natural colours", rng.lognormal(0, 0.25, (1000, 1000, 3))),
        ("1 megapixel, random colours", rng.random((1000, 1000, 3))),
    ):
        yield Case("image to spectra", "api", size, partial(recovery.reflectances, image))

    camera, photos = folder / "study-camera.csv", folder / "study-photos.csv"
    scenes = generated_scenes(2 * PHOTOS, sensitivities)
    for path, header, values in (
        (camera, "wavelength_nm,R,G,B", np.column_stack([VISIBLE_NM, sensitivities.T])),
        (
            photos,
            "gt_r,gt_g,gt_b,mean_r,mean_g,mean_b",
            np.hstack([scenes.white_points, scenes.mean_colours])[:PHOTOS],
        ),
    ):
        np.savetxt(path, values, "%.6g", ",", header=header, comments="")
    size = f"{PHOTOS:,} photos"
    yield Case("photo table to spectra", "api", size, partial(photo_spectra, photos, camera), PHOTOS)

    source, plot = (photos, "--camera", camera), ("--plot", folder / "study.png", "--force")
    yield Case("study round-trip", "cli", "24 patches", command("study", "round-trip", *plot))
    yield Case("study convert", "cli", size, command("study", "convert", *source), PHOTOS)
    yield Case("study channels", "cli", size, command("study", "channels", *source, *plot))
    yield Case("study search", "cli", "8 channels", command("study", "search", *plot), slow=True)
    yield Case("study compare", "cli", size, command("study", "compare", *source), slow=True)
    yield Case("study design", "cli", size, command("study", "design", *source, *plot), slow=True)
