"""What `whitepoint replay` can play: named lights, files of spectra, or one recording."""

from collections.abc import Sequence
from pathlib import Path

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.formats.recording import check_recording_version
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.files import read_spectra
from whitepoint.spectra.lamps import is_light_name, light_spectrum, measured_lamps
from whitepoint.textio.text import split_choice, text_chunks


def is_recording(source: str) -> bool:
    return Path(source).is_file() and check_recording_version(next(text_chunks(source), ""), source)


def spectra_from(sources: Sequence[str]) -> dict[str, Floats]:
    """Every light of every source, by name and on the grid. With no source, colour-science's lamps."""
    spectra: dict[str, Floats] = {}
    for source in dict.fromkeys(sources):
        if is_light_name(source) or not split_choice(source)[0].exists():
            spectra[source] = light_spectrum(source)
        elif is_recording(source):
            raise InputError(f"{source} is a recording; replay it alone")
        else:
            for name, measured in read_spectra(source).items():
                label = f"{source}:{name}" if len(sources) > 1 else name
                spectra[label] = _on_grid(measured.wavelengths_nm, measured.values, f"{source}, {name}")
    return spectra or measured_lamps()


def _on_grid(wavelengths_nm: Floats, power: Floats, where: str) -> Floats:
    try:
        return continue_spectrum(wavelengths_nm, power)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
