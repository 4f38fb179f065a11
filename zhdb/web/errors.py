"""A failure as a status and a sentence: JSON for a program, and a page for a reader."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from zhdb import errors
from zhdb.web.rendering import render

_STATUSES = (
    (errors.TooLargeError, 413),
    (errors.BadRequestError, 400),
    (errors.NotFoundError, 404),
    ((errors.ConflictError, errors.BusyError), 409),
)


def is_api(request: Request) -> bool:
    return bool(request.scope["path"].startswith(("/api/", "/openapi")))


def status_of(error: errors.ZhdbError) -> int:
    """500 if the store or the disk is at fault."""
    return next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)


def refusal(request: Request, status: int, sentence: str) -> Response:
    if is_api(request):
        response: Response = JSONResponse(
            {"error": sentence.encode(errors="replace").decode()}, status
        )
    else:
        response = render(request, "error.html", {"error": sentence}, status)
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


def on_error(request: Request, error: Exception) -> Response:
    if isinstance(error, errors.ZhdbError):
        return refusal(request, status_of(error), str(error))
    if isinstance(error, RequestValidationError):
        said = (
            f"{problem['loc'][min(1, len(problem['loc']) - 1)]}: {problem['msg']}."
            for problem in error.errors()
        )
        return refusal(request, 400, " ".join(said))
    assert isinstance(error, HTTPException)
    missing = "There is nothing at this address. /openapi.json lists the API's."
    response = refusal(
        request, error.status_code, missing if error.status_code == 404 else error.detail
    )
    response.headers.update(error.headers or {})
    return response


HANDLED = (errors.ZhdbError, RequestValidationError, HTTPException)
