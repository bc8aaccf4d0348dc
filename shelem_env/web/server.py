"""Running the app under uvicorn."""

import asyncio
import gc
import socket
import sys

import uvicorn

from .access import Access
from .app import create_app
from .lineup import Lineup
from .lobby import Lobby

BACKLOG = 2048
GRACE_SECONDS = 4
"""How long the requests in hand may take once the server is told to stop."""


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise OSError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small replies wait 40 ms
    return listener


class Server(uvicorn.Server):
    """`workers` is how many processes share the listener."""

    def __init__(
        self, lineup: Lineup, lobby: Lobby | None, access: Access, workers: int = 1
    ) -> None:
        config = uvicorn.Config(
            create_app(lineup, lobby, access),
            workers=workers,
            backlog=BACKLOG,
            lifespan="off",
            log_level="warning",
            access_log=False,
            timeout_keep_alive=30,
            timeout_graceful_shutdown=GRACE_SECONDS + 1,
        )
        super().__init__(config)
        self._close_lobby = lobby.close if lobby else lambda: None
        gc.freeze()  # a full collection over Numba's objects would stop every table for a while
        sys.setswitchinterval(0.0005)  # how long a bot's thread may keep the event loop waiting

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._close_lobby()  # or it would wait for every open page's poll to run out
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._hang_up)
        try:
            await super().shutdown(sockets)
        finally:
            self._close_lobby()  # bots may have moved since

    def _hang_up(self) -> None:
        """On clients that never finish sending a request, or never read its answer."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
