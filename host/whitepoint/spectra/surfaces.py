"""Reflectances by name or from a file, on the whole grid."""

from functools import cache
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.files import read_spectrum
from whitepoint.spectra.grid import WAVELENGTHS_NM, resample
from whitepoint.spectra.shapes import bell, edge
from whitepoint.spectra.standard_tables import named_curves, standard_table
from whitepoint.textio.text import split_choice

FLAT = {"grey": 0.18, "gray": 0.18, "white": 0.9}


def continue_reflectance(wavelengths_nm: ArrayLike, reflectance: ArrayLike) -> Floats:
    """A reflectance (a fraction, or percent if it passes 2) on the grid, held level past its ends."""
    on_grid = resample(wavelengths_nm, reflectance)
    known = ~np.isnan(on_grid)
    level = np.interp(WAVELENGTHS_NM, WAVELENGTHS_NM[known], on_grid[known]).clip(0)
    return level / 100 if level.max() > 2 else level


def surface_reflectance(source: str | PathLike[str]) -> Floats:
    """`grey`, `white`, `leaves`, a ColorChecker patch such as `red` or `light skin`, or a file."""
    if isinstance(source, str):
        name = source.strip().casefold().replace("_", " ").replace("-", " ")
        if name in FLAT:
            return np.full(len(WAVELENGTHS_NM), FLAT[name])
        named = {"leaves": leaf(), **{key.split(" (")[0]: value for key, value in colour_checker().items()}}
        if name in named:
            return named[name]
        if not split_choice(source)[0].is_file():
            raise InputError(
                f"{source!r} is neither a reflectance file nor one of: {', '.join([*FLAT, *named])}"
            )
    measured = read_spectrum(source)
    return continue_reflectance(measured.wavelengths_nm, measured.values)


def leaf(
    chlorophyll: ArrayLike = 1.0,
    carotenoid: ArrayLike = 1.0,
    anthocyanin: ArrayLike = 0.0,
    wax: ArrayLike = 0.04,
) -> Floats:
    """A Kubelka-Munk leaf under a waxy surface. Pigments are relative to a summer leaf's."""
    red_band = np.where(
        WAVELENGTHS_NM < 675, bell(675, 44), np.exp(-(((WAVELENGTHS_NM - 675).clip(0) / 18) ** 1.4))
    )
    green = (
        22 * (1 - edge(488, 11))
        + 19 * red_band
        + 6.5 * bell(632, 85) * (1 - edge(690, 8))
        + 2 * (1 - edge(690, 10))
    )
    absorption = (
        0.33
        + np.asarray(chlorophyll) * green
        + np.asarray(carotenoid) * 12 * (1 - edge(500, 7))
        + np.asarray(anthocyanin) * 8 * (bell(540, 95) + 0.4 * (1 - edge(480, 30)))
    )
    return np.asarray(wax) + (1 - np.asarray(wax)) * kubelka_munk(absorption)


def kubelka_munk(absorption_over_scattering: Floats) -> Floats:
    """The reflectance of an opaque, matt layer."""
    ratio = absorption_over_scattering
    return 1 / (1 + ratio + np.sqrt(ratio * (ratio + 2)))


@cache
def colour_checker() -> dict[str, Floats]:
    """The chart's 24 patches in reading order (BabelColor's average)."""
    return {
        name: continue_reflectance(WAVELENGTHS_NM, patch) for name, patch in named_curves("chart").items()
    }


@cache
def reflectance_sets() -> dict[str, Floats]:
    """colour-science's measured samples by their source, each of shape (n, 141)."""
    on_grid = {
        name: np.array([continue_reflectance(WAVELENGTHS_NM, sample) for sample in standard_table(table)])
        for name, table in (("CIE 2017", "cie_2017_samples"), ("rawtoaces", "rawtoaces_samples"))
    }
    return {**on_grid, "ColorChecker": np.array(list(colour_checker().values()))}


def measured_reflectances() -> Floats:
    """All of `reflectance_sets`, shape (313, 141)."""
    return np.vstack(list(reflectance_sets().values()))
