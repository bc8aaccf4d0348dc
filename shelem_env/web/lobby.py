"""All the tables: those in play, in memory, and every match so far, on disk."""

import logging
import random
import secrets
from pathlib import Path

from ..errors import quote
from ..game import Game
from ..playing.saves import MAX_HANDS, read_game, read_seating
from ..rules import Rules
from .lineup import Lineup
from .refusal import Refusal
from .room import Room
from .seating import FIELD, Mode, Seat, Seating

MAX_OPEN_ROOMS = 200
MAX_SAVED_MATCHES = 20_000
IDLE_SECONDS = 120.0
"""A room that nobody has visited for this long may be put away. Its next visitor reopens it."""
CODE_LETTERS, CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ", 6

log = logging.getLogger(__name__)


class Lobby:
    def __init__(self, folder: Path, lineup: Lineup, seed: int | None = None) -> None:
        self.folder, self.lineup = folder, lineup
        self._seeds = random.SystemRandom() if seed is None else random.Random(seed)
        self._rooms: dict[str, Room] = {}
        self.seatings: dict[str, Seating] = {}
        folder.mkdir(parents=True, exist_ok=True)
        for path in folder.glob("*.json"):
            try:
                seating = Seating.model_validate(read_seating(path, FIELD))
                if path != self._path(seating.code):
                    raise ValueError(f"room {seating.code} belongs in {seating.code}.json.")
                self.seatings[seating.code] = seating
            except (OSError, ValueError) as error:
                log.warning("Skipping %s: %s", path, str(error).splitlines()[0])

    def _path(self, code: str) -> Path:
        return self.folder / f"{code}.json"

    def create(
        self, person: str, name: str, mode: Mode, rules: Rules, bots: list[str], adviser: str | None
    ) -> Room:
        """A new table. Its maker takes seat 0, unless it is only to be watched."""
        if len(bots) != rules.players:
            raise ValueError(f"name a bot for each of the {rules.players} seats, not {len(bots)}.")
        if len(self.seatings) >= MAX_SAVED_MATCHES:
            detail = f"the server keeps {MAX_SAVED_MATCHES} matches. Its owner must move some away."
            raise Refusal(429, "full", detail)
        self._make_space()
        seats = [Seat(bot=bot) for bot in bots]
        if mode != "watch":
            seats[0].person, seats[0].name = person, name
        seating = Seating(
            code=self._new_code(),
            mode=mode,
            owner=person,
            game=rules.game,
            seats=seats,
            adviser=self.lineup.choose(adviser, rules).name,
            started=mode != "shared",
        )
        game = Game(rules, seed=self._seeds.getrandbits(53), max_hands=MAX_HANDS)
        room = Room(seating, game, self.lineup, self._path(seating.code))
        try:
            room.save()
        except OSError as error:
            log.error("A new room cannot be saved: %s", error)
            raise Refusal(507, "unsaved", "the server cannot save a new match.") from None
        self._rooms[seating.code], self.seatings[seating.code] = room, seating
        return room

    def _new_code(self) -> str:
        while True:
            code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            if code not in self.seatings and not self._path(code).exists():
                return code

    def room(self, code: str) -> Room:
        code = code.strip().upper()
        if code not in self.seatings:
            raise Refusal(404, "no_room", f"there is no room {quote(code)}.")
        if code not in self._rooms:
            self._make_space()
            self._rooms[code] = self._reopen(self.seatings[code])
        return self._rooms[code]

    def _reopen(self, seating: Seating) -> Room:
        path = self._path(seating.code)
        try:
            game = read_game(path)
            if len(seating.seats) != game.rules.players:
                raise ValueError("its seats do not fit its rules.")
        except (OSError, ValueError) as error:  # it may quote cards
            log.error("Cannot reopen %s: %s", path, error)
            raise Refusal(409, "damaged", "this match's file is damaged. See the log.") from None
        try:
            return Room(seating, game, self.lineup, path)
        except ValueError as error:
            detail = f"this match needs a bot that the server no longer has: {error}"
            raise Refusal(409, "bot_gone", detail) from None

    def close(self) -> None:
        """Save every match, and answer the pages that are waiting for news."""
        for room in self._rooms.values():
            room.flush()
            room.announce()

    def _make_space(self) -> None:
        for code, room in list(self._rooms.items()):
            if room.can_be_put_away(IDLE_SECONDS):
                del self._rooms[code]
        if len(self._rooms) >= MAX_OPEN_ROOMS:
            raise Refusal(429, "full", f"all {MAX_OPEN_ROOMS} rooms are in use. Try again later.")
