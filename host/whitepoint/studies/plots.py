"""The studies' figures."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib.figure import Figure

from whitepoint.spectra.grid import VISIBLE, WAVELENGTHS_NM
from whitepoint.spectra.lamps import light_spectrum
from whitepoint.spectra.observer import observer
from whitepoint.spectra.science import colour
from whitepoint.studies.band_search import SearchResult
from whitepoint.studies.channels import FamilyImportance
from whitepoint.studies.design import COUNTS, WIDTHS_NM, DesignScore
from whitepoint.studies.round_trip import COMPARED, RoundTrip
from whitepoint.studies.sensors import SensorDesign, gaussian_sensor

_BLUE, _ORANGE, _GREEN, _GREY = "#0072b2", "#d55e00", "#009e73", "#999999"


def design_figure(scores: Sequence[DesignScore], title: str) -> Figure:
    figure = _figure(title, 9, 4)
    panels = figure.subplots(1, 2, sharey=True)
    for axes, heading, errors in (
        (panels[0], "Clean", [score.clean_deg for score in scores]),
        (panels[1], "With photon noise", [score.noisy_deg for score in scores]),
    ):
        points = [(score, (score.channels, error)) for score, error in zip(scores, errors, strict=True)]
        for width_nm, ink, marker in zip(WIDTHS_NM, (_ORANGE, _GREEN, _BLUE), "os^", strict=True):
            line = np.array([point for score, point in points if score.width_nm == width_nm])
            axes.plot(*line.T, color=ink, marker=marker, markersize=5, label=f"{width_nm} nm wide")
        chips = [(score, point) for score, point in points if score.width_nm is None]
        for (score, point), marker in zip(chips, cycle("*PXD")):
            axes.plot(*point, marker, color="black", markersize=10, label=score.sensor)
        axes.set(title=heading, xlabel="Channels", xticks=list(COUNTS))
        axes.grid(alpha=0.3)
    panels[0].set_ylabel("Mean angular error (°)")
    panels[0].set_ylim(bottom=0)
    panels[0].legend(ncols=2)
    return figure


def search_figure(result: SearchResult, title: str) -> Figure:
    figure = _figure(title, 9, 4.4)
    panels = figure.subplots(2, sharex=True)
    shown = (WAVELENGTHS_NM >= 350) & (WAVELENGTHS_NM <= 760)
    for axes, name, bands, ink in zip(
        panels, ("Evenly spaced", "Searched"), (result.even, result.found), (_GREY, _BLUE), strict=True
    ):
        for curve in gaussian_sensor(bands.centres_nm, bands.widths_nm).response:
            axes.fill_between(WAVELENGTHS_NM[shown], curve[shown], color=ink, alpha=0.35)
        axes.set(title=f"{name}: {bands.left_out_deg.mean():.2f}° on the lamps left out", ylabel="Response")
    panels[1].set_xlabel("Wavelength (nm)")
    return figure


def channels_figure(families: Sequence[FamilyImportance], sensor: SensorDesign, title: str) -> Figure:
    rows = math.ceil(len(families) / 2)
    figure = _figure(title, 10, 0.6 + 2.7 * rows)
    passed = sensor.response * (sensor.response > 0.5)
    centres_nm = passed @ WAVELENGTHS_NM / passed.sum(1)
    shown = centres_nm.max() + 50 >= WAVELENGTHS_NM
    for place, family in enumerate(families, 1):
        axes = figure.add_subplot(rows, 2, place)
        increase = family.increase_percent
        ranked = increase.argsort()[::-1][:3]
        top = 1.2 * max(increase.max(), 1)
        lamp = family.spectrum[shown] / family.spectrum[shown].max() * top * 0.95
        axes.fill_between(WAVELENGTHS_NM[shown], lamp, color="#f5e3ae")
        inks = [_ORANGE if channel in ranked else _BLUE for channel in range(len(increase))]
        bars = axes.bar(centres_nm, increase, np.ptp(centres_nm) / 45, color=inks)
        axes.bar_label(
            bars,
            [name if at in ranked or name == "Clear" else "" for at, name in enumerate(sensor.channels)],
            fontsize=7,
        )
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set_title(
            f"{family.family}: {family.scenes} scenes, {family.error_deg:.2f}° with every channel",
            fontsize=10,
        )
        axes.set_ylim(top=top)
    figure.supxlabel(
        "Wavelength (nm). Shaded: the family's most typical lamp. Orange: the three that matter most.",
        fontsize=10,
    )
    figure.supylabel("Rise in mean error without the channel (%)", fontsize=10)
    return figure


def round_trip_figure(trip: RoundTrip, title: str) -> Figure:
    figure = _figure(title, 10, 6)
    nm = WAVELENGTHS_NM[COMPARED]
    matching = light_spectrum("D65")[VISIBLE] * observer()
    inks = colour.XYZ_to_sRGB(trip.measured[:, VISIBLE] @ matching.T / matching[1].sum()).clip(0, 1)
    panels = figure.subplots(4, 6, sharex=True, sharey=True).ravel()
    for axes, name, measured, recovered, ink in zip(
        panels, trip.patches, trip.measured, trip.recovered, inks, strict=True
    ):
        axes.fill_between(nm, measured[COMPARED], facecolor=ink, edgecolor=_GREY)
        axes.plot(nm, recovered[COMPARED], "--", color="black", linewidth=1.2)
        axes.set_title(name, fontsize=9)
    panels[0].set(ylim=(0, None), xticks=[450, 550, 650])
    figure.supxlabel("Wavelength (nm). Filled: measured. Dashed: recovered from RGB.", fontsize=10)
    figure.supylabel("Reflectance", fontsize=10)
    return figure


def _figure(title: str, width_in: float, height_in: float) -> Figure:
    figure = Figure((width_in, height_in), layout="constrained")
    figure.suptitle(title, parse_math=False)
    return figure
