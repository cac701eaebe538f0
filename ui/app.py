"""Puts the page and the API on one server."""

import socket
from collections.abc import Callable

import uvicorn
from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi_offline import FastAPIOffline
from starlette.types import ASGIApp

from qa import CandorError, InputError, StoreError
from qa.errors import ReadError
from ui.server.api import api_routes, json_response
from ui.server.guard import Guard, check_password, is_loopback
from ui.server.service import BusyError, ReadOnlyError, Service

_STATUS = {InputError: 400, ReadOnlyError: 403, StoreError: 409, ReadError: 422, BusyError: 429}


def create_app(service: Service, password: str | None = None) -> ASGIApp:
    from ui.page.layout import mount_page

    app = FastAPIOffline(title="Candor", redoc_url=None, swagger_ui_parameters={"validatorUrl": None})

    @app.exception_handler(CandorError)
    def refused(_: Request, error: CandorError) -> Response:
        return json_response({"detail": str(error)}, _STATUS.get(type(error), 503))

    @app.exception_handler(RequestValidationError)
    def malformed(_: Request, error: RequestValidationError) -> Response:
        causes = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        return json_response({"detail": "; ".join(causes)}, 422)

    app.include_router(api_routes(service))
    mount_page(app, service)
    return Guard(app, password)


def listen(host: str, port: int, password: str | None) -> socket.socket:
    """Takes the port before the models load, so that a refusal comes at once."""
    check_password(password)
    if not is_loopback(host) and password is None:
        raise InputError(
            f"Serving on {host} lets others in, so it needs a password: set CANDOR_PASSWORD or --password."
        )
    if not 0 <= port <= 65535:
        raise InputError(f"The port must be from 0 to 65535, not {port}.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CandorError(f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port.") from error


def run(app: ASGIApp, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            on_ready()

    # An open page keeps a connection for good, so shutting down cannot wait for connections to end.
    Server(uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=1)).run([listener])
