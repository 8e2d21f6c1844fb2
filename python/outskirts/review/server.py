"""Serves the review page to this machine alone."""

import secrets
import socket
from collections.abc import Awaitable, Callable
from typing import Any

from outskirts._base.extras import needs_extra
from outskirts.review.page import Page

with needs_extra("cli", "The review page"):
    import uvicorn
    from starlette.applications import Starlette
    from starlette.concurrency import run_in_threadpool
    from starlette.middleware import Middleware
    from starlette.middleware.base import BaseHTTPMiddleware
    from starlette.requests import Request
    from starlette.responses import HTMLResponse, PlainTextResponse, Response
    from starlette.routing import Route

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",  # the address holds the token
    "X-Content-Type-Options": "nosniff",
}
_POLICY = (
    "default-src 'none'; script-src 'nonce-{0}'; style-src 'nonce-{0}'; img-src data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


def listening(port: int) -> socket.socket:
    """0 takes any free port."""
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        raise ValueError(
            f"Cannot listen on port {port}. Choose another, or leave out `port=`."
        ) from error


def serve(page: Page, queue: str, listener: socket.socket, announce: Callable[[str], None]) -> None:
    """Until it is interrupted. `announce` gets the page's address."""
    token = secrets.token_urlsafe(24)
    quiet: dict[str, Any] = {"log_level": "error", "access_log": False, "lifespan": "off"}
    config = uvicorn.Config(
        application(page, token, queue), ws="none", proxy_headers=False, **quiet
    )
    announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/?token={token}")
    uvicorn.Server(config).run([listener])


def application(page: Page, token: str, first_queue: str) -> Starlette:
    async def guard(request: Request, go_on: Callable[[Request], Awaitable[Response]]) -> Response:
        request.state.nonce = secrets.token_urlsafe(16)
        refusal = _refusal(request, token)
        response = PlainTextResponse(refusal, 403) if refusal else await go_on(request)
        policy = _POLICY.format(request.state.nonce)
        response.headers.update(_HEADERS | {"Content-Security-Policy": policy})
        return response

    def queue_of(request: Request) -> str:
        return request.query_params.get("queue", first_queue)

    def shell(request: Request) -> Response:
        return HTMLResponse(_encoded(page.shell(request.state.nonce, first_queue)))

    def view(request: Request, row: int | None = None) -> Response:
        return HTMLResponse(_encoded(page.view(queue_of(request), row)))

    async def verdict(request: Request) -> Response:
        if not isinstance(sent := await request.json(), dict):
            raise ValueError('Send a JSON object with "row" and "verdict".')
        given: list[Any] = [sent.get(name) for name in ("row", "verdict", "note")]
        await run_in_threadpool(page.review.record, *given)
        return await run_in_threadpool(view, request)

    def undo(request: Request) -> Response:
        if (row := page.review.undo()) is None:
            raise ValueError("There is no verdict to undo since the review was started.")
        return view(request, row)

    def save(request: Request) -> Response:
        return PlainTextResponse(_encoded(page.save()))

    def failed(request: Request, error: Exception) -> Response:
        return PlainTextResponse(
            _encoded(str(error)), 400 if isinstance(error, ValueError) else 500
        )

    changes = [Route(f"/{each.__name__}", each, methods=["POST"]) for each in (verdict, undo, save)]
    return Starlette(
        routes=[Route("/", shell), Route("/view", view), *changes],
        middleware=[Middleware(BaseHTTPMiddleware, dispatch=guard)],
        exception_handlers={ValueError: failed, OSError: failed},
    )


def _refusal(request: Request, token: str) -> str | None:
    """Another site can make a browser send requests here, or point a name of its own at us."""
    host = request.headers.get("host", "").lower()
    name, _, port = host.partition(":")
    # Any port will do, since a tunnel may change it.
    if name not in (LOOPBACK, "localhost") or not (port or "80").isdecimal():
        return "This page answers only at 127.0.0.1 and localhost."
    if request.headers.get("origin", f"http://{host}") != f"http://{host}":
        return "This page takes no requests from other sites."
    if not secrets.compare_digest(_encoded(request.query_params.get("token", "")), token.encode()):
        return "Open the whole address that outskirts review printed, with its token."
    return None


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")  # a cell may hold half of a surrogate pair
