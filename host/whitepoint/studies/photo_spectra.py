"""From an RGB data set to spectral data: section 4.1 of the paper, end to end."""

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.progress import shown
from whitepoint.studies.illuminants import angles_to_library_deg, camera_colours, lights_with_white_points
from whitepoint.studies.reflectances import GREY, TOLERANCE, ReflectanceRecovery, reflectance_library
from whitepoint.studies.scenes import Scenes, sensitivities_of
from whitepoint.textio.text import FilePath
from whitepoint.training.photo_sets import Photos, read_photos

PIXELS_PER_IMAGE = 8192
# A mean colour stands for many pixels. Converted alone, it would take on the quirks of two library samples,
# so it is scattered as widely as the pixels of a typical photo are: by 15% in each channel.
_SCATTER = np.random.default_rng(0).lognormal(0, 0.15, (128, 3))
_SCATTER /= _SCATTER.mean(0)
# Real data sets lie under 1° from the library in the median, and a few degrees with another camera's curves.
_STRANGE_WHITE_POINTS_DEG = 8.0


def photo_spectra(
    photos_path: FilePath,
    camera_path: FilePath,
    *,
    camera_name: str | None = None,
    images: FilePath | None = None,
    reflectances: FilePath | None = None,
) -> tuple[Floats, Floats]:
    """Each photo's light and mean reflectance, both (n, 141)."""
    camera = Camera.load(camera_path, camera_name)
    photos = read_photos(photos_path, images, camera.name)
    scenes = photo_scenes(photos, sensitivities_of(camera), reflectance_library(reflectances))
    return scenes.lights, scenes.reflectances


def photo_scenes(photos: Photos, sensitivities: Floats, library: Floats) -> Scenes:
    """Spectra that give each photo's white point and mean colour. Reflectances have a mean level of 18%."""
    check_white_points(photos.white_points, sensitivities)
    lights = lights_with_white_points(photos.white_points, sensitivities)
    reflectances = np.empty_like(lights.spectra)
    for index in shown(range(len(reflectances)), "spectra from photos", delay_s=2):
        recovery = ReflectanceRecovery(lights.spectra[index], sensitivities, library)
        if photos.images is None:
            pixels = np.asarray(photos.mean_colours)[index] * _SCATTER
        else:
            pixels = photos.images[index].read().reshape(-1, 3)
        pixels /= photos.white_points[index]
        reflectances[index] = mean_reflectance(pixels, recovery)
    return Scenes(lights.spectra, reflectances, lights.families, photos.white_points, sensitivities)


def check_white_points(white_points: Floats, sensitivities: Floats) -> None:
    """Refuse white points that cannot be this camera's."""
    distance_deg = np.median(angles_to_library_deg(white_points, sensitivities).min(1))
    if distance_deg > _STRANGE_WHITE_POINTS_DEG:
        raise InputError(
            f"the photos' white points lie {distance_deg:.0f}° from ordinary lights for this camera; "
            "they must be the light's raw R, G, B (not gains), from the camera whose curves are given"
        )


def mean_reflectance(pixels: Floats, recovery: ReflectanceRecovery) -> Floats:
    """The average of white-balanced pixels' spectra, (n, 3) to (141,), at a mean level of 18%.

    A large image is sampled. Either way, the average is refined to give the whole image's mean colour.
    """
    mean = pixels.mean(0, dtype=float)
    if len(pixels) > PIXELS_PER_IMAGE:
        pixels = np.vstack([np.random.default_rng(0).choice(pixels, PIXELS_PER_IMAGE), mean])
    return recovery.refined(recovery.reflectances(pixels).mean(0), GREY * mean / mean.mean())


def unmatched(scenes: Scenes, photos: Photos) -> list[str]:
    """The names of photos whose white point or mean colour no spectrum of this kind gives."""
    ratios = camera_colours(scenes.lights, scenes.sensitivities) / scenes.white_points
    missed = np.ptp(np.log(ratios), axis=1) > TOLERANCE
    if photos.mean_colours is not None:
        missed |= np.ptp(np.log(scenes.mean_colours / photos.mean_colours), axis=1) > 2 * TOLERANCE
    return [photos.names[index] for index in np.flatnonzero(missed)]
