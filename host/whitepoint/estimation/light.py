"""An estimate of the light, and a batch of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.colorimetry import Colorimetry, Number, has_cct
from whitepoint.estimation.status import ANSWERED, Status
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, WAVELENGTHS_NM, Floats

__all__ = ["Light", "Lights", "Origin", "Status"]

Triple = tuple[float, float, float]
# A saturated light can leave a camera channel at or below zero, and gains must stay finite.
_LEAST_SHARE = 1e-4


@dataclass(frozen=True)
class Origin:
    """What the lights from one estimator share."""

    colorimetry: Colorimetry
    mode: str = "incident"
    # The model's usual errors, as relative changes of the spectrum: shape (k, 81).
    error_modes: Floats | None = None

    def response(self, camera: Camera | None) -> Floats:
        tables = self.colorimetry
        return tables.camera_sensitivities if camera is None else camera.response(tables.observer)

    def bound_ratio(self, spectra: Floats, camera: Camera | None) -> Floats | float:
        """How much further the usual errors turn this camera's white point than the default camera's."""
        if camera is None or self.error_modes is None:
            return 1.0
        return self._usual_turn(spectra, camera) / self._usual_turn(spectra, None)

    def _usual_turn(self, spectra: Floats, camera: Camera | None) -> Floats:
        response = self.response(camera)
        white = spectra @ response.T
        changed = (np.asarray(self.error_modes)[:, None] * response).reshape(-1, len(VISIBLE_NM))
        changes = (spectra @ changed.T).reshape(*spectra.shape[:-1], len(changed) // 3, 3)
        length2 = (white**2).sum(-1)
        along2 = (np.einsum("...kc,...c->...k", changes, white) ** 2).sum(-1) / length2
        return np.sqrt(((changes**2).sum((-2, -1)) - along2).clip(1e-12) / length2)


@dataclass(eq=False, repr=False)
class Light:
    """One estimate. Every number is None when `status` says that there is no answer."""

    wavelengths_nm: ClassVar[Floats] = VISIBLE_NM

    origin: Origin
    status: Status
    spectrum: Floats | None = None  # relative power, scaled so that Y = 1
    xyz: Triple | None = None
    uncertainty_deg: float | None = None  # in the default camera's space; see `uncertainty_in`
    lux_at_sensor: float | None = None
    basic_counts: Floats | None = None
    reading: Any = None  # the board's `Reading`, when there was one

    @classmethod
    def from_spectrum(cls, spectrum: Floats) -> "Light":
        """A known light, on either grid of `whitepoint.spectra.grid`."""
        spectrum = np.asarray(spectrum, float)
        visible = spectrum[VISIBLE] if spectrum.shape == WAVELENGTHS_NM.shape else spectrum
        origin = Origin(Colorimetry.from_colour_science())
        if visible.shape != VISIBLE_NM.shape or not (y := origin.colorimetry.observer[1] @ visible) > 0:
            raise InputError(
                "a light is 81 (380 to 780 nm) or 141 (350 to 1050 nm) values with some visible power"
            )
        return cls(
            origin, Status.OK, visible / y, tuple((origin.colorimetry.observer @ visible / y).tolist()), 0.0
        )

    @property
    def mode(self) -> str:
        return self.origin.mode

    @property
    def xy(self) -> tuple[float, float] | None:
        if self.xyz is None:
            return None
        total = sum(self.xyz)
        return self.xyz[0] / total, self.xyz[1] / total

    @property
    def cct_k(self) -> float | None:
        """None also for a strongly coloured light."""
        return self._cct_duv[0]

    @property
    def duv(self) -> float | None:
        """Distance from the Planckian locus in CIE 1960 uv; positive is greenish."""
        return self._cct_duv[1]

    @property
    def lux(self) -> float | None:
        """Approximate illuminance; incident mode only."""
        return self.lux_at_sensor if self.mode == "incident" else None

    @property
    def reflected_lux(self) -> float | None:
        """Approximate illuminance that the scene sends back to the sensor; scene mode only."""
        return self.lux_at_sensor if self.mode == "scene" else None

    def white_point(self, camera: Camera | None = None) -> Triple | None:
        """(r, 1, b): a grey card in the camera's raw space (by default, the Nikon 5100's)."""
        if self.spectrum is None:
            return None
        red, blue = _over_green(*self.origin.response(camera).dot(self.spectrum).tolist())
        return red, 1.0, blue

    def gains(self, camera: Camera | None = None) -> Triple | None:
        """(r, 1, b) multipliers that make a grey card neutral."""
        white = self.white_point(camera)
        return white and (1 / white[0], 1.0, 1 / white[2])

    def uncertainty_in(self, camera: Camera | None) -> float | None:
        """A 90% bound on the white point's angular error in this camera."""
        if self.spectrum is None or self.uncertainty_deg is None:
            return None
        return self.uncertainty_deg * float(self.origin.bound_ratio(self.spectrum, camera))

    def to_colour(self) -> Any:
        """The spectrum as a colour-science `SpectralDistribution`."""
        from whitepoint.spectra.science import colour

        if self.spectrum is None:
            return None
        return colour.SpectralDistribution(self.spectrum, VISIBLE_NM, name="Estimated by whitepoint")

    @cached_property
    def _cct_duv(self) -> tuple[float | None, float | None]:
        if (xy := self.xy) is None:
            return None, None
        cct_k, duv = self.origin.colorimetry.cct_duv(*xy)
        return (cct_k, duv) if has_cct(cct_k, duv) else (None, None)

    def __repr__(self) -> str:
        if self.xy is None:
            return f"<Light {self.status}>"
        temperature = "no CCT" if self.cct_k is None else f"{self.cct_k:.0f} K, Duv {self.duv:+.4f}"
        x, y = self.xy
        return f"<Light {self.status}: xy {x:.4f} {y:.4f}, {temperature}, ±{self.uncertainty_deg:.1f}°>"


