"""The one reader of spectra: lights, reflectances and channel responses, in any supported form."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from whitepoint.spectra.curve_files import Curves, Spectrum, choose, rawtoaces_curves, table_curves
from whitepoint.spectra.instrument_files import read_export, with_stated_colour
from whitepoint.textio.text import FilePath, is_json, parse_json, read_text, split_choice

__all__ = ["Spectrum", "read_spectra", "read_spectrum"]

_PHOTON_UNITS = re.compile(r"(?:[uµμ]|micro|\\xb5)mol|photon[ _]?(?:flux|irradiance)", re.IGNORECASE)


def read_spectra(path: FilePath) -> dict[str, Spectrum]:
    """Every spectrum in a file by name, or just the one that "FILE:NAME" picks."""
    file, name = split_choice(path)
    curves = _curves(file)
    names = list(curves) if name is None else [choose(curves, name, file, "spectra")]
    return {name: _in_energy_units(curves[name]()) for name in names}


def read_spectrum(path: FilePath, name: str | None = None) -> Spectrum:
    """A file's only spectrum, or the one picked by `name` or by "FILE:NAME"."""
    file, picked = split_choice(path)
    curves = _curves(file)
    return _in_energy_units(curves[choose(curves, name or picked, file, "spectra")]())


def _curves(path: Path) -> Curves:
    text = read_text(path)
    if is_json(text, path):
        return rawtoaces_curves(parse_json(text, path), path)
    if spectra := read_export(text, path):
        return {spectrum.name: partial(replace, spectrum) for spectrum in spectra}
    curves, title_rows = table_curves(text, path)
    if len(curves) > 1:
        return curves
    return {name: partial(with_stated_colour, curve(), title_rows) for name, curve in curves.items()}


def _in_energy_units(spectrum: Spectrum) -> Spectrum:
    if not _PHOTON_UNITS.search(spectrum.name):
        return spectrum
    joule_nm_per_micromole = 119.627
    return replace(spectrum, values=spectrum.values * joule_nm_per_micromole / spectrum.wavelengths_nm)
