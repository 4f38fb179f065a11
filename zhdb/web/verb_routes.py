"""Routes made from the signatures of the verbs that return rows: /api/VERB, .csv and .svg."""

import inspect
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import fields
from functools import cache, partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, NamedTuple, get_args

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import create_model

from zhdb import columns, rows
from zhdb import parameters as p
from zhdb.base import limits
from zhdb.base.rules import rule_of
from zhdb.corpus import Corpus
from zhdb.errors import BadRequestError
from zhdb.verbs.dictionary import Dictionary
from zhdb.web.answers import Download, as_objects, json_page, text_size, within_limits
from zhdb.web.service import Served, Service, is_costly

Arguments = dict[str, Any]

HIGHEST = 2**31  # of any number in a request

# A list of words is never taken for a path.
_TYPES: dict[object, object] = {
    p.Strings: list[str],
    p.Strings | None: list[str] | None,
    p.AnyPath | Iterable[str]: list[str],
    p.AnyPath | Iterable[str] | None: list[str] | None,
}
_FILES = (p.AnyPath, p.AnyPath | None)
_MOST_ROWS_KEPT = 1000
_WITHHELD = ("encoding", "adopt")


class Verb(NamedTuple):
    name: str
    method: Callable[..., Any]
    kind: type


VERBS = (
    Verb("books", Corpus.books, rows.Book),
    Verb("documents", Corpus.documents, rows.Document),
    Verb("fields", Corpus.fields, rows.Field),
    Verb("passage", Corpus.passage, rows.Paragraph),
    Verb("entropy", Corpus.entropy, rows.Entropy),
    Verb("top", Corpus.top, rows.Ngram),
    Verb("kwic", Corpus.kwic, rows.Context),
    Verb("freq", Corpus.freq, rows.Frequency),
    Verb("collocations", Corpus.collocations, rows.Collocate),
    Verb("keywords", Corpus.keywords, rows.Keyword),
    Verb("matrix", Corpus.matrix, rows.Cell),
    Verb("compare", Corpus.compare, rows.Distance),
    Verb("discover", Corpus.discover, rows.Discovery),
    Verb("score", Corpus.score, rows.Score),
    Verb("dictionary", Dictionary.show, rows.Entry),
)


def query_parameters(method: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    """The verb's own, less any that name a file or write."""
    for name, given in inspect.signature(method).parameters.items():
        rule = rule_of(given.annotation)
        if rule is None or name in _WITHHELD or get_args(given.annotation)[0] in _FILES:
            continue
        kind: Any = _TYPES.get(plain := get_args(given.annotation)[0], plain)
        how = Query(description=rule.help)
        if int in (kind, *get_args(kind)):
            how = Query(description=rule.help, ge=rule.low or 0, le=rule.high or HIGHEST)
        elif rule.choices and str in (kind, *get_args(kind)):
            kind = (
                Literal[tuple(rule.choices)] | None
                if given.default is None
                else Literal[tuple(rule.choices)]
            )
        yield given.replace(kind=given.KEYWORD_ONLY, annotation=Annotated[kind, how])


def with_parameters(
    endpoint: Callable[[Request, Service, Arguments], Response],
    parameters: Iterable[inspect.Parameter],
) -> Callable[..., Response]:
    """FastAPI reads a route's parameters from its signature."""

    def route(request: Request, service: Service, **arguments: Any) -> Response:
        refuse_unknown(request, arguments)
        return endpoint(request, service, arguments)

    own = (("request", Request), ("service", Served))
    fixed = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=kind)
        for name, kind in own
    ]
    vars(route)["__signature__"] = inspect.Signature([*fixed, *parameters])
    return route


def refuse_unknown(request: Request, known: Iterable[str]) -> None:
    """To pass over `book=` for `books=` would give the wrong answer in silence."""
    if unknown := set(request.query_params) - {*known, "token"}:
        takes = ", ".join(known) or "none"
        raise BadRequestError(f"There is no parameter '{min(unknown)}'. This route takes: {takes}.")


def page_model(name: str, row: Any) -> dict[int | str, dict[str, Any]]:
    """For the OpenAPI description."""
    described: dict[str, Any] = {
        "rows": (list[row], ...),
        "total": (int | None, ...),
        "next": (str | None, ...),
        "notes": (list[str], ...),
    }
    return {200: {"model": create_model(f"{name.title()}Page", **described)}}


