"""Pages of figures and lists: the overview, frequencies, keywords, styles, new words and SQL."""

from typing import Annotated, Any

from fastapi import Form, Request, Response

from zhdb.corpus import Corpus
from zhdb.errors import TooLargeError, ZhdbError
from zhdb.parameters import BUILT_IN_FIELDS, SEGMENTERS
from zhdb.rows import Rows
from zhdb.store.selection import literal
from zhdb.store.views import VIEW_NAMES, view_columns
from zhdb.web.api import sql_page
from zhdb.web.cookbook import RECIPES
from zhdb.web.errors import status_of
from zhdb.web.pages import ROWS, Values, groupings, page_of, paged, router, view
from zhdb.web.rendering import Page, render
from zhdb.web.selection import REFERENCE, Chosen, is_selecting
from zhdb.web.service import Served, Service

_MOST_CHARS_UNASKED = 12_000_000  # the bound of more takes over a few seconds
_COMMON_WORDS = 24
_MOST_PASTED = 100_000  # characters, which are shown as links
_PAGES = ("/", "/word", "/concordance", "/book", "/frequency", "/keywords", "/compare", "/discover")


@view("/", "overview.html")
def overview(page: Page, service: Service) -> Values:
    corpus, chosen = service.corpus, page.chosen.arguments
    books = [book for book in corpus.books() if book.name in (page.chosen.books or [book.name])]
    offset = page.number("offset", 0)
    yield page_of(Rows(books[offset:], len(books)), offset) | {"settings": corpus.settings()}
    if not (rows := service.kept(Corpus.entropy, **chosen)):
        return
    words, chars = rows[0], rows[3]
    yield {"entropy": rows, "words": words, "chars": chars}
    yield {"common": service.kept(Corpus.top, limit=_COMMON_WORDS, min_length=2, **chosen)}
    if chars.tokens <= _MOST_CHARS_UNASKED or "bound" in page.query:
        yield {"bound": service.kept(Corpus.entropy, bound=True, **chosen)[0]}


@view("/select", "select.html")
def select(page: Page, service: Service) -> Values:
    """Its form leads back to the page that it came from, with that page's other parameters."""
    prefix = REFERENCE if page.query.get("side") == "vs" else ""
    back = page.query.get("back") if page.query.get("back") in _PAGES else "/"

    def is_kept(key: str) -> bool:
        is_chosen_here = key.startswith(prefix) and is_selecting(key.removeprefix(prefix))
        return not is_chosen_here and key not in ("back", "side", "offset", "token", "lang")

    fields = service.corpus.fields()
    yield {
        "back": back,
        "kept": [pair for pair in page.query.multi_items() if is_kept(pair[0])],
        "picked": Chosen.among(page.query.multi_items(), prefix),
        "books": service.corpus.books(),
        "fields": [f for f in fields if f.name not in BUILT_IN_FIELDS]
        + [f for f in fields if f.name == "number"],
    }


@view("/frequency", "frequency.html")
def frequency(page: Page, service: Service) -> Values:
    asked = {
        "unit": page.query.get("unit", "word"),
        "n": page.number("n", 1),
        "min_length": page.number("min_length", 1),
        "contains": page.query.get("with", "").strip(),
        "stopwords": page.query.get("without", "").split(),
    }
    yield {"asked": asked}
    with service.costly():
        yield paged(page, service.corpus.top, **asked, **page.chosen.arguments)


@view("/keywords", "keywords.html")
def keywords(page: Page, service: Service) -> Values:
    if not page.chosen.pairs:
        yield {"books": service.corpus.books()[: 4 * ROWS]}
        return
    reference = page.reference.arguments
    asked = {"against": reference["books"], "against_where": reference["where"]}
    yield {"asked": asked}
    yield paged(page, service.corpus.keywords, **asked, **page.chosen.arguments)


@view("/compare", "compare.html")
def compare(page: Page, service: Service) -> Values:
    ways = groupings(page, service)
    asked: dict[str, Any] = {
        "by": page.query.get("by") or next(iter(ways)),
        "unit": page.query.get("unit", "word"),
        "words": page.number("words", 100),
        "measure": page.query.get("measure", "burrows"),
    }
    chosen = page.chosen.arguments
    if "number" in str(asked["by"]):  # what stands before the first chapter is no part of the book
        chosen["where"] = " AND ".join(filter(None, [chosen["where"], "number > 0"]))
    yield {"ways": ways, "asked": asked | chosen}
    with service.costly():
        yield paged(page, service.corpus.compare, **asked, **chosen)


@view("/discover", "discover.html")
def discover(page: Page, service: Service) -> Values:
    found, offset = (
        service.kept(Corpus.discover, limit=0, **page.chosen.arguments),
        page.number("offset", 0),
    )
    yield page_of(Rows(found[offset:], len(found)), offset) | {"cut": service.segmenter().cut}


@view("/sql", "sql.html")
def sql(page: Page, service: Service) -> Values:
    query, offset = page.query.get("query", "").strip(), page.number("offset", 0)
    common = service.kept(Corpus.top, limit=1, min_length=2)
    word = literal(common[0].ngram if common else "的")
    yield {
        "query": query,
        "views": {name: view_columns(name) for name in VIEW_NAMES},
        "recipes": [recipe._replace(query=recipe.query.format(word=word)) for recipe in RECIPES],
    }
    if query:
        table, total = sql_page(service, query, (), offset, ROWS + 1)
        yield page_of(Rows(table.rows, total), offset) | {"columns": table.columns}


@router.api_route("/segment", methods=["GET", "POST"])
def segment(
    request: Request,
    service: Served,
    text: Annotated[str, Form()] = "",
    segmenter: Annotated[str, Form()] = "",
) -> Response:
    text = (text or request.query_params.get("text", "")).replace("\r\n", "\n")
    name = segmenter or service.corpus.settings().segmenter
    values: dict[str, Any] = {"text": text, "name": name, "names": {n: n for n in SEGMENTERS}}
    try:
        if len(text) > _MOST_PASTED:
            raise TooLargeError(
                f"This page takes {_MOST_PASTED:,} characters. Use `zhdb segment` for more."
            )
        cut = service.segmenter(name).cut
        values["lines"] = [[t for t in cut(line) if t.strip()] for line in text.splitlines()]
    except ZhdbError as error:
        return render(request, "segment.html", values | {"error": str(error)}, status_of(error))
    return render(request, "segment.html", values)
