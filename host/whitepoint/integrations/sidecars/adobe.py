"""The XMP sidecar of Lightroom and Camera Raw, which holds a temperature and a tint."""

import numpy as np

from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.integrations.given_light import light_at
from whitepoint.integrations.raw_photo import RawPhoto
from whitepoint.integrations.shoot import Photo
from whitepoint.integrations.sidecars.sidecar import Sidecar
from whitepoint.integrations.sidecars.xmp import OUR_VALUES, Xmp
from whitepoint.integrations.temperature import temperature_and_tint

LOWEST_K, HIGHEST_K, MAX_TINT = 2000, 50000, 150
_SLIDERS = ("crs:WhiteBalance", "crs:Temperature", "crs:Tint")


class AdobeSidecar(Sidecar):
    suffix, keeps_photo_suffix = ".xmp", False

    def __init__(self, contents: bytes, name: str) -> None:
        self._xmp = Xmp(contents, name)

    def was_set_by_hand(self, photo: Photo, raw: RawPhoto) -> bool:
        return self._xmp.get("crs:WhiteBalance") not in (None, "As Shot") and (
            self._setting() != self._xmp.get(OUR_VALUES)
        )

    def set_light(self, light: Light, photo: Photo, raw: RawPhoto) -> bool:
        self.sliders = temperature_k, tint = _sliders(light, photo, raw)
        before = self._setting()
        values = "Custom", f"{round(temperature_k)}", f"{round(tint):+}" if round(tint) else "0"
        for name, value in zip(_SLIDERS, values, strict=True):
            self._xmp.set(name, value)
        self._xmp.set("crs:HasSettings", "True")
        self._xmp.set(OUR_VALUES, self._setting())
        return self._setting() != before

    def to_bytes(self) -> bytes:
        return self._xmp.to_bytes()

    def _setting(self) -> str:
        return " ".join((self._xmp.get(name) or "").removeprefix("+") for name in _SLIDERS)


def _sliders(light: Light, photo: Photo, raw: RawPhoto) -> tuple[float, float]:
    """The temperature and tint at which the editor makes this light neutral.

    The editor turns them into gains through matrices, which take every light for a smooth one. So under
    LEDs and tubes the sliders are not the light's own, but those of the white that the camera takes it for.
    """
    xy = np.asarray(light.xy)
    temperature_k, tint = _within_range(*temperature_and_tint(xy))
    if raw.matrices is None:
        return temperature_k, tint
    neutral = raw.neutral(light)
    if raw.camera is raw.own_camera or not photo.is_dng:
        # The editor may know smooth lights better than we do, so only this lamp's difference is passed on.
        smooth = np.array(light_at(xy).white_point(raw.own_camera))
        neutral *= raw.matrices.at(temperature_k) @ np.asarray(light.xyz) / smooth
    for _ in range(10):  # the matrix depends on the temperature sought
        xyz = np.linalg.solve(raw.matrices.at(temperature_k), neutral)
        temperature_k, tint = temperature_and_tint(xyz[:2] / xyz.sum())
    return _within_range(temperature_k, tint)


def _within_range(temperature_k: float, tint: float) -> tuple[float, float]:
    if not (LOWEST_K - 0.5 < temperature_k < HIGHEST_K + 0.5 and abs(tint) < MAX_TINT + 0.5):
        raise InputError(
            f"the light ({temperature_k:.0f} K, tint {tint:+.0f}) is beyond a sidecar's sliders "
            f"({LOWEST_K} to {HIGHEST_K} K, ±{MAX_TINT}); a TIFF or JPEG can be balanced for it"
        )
    return temperature_k, tint
