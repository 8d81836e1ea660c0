"""The estimated spectrum for other programs: CSV, IES TM-27 and Argyll. Each says that it is an estimate."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from whitepoint.errors import InputError
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.textio.output import write_text
from whitepoint.textio.text import FilePath

if TYPE_CHECKING:
    from whitepoint.estimation.light import Light

_TM27_NAMESPACE = "http://www.ies.org/iestm2714"
_CAUTION = "Rebuilt from a few broad bands: good for colour, but narrow lines are not resolved."


def _description(simulated: bool) -> str:
    return f"{'Simulated sensor: estimated' if simulated else 'Estimated'} spectrum, not a measurement"


def _csv(powers: list[str], simulated: bool) -> str:
    # The mark is in the column's name, because colour-science's reader takes no comment lines.
    header = f"wavelength_nm,{'simulated_' if simulated else ''}estimated_relative_power\n"
    return header + "".join(f"{nm:g},{power}\n" for nm, power in zip(VISIBLE_NM, powers, strict=True))


def _tm27(powers: list[str], simulated: bool) -> str:
    """colour-science's writer would fill every field that does not apply with the word None."""
    root = ElementTree.Element("IESTM2714", xmlns=_TM27_NAMESPACE, version="1.0")
    header = ElementTree.SubElement(root, "Header")
    for tag, text in (
        ("Description", _description(simulated)),
        ("DocumentCreator", "whitepoint"),
        ("DocumentCreationDate", datetime.now().date().isoformat()),
        ("Comments", _CAUTION),
    ):
        ElementTree.SubElement(header, tag).text = text
    distribution = ElementTree.SubElement(root, "SpectralDistribution")
    ElementTree.SubElement(distribution, "SpectralQuantity").text = "relative"
    for nm, power in zip(VISIBLE_NM, powers, strict=True):
        ElementTree.SubElement(distribution, "SpectralData", wavelength=f"{nm:.1f}").text = power
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _argyll(powers: list[str], simulated: bool) -> str:
    return f"""SPECT

DESCRIPTOR "{_description(simulated)}. {_CAUTION}"
ORIGINATOR "whitepoint"
CREATED "{datetime.now().ctime()}"
SPECTRAL_BANDS "{len(powers)}"
SPECTRAL_START_NM "{VISIBLE_NM[0]:.1f}"
SPECTRAL_END_NM "{VISIBLE_NM[-1]:.1f}"
SPECTRAL_NORM "1.0"

NUMBER_OF_FIELDS {len(powers)}
BEGIN_DATA_FORMAT
{" ".join(f"SPEC_{nm:g}" for nm in VISIBLE_NM)}
END_DATA_FORMAT

NUMBER_OF_SETS 1
BEGIN_DATA
{" ".join(powers)}
END_DATA
"""


_WRITERS: dict[str, Callable[[list[str], bool], str]] = {".csv": _csv, ".spdx": _tm27, ".sp": _argyll}


def spectrum_suffix(path: FilePath) -> str:
    """The suffix that picks a path's format, checked."""
    if (suffix := Path(path).suffix.lower()) not in _WRITERS:
        raise InputError(f"{path}: name a spectrum .csv, .spdx (IES TM-27) or .sp (Argyll)")
    return suffix


def spectrum_text(light: "Light", suffix: str, simulated: bool = False) -> str:
    """A light's spectrum, scaled to a peak of 1, as the text of a ".csv", ".spdx" or ".sp" file."""
    if light.spectrum is None:
        raise InputError(f"the reading is {light.status}, so there is no spectrum to save")
    # Argyll takes a column of whole numbers for integers, and refuses it: always write the point.
    powers = [f"{power:.8f}" for power in light.spectrum / light.spectrum.max()]
    simulated = simulated or (light.reading is not None and light.reading.simulated)
    return _WRITERS[spectrum_suffix(f"spectrum{suffix}")](powers, simulated)


def write_spectrum(path: FilePath, light: "Light", force: bool = False, simulated: bool = False) -> None:
    """Save a light's spectrum in the format that the suffix names. A simulated board's is marked so."""
    write_text(path, spectrum_text(light, spectrum_suffix(path), simulated), force)
