"""RawTherapee's processing profile (.pp3), which holds a temperature and a green of its own scale."""

import re

import numpy as np

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.sidecars.sidecar import Sidecar
from whitepoint.spectra.daylight import cie_daylight
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.shapes import blackbody
from whitepoint.spectra.standard_tables import standard_table

_BALANCE, _OURS = "White Balance", "whitepoint"  # sections
_DAYLIGHT_ABOVE_K = 4000
_TEMPERATURES_K = np.geomspace(1500, 25000, 200)  # from its lowest to the end of the CIE's daylight
_GREEN_RANGE = (0.02, 10)
_CHOICE_OF_OBSERVER_FROM = 350  # the version of the profiles that RawTherapee 5.10 writes


class RawTherapeeSidecar(Sidecar):
    """Edited line by line, because configparser would drop comments and respell the user's values."""

    suffix = ".pp3"

    def __init__(self, contents: bytes, name: str) -> None:
        self._lines = contents.decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n").split("\n")
        self._newline = "\r\n" if b"\r\n" in contents else "\n"
        if self._lines[-1]:
            self._lines.append("")
        meaningful = [line.strip() for line in self._lines if line.strip() and not line.startswith("#")]
        well_formed = all(re.fullmatch(r"\[.+\]|[^=\0]+=.*", line) for line in meaningful)
        if meaningful and not (well_formed and meaningful[0].startswith("[")):
            raise InputError(f"{name} is damaged or is not a RawTherapee profile, and was left as it is")

    def was_set_by_hand(self, photo: Photo, raw: RawPhoto) -> bool:
        is_default = (
            self._get(_BALANCE, "Setting") in ("", "Camera") and self._get(_BALANCE, "Enabled") != "false"
        )
        return not is_default and self._setting() != self._get(_OURS, "WhiteBalance")

    def set_light(self, light: Light, photo: Photo, raw: RawPhoto) -> bool:
        if raw.matrices is None:
            raise InputError("has no colour matrix that LibRaw knows, which RawTherapee's scale depends on")
        # RawTherapee takes its white to the camera through one daylight matrix.
        xyz, version = (
            np.linalg.solve(raw.matrices.at(6500), raw.neutral(light)),
            self._get("Version", "Version"),
        )
        two_degrees = version.isdecimal() and int(version) >= _CHOICE_OF_OBSERVER_FROM
        temperature_k, green = _sliders(xyz, observer() if two_degrees else _observer_of_5_9())
        before = self._setting()
        values = {
            "Enabled": "true",
            "Setting": "Custom",
            "Temperature": f"{temperature_k}",
            "Green": f"{green:.3f}",
            "Equal": "1",
            "TemperatureBias": "0",
            "StandardObserver": "TWO_DEGREES" if two_degrees else "TEN_DEGREES",
        }
        for key, value in values.items():
            self._set(_BALANCE, key, value)
        self._set(_OURS, "WhiteBalance", self._setting())
        return self._setting() != before

    def to_bytes(self) -> bytes:
        return self._newline.join(self._lines).encode("utf-8", "surrogateescape")

    def _setting(self) -> str:
        return " ".join(
            self._get(_BALANCE, key) for key in ("Enabled", "Setting", "Temperature", "Green", "Equal")
        )

    def _find(self, section: str, key: str) -> tuple[int | None, int | None]:
        """The lines of the section's last entry (or its heading) and of the key."""
        inside, last, found = False, None, None
        for at, line in enumerate(map(str.strip, self._lines)):
            inside = line == f"[{section}]" if line.startswith("[") else inside
            if inside and line:
                last, found = at, at if line.partition("=")[0].strip() == key else found
        return last, found

    def _get(self, section: str, key: str) -> str:
        _, at = self._find(section, key)
        return "" if at is None else self._lines[at].partition("=")[2].strip()

    def _set(self, section: str, key: str, value: str) -> None:
        last, at = self._find(section, key)
        if at is not None:
            self._lines[at] = f"{key}={value}"
        elif last is not None:
            self._lines.insert(last + 1, f"{key}={value}")
        else:
            self._lines += [f"[{section}]", f"{key}={value}", ""]


def _observer_of_5_9() -> Floats:
    """The CIE 10° observer, but RawTherapee 5.9's table lacks 560 nm and has all before it one row late."""
    without = np.delete(standard_table("observer_10_deg"), VISIBLE_NM.searchsorted(560), axis=1)
    return np.pad(without, ((0, 0), (1, 0)))


def _sliders(xyz: Floats, matching_functions: Floats) -> tuple[int, float]:
    """The temperature whose white has the same blue to red in sRGB, and the ratio of the two greens."""
    red, green, blue = standard_table("xyz_to_srgb") @ xyz
    whites = _whites(_TEMPERATURES_K, matching_functions)
    # The step from blackbodies to daylight may go back a little.
    ratios = np.maximum.accumulate(whites[:, 2] / whites[:, 0])
    if red > 0 and green > 0 and ratios[0] <= blue / red <= ratios[-1]:
        temperature_k = round(np.interp(blue / red, ratios, _TEMPERATURES_K))
        white = _whites(np.array([temperature_k]), matching_functions)[0]
        if _GREEN_RANGE[0] <= (slider := white[1] / white[0] * red / green) <= _GREEN_RANGE[1]:
            return temperature_k, slider
    raise InputError("the light is beyond RawTherapee's sliders; a TIFF or JPEG can be balanced for it")


def _whites(temperatures_k: Floats, matching_functions: Floats) -> Floats:
    """RawTherapee's reference whites in linear sRGB."""
    column_k = temperatures_k[:, None]
    spectra = np.where(column_k > _DAYLIGHT_ABOVE_K, cie_daylight(temperatures_k), blackbody(column_k))
    return spectra[:, VISIBLE] @ (standard_table("xyz_to_srgb") @ matching_functions).T
