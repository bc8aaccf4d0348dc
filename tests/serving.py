"""Helpers for the tests of `shelem serve`."""

import hashlib
import json
import re
import subprocess
import sys
from contextlib import contextmanager

from fastapi.testclient import TestClient

from shelem_env import Game
from shelem_env.web.access import Access
from shelem_env.web.app import create_app
from shelem_env.web.lineup import Lineup
from shelem_env.web.lobby import Lobby


@contextmanager
def served(folder, bots=("heuristic", "random"), **access):
    """A client of a server in this process. Without a folder it has no table."""
    lineup = Lineup(bots, seed=0)
    app = create_app(lineup, folder and Lobby(folder, lineup, seed=0), Access(**access))
    with TestClient(app, base_url="http://localhost") as client:
        yield client


@contextmanager
def server_process(folder, *options, port=0):
    """The address of a real `shelem serve`, which is killed at the end."""
    command = [sys.executable, "-m", "shelem_env.cli", "serve", "--port", str(port)]
    command += ["--matches", str(folder), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().split()[-1]
        finally:
            process.kill()


def saved_game(folder, code):
    return Game.from_json((folder / f"{code}.json").read_text())


def cards_in(value):
    return set(re.findall(r"\b(?:[2-9TJQKA][CDHS]|[BR]J)\b", json.dumps(value)))


def refusal(reply):
    return reply.status_code, reply.json()["cause"]


def seen_cards(game, seat):
    """By hand and number of moves: the cards that a seat has seen, from the record alone."""
    record, seen, moves = json.loads(game.to_json()), {}, 0
    again = Game(game.rules, seed=game.seed)
    for number, hand in enumerate(record["hands"]):
        for action in hand["actions"]:
            seen[number, moves] = cards_in(again.view(seat).to_json())
            again.play(action)
            moves += 1
        if number < len(game.hand_scores):
            seen[number, moves] = seen[number, moves - 1] | cards_in(action)
    seen.setdefault((number, moves), cards_in(again.view(seat).to_json()))
    return seen


class Person:
    """Does over HTTP what one browser would."""

    def __init__(self, client, name="Shirin"):
        self.client, self.name, self.code = client, name, None
        self.headers = {"authorization": f"Bearer {hashlib.sha256(name.encode()).hexdigest()}"}

    def get(self, path="", **query):
        url = f"/table/rooms/{self.code}{path}"
        return self.client.get(url, params=query, headers=self.headers)

    def post(self, verb, **body):
        return self.client.post(f"/table/rooms/{self.code}/{verb}", json=body, headers=self.headers)

    def ask_for_room(self, game="hokm", rules=None, bot="heuristic", **body):
        bots = [bot] * (rules or {}).get("players", 4)
        body = {"game": game, "rules": rules or {}, "name": self.name, "bots": bots} | body
        return self.client.post("/table/rooms", json=body, headers=self.headers)

    def create(self, *arguments, **keywords):
        reply = self.ask_for_room(*arguments, **keywords)
        assert reply.status_code == 201, reply.text
        self.code = reply.json()["code"]
        return self

    def join(self, host, seat):
        self.code = host.code
        return self.post("sit", seat=seat, name=self.name)

    def lobby(self):
        return self.client.get("/table/lobby", headers=self.headers).json()

    def frame(self):
        """The position once the bots have had their turns."""
        room = self.get().json()
        while True:
            frame = room["frames"][-1]
            if frame["turn"] is None:
                return frame
            holder = room["seats"][frame["turn"]]
            if holder["name"] is not None and not holder["away"]:
                return frame
            self.get(revision=room["revision"], after=room["moves"])
            room = self.get().json()

    def move(self, frame):
        """Make the first legal move, or a whole burial."""
        return self.post(
            "play", moves=frame["moves"], actions=frame["legal"][: frame["to_bury"] or 1]
        )

    def finish(self):
        while (frame := self.frame())["turn"] is not None:
            self.move(frame).raise_for_status()
        return self.get().json()
