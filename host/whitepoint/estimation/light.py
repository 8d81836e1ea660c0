"""An estimate of the light, and a batch of them. The formulas that both use are in `white_points`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from math import isnan
from typing import TYPE_CHECKING, Any, ClassVar, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.camera import Camera
from whitepoint.estimation.quality import Quality, quality_columns
from whitepoint.estimation.status import ANSWERED, Status
from whitepoint.estimation.white_points import bound_ratio, temperature_intervals, white_points, xy_of, xyz_of
from whitepoint.spectra.grid import VISIBLE, VISIBLE_NM, WAVELENGTHS_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.temperature import cct_duv

if TYPE_CHECKING:
    from whitepoint.device.reading import Reading

__all__ = ["Light", "Lights", "ModelInfo", "Status"]

Pair = tuple[float, float]
Triple = tuple[float, float, float]
_NO_SPECTRUM = np.full(len(VISIBLE_NM), np.nan)


@dataclass(frozen=True, eq=False)
class ModelInfo:
    """What all the lights from one estimator share."""

    mode: str = "incident"
    # The principal components of the model's errors, as relative changes of the spectrum: shape (k, 81).
    error_modes: Floats | None = None
    level_calibrated: bool = False


@dataclass(eq=False, repr=False)
class Light:
    """One estimate. Every number is None when `status` says that there is no answer."""

    wavelengths_nm: ClassVar[Floats] = VISIBLE_NM

    model_info: ModelInfo
    status: Status
    spectrum: Floats | None = None  # relative power from 380 to 780 nm, scaled so that Y = 1
    uncertainty_deg: float | None = None  # a 90% bound in a typical camera's space; see `uncertainty_in`
    lux_at_sensor: float | None = None
    basic_counts: Floats | None = None  # counts ÷ gain ÷ ms
    model_quality: Floats | None = None  # the model's output behind `quality`
    temperature_per_deg: Floats | None = None  # see `temperature_intervals`
    reading: "Reading | None" = None  # when a board made it

    @classmethod
    def from_spectrum(cls, spectrum: ArrayLike) -> "Light":
        """A known light, from power in steps of 5 nm: from 380 to 780 nm, or from 350 to 1050 nm."""
        spectrum = np.asarray(spectrum, float)
        visible = spectrum[VISIBLE] if spectrum.shape == WAVELENGTHS_NM.shape else spectrum
        if visible.shape != VISIBLE_NM.shape or not 0 < (luminance := observer()[1] @ visible) < np.inf:
            raise InputError(
                "a light is 81 (380 to 780 nm) or 141 (350 to 1050 nm) values with some visible power"
            )
        return cls(ModelInfo(), Status.OK, visible / luminance, 0.0)

    @property
    def mode(self) -> str:
        """Where the sensor faced: "scene" or "incident"."""
        return self.model_info.mode

    @property
    def xyz(self) -> Triple | None:
        """CIE 1931 XYZ, with Y = 1."""
        return _tuple(xyz_of(self._spectrum))

    @property
    def xy(self) -> Pair | None:
        """CIE 1931 chromaticity."""
        return _tuple(xy_of(xyz_of(self._spectrum)))

    @property
    def cct_k(self) -> float | None:
        """Correlated colour temperature in kelvin (Robertson); None also for a strongly coloured light."""
        return _number(self._cct_duv[0])

    @property
    def duv(self) -> float | None:
        """Distance from the Planckian locus in CIE 1960 uv; positive is greenish."""
        return _number(self._cct_duv[1])

    @property
    def cct_interval_k(self) -> Pair | None:
        """(low, high) in kelvin, which holds the true CCT nine times in ten."""
        return _tuple(self._intervals[0])

    @property
    def duv_interval(self) -> Pair | None:
        """(low, high), which holds the true Duv nine times in ten."""
        return _tuple(self._intervals[1])

    @property
    def lux(self) -> float | None:
        """Illuminance; incident mode only. It is relative unless `level_calibrated`."""
        return self.lux_at_sensor if self.mode == "incident" else None

    @property
    def reflected_lux(self) -> float | None:
        """Illuminance that the scene sends back to the sensor; scene mode only."""
        return self.lux_at_sensor if self.mode == "scene" else None

    @property
    def level_calibrated(self) -> bool:
        """Whether a meter has set the scale of lux, PPFD and melanopic EDI, which a diffuser changes."""
        return self.model_info.level_calibrated

    @cached_property
    def quality(self) -> Quality[float | None]:
        """Colour rendering with its bounds, PPFD and melanopic EDI; incident mode only."""
        estimated = self.model_quality
        if self.uncertainty_deg == 0 and self.spectrum is not None:
            from whitepoint.spectra.rendering import rendering_indices

            exact = rendering_indices(self.spectrum[None])[0]
            estimated = np.concatenate([exact, np.zeros_like(exact), [np.nan, np.nan]])
        columns = quality_columns(estimated, self._spectrum, np.array(self.lux, float), self._cct_duv[1])
        return Quality(*map(_number, columns))

    def white_point(self, camera: Camera | None = None) -> Triple | None:
        """(r, 1, b): a grey card in the camera's raw space, or with no camera in linear sRGB."""
        return _tuple(white_points(self._spectrum, camera))

    def gains(self, camera: Camera | None = None) -> Triple | None:
        """(r, 1, b) multipliers that make a grey card neutral in that space."""
        return _tuple(1 / white_points(self._spectrum, camera))

    def uncertainty_in(self, camera: Camera | None) -> float | None:
        """A 90% bound in degrees on the white point's error in this camera, or in a typical one."""
        ratio = bound_ratio(self._spectrum, self.model_info.error_modes, camera)
        return None if self.uncertainty_deg is None else self.uncertainty_deg * float(ratio)

    def colour_matrix(self, camera: Camera) -> Floats | None:
        """3 × 3, from this camera's balanced raw to linear sRGB under this light. Rows sum to 1."""
        from whitepoint.estimation.colour_matrix import colour_matrix

        return None if self.spectrum is None else colour_matrix(self.spectrum, camera)

    def with_picture(self, raw_rgb: ArrayLike, camera: Camera) -> "Light":
        """A better estimate, from this one and the camera's picture together.

        `raw_rgb` is linear, black-subtracted and unbalanced, of shape (height, width, 3).
        """
        from whitepoint.estimation.pictures import with_picture

        return with_picture(self, raw_rgb, camera)

    def with_spectrum(self, spectrum: Floats, uncertainty_deg: float) -> "Light":
        """This estimate with a revised spectrum (81 values, at any scale) and bound."""
        return replace(self, spectrum=spectrum / (observer()[1] @ spectrum), uncertainty_deg=uncertainty_deg)

    def to_colour(self) -> Any:
        """The spectrum as a colour-science `SpectralDistribution`."""
        from whitepoint.spectra.science import colour

        if self.spectrum is None:
            return None
        return colour.SpectralDistribution(self.spectrum, VISIBLE_NM, name="Estimated by whitepoint")

    @property
    def _spectrum(self) -> Floats:
        return _NO_SPECTRUM if self.spectrum is None else self.spectrum

    @cached_property
    def _cct_duv(self) -> Floats:
        return cct_duv(xyz_of(self._spectrum))

    @cached_property
    def _intervals(self) -> Floats:
        return temperature_intervals(self._cct_duv, self.uncertainty_deg or 0.0, self.temperature_per_deg)

    def __repr__(self) -> str:
        if self.xy is None:
            return f"<Light {self.status}>"
        temperature = "no CCT" if self.cct_k is None else f"{self.cct_k:.0f} K, Duv {self.duv:+.4f}"
        x, y = self.xy
        return f"<Light {self.status}: xy {x:.4f} {y:.4f}, {temperature}, ±{self.uncertainty_deg:.1f}°>"


