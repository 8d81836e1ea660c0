"""A user's lamps, reflectances, photographs and channel responses, read for training."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.files import Spectrum, read_spectra
from whitepoint.spectra.grid import STEP_NM, resample
from whitepoint.spectra.surfaces import continue_reflectance
from whitepoint.spectra.tolerances import Design
from whitepoint.textio.text import FilePath
from whitepoint.training.recipe import OwnData

FEWEST_CHANNELS, MOST_CHANNELS = 3, 64


def read_own_data(
    lamps: Sequence[FilePath] = (),
    reflectances: Sequence[FilePath] = (),
    photos: FilePath | None = None,
    photo_pairs: tuple[Floats, Floats] | None = None,
) -> OwnData:
    """`photo_pairs` are the lights and mean reflectances that were recovered from `photos`."""
    return OwnData(
        _stack([continue_spectrum(s.wavelengths_nm, s.values) for s in _every_spectrum(lamps)]),
        _stack([continue_reflectance(s.wavelengths_nm, s.values) for s in _every_spectrum(reflectances)]),
        photo_pairs,
        [Path(source).name for source in (*lamps, *reflectances, photos) if source is not None],
    )


def read_design(path: FilePath, name: str | None = None) -> Design:
    """Another sensor, from a column for each channel: basic counts per W/m² at each wavelength."""
    curves = read_spectra(path)
    responses = {
        key: STEP_NM * np.nan_to_num(resample(c.wavelengths_nm, c.values)).clip(0)
        for key, c in curves.items()
    }
    if not FEWEST_CHANNELS <= len(responses) <= MOST_CHANNELS:
        raise InputError(
            f"{path} has {len(responses)} channels; a sensor has {FEWEST_CHANNELS} to {MOST_CHANNELS}"
        )
    if blind := [key for key, response in responses.items() if not response.any()]:
        raise InputError(f"{path}: {', '.join(blind)} has no response between 350 and 1050 nm")
    return Design.of_responses(name or re.sub(r"\W+", "-", Path(path).stem).lower(), responses)


def _every_spectrum(paths: Sequence[FilePath]) -> list[Spectrum]:
    return [spectrum for path in paths for spectrum in read_spectra(path).values()]


def _stack(rows: list[Floats]) -> Floats | None:
    return np.array(rows) if rows else None
