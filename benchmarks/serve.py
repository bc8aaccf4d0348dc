"""How soon `shelem serve` answers many tables at once, with and without a search bot at work.

It starts a server of its own on loopback. Each table is a person who does what the page does: keeps
a poll open, and moves after a short pause. A reply is timed from sending a move until the bots have
answered and that person is on turn again. The search table is four search bots that never rest.

python benchmarks/serve.py
"""

import json
import random
import secrets
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from typing import Annotated
from urllib.parse import urlsplit

import numpy as np
import typer


@contextmanager
def own_server(bot):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "shelem_env.cli", "serve", "--port", "0", "--seed", "0"]
        command += ["--matches", folder, "--bot", f"tested={bot}", "--bot", "search"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield server.stdout.readline().split()[-1]
            finally:
                server.terminate()


class Line:
    """One connection to one room. httpx would use more of the shared cores than the server does."""

    def __init__(self, address, key, path="/table/rooms"):
        self.address, self.key, self.path = address, key, path
        self.http = HTTPConnection(urlsplit(address).netloc, timeout=30)

    def call(self, suffix, body=None):
        headers = {"authorization": f"Bearer {self.key}", "content-type": "application/json"}
        data = body and json.dumps(body).encode()
        self.http.request("POST" if body else "GET", self.path + suffix, data, headers)
        response = self.http.getresponse()
        reply = json.load(response)
        if response.status >= 400:
            raise RuntimeError(reply)
        return reply

    def open(self, game, mode, bot):
        """The target is out of reach, so that no match ends during the run."""
        body = {"game": game, "rules": {"target": 10**6}, "mode": mode, "bots": [bot] * 4}
        room = self.call("", body)
        self.path += f"/{room['code']}"
        return room

    def poll(self, room):
        return self.call(f"?after={room['moves']}&revision={room['revision']}")

    def close(self):
        self.http.close()


def keep_polling(line, room, until):
    with closing(Line(line.address, line.key, line.path)) as second:
        while time.perf_counter() < until:
            room = second.poll(room)


def play(address, number, until, pause, threads):
    """The seconds that each of one person's moves took to be answered."""
    rng, waits, sent = random.Random(number), [], None
    time.sleep(rng.uniform(0, pause))
    with closing(Line(address, secrets.token_hex(16))) as line:
        room = line.open(("shelem", "hokm")[number % 2], "solo", "tested")
        poller = threads.submit(keep_polling, line, room, until)
        while True:
            while not room["frames"] or room["frames"][-1]["turn"] != 0:
                room = line.poll(room)
            if sent:
                waits.append(time.perf_counter() - sent)
            if poller.done():
                poller.result()
                return waits
            time.sleep(pause * rng.uniform(0.5, 1.5))
            frame, sent = room["frames"][-1], time.perf_counter()
            actions = frame["legal"][: frame["to_bury"] or 1]
            room = line.call("/play", {"moves": frame["moves"], "actions": actions})


def watch_search(address, until):
    with closing(Line(address, secrets.token_hex(16))) as line:
        room, waits = line.open("shelem", "watch", "search"), []
        while (sent := time.perf_counter()) < until:
            room = line.call("/step", {"moves": room["moves"]})
            waits.append(time.perf_counter() - sent)
        return waits


def report(name, seconds):
    median, high, worst = np.percentile(1000 * np.array(seconds), [50, 95, 100])
    print(f"{name:34}{len(seconds):8}{median:8.0f}{high:8.0f}{worst:8.0f}")


def measure(address, count, seconds, pause, with_search):
    until = time.perf_counter() + seconds
    with ThreadPoolExecutor(2 * count + 1) as threads:
        search = with_search and threads.submit(watch_search, address, until)
        tables = [threads.submit(play, address, i, until, pause, threads) for i in range(count)]
        waits = [wait for table in tables for wait in table.result()]
    report(f"{count} tables" + (", beside a search table" if search else ""), waits)
    if search:
        report("the search table's own moves", search.result())


def main(
    tables: Annotated[int, typer.Option(min=1, max=90)] = 50,
    seconds: Annotated[float, typer.Option(min=5, max=120, help="Of each of the two runs.")] = 30,
    pause: Annotated[float, typer.Option(min=0.1, max=2, help="Mean seconds to a move.")] = 1,
    bot: str = "neural",
):
    with own_server(bot) as address:
        print(f"{'Milliseconds to a reply':34}{'replies':>8}{'median':>8}{'95%':>8}{'worst':>8}")
        for with_search in (False, True):
            measure(address, tables, seconds, pause, with_search)


if __name__ == "__main__":
    typer.run(main)
