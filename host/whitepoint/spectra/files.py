"""The one reader of spectra: lights, reflectances and channel responses, in any supported form."""

import logging
import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from whitepoint.spectra.curve_files import Curves, Spectrum, choose, rawtoaces_curves, table_curves
from whitepoint.spectra.grid import JOULE_NM_PER_UMOL
from whitepoint.spectra.instrument_files import read_export, with_stated_colour
from whitepoint.textio.text import FilePath, is_json, parse_json, read_text, split_choice

__all__ = ["Spectrum", "read_spectra", "read_spectrum"]

log = logging.getLogger("whitepoint")

_PHOTONS = r"(?:[uµμ]|micro|\\xb5)[ _-]?(?:mol|einstein)|\b(?:[uµμ]E|mol)\b|photons|photon$|quanta\b"
_PHOTON_FLUX = r"(?:photon|quantum)[ _]?(?:flux|irradiance|spectrum|units)"
_PHOTON_LABEL = re.compile(rf"{_PHOTONS}|{_PHOTON_FLUX}|(?<![a-z])s?p?pfd(?![a-z])|qntm", re.IGNORECASE)
_ENERGY_LABEL = re.compile(r"(?<![a-z\d])[muµμ]?w(?:att)?s?[ _/·*.]+\(?c?m|energy", re.IGNORECASE)
# LI-COR's mark, a unit for each nanometre, or a line that gives the units.
_PHOTON_TITLE = re.compile(
    rf"qntm|(?:{_PHOTONS})[^a-z]*(?:[cms]+[^a-z]+)+nm\b|\bunits?\W+(?:{_PHOTONS}|quantum|p?pfd)",
    re.IGNORECASE,
)
_PHOTON_HEADING = re.compile(rf"{_PHOTONS}|{_PHOTON_FLUX}", re.IGNORECASE)
_FIGURE = re.compile(r"(?<![\w^*-])\d")  # a number, other than a unit's exponent


def read_spectra(path: FilePath) -> dict[str, Spectrum]:
    """Every spectrum in a file by name, or just the one that "FILE:NAME" picks."""
    file, name = split_choice(path)
    curves = _curves(file)
    names = list(curves) if name is None else [choose(curves, name, file, "spectra")]
    return {name: curves[name]() for name in names}


def read_spectrum(path: FilePath, name: str | None = None) -> Spectrum:
    """A file's only spectrum, or the one picked by `name` or by "FILE:NAME"."""
    file, picked = split_choice(path)
    curves = _curves(file)
    return curves[choose(curves, name or picked, file, "spectra")]()


def _curves(path: Path) -> Curves:
    text = read_text(path)
    title_rows: list[list[str]] = []
    if is_json(text, path):
        curves = rawtoaces_curves(parse_json(text, path), path)
    elif spectra := read_export(text, path):
        return {spectrum.name: partial(replace, spectrum) for spectrum in spectra}
    else:
        curves, title_rows = table_curves(text, path)
    titled_photons = any(_says_photons(row) for row in title_rows)

    def spectrum(name: str) -> Spectrum:
        found = _in_energy_units(curves[name](), titled_photons)
        return with_stated_colour(found, title_rows) if len(curves) == 1 else found

    return {name: partial(spectrum, name) for name in curves}


def _says_photons(row: list[str]) -> bool:
    """Meters list figures such as PPFD in µmol above a spectrum in watts; such rows say nothing of it."""
    title = " ".join(row).strip()
    is_heading = not any(row[1:]) and not _FIGURE.search(title) and not _ENERGY_LABEL.search(title)
    return bool(_PHOTON_TITLE.search(title) or (is_heading and _PHOTON_HEADING.search(title)))


def _in_energy_units(spectrum: Spectrum, titled_photons: bool) -> Spectrum:
    """A curve's own name and unit say whether it counts photons, and failing those the file's title."""
    label = f"{spectrum.name} {spectrum.unit}".strip()
    if _ENERGY_LABEL.search(label) or not (titled_photons or _PHOTON_LABEL.search(label)):
        return spectrum
    log.debug("%s counts photons, so it is converted to energy", label)
    return replace(spectrum, values=spectrum.values * JOULE_NM_PER_UMOL / spectrum.wavelengths_nm, unit="")
