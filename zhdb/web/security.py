"""Who may ask, and how much: the checks that come before every route."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from zhdb.base import limits
from zhdb.web.errors import is_api, refusal

LOOPBACK = ("127.0.0.1", "localhost", "::1")

_READING_POSTS = ("/segment", "/api/segment", "/api/evaluate")
_UPLOADS = {
    **dict.fromkeys(("/manage/upload", "/api/ingest"), limits.UPLOAD_BYTES),
    "/api/evaluate": 32 * limits.MIB,
}
# No page has a script, so none can be slipped in.
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        b"form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
]


@dataclass(frozen=True)
class Access:
    may_write: bool = False
    is_public: bool = False  # it listens beyond this machine
    token: str = field(default_factory=lambda: secrets.token_urlsafe(24))


class Gate:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        request, most = Request(scope), _UPLOADS.get(scope["path"], limits.REQUEST_BYTES)
        try:
            app = self._admit(request, most) or self._app
        except HTTPException as error:
            app = refusal(request, error.status_code, error.detail)
        return await app(scope, _limited(receive, most), send_with_headers)

    def _admit(self, request: Request, most: int) -> Response | None:
        """Raises if the request may not pass. Returns a response if it needs no route."""
        access, headers = self._access, request.headers
        host, is_reading = headers.get("host", ""), request.method in ("GET", "HEAD")
        # Another site's name can be made to lead to this machine, but is still its name.
        if not access.is_public and _name_in(host) not in LOOPBACK:
            raise HTTPException(400, "This server answers only to localhost. See `serve --host`.")
        is_link = is_reading and headers.get("sec-fetch-dest", "document") == "document"
        is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_link
        if is_foreign or headers.get("origin", f"//{host}").partition("//")[2] != host:
            raise HTTPException(403, "A page of another site may not use this server.")
        cookie = f"zhdb-{(request.scope.get('server') or (0, 0))[1]}"  # cookies ignore the port
        offered = (
            request.query_params.get("token")
            if b"token=" in request.scope["query_string"]
            else None
        )
        if offered and self._is_token(offered) and is_reading and not is_api(request):
            return _with_cookie(request, cookie, offered)
        bearer = headers.get("authorization", "").removeprefix("Bearer ")
        has_token = any(map(self._is_token, (offered, bearer, request.cookies.get(cookie))))
        request.state.may_write = access.may_write and has_token
        writes = request.method == "POST" and request.scope["path"] not in _READING_POSTS
        if writes and not access.may_write:
            raise HTTPException(
                403, "This server is read-only. Start it with `zhdb serve --write`."
            )
        if (writes or access.is_public) and not has_token:
            raise HTTPException(
                401,
                "This needs the token that `zhdb serve` printed. Open the address that it gave, "
                "or send the header Authorization: Bearer TOKEN.",
            )
        if (length := headers.get("content-length", "")).isdecimal() and int(length) > most:
            raise _too_large(most)
        return None

    def _is_token(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(), self._access.token.encode())


def _name_in(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _with_cookie(request: Request, name: str, token: str) -> Response:
    """The token leaves the address, which may be shared."""
    query = request.url.remove_query_params("token").query
    response = RedirectResponse("/" + request.url.path.lstrip("/\\") + (query and f"?{query}"), 303)
    response.set_cookie(name, token, httponly=True, samesite="lax")
    return response


def _limited(receive: Receive, most: int) -> Receive:
    """A body need not say how long it is."""
    size = 0

    async def limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > most:
            raise _too_large(most)
        return message

    return limited


def _too_large(most: int) -> HTTPException:
    return HTTPException(413, f"The request is over the limit of {most // limits.MIB:,} MiB.")
