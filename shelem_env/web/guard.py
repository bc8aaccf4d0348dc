"""The checks that every request meets before any route sees it."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import quote
from ..formats.documents import MAX_VIEW_BYTES
from .refusal import Refusal

MAX_BODY_BYTES = MAX_VIEW_BYTES
HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, hosts: Collection[str]) -> None:
        self._app, self._hosts = app, {"localhost", *(host.lower() for host in hosts)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        request = Request(scope, receive)
        try:
            self._check_host(request.headers)
            _check_site(request)
            unread = [{"type": "http.request", "body": await _read_body(request)}]
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            response = JSONResponse(refusal.body(), refusal.status)
            return await response(scope, receive, send_with_headers)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_with_headers)

    def _check_host(self, headers: Headers) -> None:
        """Another site can point its own name at this machine, but not an address."""
        name = headers.get("host", "")
        try:
            name = urlsplit(f"//{name}").hostname or ""
            if name not in self._hosts:
                ipaddress.ip_address(name)
        except ValueError:
            detail = f"this server does not go by {quote(name)}. Start it with --allow-host NAME."
            raise Refusal(403, "foreign", detail) from None


def _check_site(request: Request) -> None:
    """Another site may link to a page, as to a room, and do nothing else."""
    headers = request.headers
    if request.method == "GET" and headers.get("sec-fetch-dest") == "document":
        return
    own = [None, *(f"{scheme}://{headers['host']}" for scheme in ("http", "https"))]
    site = headers.get("sec-fetch-site")
    if headers.get("origin") not in own or site in ("cross-site", "same-site"):
        raise Refusal(403, "foreign", "requests from another site's page are refused.")


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            detail = f"the body is larger than the limit of {MAX_BODY_BYTES >> 10} KB."
            raise Refusal(413, "too_large", detail)
    return bytes(body)
