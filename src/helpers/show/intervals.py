"""Estimates with their intervals, as text and as a figure. Both are in percentage points."""

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from helpers.experiments.statistics import Estimate
from helpers.show.figures import GREY

MARKERS = "osD^vP"  # so that a series can be told without its colour


def points(difference: Estimate) -> str:
    """As in "+1.2 (+0.3 to +2.1)"."""
    return difference.in_points()


def plot_intervals(axes: Axes, series: Mapping[str, Mapping[str, Estimate]]) -> None:
    """A line of the plot per row name, and on it a mark and a bar for each series."""
    rows = list(next(iter(series.values())))
    for i, (name, found) in enumerate(series.items()):
        value, high = 100 * np.array([(found[row].value, found[row].high) for row in rows]).T
        places = np.arange(len(rows)) + 0.7 * ((i + 0.5) / len(series) - 0.5)
        marker = MARKERS[i % len(MARKERS)]
        axes.errorbar(value, places, xerr=high - value, fmt=marker, ms=5, lw=1.5, label=name)
    for between in np.arange(len(rows) - 1) + 0.5:
        axes.axhline(between, color=GREY, alpha=0.2, linewidth=0.8)
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
