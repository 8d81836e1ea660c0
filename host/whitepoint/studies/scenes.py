"""The data that every study runs on."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.spectra.observer import default_sensitivities
from whitepoint.studies.illuminants import camera_colours
from whitepoint.training.lights import generate_lights
from whitepoint.training.scenes import generate_materials, generate_scenes


@dataclass(frozen=True, eq=False)
class Scenes:
    """Lights and the mean reflectances under them, as one camera sees them."""

    lights: Floats  # (n, 141)
    reflectances: Floats  # (n, 141)
    families: NDArray[np.str_]  # of the lights
    white_points: Floats  # (n, 3), the truth
    sensitivities: Floats  # (3, 81)

    def __len__(self) -> int:
        return len(self.lights)

    @property
    def spectra(self) -> Floats:
        """What reaches a sensor that faces each scene."""
        return self.lights * self.reflectances

    @property
    def mean_colours(self) -> Floats:
        return camera_colours(self.spectra, self.sensitivities)


def sensitivities_of(camera: Camera | None) -> Floats:
    """The curves of a camera, or of the default one."""
    if camera is None:
        return default_sensitivities()
    if camera.sensitivities is None:
        raise InputError(f"{camera.name} is only a matrix; this needs the camera's spectral sensitivities")
    if np.linalg.matrix_rank(camera.sensitivities, rtol=1e-3) < 3:
        raise InputError(f"{camera.name} needs three different curves for R, G and B")
    return camera.sensitivities


def generated_scenes(
    count: int, sensitivities: Floats, seed: int = 0, left_out: frozenset[str] = frozenset()
) -> Scenes:
    """About `count` scenes, shuffled, from the generators that train the shipped models."""
    rng = np.random.default_rng(seed)
    lights = generate_lights(count, rng, left_out=left_out)
    order = rng.permutation(len(lights.spectra))
    reflectances = rng.permutation(generate_scenes(len(order), rng, generate_materials(count, rng)))
    spectra = lights.spectra[order]
    return Scenes(
        spectra, reflectances, lights.families[order], camera_colours(spectra, sensitivities), sensitivities
    )
