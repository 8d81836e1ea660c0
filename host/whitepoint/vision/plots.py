"""The study as one figure."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from whitepoint.vision.study import Outcome

# Told apart with any colour vision, and by marker with none.
_STYLES = list(zip(["#0072b2", "#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#444444"], "oPs^vD", strict=True))


def study_figure(outcomes: list[Outcome]) -> Figure:
    figure = Figure(figsize=(12, 7), dpi=85, layout="constrained")
    figure.suptitle("The published method on simulated people: medians and quartiles")
    for axes, outcome in zip(figure.subplots(2, 3).flat, outcomes, strict=True):
        _panel(axes, outcome)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower right", ncols=len(_STYLES))
    return figure


def _panel(axes: Axes, outcome: Outcome) -> None:
    experiment = outcome.experiment
    settings = np.array(experiment.settings, dtype=float)
    for series, (colour, marker) in zip(outcome.errors, _STYLES, strict=False):
        low, median, high = (outcome.quantile(series, share) for share in (0.25, 0.5, 0.75))
        label = f"measured: slope {outcome.slope(series):.2f}" if len(outcome.errors) == 1 else series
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
    if len(outcome.errors) == 1:
        axes.legend(fontsize=9)
