"""Plots of a vocabulary's shape. Each takes its data by unit."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter

from zhdb.base.arrays import Ints
from zhdb.report.entropy_plots import NAMES, UNIT_COLOURS
from zhdb.report.figures import Plot
from zhdb.stats.growth import coverage, log_spaced, zipf_fit


def zipf(ranked_counts: dict[str, Ints]) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        for unit, counts in ranked_counts.items():
            ranks, label, colour = log_spaced(len(counts)), f"{NAMES[unit]}s", UNIT_COLOURS[unit]
            if fit := zipf_fit(counts):
                exponent, constant = fit
                fitted = ranks[counts[ranks - 1] > 1]
                axes.plot(fitted, constant / fitted**exponent, ":", color=colour, linewidth=1)
                label += f", exponent {exponent:.2f}"
            axes.plot(ranks, counts[ranks - 1], color=colour, label=label)
        _log_axes(axes, "rank", "count")
        axes.set_ylim(0.7, max(axes.get_ylim()[1], 10))

    return Plot("Zipf’s law", draw)


def growth(curves: dict[str, tuple[Ints, Ints]]) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        for unit, (read, distinct) in curves.items():
            axes.plot(read, distinct, color=UNIT_COLOURS[unit], label=f"{NAMES[unit]}s")
        _log_axes(axes, "tokens read", "types")

    return Plot("Vocabulary growth", draw)


def covered(ranked_counts: dict[str, Ints]) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(ylabel="share of the text", ylim=(0, 1.02))
        for unit, counts in ranked_counts.items():
            ranks = log_spaced(len(counts))
            shares = coverage(counts)[ranks - 1]
            axes.plot(ranks, shares, color=UNIT_COLOURS[unit], label=f"{NAMES[unit]}s")
        _log_axes(axes, "most frequent types")
        axes.yaxis.set_major_formatter(PercentFormatter(1))

    return Plot("Coverage", draw)


def _log_axes(axes: Axes, x_label: str, y_label: str | None = None) -> None:
    axes.set(xscale="log", xlabel=x_label)
    if y_label:
        axes.set(yscale="log", ylabel=y_label)
    for axis in (axes.xaxis, axes.yaxis)[: 2 if y_label else 1]:
        axis.set_major_formatter(EngFormatter(sep=""))
    axes.minorticks_off()
    axes.legend()
