"""Running the app under uvicorn."""

import gc
import socket
import sys
from collections.abc import Collection

import uvicorn

from .app import create_app
from .lobby import Lobby


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise OSError(
            f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or small replies wait 40 ms
    return listener


class Server(uvicorn.Server):
    def __init__(self, lobby: Lobby, hosts: Collection[str]) -> None:
        app = create_app(lobby, hosts)
        super().__init__(uvicorn.Config(app, log_level="warning", timeout_keep_alive=30))
        self._lobby = lobby
        gc.freeze()  # a full collection over Numba's objects would stop every table for a while
        sys.setswitchinterval(0.0005)  # how long a bot's thread may keep the event loop waiting

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._lobby.close()  # or Ctrl-C would wait for every open page's poll to run out
        await super().shutdown(sockets)
