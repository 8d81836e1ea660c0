"""Lights by name or from a file, on the whole grid."""

import difflib
from os import PathLike

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.spectra.continuation import continue_spectrum
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.files import Spectrum, read_spectrum
from whitepoint.spectra.grid import LUMENS_PER_WATT, STEP_NM, VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.standard_tables import named_curves
from whitepoint.textio.text import split_choice

# Name: (spectrum at a temperature, usual temperature, lowest, highest), in kelvin.
TUNABLE = {
    "daylight": (cie_daylight, 5800, 4000, 25000),
    "halogen": (blackbody, 2950, 1500, 3600),
    "incandescent": (blackbody, 2700, 1500, 3600),
    "blackbody": (blackbody, 2856, 1000, 25000),
}
_THERMAL = ("A", "SA", "Incandescent", "Neodimium", "60 A/W", "ISO 7589 Studio", "ISO 7589 Photoflood")
_DAYLIGHT = ("B", "C", "SC", "D50", "D55", "D60", "D65", "D75", "ID50", "ID65", "Kinoton")
_LED = ("LED-", "3-LED", "4-LED", "Luxeon", "PHOS-", "Phosphor LED")


def light_spectrum(source: str | PathLike[str]) -> Floats:
    """A light in relative units: a colour-science name, `daylight:5000`, `halogen:2900`, or a file."""
    if not (isinstance(source, str) and is_light_name(source)):
        measured = read_light_file(source)
        return continue_spectrum(measured.wavelengths_nm, measured.values)
    if tunable := tunable_light(source):
        return TUNABLE[tunable[0]][0](tunable[1])
    return _named(_names()[source.strip().casefold()])


def read_light_file(source: str | PathLike[str]) -> Spectrum:
    """For text that is no light's name. If it is no file either, the error suggests names."""
    if isinstance(source, str) and not split_choice(source)[0].is_file():
        near = difflib.get_close_matches(source.casefold(), [*_names(), *TUNABLE], 3)
        hint = ", ".join(_names().get(name, name) for name in near) or "D65, FL2, LED-B3, halogen:2900"
        raise InputError(f"{source!r} is neither a spectrum file nor a light's name, such as {hint}")
    return read_spectrum(source)


def is_light_name(text: str) -> bool:
    return bool(tunable_light(text)) or text.strip().casefold() in _names()


def tunable_light(name: str) -> tuple[str, float] | None:
    """The key of `TUNABLE` and the temperature in a name like `halogen:2900`; None for other names."""
    family, _, temperature = name.strip().casefold().partition(":")
    if family not in TUNABLE:
        return None
    _, usual_k, lowest_k, highest_k = TUNABLE[family]
    try:
        temperature_k = float(temperature.removesuffix("k") or usual_k)
    except ValueError:
        temperature_k = np.nan
    if not lowest_k <= temperature_k <= highest_k:
        raise InputError(
            f"{name!r}: {family} takes {lowest_k} to {highest_k} kelvin, as in {family}:{usual_k}"
        )
    return family, temperature_k


def measured_lamps() -> dict[str, Floats]:
    """colour-science's illuminants and lamps, less the ISO 7589 filters and the equal-energy abstraction."""
    return {name: _named(name) for name in named_curves("lamp") if not name.startswith("ISO") and name != "E"}


def lamp_kind(name: str) -> str:
    """The kind (see `continuation.KINDS`) of one of colour-science's lights."""
    if name in _THERMAL or name.startswith(_THERMAL[2:]) or name == "E" or "Sensitometric" in name:
        return "thermal"
    if name.split()[0] in _DAYLIGHT or name.endswith("Photographic Daylight"):
        return "daylight"
    return "led" if name.startswith(_LED) else "discharge"


def illuminance_lux(spectrum: Floats) -> Floats:
    """Of spectra in W/m²/nm."""
    return spectrum[..., VISIBLE] @ (LUMENS_PER_WATT * STEP_NM * observer()[1])


def at_lux(spectrum: Floats, lux: float) -> Floats:
    """The same light in W/m²/nm at an illuminance."""
    return spectrum * (lux / illuminance_lux(spectrum))[..., None]


def _names() -> dict[str, str]:
    return {name.casefold(): name for name in named_curves("lamp")}


def _named(name: str) -> Floats:
    return continue_spectrum(WAVELENGTHS_NM, named_curves("lamp")[name], lamp_kind(name))
