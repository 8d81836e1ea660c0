"""The one table of figures that an estimate gives. CSV, JSON, printed text and the pages all follow it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from whitepoint.estimation.camera import SRGB, Camera
from whitepoint.estimation.light import Light, Lights, Status
from whitepoint.estimation.quality import LARGEST_DUV
from whitepoint.spectra.grid import VISIBLE_NM

if TYPE_CHECKING:
    from whitepoint.device.reading import Reading

TINT_PER_DUV = 3000  # Adobe's scale; positive for a greenish light
# The groups of figures that are given only on request.
QUALITY, MATRIX, SPECTRUM = "quality", "matrix", "spectrum"
LEFT_OUT = "R9, the other single colours and TM-30's hue bins are left out: a dozen bands cannot resolve them"
NOT_IN_SCENE_MODE = "scene mode sees reflected light; point the sensor at the lamp, in incident mode"


@dataclass(frozen=True)
class Quantity:
    """One figure, such as a temperature or a white point, with a column for each of its numbers."""

    names: tuple[str, ...]
    label: str
    # From a `Light` or `Lights`, and the camera, to a number for each name. None or NaN is no answer.
    get: Callable[[Any, Camera | None], Any]
    shown: str  # the printf format for people
    stored: str = "%.5f"  # and for CSV and JSON
    unit: str = ""
    wording: str = "{}"  # where the numbers go in a line of text
    spread: "Quantity | None" = None  # its 90% interval or bound
    group: str | None = None  # None is always given
    mode: str | None = None  # the only mode that has this column
    is_level: bool = False  # it is relative until a meter has calibrated the level


@dataclass(frozen=True)
class Readout:
    """A quantity in words, as in "CCT", "4224 K", "4150 to 4300"."""

    name: str  # its first column's
    label: str
    value: str
    spread: str = ""
    note: str = ""  # "relative", for a level that no meter has calibrated

    @property
    def text(self) -> str:
        """All but the label, as in "4224 K (4150 to 4300)"."""
        return " ".join([self.value, *(f"({remark})" for remark in (self.spread, self.note) if remark)])


def _with_interval(quantity: Quantity, low: str, high: str, attribute: str) -> Quantity:
    def get(light: Any, _: Camera | None) -> Any:
        return getattr(light, attribute)

    return replace(
        quantity, spread=replace(quantity, names=(low, high), get=get, unit="", wording="{} to {}")
    )


def _quality(name: str, label: str, shown: str, stored: str, **more: Any) -> Quantity:
    return Quantity(
        (name,), label, lambda light, _: getattr(light.quality, name), shown, stored, group=QUALITY, **more
    )


def _index(name: str, label: str) -> Quantity:
    bound = _quality(f"{name}_bound", label, "%.1f", "%.2f", wording="± {}")
    return _quality(name, label, "%.1f", "%.2f", spread=bound)


def _level(name: str, label: str, mode: str) -> Quantity:
    return Quantity(
        (name,), label, lambda light, _: light.lux_at_sensor, "%.3g", "%.6g", "lux", mode=mode, is_level=True
    )


def _red_and_blue_gains(light: Light | Lights, camera: Camera | None) -> Any:
    gains = light.gains(camera)
    return None if gains is None else np.asarray(gains)[..., ::2]


def _colour_matrix(light: Light | Lights, camera: Camera | None) -> Any:
    if isinstance(light, Lights):
        return np.array([_colour_matrix(each, camera) for each in light]).reshape(-1, 9)
    matrix = light.colour_matrix(camera or SRGB)
    return np.full(9, np.nan) if matrix is None else matrix.ravel()


QUANTITIES = (
    Quantity(("x", "y"), "Chromaticity", lambda light, _: light.xy, "%.4f", wording="x {}  y {}"),
    _with_interval(
        Quantity(("cct_k",), "CCT", lambda light, _: light.cct_k, "%.0f", "%.0f", "K"),
        *("cct_low_k", "cct_high_k", "cct_interval_k"),
    ),
    _with_interval(
        Quantity(("duv",), "Duv", lambda light, _: light.duv, "%+.4f"),
        *("duv_low", "duv_high", "duv_interval"),
    ),
    Quantity(("tint",), "Tint", lambda light, _: TINT_PER_DUV * np.array(light.duv, float), "%+.0f", "%.1f"),
    Quantity(
        ("r", "g", "b"),
        "White point",
        lambda light, camera: light.white_point(camera),
        "%.4f",
        wording="r {}  g {}  b {}",
    ),
    Quantity(("red_gain", "blue_gain"), "Gains", _red_and_blue_gains, "%.4f", wording="red {}  blue {}"),
    Quantity(
        ("uncertainty_deg",),
        "Error",
        lambda light, camera: light.uncertainty_in(camera),
        *("%.1f", "%.3f"),
        wording="under {}°",
    ),
    _level("lux", "Illuminance", "incident"),
    _level("reflected_lux", "Reflected light", "scene"),
    _quality("ppfd_umol_m2_s", "PPFD", "%.3g", "%.6g", unit="µmol/m²/s", is_level=True),
    _quality("melanopic_edi_lux", "Melanopic EDI", "%.3g", "%.6g", unit="lux", is_level=True),
    _index("cri_ra", "CRI Ra"),
    _index("tm30_rf", "TM-30 Rf"),
    _index("tm30_rg", "TM-30 Rg"),
    _index("ssi_daylight", "SSI daylight"),
    _index("ssi_tungsten", "SSI tungsten"),
    Quantity(
        tuple(f"matrix_{srgb}{raw}" for srgb in "rgb" for raw in "rgb"),
        "Colour matrix",
        _colour_matrix,
        "%+.4f",
        wording="\n".join(["{}  {}  {}"] * 3),
        group=MATRIX,
    ),
    Quantity(
        tuple(f"estimated_{nm:g}nm" for nm in VISIBLE_NM),
        "Spectrum",
        lambda light, _: light.spectrum,
        *("%.5f", "%.8f"),
        group=SPECTRUM,
    ),
)


def quantities(mode: str, extras: Collection[str] = ()) -> list[Quantity]:
    """The usual quantities of a mode, and those of the groups in `extras`."""
    return [each for each in QUANTITIES if each.mode in (None, mode) and each.group in (None, *extras)]


def with_spreads(chosen: Iterable[Quantity]) -> list[Quantity]:
    """Each quantity, followed by its interval or bound if it has one."""
    return [part for each in chosen for part in (each, each.spread) if part]


def numbers(quantity: Quantity, light: Light | Lights, camera: Camera | None) -> dict[str, Any]:
    """A quantity's columns: a number each for a `Light`, an array each for `Lights`, NaN for no answer."""
    found = quantity.get(light, camera)
    if found is None:
        return dict.fromkeys(quantity.names, np.nan)
    if len(quantity.names) == 1:
        return {quantity.names[0]: np.asarray(found, float)[()]}
    return dict(zip(quantity.names, np.asarray(found, float).T, strict=True))


