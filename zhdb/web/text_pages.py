"""Pages that lead from a search to a word, its contexts and the text itself."""

from collections.abc import Iterator
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import Any

from zhdb.query.search import likely_syntax
from zhdb.rows import Paragraph
from zhdb.text.script import simplify, traditional
from zhdb.web.pages import ROWS, Values, groupings, page_of, paged, view
from zhdb.web.rendering import Page, address
from zhdb.web.service import Service

_COLLOCATES, _EXAMPLES, _MOST_BARS = 12, 8, 150
_CHARS_PER_PAGE, _PREVIEW = 12_000, 30
_WRAPPING = " \t\u3000《》〈〉「」『』“”‘’"


@view("/search", "error.html")
def search(page: Page, service: Service) -> Values:
    """One box for a book's name, a word, a phrase or a pattern."""
    typed = page.query.get("q", "").strip()
    names, bare = [book.name for book in service.corpus.books()], typed.strip(_WRAPPING)
    if not bare:
        yield {"redirect": page.link("/")}
    for name in (typed, bare, *_other_scripts(bare)):
        if name in names:
            yield {"redirect": address("/book", [("book", name)])}
    if syntax := likely_syntax(typed):
        yield {"redirect": page.link("/concordance", q=typed, syntax=syntax)}
    yield {"redirect": page.link("/word", q=bare)}


def _other_scripts(text: str) -> list[str]:
    return [form for form in dict.fromkeys((simplify(text), traditional(text))) if form != text]


def _respelled(page: Page, service: Service, query: str, **asked: Any) -> Values:
    """For a query that found nothing: go to the same in the other script, if that finds any."""
    for form in [] if "for" in page.query else _other_scripts(query):
        if service.corpus.kwic(form, **asked, limit=1):
            yield {"redirect": page.again(q=form, **{"for": query})}


@view("/word", "word.html")
def word(page: Page, service: Service) -> Values:
    corpus, chosen = service.corpus, page.chosen.arguments
    query = " ".join(page.query.get("q", "").split())
    yield {"q": query}
    ways = groupings(page, service)
    by = page.query.get("by") or next(iter(ways))
    yield {"ways": ways, "by": by}
    groups = corpus.freq(query, by=by, **chosen)
    as_word, as_string = (
        sum(getattr(row, name) for row in groups) for name in ("as_word", "as_string")
    )
    if not as_string and not as_word:
        yield from _respelled(page, service, query, **chosen)
        yield {"titles": [book.name for book in corpus.books() if query in book.name][:ROWS]}
    shown = (
        groups if len(groups) <= _MOST_BARS else sorted(groups, key=lambda row: -row.count)[:ROWS]
    )
    yield {
        "groups": shown,
        "hidden": len(groups) - len(shown),
        "as_word": as_word,
        "as_string": as_string,
    }
    # 难吃 may be a word once, and 难 吃 six hundred times.
    cut = service.segmenter().cut
    node = query if as_word else None
    if 2 * as_word < as_string and len(pieces := [t for t in cut(query) if t.strip()]) > 1:
        uses = corpus.kwic(" ".join(pieces), words=True, limit=1, **chosen).total or 0
        node = " ".join(pieces) if uses > as_word else node
    yield {
        "size": sum(row.words for row in groups),
        "documents": sum(row.documents for row in groups),
        "entries": corpus.dictionary.show(query),
        "cut": cut,
        "node": node,
        "examples": corpus.kwic(node or query, words=bool(node), sample=_EXAMPLES, **chosen),
        "collocates": {
            side: corpus.collocations(node, side=side, limit=_COLLOCATES, **chosen) if node else []
            for side in ("left", "right")
        },
    }


@view("/concordance", "concordance.html")
def concordance(page: Page, service: Service) -> Values:
    query, syntax = page.query.get("q", "").strip(), page.query.get("syntax", "string")
    asked: dict[str, Any] = {name: syntax == name for name in ("words", "regex", "cql")} | {
        "within": page.query.get("within", "clause")
    }
    shown: dict[str, Any] = {
        "sort": page.query.get("sort", "position"),
        "sample": page.number("sample", 0) or None,
        "seed": page.number("seed", 0),
        "width": 20,
    }
    yield {"q": query, "syntax": syntax, "asked": asked, "shown": shown}
    if not query:
        return
    offset, chosen = page.number("offset", 0), page.chosen.arguments
    found = service.corpus.kwic(query, **asked, **shown, **chosen, offset=offset, limit=ROWS + 1)
    if not found.total:
        yield from _respelled(page, service, query, **asked, **chosen)
        yield {"likely": likely_syntax(query)}
    yield page_of(found, offset) | {"cut": service.segmenter().cut}
    if syntax in ("regex", "cql") and found.total and not offset:
        yield {
            "slots": service.corpus.freq(query, by="match", **asked, **chosen, limit=_COLLOCATES)
        }


@view("/book", "book.html")
def book(page: Page, service: Service) -> Values:
    """One book's documents, or those of the selection."""
    name = page.query.get("book")
    asked = {"books": [name], "where": None} if name else page.chosen.arguments
    yield {"name": name, "asked": asked}
    yield (shown := paged(page, service.corpus.documents, **asked))
    if len({document.title for document in shown["rows"]}) < len(shown["rows"]) / 2:  # records
        starts = (service.corpus.passage(d.book, d.number, chars=_PREVIEW) for d in shown["rows"])
        yield {"previews": ["".join(t for p in start for t in p.tokens) for start in starts]}


@view("/read", "read.html")
def read(page: Page, service: Service) -> Values:
    corpus, name, number = service.corpus, page.query.get("book", ""), page.number("number", 1)
    marked = range(at := page.number("at", 0), at + page.number("length", 0))
    start = page.number("start", at - at % _CHARS_PER_PAGE)
    paragraphs = corpus.passage(name, number, start, max(_CHARS_PER_PAGE, marked.stop - start))
    near = corpus.documents(name, where=f"number BETWEEN {number - 1} AND {number + 1}")
    end = start + _CHARS_PER_PAGE
    yield {
        "documents": {document.number - number: document for document in near},
        "paragraphs": [list(_marked(paragraph, marked)) for paragraph in paragraphs],
        "earlier": max(start - _CHARS_PER_PAGE, 0) if start else None,
        "later": end if end < (paragraphs.total or 0) else None,
    }


def _marked(paragraph: Paragraph, marked: range) -> Iterator[tuple[bool, list[str]]]:
    """Its tokens in runs, and whether each run has any of the match."""
    starts = accumulate(map(len, paragraph.tokens), initial=paragraph.offset)
    flags = (a < marked.stop and b > marked.start and bool(marked) for a, b in pairwise(starts))
    for is_marked, run in groupby(zip(flags, paragraph.tokens, strict=True), itemgetter(0)):
        yield is_marked, [token for _, token in run]
