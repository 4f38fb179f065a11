"""The report's plots, as inline SVG whose text the browser sets in its own fonts."""

import html
import io
import re
import warnings
from collections.abc import Callable

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, NullFormatter, PercentFormatter

from zhdb.query.report import Overview
from zhdb.rows import Entropy
from zhdb.stats.growth import coverage, log_spaced, zipf_fit
from zhdb.text.escaping import one_line

NAMES = {"word": "words", "char": "characters"}

_COLOURS = {"word": "#b5442e", "char": "#24608f"}
_WIDTH = 4.4  # inches: the labels stay legible when a phone shrinks this
_LONGEST_LABEL = 10
_MOST_BOOKS = 30


def as_svg(title: str, draw: Callable[[Axes], None], height: float) -> str:
    style = {
        "svg.fonttype": "none",
        "svg.hashsalt": title,  # ids that differ between plots, and are the same on every run
        "text.parse_math": False,
        "font.size": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": "#e8e5df",
        "legend.frameon": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        # Matplotlib only measures the labels, and a missing glyph is as wide as a Chinese one.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((_WIDTH, height), layout="constrained")
        draw(figure.add_subplot())
        no_metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(svg := io.StringIO(), format="svg", metadata=no_metadata)
    _, _, after_tag = svg.getvalue().partition("<svg")
    attributes, _, body = after_tag.partition(">")
    box = re.findall('viewBox="[^"]*"', attributes)[0]
    body = re.sub(r'<g id="[\w.]+_\d+"', "<g", body)  # the same in every plot
    return f'<svg {box} role="img" aria-label="{html.escape(title)}">{body}'


def _log_axes(axes: Axes, x_label: str, y_label: str | None = None) -> None:
    axes.set(xscale="log", xlabel=x_label)
    if y_label:
        axes.set(yscale="log", ylabel=y_label)
    for axis in (axes.xaxis, axes.yaxis)[: 2 if y_label else 1]:
        axis.set_major_formatter(EngFormatter(sep=""))
        axis.set_minor_formatter(NullFormatter())


def entropy_by_order(axes: Axes, rows: list[Entropy]) -> None:
    colour = _COLOURS[rows[0].unit]
    counted = [row for row in rows if row.tokens]
    axes.plot(
        [r.n for r in counted],
        [r.conditional for r in counted],
        "o--",
        color="#8a857c",
        label="sample",
    )
    if rows[0].held_out is not None:
        orders = [row.n for row in rows]
        middle, low, high = np.array(
            [(r.held_out, r.held_out_low, r.held_out_high) for r in rows], float
        ).T
        axes.plot(orders, middle, "o-", color=colour, label="held out")
        axes.fill_between(orders, low, high, color=colour, alpha=0.2, linewidth=0)
    axes.set(xlabel="order n", ylabel=f"bits per {NAMES[rows[0].unit][:-1]}")
    axes.set_ylim(0, 1.1 * max(axes.get_ylim()[1], 1))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()


def zipf(axes: Axes, overview: Overview) -> None:
    for unit, counts in overview.ranked_counts.items():
        ranks, label = log_spaced(len(counts)), NAMES[unit]
        if fit := zipf_fit(counts):
            exponent, constant = fit
            fitted = ranks[counts[ranks - 1] > 1]
            axes.plot(fitted, constant / fitted**exponent, ":", color=_COLOURS[unit], linewidth=1)
            label += f", exponent {exponent:.2f}"
        axes.plot(ranks, counts[ranks - 1], color=_COLOURS[unit], label=label)
    _log_axes(axes, "rank", "count")
    axes.set_ylim(0.7, max(axes.get_ylim()[1], 10))
    axes.legend()


def growth(axes: Axes, overview: Overview) -> None:
    for unit, (read, distinct) in overview.growth.items():
        axes.plot(read, distinct, color=_COLOURS[unit], label=NAMES[unit])
    _log_axes(axes, "tokens read", "distinct tokens")
    axes.legend()


def covered(axes: Axes, overview: Overview) -> None:
    for unit, counts in overview.ranked_counts.items():
        ranks = log_spaced(len(counts))
        axes.plot(ranks, coverage(counts)[ranks - 1], color=_COLOURS[unit], label=NAMES[unit])
    _log_axes(axes, "most frequent types")
    axes.set(ylabel="share of the text", ylim=(0, 1.02))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()


def longest_books(rows: list[Entropy]) -> list[Entropy]:
    """As many as one plot can show, the most varied first."""
    longest = sorted(rows, key=lambda row: -row.tokens)[:_MOST_BOOKS]
    return sorted(longest, key=lambda row: -(row.equal_joint or 0))


def books_compared(axes: Axes, rows: list[Entropy]) -> None:
    places = np.arange(len(rows))
    names = [one_line(row.book or "") for row in rows]
    labels = [n if len(n) <= _LONGEST_LABEL else n[: _LONGEST_LABEL - 1] + "…" for n in names]
    equal = np.array([row.equal_joint for row in rows], np.float64)
    axes.plot(
        [row.joint for row in rows],
        places,
        "o",
        color="#8a857c",
        fillstyle="none",
        label="whole book",
    )
    axes.plot(equal, places, "o", color=_COLOURS[rows[0].unit], label="at equal size")
    axes.set_yticks(places, labels)
    axes.set(xlabel=f"bits per {NAMES[rows[0].unit][:-1]}", ylim=(len(rows) - 0.5, -0.5))
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
