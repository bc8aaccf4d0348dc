"""How soon `shelem serve` answers many tables at once, with and without a search bot at work.

It starts a server of its own on loopback. Each table is a person who does what the page does: keeps
a poll open, and moves after a short pause. A reply is timed from sending a move until the bots have
answered and that person is on turn again. The search table is four search bots that never rest.

python benchmarks/serve.py
"""

import asyncio
import random
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from typing import Annotated

import httpx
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


class Table:
    def __init__(self, address, game):
        self.game, self.frame, self.seconds = game, None, []
        self.http = httpx.AsyncClient(
            base_url=f"{address}table/",
            headers={"authorization": f"Bearer {secrets.token_hex(16)}"},
            timeout=30,
            trust_env=False,
        )

    async def call(self, path="", body=None, **query):
        method, url = "POST" if body else "GET", self.path + path
        room = (await self.http.request(method, url, json=body, params=query)).raise_for_status()
        room = room.json()
        if room["frames"] and (not self.frame or room["moves"] > self.frame["moves"]):
            self.frame = room["frames"][-1]
        return room

    async def open(self, mode, bot):
        """The target is out of reach, so that no match ends during the run."""
        self.path = "rooms"
        body = {"game": self.game, "rules": {"target": 10**6}, "mode": mode, "bots": [bot] * 4}
        room = await self.call(body=body)
        self.path += f"/{room['code']}"
        return room

    async def poll(self, room):
        return await self.call(after=room["moves"], revision=room["revision"])

    async def keep_polling(self, room):
        while True:
            room = await self.poll(room)

    async def play(self, until, pause, rng):
        await asyncio.sleep(rng.uniform(0, pause))
        room, sent = await self.open("solo", "tested"), None
        poller = asyncio.create_task(self.keep_polling(room))
        while time.perf_counter() < until:
            while self.frame["turn"] != 0:
                room = await self.poll(room)
            if sent:
                self.seconds.append(time.perf_counter() - sent)
            await asyncio.sleep(pause * rng.uniform(0.5, 1.5))
            actions = self.frame["legal"][: self.frame["to_bury"] or 1]
            sent = time.perf_counter()
            room = await self.call("/play", {"moves": self.frame["moves"], "actions": actions})
        poller.cancel()

    async def watch_search(self, until):
        room = await self.open("watch", "search")
        while (sent := time.perf_counter()) < until:
            room = await self.call("/step", {"moves": room["moves"]})
            self.seconds.append(time.perf_counter() - sent)


def report(name, seconds):
    median, high, worst = np.percentile(1000 * np.array(seconds), [50, 95, 100])
    print(f"{name:34}{len(seconds):8}{median:8.0f}{high:8.0f}{worst:8.0f}")


async def measure(address, count, seconds, pause, with_search):
    tables = [Table(address, ("shelem", "hokm")[i % 2]) for i in range(count)]
    searched, until = Table(address, "shelem"), time.perf_counter() + seconds
    jobs = [table.play(until, pause, random.Random(i)) for i, table in enumerate(tables)]
    await asyncio.gather(*jobs, *([searched.watch_search(until)] if with_search else []))
    for table in (*tables, searched):
        await table.http.aclose()
    name = f"{count} tables" + (", beside a search table" if with_search else "")
    report(name, [wait for table in tables for wait in table.seconds])
    if with_search:
        report("the search table's own moves", searched.seconds)


def main(
    tables: Annotated[int, typer.Option(min=1, max=90)] = 50,
    seconds: Annotated[float, typer.Option(min=5, max=120, help="Of each of the two runs.")] = 30,
    pause: Annotated[float, typer.Option(min=0.1, max=2, help="Mean seconds to a move.")] = 1,
    bot: str = "neural",
):
    with own_server(bot) as address:
        print(f"{'Milliseconds to a reply':34}{'replies':>8}{'median':>8}{'95%':>8}{'worst':>8}")
        for with_search in (False, True):
            asyncio.run(measure(address, tables, seconds, pause, with_search))


if __name__ == "__main__":
    typer.run(main)
