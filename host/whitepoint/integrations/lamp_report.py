"""One estimate as an HTML page that needs no other file and runs no script."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from whitepoint.arrays import Floats
from whitepoint.errors import InputError
from whitepoint.estimation.light import Light
from whitepoint.estimation.quality import INDICES
from whitepoint.estimation.white_points import xy_of
from whitepoint.formats.estimates import Setup
from whitepoint.formats.quantities import QUALITY, Readout, footnotes, readouts, why_no_index
from whitepoint.integrations.chromaticity import interval_outline_xy, locus_xy
from whitepoint.integrations.gels import Target
from whitepoint.spectra.grid import VISIBLE_NM
from whitepoint.spectra.observer import observer
from whitepoint.spectra.standard_tables import standard_table
from whitepoint.spectra.temperature import HIGHEST_CCT_K, LOWEST_CCT_K

_HEADLINES = ("cct_k", "duv", "lux", "reflected_lux", "cri_ra")
_LOCUS_MARKS_K = (1500, 2000, 2500, 3000, 3500, 4000, 5000, 6500, 10_000, 20_000)
_BAR_ENDS = 120  # points; a gamut index can pass 100
_PLOT = 300  # the side of a chromaticity plot, in the drawing's units
_BACKDROP_PIXELS = 64  # browsers smooth it when they enlarge it


def report_html(
    light: Light, setup: Setup, title: str, target: Target | None = None, more: Sequence[Readout] = ()
) -> str:
    """The spectrum, the chromaticity and every figure with its bound; the gels for a target; `more` lines."""
    if light.spectrum is None or light.xy is None:
        raise InputError(f"the reading is {light.status}, so there is nothing to report")
    figures = readouts(light, setup.camera, [QUALITY])
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True, trim_blocks=True, lstrip_blocks=True).render(
        title=title,
        # A report gets passed on, and the calibration's folder would give away the user's name.
        description=setup.describe().replace(setup.calibration_name, Path(setup.calibration_name).name),
        simulated=setup.simulated,
        light=light,
        time=light.reading and light.reading.time.astimezone().strftime("%Y-%m-%d %H:%M %z"),
        headlines=[each for each in figures if each.name in _HEADLINES],
        figures=[each for each in (*figures, *more) if each.name not in (*_HEADLINES, *INDICES)],
        bars=[_bar(each, light) for each in figures if each.name in INDICES],
        hundred=round(100 * 100 / _BAR_ENDS, 1),
        why_no_index=why_no_index(light),
        gels=target and target.readouts(light),
        footnotes=[sentence.replace("`", '"') for sentence in footnotes(light, [QUALITY])],
        spectrum=_points(np.c_[VISIBLE_NM, 200 * (1 - light.spectrum / light.spectrum.max())]),
        rainbow=_rainbow(),
        plots=[_plot(window, light, target) for window in _windows(light)],
    )


def _bar(readout: Readout, light: Light) -> dict[str, Any]:
    """Where an index and its bound lie along a bar, in percent."""
    value, bound = getattr(light.quality, readout.name), getattr(light.quality, f"{readout.name}_bound")
    low, middle, high = (
        100 * np.clip([value - bound, value, value + bound], 0, _BAR_ENDS) / _BAR_ENDS
    ).round(1)
    return {"readout": readout, "low": low, "middle": middle, "high": high}


@dataclass(frozen=True)
class _Window:
    """A square of the CIE 1931 diagram."""

    corner_xy: Floats  # the lower left one
    side: float
    step: float  # between grid lines
    is_close_up: bool = False

    def place(self, xy: ArrayLike) -> Floats:
        """From chromaticities to the drawing's units, where y runs down."""
        return ((np.asarray(xy) - self.corner_xy) / self.side * [_PLOT, -_PLOT] + [0, _PLOT]).round(1)


def _windows(light: Light) -> list[_Window]:
    """The whole diagram, and for a white light a close-up that holds its interval and the locus beside it."""
    whole = _Window(np.array([-0.05, -0.025]), 0.9, 0.2)
    if not len(outline := interval_outline_xy(light)):
        return [whole]
    shown = np.vstack([outline, locus_xy(np.array([light.cct_k]))])
    side = max(0.08, 1.6 * np.ptp(shown, axis=0).max())
    centre = (shown.min(0) + shown.max(0)) / 2
    return [whole, _Window(centre - side / 2, side, 0.02 if side < 0.14 else 0.05, is_close_up=True)]


def _plot(window: _Window, light: Light, target: Target | None) -> dict[str, Any]:
    ticks = np.arange(0, 0.85, window.step)
    at = window.place(np.c_[ticks, ticks])
    inside = (at >= 0) & (at <= _PLOT)
    marks = zip(_LOCUS_MARKS_K, window.place(locus_xy(np.array(_LOCUS_MARKS_K))), strict=True)
    return {
        "is_close_up": window.is_close_up,
        "backdrop": _backdrop(window),
        "spectral_locus": _points(window.place(xy_of(observer().T[VISIBLE_NM <= 700]))),
        "planckian_locus": _points(window.place(locus_xy(np.geomspace(LOWEST_CCT_K, HIGHEST_CCT_K, 64)))),
        "x_ticks": zip(ticks[inside[:, 0]].round(2), at[inside[:, 0], 0], strict=True),
        "y_ticks": zip(ticks[inside[:, 1]].round(2), at[inside[:, 1], 1], strict=True),
        "marks": [
            (cct_k, *xy)
            for cct_k, xy in marks
            if window.is_close_up and 25 < xy.min() <= xy.max() < _PLOT - 25
        ],
        "interval": _points(window.place(interval_outline_xy(light))),
        "light": window.place(light.xy or ()),
        "target": target and window.place(target.light.xy or ()).tolist(),
    }


def _backdrop(window: _Window) -> str:
    """The window's colours as a PNG in Base64."""
    steps = (np.arange(_BACKDROP_PIXELS) + 0.5) / _BACKDROP_PIXELS * window.side
    x, y = np.meshgrid(window.corner_xy[0] + steps, window.corner_xy[1] + steps[::-1])
    linear = (np.dstack([x, y, 1 - x - y]) @ standard_table("xyz_to_srgb").T).clip(1e-6)
    png = io.BytesIO()
    Image.fromarray(_screen_levels(linear / linear.max(-1, keepdims=True))).save(png, "PNG")
    return base64.b64encode(png.getvalue()).decode()


def _rainbow() -> list[str]:
    """A colour for each wavelength, which fades where the eye does."""
    linear = (observer().T @ standard_table("xyz_to_srgb").T).clip(0)
    levels = _screen_levels(0.02 + 0.9 * linear / (linear.max(-1, keepdims=True) + 0.15))
    return [f"#{bytes(colour).hex()}" for colour in levels]


def _screen_levels(linear: Floats) -> Any:
    return (255 * linear ** (1 / 2.2)).astype(np.uint8)


def _points(xy: Floats) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in xy)
