"""The server put together: routes, pages, guards and the wording of errors."""

import logging
import mimetypes
from collections.abc import Collection
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from ..bots import BotError
from ..errors import IllegalActionError
from . import api_routes, table_routes
from .guard import Guard
from .lobby import Lobby
from .refusal import Refusal

STATIC = Path(__file__).parent / "static"

log = logging.getLogger(__name__)


def _as_refusal(error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, BotError):
        log.error("%s", error)
        return Refusal(500, "bot_failed", "the bot failed. The server's log has the details.")
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = ".".join(str(part)[:40] for part in fault["loc"])
        return Refusal(422, "invalid", f"{place}: {fault['msg']}.")
    return Refusal(
        422, "illegal" if isinstance(error, IllegalActionError) else "invalid", str(error)
    )


async def _refuse(_: Request, error: Exception) -> Response:
    refusal = _as_refusal(error)
    return JSONResponse(refusal.body(), refusal.status)


def create_app(lobby: Lobby, hosts: Collection[str] = ()) -> FastAPI:
    """`hosts` are the names, besides localhost and addresses, under which it may be reached."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which stops modules
    app = FastAPI(
        title="shelem-env",
        summary="Bots for Shelem and Hokm, for game servers.",
        version="1",
        docs_url=None,  # the stock pages load scripts from other hosts
        redoc_url=None,
    )
    app.state.lobby = lobby
    app.add_middleware(Guard, hosts=hosts)
    for kind in (Refusal, RequestValidationError, ValueError):
        app.add_exception_handler(kind, _refuse)
    app.include_router(table_routes.router)
    app.include_router(api_routes.router)
    app.mount("/static", StaticFiles(directory=STATIC))

    @app.get("/", include_in_schema=False)
    async def table() -> Response:
        return FileResponse(STATIC / "index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(STATIC / "docs.html")

    return app
