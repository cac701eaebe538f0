"""Decides which requests reach the page and the API at all."""

import base64
import binascii
import hmac
import ipaddress
import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from qa import InputError

UPLOAD_BYTES = 200_000_000
BODY_BYTES = 2_000_000

# Gradio also has routes that serve files, fetch addresses and take uploads. The page needs none of them.
_ROUTES = re.compile(
    r"/(?:|config|theme\.css|favicon\.ico|docs|openapi\.json|(?:api|assets|static|static-offline-docs|svelte)/.*"
    r"|gradio_api/(?:queue/(?:join|data)|run/predict|heartbeat/\w+|cancel|reset|info|app_id))"
)
_HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check_password(password: str | None) -> None:
    """An empty one is most often a variable that a script did not set, and would let everyone in."""
    if password is not None and not password.strip():
        raise InputError(
            "The password is empty. Give one or, for none, leave out --password and unset CANDOR_PASSWORD."
        )


class Guard:
    """Without a password, only a loopback Host is served, which stops a web page from reaching in by its own name."""

    def __init__(self, app: ASGIApp, password: str | None) -> None:
        check_password(password)
        self._app, self._password = app, password

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        limit = UPLOAD_BYTES if scope["path"] == "/api/documents" else BODY_BYTES
        too_large = HTTPException(413, f"The request is larger than the limit of {limit // 1_000_000} MB.")
        headers, received = Headers(scope=scope), 0
        refusal = self._refusal(scope, headers) or (
            too_large if int(headers.get("content-length", 0)) > limit else None
        )
        if refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(scope, receive, send)
            return

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise too_large
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, counted, with_headers)

    def _refusal(self, scope: Scope, headers: Headers) -> HTTPException | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = re.fullmatch(r"\[?(.*?)\]?(?::\d+)?", host)
        if self._password is None and not (name and is_loopback(name[1])):
            return HTTPException(403, "The Host header names another computer. Use localhost or 127.0.0.1.")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return HTTPException(403, "The Origin header names another site, and only Candor's own page may call.")
        if self._password is not None and not hmac.compare_digest(_offered(headers), self._password.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="Candor", charset="UTF-8"'}
            return HTTPException(
                401, "This server needs its password, as a bearer token or by basic authentication.", challenge
            )
        if scope["type"] != "http" or not _ROUTES.fullmatch(scope["path"]):
            return HTTPException(404, "There is nothing at this address. /docs lists the API.")
        return None


def _offered(headers: Headers) -> bytes:
    """The password that a request carries. Basic authentication takes any user name."""
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return value.encode("latin-1") if scheme.lower() == "bearer" else b""
    try:
        return base64.b64decode(value).partition(b":")[2]
    except binascii.Error, ValueError:
        return b""