def add_routes(router: APIRouter, verb: Verb) -> None:
    own = {parameter.name: parameter for parameter in query_parameters(verb.method)}
    paging = {g.name: g for g in query_parameters(Corpus.kwic) if g.name in ("limit", "offset")}
    whole = {"limit": paging["limit"].replace(default=0)}
    # A row has only the columns that were asked for.
    kinds = (verb.kind, rows.Bound) if verb.kind is rows.Entropy else (verb.kind,)
    described: dict[str, Any] = {f.name: (f.type, None) for kind in kinds for f in fields(kind)}
    summary = (verb.method.__doc__ or f"The {verb.name}.").splitlines()[0]

    def add(suffix: str, endpoint: Any, parameters: Any, responses: Any) -> None:
        router.add_api_route(
            f"/{verb.name}{suffix}",
            with_parameters(partial(endpoint, verb), parameters.values()),
            operation_id=verb.name + suffix.replace(".", "_"),
            summary=summary,
            response_class=Response if suffix else JSONResponse,
            responses=responses,
        )

    row = create_model(verb.kind.__name__, **described)
    add("", _page, paging | whole | own, page_model(verb.name, row))
    add(".csv", _download, own | whole, {200: {"content": {"text/csv": {}}}})
    if "plot" in inspect.signature(verb.method).parameters:
        add(".svg", _plot, own, {200: {"content": {"image/svg+xml": {}}}})


def _page(verb: Verb, request: Request, service: Service, asked: Arguments) -> Response:
    limit, offset = asked.pop("limit"), asked.pop("offset")
    end, takes = offset + (limit or limits.PAGE_ROWS + 1), _keywords(verb.method)
    skipped = offset if "offset" in takes else 0  # by the verb itself
    asked |= {k: v for k, v in (("offset", offset), ("limit", end - skipped)) if k in takes}
    lengths: list[int] = []

    def paged(found: Iterable[Any]) -> Iterator[Any]:
        for _, group in groupby(found, _group_of(verb, asked)):
            lengths.append(skipped)
            for row in group:
                lengths[-1] += 1
                if offset < lengths[-1] <= end:
                    yield row

    totals: list[int | None] = []
    with service.asking() as notes, closing(_listing(verb, service, asked, totals)) as found:
        page = within_limits(
            paged(found), lambda row: text_size(getattr(row, "__dict__", {}).values())
        )
    (total,), is_full = totals, max(lengths, default=0) >= end
    if verb.kind is rows.Paragraph or (total is None and not (is_full and "limit" in takes)):
        total = sum(lengths)
    has_more = is_full and (total is None or end < min(total, asked.get("sample") or total))
    if verb.kind is rows.Document:
        table = columns.of_documents(page, columns.names_in(row.fields for row in page))
    else:
        table = _tabulate(verb, page, asked)
    return json_page(request, as_objects(table), total, notes, end if has_more else None)


def _download(verb: Verb, _: Request, service: Service, asked: Arguments) -> Response:
    limit = None if "limit" in _keywords(verb.method) else asked.pop("limit") or None

    def tables() -> Generator[columns.Table, None, None]:
        with closing(_listing(verb, service, asked, [])) as found:
            if verb.kind is rows.Document:
                names = [field.name for field in service.corpus.fields(asked["books"])]
                yield columns.of_documents(found, [n for n in names if n not in p.BUILT_IN_FIELDS])
            else:
                yield _tabulate(verb, islice(found, limit), asked)

    return Download(service, verb.name, tables())


def _plot(verb: Verb, _: Request, service: Service, asked: Arguments) -> Response:
    with service.asking(), service.costly(), TemporaryDirectory() as folder:
        verb.method(service.corpus, **asked, plot=(path := Path(folder, "plot.svg")))
        return Response(path.read_bytes(), media_type="image/svg+xml")


def _listing(
    verb: Verb, service: Service, asked: Arguments, totals: list[int | None]
) -> Generator[Any, None, None]:
    """The rows, lazily where the verb allows. At their end, it adds their total to `totals`."""
    owner = service.corpus.dictionary if verb.kind is rows.Entry else service.corpus
    is_short = 0 < (asked.get("limit") or 0) <= _MOST_ROWS_KEPT and asked.get("by") is None
    if verb.method in (Corpus.entropy, Corpus.discover) or (verb.method is Corpus.top and is_short):
        found = service.kept(verb.method, **asked)
        total = yield from found
    else:
        with service.costly() if is_costly(verb.method, asked) else nullcontext():
            found = getattr(verb.method, "lazily", verb.method)(owner, **asked)
            total = yield from found
    totals.append(getattr(found, "total", total))


@cache
def _keywords(method: Callable[..., Any]) -> set[str]:
    return set(inspect.signature(method).parameters)


def _group_of(verb: Verb, asked: Arguments) -> Callable[[Any], Any]:
    """Two verbs apply their limit to each group, and so the offset does too."""
    if verb.kind is rows.Ngram:
        return attrgetter("group")
    return (
        attrgetter("query") if verb.kind is rows.Frequency and p.is_by_match(asked["by"]) else type
    )


def _tabulate(verb: Verb, found: Iterable[Any], asked: Arguments) -> columns.Table:
    return columns.tabulate(rows.Bound if asked.get("bound") else verb.kind, found, asked)
