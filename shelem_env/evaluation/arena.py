"""Playing a batch of duplicate games side by side, with one call a bot for all its tables."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..bots import BotError
from ..engine.drivers.arena import COUNTS, LEDGER, first_illegal, make_moves, open_tables
from ..engine.drivers.tables import reveal_movers
from ..engine.heuristic.blunders import BLUNDERS, find_blunders
from ..engine.rules.constants import MAX_ACTIONS, NONE
from ..engine.rules.match import margins
from ..engine.rules.state import KNOWLEDGE, Doubles, Integers, Records
from ..game import Game, new_tables
from ..view import View
from .entrants import Entrant, Pairing
from .schedule import Schedule


@dataclass(frozen=True)
class Contest:
    """All that the batches of one run have in common."""

    schedule: Schedule
    entrants: Sequence[Entrant]
    keeps_records: bool = False
    counts_blunders: bool = False
    outlives_failures: bool = False


@dataclass(frozen=True)
class Round:
    """Duplicates: each is a pairing on the deal, or match, of a number."""

    numbers: Sequence[int]
    pairings: Sequence[Pairing]
    asides: int = 0
    """How many of them, at the end, are reported apart and left out of the counts."""


@dataclass
class Tally:
    """What came of one batch, or of several."""

    results: list[float]
    """By duplicate, for its first side; NaN where a bot failed."""
    asides: list[float]
    unfinished: int
    counts: Integers
    """By entrant and opponent: COUNTS, then BLUNDERS, summed over the entrant's seats."""
    timings: Doubles
    """By entrant: seconds, and the moves chosen in them."""
    failures: dict[int, BotError]
    records: list[str]

    def add(self, later: "Tally") -> None:
        """Take in all but a later batch's records."""
        self.results += later.results
        self.asides += later.asides
        self.unfinished += later.unfinished
        self.counts += later.counts
        self.timings += later.timings
        self.failures = later.failures | self.failures


class Arena:
    """One batch's tables. A duplicate's are neighbours, in order of the first side's team."""

    def __init__(self, contest: Contest, batch: Round) -> None:
        self.contest, self.batch = contest, batch
        self.schedule = schedule = contest.schedule
        self.rules = rules = schedule.rules
        self.numbers = np.repeat(batch.numbers, rules.teams)
        self.seeds, size = schedule.game_seeds(self.numbers), len(self.numbers)
        self.bots = [
            entrant.seeded(schedule.bot_seed(batch.numbers[0], index))
            for index, entrant in enumerate(contest.entrants)
        ]
        seatings = {pairing: pairing.seatings(rules) for pairing in set(batch.pairings)}
        self.seating = np.array([seatings[each] for each in batch.pairings]).reshape(size, -1)
        skips = np.array([entrant.skips for entrant in contest.entrants])

        self.states = new_tables(rules, size, schedule.max_hands)
        self.states["totals"][:, : rules.teams] = list(map(schedule.scores_of, self.numbers))
        self.ledgers = np.zeros(size, LEDGER)
        self.ledgers["bots"][:, : rules.players] = self.seating
        self.ledgers["skips"][:, : rules.players] = skips[self.seating]
        self.counts = np.zeros((size, rules.players, len(COUNTS) + len(BLUNDERS)), np.int64)
        log_length = contest.keeps_records * schedule.max_hands * MAX_ACTIONS
        self.logs = np.zeros((size, log_length), np.int8)
        self.timings = np.zeros((len(self.bots), 2))
        self.failures: dict[int, BotError] = {}

    def play(self) -> Tally:
        open_tables(self.states, self.ledgers, self.seeds)
        asks = self.ledgers["asks"]
        while (waiting := np.flatnonzero(asks != NONE)).size:
            asked = asks[waiting]
            for index in np.unique(asked).tolist():
                self._serve(index, waiting[asked == index])
            if self.failures:
                asks[np.isin(self.seating, list(self.failures)).any(axis=1)] = NONE
        return self._outcome()

    def _serve(self, index: int, tables: Integers) -> None:
        """Move for one bot at its tables, asking once for a position that several have reached."""
        distinct, copies = tables, np.arange(len(tables))
        if self.contest.entrants[index].is_repeatable:
            paths = self.ledgers["path"][tables]
            _, firsts, copies = np.unique(paths, return_index=True, return_inverse=True)
            distinct = tables[firsts]
        known = np.zeros(len(distinct), KNOWLEDGE)
        reveal_movers(self.states, distinct, known)
        try:
            actions = self._ask(index, known)
        except BotError as error:
            if not self.contest.outlives_failures:
                raise
            self.failures[index] = error
            return
        if self.contest.counts_blunders:
            found = np.zeros((len(known), len(BLUNDERS)), np.int64)
            find_blunders(known, actions, found)
            self.counts[tables, known["private"]["seat"][copies], len(COUNTS) :] += found[copies]
        make_moves(self.states, self.ledgers, tables, actions[copies], self.counts, self.logs)

    def _ask(self, index: int, known: Records) -> Integers:
        entrant, start = self.contest.entrants[index], time.perf_counter()
        try:
            actions = np.ascontiguousarray(self.bots[index].choose(self.rules, known), np.int64)
        except BotError:
            raise
        except Exception as error:  # such as a user's model whose graph fails
            for i in range(len(known) if len(known) > 1 else 0):  # to name the view, if one fails
                self._ask(index, known[i : i + 1])
            view = View(self.rules, known[:1])
            raise BotError(entrant.name, f"raised {error!r}.", view) from error
        if entrant.is_warm:  # the first call may load or compile
            self.timings[index] += time.perf_counter() - start, len(known)
        entrant.is_warm = True
        if (bad := first_illegal(known, actions)) != NONE:
            view = View(self.rules, known[bad : bad + 1])
            raise BotError(entrant.name, f"played illegally: action {actions[bad]}.", view)
        return actions

    def _outcome(self) -> Tally:
        teams, states = self.rules.teams, self.states
        tables, is_over = np.arange(len(states)), states["is_over"] == 1
        team, is_unfinished = tables % teams, is_over & (states["winner"] == NONE)
        if self.schedule.is_matches:
            results = np.where(is_unfinished, self.schedule.even, states["winner"] == team)
        else:
            results = margins(states["result"][:, :teams])[tables, team]
        means = np.where(is_over, results, np.nan).reshape(-1, teams).mean(axis=1).tolist()
        main = len(means) - self.batch.asides
        counted = np.flatnonzero(is_over[: main * teams])
        bots = self.seating[counted]
        opponents = bots.min(axis=1, keepdims=True) + bots.max(axis=1, keepdims=True) - bots
        counts = np.zeros((len(self.bots), len(self.bots), self.counts.shape[-1]), np.int64)
        np.add.at(counts, (bots, opponents), self.counts[counted])
        return Tally(
            results=means[:main],
            asides=means[main:],
            unfinished=int(is_unfinished[counted].sum()) if self.schedule.is_matches else 0,
            counts=counts,
            timings=self.timings,
            failures=self.failures,
            records=list(map(self._record, tables[is_over])) if self.contest.keeps_records else [],
        )

    def _record(self, table: int) -> str:
        game = Game(
            self.rules,
            seed=self.seeds[table],
            scores=self.schedule.scores_of(self.numbers[table]),
            max_hands=self.schedule.max_hands,
        )
        for action in self.logs[table, : self.ledgers["moves"][table]].tolist():
            game.play(action)
        names = [self.contest.entrants[index].name for index in self.seating[table]]
        return json.dumps(json.loads(game.to_json()) | {"bots": names})