@dataclass(eq=False, repr=False)
class Lights:
    """A batch: `Light`'s names as arrays with a row for each estimate, and NaN for no answer.

    Iterating or an integer index gives `Light`s; a slice, a mask or a list of rows gives `Lights`.
    """

    wavelengths_nm: ClassVar[Floats] = VISIBLE_NM

    model_info: ModelInfo
    status: NDArray[np.str_]
    spectrum: Floats
    uncertainty_deg: Floats
    lux_at_sensor: Floats
    basic_counts: Floats
    model_quality: Floats | None = None
    temperature_per_deg: Floats | None = None

    @property
    def mode(self) -> str:
        return self.model_info.mode

    @cached_property
    def xyz(self) -> Floats:
        return xyz_of(self.spectrum)

    @property
    def xy(self) -> Floats:
        return xy_of(self.xyz)

    @property
    def cct_k(self) -> Floats:
        return self._cct_duv[:, 0]

    @property
    def duv(self) -> Floats:
        return self._cct_duv[:, 1]

    @property
    def cct_interval_k(self) -> Floats:
        return self._intervals[:, 0]

    @property
    def duv_interval(self) -> Floats:
        return self._intervals[:, 1]

    @property
    def lux(self) -> Floats:
        return self.lux_at_sensor if self.mode == "incident" else np.full(len(self), np.nan)

    @property
    def reflected_lux(self) -> Floats:
        return self.lux_at_sensor if self.mode == "scene" else np.full(len(self), np.nan)

    @property
    def level_calibrated(self) -> bool:
        return self.model_info.level_calibrated

    @cached_property
    def quality(self) -> Quality[Floats]:
        return Quality(*quality_columns(self.model_quality, self.spectrum, self.lux, self.duv).T)

    def white_point(self, camera: Camera | None = None) -> Floats:
        return white_points(self.spectrum, camera)

    def gains(self, camera: Camera | None = None) -> Floats:
        return 1 / self.white_point(camera)

    def uncertainty_in(self, camera: Camera | None) -> Floats:
        return self.uncertainty_deg * bound_ratio(self.spectrum, self.model_info.error_modes, camera)

    @cached_property
    def _cct_duv(self) -> Floats:
        return cct_duv(self.xyz)

    @cached_property
    def _intervals(self) -> Floats:
        return temperature_intervals(self._cct_duv, self.uncertainty_deg, self.temperature_per_deg)

    def __len__(self) -> int:
        return len(self.status)

    @overload
    def __getitem__(self, rows: int) -> Light: ...
    @overload
    def __getitem__(self, rows: slice | list[int] | NDArray[Any]) -> "Lights": ...
    def __getitem__(self, rows: Any) -> "Light | Lights":
        spectrum, bound_deg, lux = self.spectrum[rows], self.uncertainty_deg[rows], self.lux_at_sensor[rows]
        counts = self.basic_counts[rows]
        quality, per_deg = (
            None if each is None else each[rows] for each in (self.model_quality, self.temperature_per_deg)
        )
        if spectrum.ndim == 2:
            return Lights(
                self.model_info, self.status[rows], spectrum, bound_deg, lux, counts, quality, per_deg
            )
        if (status := Status(self.status[rows])) not in ANSWERED:
            return Light(self.model_info, status, basic_counts=counts)
        return Light(
            self.model_info, status, spectrum, float(bound_deg), _number(lux), counts, quality, per_deg
        )

    def __iter__(self) -> Iterator[Light]:
        return (self[row] for row in range(len(self)))

    def __repr__(self) -> str:
        return f"<Lights: {len(self)} estimates, {np.count_nonzero(self.status == Status.OK)} ok>"


def _number(value: float) -> float | None:
    return None if isnan(value) else float(value)


def _tuple(values: Floats) -> Any:
    numbers = tuple(values.tolist())
    return None if isnan(numbers[0]) else numbers
