"""Plots of how often things occur, and where."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from zhdb.query.freq import Strip
from zhdb.report.figures import COLOURS, GREY, Plot, at_most, labels_of, list_height
from zhdb.rows import Frequency, Ngram

_MOST_BARS, _MOST_PANELS, _MOST_GROUPS, _MOST_STRIPS = 40, 12, 60, 30
_PANELS_ACROSS = 3
_MARKERS = "os^Dv"  # for print in black and white
_MOST_MARKED = 40
_STRIP_STEPS = 2000  # finer than print shows


def ranking(rows: list[Ngram], by: str | None) -> Plot:
    if by is None:
        return _bars(((None, row.ngram, row.count) for row in rows), "count")
    names = {r.group: f"{by} = {r.group}" for r in rows if isinstance(r.group, int | float)}
    return _bars(
        ((names.get(r.group, r.group), r.ngram, r.per_million) for r in rows), "per million"
    )


def slots(rows: list[Frequency]) -> Plot:
    return _bars(((row.query, row.group, row.count) for row in rows), "count")


def _bars(rows: Iterable[tuple[Any, str, float]], unit: str) -> Plot:
    """Each row has its panel, its label and its value."""
    panels: dict[Any, dict[str, float]] = {}
    for panel, label, value in rows:
        panels.setdefault(panel, {})[label] = value
    names = at_most(_MOST_PANELS, list(panels), "groups")
    at_most(_MOST_BARS, max([[], *map(list, panels.values())], key=len), "rows")
    labels = [labels_of(list(panels[name])[:_MOST_BARS]) for name in names]
    down = max(-(-len(names) // _PANELS_ACROSS), 1)

    def draw(figure: Figure) -> None:
        axes = None
        for index, (name, title) in enumerate(zip(names, labels_of(names), strict=True)):
            axes = figure.add_subplot(down, -(-len(names) // down), index + 1, sharex=axes)
            places = range(len(labels[index]))
            axes.barh(places, list(panels[name].values())[: len(places)], tick_label=labels[index])
            axes.set(xlabel=unit, ylim=(max(map(len, labels)) - 0.4, -0.6))
            axes.set_title("" if names == [None] else title)
            axes.yaxis.grid(False)
            axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))

    return Plot("The most frequent", draw, down * max(map(list_height, labels), default=1))


def trend(rows: list[Frequency], by: str) -> Plot:
    """Lines over groups that are numbers, and bars for any others."""
    series: dict[str, dict[Any, float]] = {}
    for row in rows:
        series.setdefault(row.query, {})[row.group] = row.per_million
    queries = at_most(len(COLOURS), list(series), "queries")
    groups = list(dict.fromkeys(row.group for row in rows))
    numbers = [group for group in groups if isinstance(group, int | float)]
    is_numeric = len(numbers) > 1 and len(numbers) == len(groups) - (None in groups)
    groups = numbers if is_numeric else at_most(_MOST_GROUPS, groups, "groups")
    values = [[series[query].get(group, np.nan) for group in groups] for query in queries]

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot()
        drawn: list[Any]
        if is_numeric:
            drawn = [
                axes.plot(
                    groups,
                    line,
                    marker=_MARKERS[n % len(_MARKERS)],
                    linewidth=1.2,
                    markersize=4 if len(groups) <= _MOST_MARKED else 0,
                )[0]
                for n, line in enumerate(values)
            ]
            axes.set(xlabel=by, ylabel="per million words", ylim=(0, None))
            axes.xaxis.set_major_locator(MaxNLocator(integer=all(g == int(g) for g in groups)))
        else:
            step, places = 0.8 / len(values), np.arange(len(groups))
            drawn = [
                axes.barh(places - 0.4 + (n + 0.5) * step, line, step)
                for n, line in enumerate(values)
            ]
            axes.set_yticks(places, labels_of(groups))
            axes.set(xlabel="per million words", ylim=(len(groups) - 0.5, -0.5))
            axes.yaxis.grid(False)
        figure.legend(drawn, labels_of(queries), loc="outside upper center", ncols=3)

    height = 3.4 if is_numeric else list_height(labels_of(groups), len(queries)) + 0.3
    return Plot("Frequency by group", draw, height)


def dispersion(strip: Strip) -> Plot:
    queries = at_most(_MOST_STRIPS, list(strip.matches), "queries")
    starts = np.array([*strip.books.values(), 1]) * 100
    named = [n for n, width in enumerate(np.diff(starts)) if width > 2] if len(starts) > 2 else []
    names = labels_of(list(strip.books)[n] for n in named)

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="position in the text, %", xlim=(0, 100))
        for row, query in enumerate(queries):
            steps = np.unique(np.round(strip.matches[query] * _STRIP_STEPS))
            axes.vlines(
                steps / _STRIP_STEPS * 100, row - 0.35, row + 0.35, COLOURS[0], linewidth=0.4
            )
        axes.set_yticks(range(len(queries)), labels_of(queries))
        axes.set_ylim(len(queries) - 0.5, -0.5)
        axes.grid(False)
        if named:
            edges = np.union1d(starts[named], starts[1:][named])
            axes.vlines(edges, -0.5, len(queries) - 0.5, GREY, linewidth=0.4, zorder=0)
            top = axes.secondary_xaxis("top")
            top.set_ticks((starts[:-1] + starts[1:])[named] / 2, names, rotation=90, size=7.5)
            top.tick_params(length=0)

    room = 0.11 * max((len(name.split("\n")[0]) for name in names), default=0)
    return Plot("Dispersion", draw, 0.7 + 0.42 * len(queries) + room)
