"""Playing a batch of duplicate games side by side, and telling what came of it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..bots import BotError
from ..engine.rules.constants import NONE
from ..engine.rules.match import margins
from ..engine.rules.state import Doubles, Integers
from ..game import Game
from .bot_tables import BotTables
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


class Arena(BotTables):
    """One batch's tables. A duplicate's are neighbours, in order of the first side's team."""

    def __init__(self, contest: Contest, batch: Round) -> None:
        self.contest, self.batch = contest, batch
        self.schedule = schedule = contest.schedule
        rules, self.numbers = schedule.rules, np.repeat(batch.numbers, schedule.rules.teams)
        self.seeds = schedule.game_seeds(self.numbers)
        seatings = {pairing: pairing.seatings(rules) for pairing in set(batch.pairings)}
        super().__init__(
            rules,
            contest.entrants,
            [
                entrant.seeded(schedule.bot_seed(batch.numbers[0], index))
                for index, entrant in enumerate(contest.entrants)
            ],
            np.array([seatings[each] for each in batch.pairings]).reshape(len(self.numbers), -1),
            max_hands=schedule.max_hands,
            keeps_moves=contest.keeps_records,
            counts_blunders=contest.counts_blunders,
            outlives_failures=contest.outlives_failures,
        )
        self.states["totals"][:, : rules.teams] = list(map(schedule.scores_of, self.numbers))

    def outcome(self) -> Tally:
        self.play(self.seeds)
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
        kept = tables[is_over & self.contest.keeps_records]
        return Tally(
            results=means[:main],
            asides=means[main:],
            unfinished=int(is_unfinished[counted].sum()) if self.schedule.is_matches else 0,
            counts=counts,
            timings=self.timings,
            failures=self.failures,
            records=list(dict.fromkeys(map(self._record, kept))),  # a bot's mirror games are one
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
