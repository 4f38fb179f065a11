"""Plots of entropy: by order, and by group."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, FixedLocator, MaxNLocator

from zhdb.base.arrays import Floats
from zhdb.report.figures import COLOURS, GREY, Plot, at_most, labels_of, list_height
from zhdb.rows import Entropy
from zhdb.stats.held_out import CrossEntropy

NAMES = {"word": "word", "char": "character"}
UNIT_COLOURS = {"word": COLOURS[1], "char": COLOURS[0]}

_MOST_GROUPS = 60


def by_order(rows: list[Entropy], held_out: list[CrossEntropy] | None = None) -> Plot:
    """`held_out` is for rows of one unit that have no such figures of their own."""
    units = _by_unit(rows)

    def draw(figure: Figure) -> None:
        for number, some in enumerate(units.values(), 1):
            own = [(r.held_out, r.held_out_low, r.held_out_high) for r in some if r.held_out]
            figures = [(f.per_token, f.low, f.high) for f in held_out or ()] or own
            _orders(figure.add_subplot(1, len(units), number), some, np.array(figures, float))

    return Plot(f"Entropy by order: {', '.join(units)}", draw)


def by_group(rows: list[Entropy], by: str | None = None) -> Plot:
    """Of single tokens."""
    units = _by_unit([row for row in rows if row.n == 1])
    first = at_most(_MOST_GROUPS, next(iter(units.values()), []), "groups")
    labels = labels_of(row.book or row.group for row in first)

    def draw(figure: Figure) -> None:
        panels = figure.subplots(1, max(len(units), 1), sharey=True, squeeze=False)[0]
        for axes, some in zip(panels, units.values(), strict=False):
            _groups(axes, some[: len(labels)], labels)
        panels[0].set_ylabel(by or "")

    return Plot(f"Entropy by group: {', '.join(units)}", draw, list_height(labels) + 0.2)


def learning_curve(points: list[tuple[int, float]], bound: float) -> Plot:
    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xscale="log", xlabel="characters of training text")
        axes.plot(*zip(*points, strict=True), "o-", label="character model")
        axes.plot(points[-1][0], bound, "D", label="all models mixed")
        axes.set_ylabel("held-out bits per character")
        axes.xaxis.set_major_locator(FixedLocator([size for size, _ in points]))
        axes.xaxis.set_major_formatter(EngFormatter(sep="", places=1))
        axes.minorticks_off()
        axes.legend()

    return Plot("Learning curve", draw)


def _by_unit(rows: list[Entropy]) -> dict[str, list[Entropy]]:
    return {unit: some for unit in NAMES if (some := [row for row in rows if row.unit == unit])}


def _orders(axes: Axes, rows: list[Entropy], held_out: Floats) -> None:
    """`held_out` has a row for each order: the figure, and its interval."""
    colour, counted = UNIT_COLOURS[rows[0].unit], [row for row in rows if row.tokens]
    sample = [row.n for row in counted], [row.conditional for row in counted]
    axes.plot(*sample, "o--", color=GREY, label="sample")
    if len(held_out):
        orders, (middle, low, high) = range(1, len(held_out) + 1), held_out.T
        axes.plot(orders, middle, "o-", color=colour, label="held out")
        axes.fill_between(orders, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="order n", ylabel=f"bits per {NAMES[rows[0].unit]}")
    axes.set_ylim(0, 1.1 * max(axes.get_ylim()[1], 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend(loc="lower left")


def _groups(axes: Axes, rows: list[Entropy], labels: list[str]) -> None:
    places, unit = np.arange(len(rows)), rows[0].unit
    whole, equal = np.array([(row.joint, row.equal_joint) for row in rows], float).T
    axes.plot(whole, places, "o", color=GREY, fillstyle="none", label="whole")
    axes.plot(equal, places, "o", color=UNIT_COLOURS[unit], label="at equal size")
    axes.set_yticks(places, labels)
    axes.set(xlabel=f"bits per {NAMES[unit]}", ylim=(len(rows) - 0.5, -0.5))
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        borderaxespad=0,
        columnspacing=0.5,
        handletextpad=0,
    )
