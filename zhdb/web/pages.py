"""What the pages share: each is a function that yields the values for its template."""

from collections.abc import Callable, Iterator
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from zhdb.errors import ZhdbError
from zhdb.parameters import BUILT_IN_FIELDS
from zhdb.rows import Rows
from zhdb.web.errors import status_of
from zhdb.web.rendering import Page, render
from zhdb.web.selection import quoted
from zhdb.web.service import Served, Service

Values = Iterator[dict[str, Any]]
View = Callable[[Page, Service], Values]

ROWS = 50

_MOST_GROUPS = 2000

router = APIRouter(include_in_schema=False)


def view(path: str, template: str) -> Callable[[View], View]:
    """After an error, the page shows what it has so far, and its form. `redirect` leaves it."""

    def register(fill: View) -> View:
        @router.get(path)
        def route(request: Request, service: Served) -> Response:
            page, values, status = Page(request), dict[str, Any](), 200
            try:
                with service.asking():
                    for more in fill(page, service):
                        if "redirect" in more:
                            return RedirectResponse(more["redirect"], 303)
                        values |= more
            except ZhdbError as error:
                values["error"], status = str(error), status_of(error)
            return render(request, template, values, status, page)

        return fill

    return register


def paged(page: Page, ask: Callable[..., Any], **asked: Any) -> dict[str, Any]:
    """A page of a verb that has a limit and no offset."""
    offset = page.number("offset", 0)
    found = ask(**asked, limit=offset + ROWS + 1)
    return page_of(Rows(found[offset:], getattr(found, "total", None)), offset)


def page_of(rows: Rows[Any], offset: int) -> dict[str, Any]:
    """From rows that have one more than a page, if there is another."""
    return {
        "rows": rows[:ROWS],
        "total": rows.total,
        "offset": offset,
        "step": ROWS,
        "has_more": len(rows) > ROWS,
    }


def groupings(page: Page, service: Service) -> dict[str, str]:
    """The ways to divide the selection that make sense: SQL for `by`, and its label."""
    fields = {field.name: field for field in service.corpus.fields(page.chosen.books or None)}
    ways = {}
    if "book" in fields and fields["book"].distinct > 1:
        ways["book"] = page.say("书", "book")
    for name, field in fields.items():
        if name not in BUILT_IN_FIELDS and 1 < field.distinct <= _MOST_GROUPS:
            ways[quoted(name)] = name
    if "number" in fields and (last := int(fields["number"].high or 0)) > 1:
        step = 10 ** max(len(str(last)) - 2, 1)
        if last > 2 * step:
            ways[f"(number - 1) / {step} * {step} + 1"] = page.say(
                f"每 {step} 篇", f"every {step} documents"
            )
        if last <= _MOST_GROUPS:
            ways["number"] = page.say("篇", "document")
    return ways or {"book": page.say("书", "book")}
