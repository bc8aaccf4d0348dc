"""One table: its people, its match, and the bots that play the other seats.

Everything here runs on the event loop, so a check and the move after it cannot be split.
"""

import asyncio
import contextlib
import copy
import logging
import math
import time
from collections import deque
from collections.abc import Sequence
from pathlib import Path

from ..bots import load_bot
from ..formats.notation import action_id
from ..game import Game
from ..playing.hints import Hint, hint_for
from ..playing.match import Match
from ..playing.saves import save_match
from .lineup import Lineup
from .refusal import Refusal
from .seating import FIELD, Seating

POLL_SECONDS = 10.0
AWAY_SECONDS = 25.0
"""An open page asks again after each poll, so a silence this long means that it has gone."""
KEPT_MOMENTS = 40

log = logging.getLogger(__name__)


class Room:
    def __init__(self, seating: Seating, game: Game, lineup: Lineup, path: Path) -> None:
        self.seating, self.match, self._path = seating, Match(game), path
        self._bots = [lineup.choose(seat.bot, game.rules) for seat in seating.seats]
        self._adviser = lineup.choose(seating.adviser, game.rules)
        self.moments = deque([self.match.now()], KEPT_MOMENTS)
        self.revision = 0
        self.faults: set[str] = set()
        self.away: set[int] = set()
        self._visited = time.monotonic()
        self._seen = [self._visited] * len(seating.seats)
        self._changed = asyncio.Event()
        self._has_changed = False
        self._driver: asyncio.Task[None] | None = None

    def visit(self, person: str) -> None:
        """Note that someone is here, see who is not, and let the bots go on."""
        self._visited = time.monotonic()
        if (seat := self.seating.seat_of(person)) is not None:
            self._seen[seat] = self._visited
        self._call_the_roll()

    def can_be_put_away(self, idle_seconds: float) -> bool:
        """Whether its file holds all of it, and nobody has been here for so long."""
        is_idle = time.monotonic() - self._visited > idle_seconds
        return is_idle and not self._is_driven() and not self._has_changed

    def _is_driven(self) -> bool:
        return self._driver is not None and not self._driver.done()

    def _call_the_roll(self) -> None:
        away = {
            i
            for i, seat in enumerate(self.seating.seats)
            if seat.person and time.monotonic() - self._seen[i] > AWAY_SECONDS
        }
        if away != self.away:
            self.away = away
            self.announce()
        self._wake_bots()

    def sit(self, person: str, seat: int, name: str) -> None:
        """Seats are fixed once cards are dealt, or one person could see two hands."""
        seats = self.seating.seats
        if self.seating.started:
            raise Refusal(409, "started", "the match has started, so no seat can be taken.")
        if seat >= len(seats):
            raise Refusal(422, "invalid", f"this table has seats 0 to {len(seats) - 1}.")
        if seats[seat].person not in (None, person):
            raise Refusal(409, "taken", f"seat {seat} is taken.")
        self._vacate(person)
        seats[seat].person, seats[seat].name = person, name
        self.visit(person)
        self._commit()

    def _vacate(self, person: str) -> None:
        if (seat := self.seating.seat_of(person)) is not None:
            self.seating.seats[seat].person, self.seating.seats[seat].name = None, ""

    def leave(self, person: str) -> None:
        """Before the start this frees the seat. Afterwards it is kept, and a bot stands in."""
        self._seen[self._own_seat(person)] = -math.inf
        if not self.seating.started:
            self._vacate(person)
            self._commit()
            self.flush()
        self._call_the_roll()

    def start(self, person: str) -> None:
        self._own_seat(person)
        if not self.seating.started:
            self.seating.started = True
            self._commit()
            self._wake_bots()

    def play(self, person: str, moves: int, texts: Sequence[str]) -> None:
        """A person's move, or whole burial, in the position that `moves` moves led to."""
        self._check_turn(moves, self._own_seat(person))
        actions = [action_id(text) for text in texts]
        self.match.check(actions)
        for action in actions:
            self.moments.extend(self.match.play(action))
        self._commit()
        self._wake_bots()

    async def step(self, person: str, moves: int) -> None:
        """Let one bot move at a table that is only watched."""
        if self.seating.mode != "watch" or not self.seating.admits(person):
            raise Refusal(403, "not_yours", "only the watcher of a table of bots can step it.")
        self._check_turn(moves, None)
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._bot_move())
        await asyncio.wait([self._driver])

    async def hint(self, person: str, moves: int) -> tuple[str, Hint]:
        """A bot's name and its opinion. A watcher gets that of the bot on turn."""
        watching = self.seating.mode == "watch" and self.seating.admits(person)
        turn = self._check_turn(moves, None if watching else self._own_seat(person))
        worker, game = self._bots[turn] if watching else self._adviser, copy.copy(self.match.game)
        return worker.name, await worker.run_unless_busy(lambda bot: hint_for(bot, game))

    async def wait_for_news(self, revision: int, moves: int) -> None:
        if (revision, moves) == (self.revision, self.match.moves):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), POLL_SECONDS)

    async def settle(self, seconds: float) -> None:
        """Wait a little for the bots, so that one reply can carry several of their moves."""
        if self._driver and not self._driver.done():
            await asyncio.wait([self._driver], timeout=seconds)

    def _own_seat(self, person: str) -> int:
        seat = self.seating.seat_of(person)
        if seat is None:
            raise Refusal(403, "not_yours", "you have no seat at this table.")
        return seat

    def _check_turn(self, moves: int, seat: int | None) -> int:
        turn = self.match.game.turn
        if not self.seating.started:
            raise Refusal(409, "not_started", "the match has not started.")
        if turn is None:
            raise Refusal(409, "over", "the match is over.")
        if moves != self.match.moves:
            detail = f"that is stale or repeated: {self.match.moves} moves were made, not {moves}."
            raise Refusal(409, "stale", detail)
        if seat not in (None, turn):
            raise Refusal(409, "off_turn", f"you sit in seat {seat}, and seat {turn} is to move.")
        return turn

    def _is_bots_turn(self) -> bool:
        """Bots play only for an audience: with everyone away the match waits."""
        turn = self.match.game.turn
        present = {i for i, seat in enumerate(self.seating.seats) if seat.person} - self.away
        return self.seating.started and bool(present) and turn is not None and turn not in present

    def _wake_bots(self) -> None:
        if self._is_bots_turn() and not self._is_driven():
            self._driver = asyncio.create_task(self._drive())

    async def _drive(self) -> None:
        while self._is_bots_turn():
            await self._bot_move()
        self.flush()

    async def _bot_move(self) -> None:
        moves, view = self.match.moves, self.match.game.view(self.match.game.turn)
        try:
            action = await self._bots[view.seat].act(view)
        except Exception as error:  # it quotes the bot's cards, so it goes to the log alone
            log.error("Room %s: %s", self.seating.code, error)
            self.faults.add("bot_failed")
            action = load_bot("heuristic").act(view)
        is_wanted = self.seating.mode == "watch" or self._is_bots_turn()
        if is_wanted and moves == self.match.moves:  # its person may have come back meanwhile
            self.moments.extend(self.match.play(action))
            self._commit()

    def save(self) -> None:
        seating, game = self.seating, self.match.game
        seating.updated, seating.scores = time.time(), list(game.scores)
        seating.is_over, seating.winner = game.is_over, game.winner
        save_match(self._path, game, FIELD, seating.model_dump())

    def flush(self) -> None:
        """Save what has changed. If the disk refuses, play goes on and the page says so.

        Every reply does this first, so nobody sees a move that is not in the file, and quick
        bots' moves share one write.
        """
        if not self._has_changed:
            return
        try:
            self.save()
            self._has_changed = False
            self.faults.discard("unsaved")
        except OSError as error:
            if "unsaved" not in self.faults:
                log.error("Room %s cannot be saved: %s", self.seating.code, error)
            self.faults.add("unsaved")

    def _commit(self) -> None:
        self._has_changed = True
        self.announce()

    def announce(self) -> None:
        self.revision += 1
        self._changed.set()
        self._changed = asyncio.Event()
