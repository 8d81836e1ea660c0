"""A replay as one HTML page that needs no other file and runs no script."""

import base64
import io
from collections.abc import Callable
from pathlib import Path

import jinja2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from whitepoint.sim.replay import Replay
from whitepoint.spectra.grid import VISIBLE_NM

MOST_ROWS = 1000  # a day's recording has over 100,000
_KNOWN, _ESTIMATED = "#333333", "#d55e00"


def report_html(replay: Replay, description: str) -> str:
    known, lights = replay.known_lights, replay.lights
    error_deg, direct_deg, bound_deg = (
        replay.error_deg,
        replay.direct_deg,
        lights.uncertainty_in(replay.camera),
    )
    scored = bool(np.isfinite(error_deg).any())
    worst_first = np.argsort(-np.nan_to_num(error_deg if scored else direct_deg, nan=np.inf), kind="stable")
    rows = [
        {
            "name": replay.names[row],
            "status": lights.status[row],
            "numbers": [
                _number(known.cct_k[row], "{:.0f}"),
                _number(lights.cct_k[row], "{:.0f}"),
                _number(error_deg[row], "{:.2f}"),
                _number(bound_deg[row], "{:.2f}"),
                _number(direct_deg[row], "{:.3f}"),
            ],
            "curves": _curves(known.spectrum[row], lights.spectrum[row]),
        }
        for row in worst_first[:MOST_ROWS]
    ]
    plots = [_plot(_chromaticities, replay), _plot(_errors if scored else _course, replay)]
    template = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    return jinja2.Template(template, autoescape=True).render(
        description=description,
        summary=replay.summary(),
        plots=plots,
        rows=rows,
        total=len(lights),
        colours=(_KNOWN, _ESTIMATED),
    )


def _plot(draw: Callable[[Axes, Replay], None], replay: Replay) -> dict[str, str]:
    figure = Figure((5.4, 4.2), dpi=160, layout="constrained")
    axes = figure.subplots()
    draw(axes, replay)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    picture = io.BytesIO()
    figure.savefig(picture, format="png")
    return {"title": axes.get_title(), "png": base64.b64encode(picture.getvalue()).decode()}


def _chromaticities(axes: Axes, replay: Replay) -> None:
    known, estimated = replay.known_lights.xy, replay.lights.xy
    if np.isfinite(known).any():
        joins = np.stack([known, estimated, np.full_like(known, np.nan)], 1).reshape(-1, 2)
        axes.plot(*joins.T, color=_ESTIMATED, linewidth=0.5)
        axes.plot(*known.T, "o", color=_KNOWN, markersize=5, markerfacecolor="none", mew=0.6, label="known")
    axes.plot(*estimated.T, ".", color=_ESTIMATED, markersize=4, label="estimated")
    axes.set(title="Chromaticity (CIE 1931)", xlabel="x", ylabel="y")
    axes.set_aspect("equal", adjustable="datalim")


def _errors(axes: Axes, replay: Replay) -> None:
    axes.plot(replay.lights.uncertainty_in(replay.camera), replay.error_deg, ".", color=_ESTIMATED)
    axes.axline((0, 0), slope=1, color=_KNOWN, linewidth=0.8, label="nine in ten should lie below")
    axes.set(title="Error against stated uncertainty", xlabel="uncertainty (°)", ylabel="error (°)")
    axes.set(xlim=(0, None), ylim=(0, None))


def _course(axes: Axes, replay: Replay) -> None:
    axes.plot(replay.direct.cct_k, color=_KNOWN, linewidth=0.8, label="computed directly")
    axes.plot(replay.lights.cct_k, ".", color=_ESTIMATED, markersize=4, label="replayed")
    axes.set(title="Colour temperature", xlabel="reading", ylabel="CCT (K)")
    axes.ticklabel_format(useOffset=False)


def _curves(*spectra: np.ndarray) -> list[str]:
    """SVG polylines on one scale, in a box 100 high with wavelength along x; empty where unknown."""
    peak = np.nan_to_num(spectra).max()
    return [
        " ".join(
            f"{nm:.0f},{100 - 100 * power / peak:.0f}" for nm, power in zip(VISIBLE_NM, spectrum, strict=True)
        )
        if np.isfinite(spectrum).all()
        else ""
        for spectrum in spectra
    ]


def _number(value: float, style: str) -> str:
    return style.format(value) if np.isfinite(value) else "–"
