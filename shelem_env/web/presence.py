"""Who is at a room, and which of their requests are out of date. A room's matches share this."""

import math
import time
from typing import Literal

AWAY_SECONDS = 25.0
"""An open page asks again after each poll, so a silence this long means that it has gone."""
Topic = Literal["presence", "seat"]


class Presence:
    def __init__(self) -> None:
        self._opened = time.monotonic()
        self._seen: dict[str, float] = {}
        self._serials: dict[tuple[str, Topic], int] = {}

    def is_latest(self, person: str, topic: Topic, serial: int | None) -> bool:
        """A browser numbers its requests, so that one held up on the way undoes no later one."""
        if serial is None:
            return True
        latest = self._serials[person, topic] = max(serial, self._serials.get((person, topic), 0))
        return serial == latest

    def see(self, person: str) -> None:
        self._seen[person] = time.monotonic()

    def lose(self, person: str) -> None:
        self._seen[person] = -math.inf

    def is_away(self, person: str) -> bool:
        return time.monotonic() - self._seen.get(person, self._opened) > AWAY_SECONDS
