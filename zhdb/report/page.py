"""The report's page. The template escapes every value, so a book's name stays text."""

from collections.abc import Callable
from functools import partial
from operator import attrgetter

import jinja2
from markupsafe import Markup

import zhdb
from zhdb.query.report import Overview
from zhdb.report import plots
from zhdb.stats.growth import types_needed
from zhdb.text.escaping import for_reading


def render(overview: Overview) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else for_reading(value),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["cells"] = lambda rows, *names: list(map(attrgetter(*names), rows))
    return environment.get_template("report.html").render(
        overview=overview,
        coverage=_coverage_rows(overview),
        books=_book_rows(overview),
        version=zhdb.__version__,
        plots=plots,
        svg=_svg,
    )


def _coverage_rows(overview: Overview) -> list[tuple[object, ...]]:
    return [
        (f"{percent}%", *(types_needed(c, percent) for c in overview.ranked_counts.values()))
        for percent in (90, 95, 99)
    ]


def _book_rows(overview: Overview) -> list[tuple[object, ...]]:
    bits = {(row.book, row.unit): row.equal_joint for row in overview.by_book}
    return [
        (book.name, book.chars, book.words, *(bits.get((book.name, unit)) for unit in plots.NAMES))
        for book in overview.books
    ]


def _svg(title: str, draw: Callable[..., None], height: float, **data: object) -> Markup:
    return Markup(plots.as_svg(title, partial(draw, **data), height))
