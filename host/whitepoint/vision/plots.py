"""The study as one figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from whitepoint.vision.study import ExperimentErrors

# Told apart with any colour vision, and by marker with none.
_STYLES = list(zip(["#0072b2", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#444444"], "oPs^vD", strict=True))


def study_figure(results: list[ExperimentErrors]) -> Figure:
    figure = Figure(figsize=(12, 7), dpi=85, layout="constrained")
    figure.suptitle("The published method on simulated people: medians and quartiles")
    for axes, result in zip(figure.subplots(2, 3).flat, results, strict=True):
        _panel(axes, result)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower right", ncols=len(_STYLES))
    return figure


def _panel(axes: Axes, result: ExperimentErrors) -> None:
    experiment = result.experiment
    settings = np.array(experiment.settings, dtype=float)
    for series, (colour, marker) in zip(result.errors, _STYLES, strict=False):
        low, median, high = (result.quantile(series, share) for share in (0.25, 0.5, 0.75))
        label = f"measured: slope {result.slope(series):.2f}" if len(result.errors) == 1 else series
        axes.loglog(settings, median, color=colour, marker=marker, label=label)
        axes.fill_between(settings, low, high, color=colour, alpha=0.12, linewidth=0)
    if experiment.expected_slope:
        guide = settings**experiment.expected_slope
        guide *= np.median(median / guide)
        axes.loglog(
            settings, guide, "k--", linewidth=1, label=f"theorem: slope {experiment.expected_slope:g}"
        )
    axes.set(title=experiment.title, xlabel=experiment.setting, ylabel=experiment.measure)
    axes.set_xticks(settings, [f"{setting:g}" for setting in settings])
    axes.set_xticks([], minor=True)
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.grid(alpha=0.25)
    if len(result.errors) == 1:
        axes.legend(fontsize=9)
