"""The report's page. The template escapes every value, so a book's name stays text."""

from collections.abc import Sequence
from itertools import zip_longest
from operator import attrgetter

import jinja2
from markupsafe import Markup

import zhdb
from zhdb.query.report import Overview
from zhdb.report import entropy_plots, vocabulary_plots
from zhdb.report.figures import inline_svg
from zhdb.rows import Entropy
from zhdb.stats.growth import types_needed
from zhdb.stats.held_out import CrossEntropy
from zhdb.text.escaping import for_reading

_MOST_BOOKS = 30


def render(overview: Overview) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else for_reading(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cells": lambda rows, *names: list(map(attrgetter(*names), rows)),
        "svg": lambda plot: Markup(inline_svg(plot)),
        "bits": lambda value: f"{value:.2f}",
    }
    measured = [figure for figures in overview.findings.figures.values() for figure in figures]
    return environment.get_template("report.html").render(
        overview=overview,
        bound=overview.findings.bound,
        best=min(measured, key=attrgetter("per_char"), default=None),
        entropy_table=_entropy_table,
        coverage=_coverage_rows(overview),
        books=_book_rows(overview),
        version=zhdb.__version__,
        entropy_plots=entropy_plots,
        vocabulary_plots=vocabulary_plots,
        longest_books=_longest_books,
    )


def _entropy_table(
    rows: list[Entropy], figures: list[CrossEntropy], best: CrossEntropy | None
) -> tuple[list[str], list[tuple[object, ...]], int | None]:
    """Its head, its rows, and which of them to mark."""
    columns: dict[str, Sequence[object]] = {
        "n": range(1, max(len(rows), len(figures)) + 1),
        "held out": [figure.per_token for figure in figures],
        "held out per character": [f.per_char for f in figures if rows[0].unit == "word"],
        "sample": [row.conditional for row in rows],
        "types": [row.types for row in rows],
    }
    columns = {name: values for name, values in columns.items() if values}
    marked = next((n for n, figure in enumerate(figures, 1) if figure is best), None)
    return list(columns), list(zip_longest(*columns.values())), marked


def _coverage_rows(overview: Overview) -> list[tuple[object, ...]]:
    return [
        (f"{percent}%", *(types_needed(c, percent) for c in overview.ranked_counts.values()))
        for percent in (90, 95, 99)
    ]


def _book_rows(overview: Overview) -> list[tuple[object, ...]]:
    pairs = zip(overview.by_book[0::2], overview.by_book[1::2], strict=True)
    return [(w.book, c.tokens, w.tokens, w.equal_joint, c.equal_joint) for w, c in pairs]


def _longest_books(rows: list[Entropy]) -> list[Entropy]:
    """As many as one plot can show, the most varied first."""
    longest = sorted(rows, key=lambda row: -row.tokens)[:_MOST_BOOKS]
    return sorted(longest, key=lambda row: -(row.equal_joint or 0))
