"""The report's page. The template escapes every value, so a book's name stays text."""

from operator import attrgetter

import jinja2
from markupsafe import Markup

import zhdb
from zhdb.query.report import Overview
from zhdb.report import entropy_plots, vocabulary_plots
from zhdb.report.figures import inline_svg
from zhdb.rows import Entropy
from zhdb.stats.growth import types_needed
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
    measured = [row for row in overview.entropy if row.held_out_per_char is not None]
    return environment.get_template("report.html").render(
        overview=overview,
        best=min(measured, key=attrgetter("held_out_per_char"), default=None),
        coverage=_coverage_rows(overview),
        books=_book_rows(overview),
        version=zhdb.__version__,
        entropy_plots=entropy_plots,
        vocabulary_plots=vocabulary_plots,
        longest_books=_longest_books,
    )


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
