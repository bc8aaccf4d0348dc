"""The checks that every request meets before any route sees it."""

import ipaddress
from functools import lru_cache
from urllib.parse import urlsplit

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..errors import quote
from ..formats.documents import MAX_VIEW_BYTES
from .access import Access
from .refusal import Refusal

MAX_BODY_BYTES = MAX_VIEW_BYTES
API, HEALTH = "/api/", "/api/health"
HEADERS = [
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"cache-control", b"no-cache"),
]


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._admit_across_origins = CORSMiddleware(
            self._admit,
            allow_origins=list(access.origins),
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *HEADERS]
            await send(message)

        headers = {
            name.decode("latin-1"): text.decode("latin-1") for name, text in scope["headers"]
        }
        is_invited = scope["path"].startswith(API) and self._access.allows(headers.get("origin"))
        try:
            self._check_host(headers.get("host", ""))
            if not is_invited:
                _check_site(scope["method"], headers)
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send_with_headers)
        admit = self._admit_across_origins if is_invited else self._admit
        return await admit(scope, receive, send_with_headers)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        """The checks whose refusals a page of an allowed origin may read."""
        request = Request(scope, receive)
        try:
            needs_key = scope["path"].startswith(API) and scope["path"] != HEALTH
            if needs_key and not self._access.accepts(request.headers.get("authorization", "")):
                detail = "the key is missing or wrong. Send `Authorization: Bearer KEY`."
                raise Refusal(401, "no_key", detail)
            unread = [{"type": "http.request", "body": await _read_body(request)}]
        except ClientDisconnect:
            return None
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send)

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send)

    def _check_host(self, host: str) -> None:
        """Another site can point its own name at this machine, but not an address."""
        name, is_address = _read_host(host)
        if not is_address and name not in self._access.hosts:
            detail = f"this server does not go by {quote(name)}. Start it with --allow-host NAME."
            raise Refusal(403, "foreign", detail)


@lru_cache(maxsize=16)
def _read_host(host: str) -> tuple[str, bool]:
    """The name without its port, and whether that is an IP address."""
    try:
        host = urlsplit(f"//{host}").hostname or ""
        ipaddress.ip_address(host)
    except ValueError:
        return host, False
    return host, True


def _check_site(method: str, headers: dict[str, str]) -> None:
    """Another site may link to a page, as to a room, and do nothing else."""
    if method == "GET" and headers.get("sec-fetch-dest") == "document":
        return
    host, origin, site = headers["host"], headers.get("origin"), headers.get("sec-fetch-site")
    is_own = origin in (None, f"http://{host}", f"https://{host}")
    if origin and site == "same-origin":  # the browser knows the port, which a proxy may drop
        is_own = _read_host(origin.partition("://")[2])[0] == _read_host(host)[0]
    if not is_own or site in ("cross-site", "same-site"):
        raise Refusal(403, "foreign", "requests from another site's page are refused.")


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            detail = f"the body is larger than the limit of {MAX_BODY_BYTES >> 10} KB."
            raise Refusal(413, "too_large", detail)
    return bytes(body)
