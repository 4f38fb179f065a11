"""The report's page. Every value passes through `_text`, so a book's name stays text."""

import html
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from importlib import resources

from matplotlib.axes import Axes

import zhdb
from zhdb.query.report import Overview
from zhdb.report import plots
from zhdb.report.plots import NAMES
from zhdb.stats.growth import types_needed
from zhdb.text.escaping import for_reading

_MOST_BOOKS_PLOTTED = 30
_COVERAGES = (90, 95, 99)
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def render(overview: Overview) -> str:
    style = resources.files(__package__).joinpath("style.css").read_text("utf-8")
    sections = {
        "Entropy": _entropy,
        "Vocabulary": _vocabulary,
        "Books side by side": _books,
        "Most frequent n-grams": _ngrams,
        "Discovered words": _discoveries,
        "How to reproduce this": _provenance,
    }
    body = "\n".join(f"<h2>{title}</h2>\n{part(overview)}" for title, part in sections.items())
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<link rel="icon" href="data:,">
<title>{_text(overview.title)}: corpus report</title>
<style>{style}</style>
</head>
<body>
<h1>{_text(overview.title)} <small>corpus report</small></h1>
{_summary(overview)}
{body}
</body>
</html>
"""


def _text(value: object) -> str:
    return html.escape(for_reading(value))


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    listed = list(rows)
    aligned = [
        ' class="number"' * any(type(row[column]) in (int, float) for row in listed)
        for column in range(len(head))
    ]

    def line(tag: str, cells: Sequence[object]) -> str:
        joined = "".join(
            f"<{tag}{a}>{_text(c)}</{tag}>" for a, c in zip(aligned, cells, strict=True)
        )
        return f"<tr>{joined}</tr>\n"

    lines = line("th", head) + "".join(line("td", row) for row in listed)
    return f'<div class="scroll"><table lang="zh">{lines}</table></div>'


def _figure(title: str, caption: str, draw: Callable[[Axes], None], height: float = 3.0) -> str:
    svg = plots.as_svg(title, draw, height)
    plot = f'<h3>{title}</h3><div lang="zh">{svg}</div>'
    return f"<figure>{plot}<figcaption>{caption}</figcaption></figure>"


def _grid(parts: Iterable[str], kind: str = "grid") -> str:
    return f'<div class="{kind}">{"".join(parts)}</div>'


def _summary(overview: Overview) -> str:
    figures = {
        "books": len(overview.books),
        "characters": sum(book.chars for book in overview.books),
        "words": sum(book.words for book in overview.books),
        "distinct characters": len(overview.ranked_counts["char"]),
        "distinct words": len(overview.ranked_counts["word"]),
    }
    return _grid(
        (f"<p><strong>{_text(n)}</strong>{name}</p>" for name, n in figures.items()), "cards"
    )


def _entropy(overview: Overview) -> str:
    captions = {
        "word": "Trust the solid line: it is what a word of unseen text costs, given the n − 1 "
        "before it. The dashed line falls towards 0 only because long n-grams occur once.",
        "char": "Where the solid line flattens, more context no longer helps at this corpus size. "
        "The band around it is the 95% interval.",
    }
    figures = (
        _figure(
            f"By {NAMES[unit][:-1]}",
            caption,
            partial(plots.entropy_by_order, rows=[r for r in overview.entropy if r.unit == unit]),
        )
        for unit, caption in captions.items()
    )
    head = (
        "unit",
        "n",
        "held out",
        "per character",
        "sample",
        "joint",
        "tokens",
        "types",
        "sparse",
    )
    rows = (
        (
            r.unit,
            r.n,
            r.held_out,
            r.held_out_per_char,
            r.conditional,
            r.joint,
            r.tokens,
            r.types,
            r.sparse,
        )
        for r in overview.entropy
    )
    return (
        _grid(figures)
        + _table(head, rows)
        + "<p>Figures are in bits. “Per character” is the held-out figure on one scale for both "
        "units. A sparse row has too little text behind its sample and joint figures.</p>"
    )


def _vocabulary(overview: Overview) -> str:
    needed = (
        (
            f"{percent}%",
            *(types_needed(counts, percent) for counts in overview.ranked_counts.values()),
        )
        for percent in _COVERAGES
    )
    figures = [
        _figure(
            "Zipf’s law",
            "Count against rank. A straight line with an exponent near 1 is Zipf’s law; the dotted "
            "line is the fit. Characters bend away from it because there are only so many.",
            partial(plots.zipf, overview=overview),
        ),
        _figure(
            "Vocabulary growth",
            "The books are read in the order of their names. A line that is still climbing at the "
            "right means that more text would bring more new types.",
            partial(plots.growth, overview=overview),
        ),
        _figure(
            "Coverage",
            "Pick a number of types along the bottom: the line gives how much of the text a reader "
            "who knew only those would know.",
            partial(plots.covered, overview=overview),
        ),
        f"<div><h3>Types needed</h3>{_table(('to cover', *NAMES.values()), needed)}</div>",
    ]
    return _grid(figures)


def _books(overview: Overview) -> str:
    figures, equal = [], {}
    for unit, name in NAMES.items():
        rows = [row for row in overview.by_book if row.unit == unit]
        equal[unit] = {row.book: row.equal_joint for row in rows}
        longest = sorted(rows, key=lambda row: -row.tokens)[:_MOST_BOOKS_PLOTTED]
        shown = sorted(longest, key=lambda row: -(row.equal_joint or 0))
        caption = (
            f"Compare the filled dots: each is the mean over stretches of {rows[0].equal_size:,} "
            f"{name}, and further right is more varied. The hollow dots also reward length."
        ) + f" These are the {len(shown)} longest books." * (len(shown) < len(rows))
        draw = partial(plots.books_compared, rows=shown)
        figures.append(_figure(f"Variety of {name}", caption, draw, 1.1 + 0.21 * len(shown)))
    head = ("book", "characters", "words", "bits per word", "bits per character")
    table = (
        (book.name, book.chars, book.words, *(equal[unit].get(book.name) for unit in NAMES))
        for book in overview.books
    )
    return _grid(figures) + _table(head, table) + "<p>Bits are unigram entropy at equal size.</p>"


def _ngrams(overview: Overview) -> str:
    tables = (
        _table((f"{unit} {n}-gram", "count"), ((row.ngram, row.count) for row in rows))
        for (unit, n), rows in overview.top.items()
    )
    return _grid(tables, "narrow")


def _discoveries(overview: Overview) -> str:
    if not overview.discoveries:
        return "<p>These books repeat no word that the dictionary lacks.</p>"
    rows = ((row.word, row.count, row.books, row.example) for row in overview.discoveries)
    return "<p>Words that the dictionary lacks, best supported first.</p>" + _table(
        ("word", "count", "books", "example"), rows
    )


def _provenance(overview: Overview) -> str:
    facts = {
        "Settings": str(overview.state.settings),
        "Dictionary": ", ".join(f"{n:,} {source}" for source, n in overview.sources.items()),
        "Version": f"zhdb {zhdb.__version__}, analysis {overview.state.analysis}",
    }
    items = "".join(f"<dt>{name}</dt><dd>{_text(value)}</dd>" for name, value in facts.items())
    return f"<p>The same books, in any order, give the same counts with these.</p><dl>{items}</dl>"
