"""Templates, in the reader's language. They escape every value, so users' text stays text."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import Any
from urllib.parse import quote, urlencode

import jinja2
from fastapi import Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup, escape

from zhdb.text.escaping import for_reading, printable
from zhdb.web.selection import REFERENCE, Chosen, Pairs

_YEAR = 365 * 24 * 3600


class Page:
    """What every template knows: the language, the address and the selection in it."""

    def __init__(self, request: Request) -> None:
        self.path: str = request.scope["path"]
        self.query = request.query_params
        self.may_write: bool = getattr(request.state, "may_write", False)
        wanted = self.query.get("lang") or request.cookies.get("zhdb-lang")
        wanted = wanted or request.headers.get("accept-language", "zh")
        self.language = "zh" if wanted.startswith("zh") else "en"
        self.chosen = Chosen.among(self.query.multi_items())
        self.reference = Chosen.among(self.query.multi_items(), REFERENCE)
        self._word_address = escape(
            self.link("/word", q="") + ("&q=" if self.chosen.pairs else "?q=")
        )

    def say(self, chinese: str, english: str) -> str:
        return chinese if self.language == "zh" else english

    def link(self, path: str, **parameters: Any) -> str:
        """To another page, with the same selection."""
        return address(path, [*self.chosen.in_address, *pairs_of(parameters)])

    def again(self, **changes: Any) -> str:
        """This page, with some parameters changed."""
        kept = [pair for pair in self.query.multi_items() if pair[0] not in (*changes, "token")]
        return address("/" + quote(self.path.lstrip("/")), [*kept, *pairs_of(changes)])

    def api(self, route: str, **parameters: Any) -> str:
        return address(f"/api/{route}", pairs_of(self.chosen.arguments | parameters))

    def linked(self, tokens: Iterable[str], is_running_text: bool = True) -> Markup:
        """Each word leads to its profile. The Tab key passes over those of running text."""
        start = f'<a{" tabindex=-1" if is_running_text else ""} href="{self._word_address}'
        return Markup(
            "".join(
                f'{start}{_quoted(token)}">{_escaped(token)}</a>'
                if token[0].isalnum()
                else _escaped(token)
                for token in tokens
                if token
            )
        )

    def number(self, name: str, default: int, lowest: int = 0) -> int:
        given = self.query.get(name, "").strip()
        return max(int(given), lowest) if given.isdecimal() and len(given) < 10 else default


@lru_cache(1 << 14)
def _quoted(token: str) -> str:
    return quote(token, "", errors="replace")


@lru_cache(1 << 14)
def _escaped(token: str) -> str:
    return str(escape(printable(token)))


def pairs_of(parameters: Mapping[str, Any]) -> Pairs:
    """A list repeats its name. What is empty or false is left out."""
    return [
        (name, "true" if value is True else str(value))
        for name, values in parameters.items()
        for value in (values if isinstance(values, list) else [values])
        if value is not None and value is not False and value != ""
    ]


def address(path: str, pairs: Pairs) -> str:
    return f"{path}?{urlencode(pairs, errors='replace')}" if pairs else path


def render(
    request: Request,
    template: str,
    values: Mapping[str, Any],
    status: int = 200,
    page: Page | None = None,
) -> Response:
    page = page or Page(request)
    html = (
        _templates()
        .get_template(template)
        .render(values, page=page, t=page.say, status=status, title=request.app.title)
    )
    response = HTMLResponse(html.encode(errors="replace"), status)
    if "lang" in page.query:
        response.set_cookie("zhdb-lang", page.language, _YEAR)
    return response


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters["cell"] = for_reading
    environment.globals["address"] = address
    return environment
