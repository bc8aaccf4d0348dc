"""Several processes that answer the API on one listener, and the parent that keeps them up."""

import multiprocessing
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

from ..evaluation.workers import end_with_parent
from .access import Access
from .lineup import Lineup
from .server import GRACE_SECONDS, Server

STOP_SECONDS = GRACE_SECONDS + 3
"""A worker that is still there so long after it was told to stop is killed."""


def _work(
    load: Callable[[], Lineup],
    access: Access,
    listener: socket.socket,
    count: int,
    news: Connection,
) -> None:
    """Tell the parent why the bots cannot be loaded, or else that they are, and serve."""
    end_with_parent()
    with suppress(KeyboardInterrupt):
        try:
            lineup = load()
            lineup.warm_up()
        except (ValueError, OSError) as error:
            return news.send_bytes(str(error).encode(errors="replace"))
        server = Server(lineup, None, access, count)
        news.send_bytes(b"")
        server.run([listener])


def _await_start(news: Connection) -> None:
    try:
        with news:
            fault = news.recv_bytes().decode()
    except EOFError:
        fault = "a worker died as it started. Try one worker to see the cause."
    if fault:
        raise ChildProcessError(fault)


def _stop(workers: list[BaseProcess]) -> None:
    deadline = time.monotonic() + STOP_SECONDS
    for worker in workers:
        worker.terminate()
    for worker in workers:
        worker.join(max(deadline - time.monotonic(), 0))
        worker.kill()


def serve_in_workers(
    load: Callable[[], Lineup],
    access: Access,
    listener: socket.socket,
    count: int,
    when_ready: Callable[[], None],
) -> None:
    """Until a signal. A worker that dies is replaced, and one that cannot start ends them all."""
    context = multiprocessing.get_context("spawn")
    workers: list[BaseProcess] = []

    def start() -> Connection:
        news, sender = context.Pipe(duplex=False)
        with sender:
            worker = context.Process(target=_work, args=(load, access, listener, count, sender))
            worker.start()
            workers.append(worker)
        return news

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        for news in [start() for _ in range(count)]:
            _await_start(news)
        when_ready()
        while ended := wait([worker.sentinel for worker in workers]):
            for worker in [worker for worker in workers if worker.sentinel in ended]:
                worker.join()
                workers.remove(worker)
                print(
                    f"A worker ended with status {worker.exitcode}. Starting another.",
                    file=sys.stderr,
                )
                _await_start(start())
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        listener.close()
        _stop(workers)