def readouts(light: Light, camera: Camera | None = None, extras: Collection[str] = ()) -> list[Readout]:
    """Every figure that this light has, in words. The spectrum is too long for that."""
    found = [
        Readout(
            quantity.names[0],
            quantity.label,
            value,
            _words(quantity.spread, light, camera) if quantity.spread else "",
            "relative" if quantity.is_level and not light.level_calibrated else "",
        )
        for quantity in quantities(light.mode, set(extras) - {SPECTRUM})
        if (value := _words(quantity, light, camera))
    ]
    if light.reading and light.reading.flicker_text:
        found.append(Readout("flicker_hz", "Flicker", light.reading.flicker_text))
    return found


def flicker_columns(reading: "Reading") -> dict[str, Any]:
    """Flicker comes from the reading, not the model. Each column is None where it was not measured."""
    lowest_hz, highest_hz = reading.flicker_range_hz or (None, None)
    return {
        "flicker_hz": reading.flicker_hz,
        "flicker_percent": reading.flicker_percent,
        "flicker_lowest_hz": lowest_hz,
        "flicker_highest_hz": highest_hz,
        "flicker_trouble": reading.flicker_trouble,
    }


def why_no_index(light: Light) -> str | None:
    """Why a light that has a colour has no colour-rendering index, or None if it has them."""
    if light.xy is None or light.quality.cri_ra is not None:
        return None
    if light.mode == "scene":
        return NOT_IN_SCENE_MODE
    if light.duv is None or abs(light.duv) > LARGEST_DUV:
        return "the light is too strongly coloured for an index to mean anything"
    if light.status == Status.UNFAMILIAR:
        return "the light is unlike those that the model knows"
    return "this model was built without them; train it again"


def footnotes(light: Light, extras: Collection[str] = ()) -> list[str]:
    """Sentences that say how to read this light's `readouts`."""
    sentences = ["These are estimates. Each range and bound holds nine times in ten."]
    if light.lux_at_sensor is not None and not light.level_calibrated:
        sentences.append(
            "The level is relative until `whitepoint calibrate --lux N` gives it a meter's figure."
        )
    if QUALITY in extras and light.quality.cri_ra is not None:
        sentences.append(f"{LEFT_OUT}.")
    return sentences


def number_text(printf: str, number: float) -> str:
    """A number for people: with no exponent, and no minus sign on zero."""
    text = printf % (float(printf % number) + 0.0)
    return np.format_float_positional(float(text), trim="-") if "e" in text else text


def _words(quantity: Quantity, light: Light, camera: Camera | None) -> str:
    values = list(numbers(quantity, light, camera).values())
    if not np.isfinite(values).all():
        return ""
    text = quantity.wording.format(*(number_text(quantity.shown, value) for value in values))
    return f"{text} {quantity.unit}".rstrip()