@dataclass(eq=False, repr=False)
class Lights:
    """A batch: `Light`'s names as arrays, with NaN for no answer. Indexing and iterating give `Light`s."""

    wavelengths_nm: ClassVar[Floats] = VISIBLE_NM

    origin: Origin
    status: NDArray[np.str_]
    spectrum: Floats
    xyz: Floats
    uncertainty_deg: Floats
    lux_at_sensor: Floats
    basic_counts: Floats

    @property
    def mode(self) -> str:
        return self.origin.mode

    @cached_property
    def xy(self) -> Floats:
        return self.xyz[:, :2] / self.xyz.sum(1, keepdims=True, dtype=float)

    @property
    def cct_k(self) -> Floats:
        return self._cct_duv[0]

    @property
    def duv(self) -> Floats:
        return self._cct_duv[1]

    @property
    def lux(self) -> Floats:
        return self.lux_at_sensor if self.mode == "incident" else np.full(len(self), np.nan)

    @property
    def reflected_lux(self) -> Floats:
        return self.lux_at_sensor if self.mode == "scene" else np.full(len(self), np.nan)

    def white_point(self, camera: Camera | None = None) -> Floats:
        response = self.origin.response(camera)
        red, blue = _over_green(*np.hstack([response @ part.T for part in _in_cache(self.spectrum)]))
        return np.stack([red, red * 0 + 1, blue], -1)

    def gains(self, camera: Camera | None = None) -> Floats:
        return 1 / self.white_point(camera)

    def uncertainty_in(self, camera: Camera | None) -> Floats:
        return self.uncertainty_deg * self.origin.bound_ratio(self.spectrum, camera)

    @cached_property
    def _cct_duv(self) -> Floats:
        cct_duv = np.hstack([self.origin.colorimetry.cct_duv(*part.T) for part in _in_cache(self.xy)])
        return np.where(has_cct(*cct_duv), cct_duv, np.nan)

    def __len__(self) -> int:
        return len(self.status)

    def __getitem__(self, row: int) -> Light:
        status, counts = Status(self.status[row]), self.basic_counts[row]
        if status not in ANSWERED:
            return Light(self.origin, status, basic_counts=counts)
        bound_deg, lux = float(self.uncertainty_deg[row]), float(self.lux_at_sensor[row])
        return Light(
            self.origin, status, self.spectrum[row], tuple(self.xyz[row].tolist()), bound_deg, lux, counts
        )

    def __iter__(self) -> Iterator[Light]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        return f"<Lights: {len(self)} estimates, {np.count_nonzero(self.status == Status.OK)} ok>"


def _over_green(red: Number, green: Number, blue: Number) -> tuple[Number, Number]:
    floor = _LEAST_SHARE * (red + green + blue)
    # Each of these is twice the larger of a channel and the floor.
    green = green + floor + abs(green - floor)
    return (red + floor + abs(red - floor)) / green, (blue + floor + abs(blue - floor)) / green


def _in_cache(rows: Floats, most_rows: int = 4096) -> list[Floats]:
    """Parts small enough for their temporaries to stay in the processor's cache."""
    return np.array_split(rows, len(rows) // most_rows + 1)
