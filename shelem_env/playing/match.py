"""A match as people follow it: move by move, with a pause at the end of each hand."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from ..engine.drivers import tables
from ..engine.rules.state import Records
from ..errors import IllegalActionError
from ..game import Game, view_at
from ..rules import Rules, rule_set
from ..view import View

Outcome = Literal["thrown_in", "made", "failed", "sweep", "won", "kot"]


@dataclass(frozen=True)
class Result:
    """One line of the score sheet."""

    outcome: Outcome
    winner: int | None  # a team; in Shelem, the defenders when the bid failed
    hakem: int | None
    bid: int | None
    trump: str | None
    tricks: tuple[int, ...]
    points: list[int] | None  # in Shelem, the burial included
    scores: list[int]
    totals: list[int]


@dataclass(frozen=True)
class Moment:
    """The whole table at one time. It holds every card, so show a seat only its `view`."""

    rules: Rules
    states: Records
    hand: int  # counted from 0
    moves: int  # in the match so far

    def view(self, seat: int) -> View:
        return view_at(self.rules, self.states, 0, seat)


def _result(end: Moment) -> Result:
    view, teams = end.view(0), end.rules.teams
    scores = end.states["result"][0, :teams].tolist()
    outcome: Outcome
    winner, points = None, None
    if view.hakem is None:
        outcome = "thrown_in"
    elif end.rules.game == "hokm":
        winner = scores.index(max(scores))
        outcome = "kot" if view.tricks[winner] == sum(view.tricks) else "won"
    else:
        team = view.hakem % teams
        points = list(view.points or ())
        points[team] = int(rule_set(end.rules)["top_bid"][0]) - points[1 - team]
        outcome = "failed" if scores[team] < 0 else "made" if view.tricks[1 - team] else "sweep"
        winner = 1 - team if outcome == "failed" else team
    totals = end.states["totals"][0, :teams].tolist()
    return Result(
        outcome, winner, view.hakem, view.bid, view.trump, view.tricks, points, scores, totals
    )


class Match:
    """A `Game` that also keeps each hand's last position, which `Game` deals over at once."""

    def __init__(self, game: Game) -> None:
        self.game, self.rules = game.restarted(), game.rules
        self.moves = 0
        self.results: list[Result] = []
        self._ends: list[Moment] = []
        for hand in game.hand_actions:
            for action in hand:
                self.play(action)

    def now(self) -> Moment:
        hand = len(self.game.hand_actions) - 1
        return Moment(self.rules, self.game.states.copy(), hand, self.moves)

    def check(self, actions: Sequence[int]) -> None:
        """Refuse anything but one legal move, or several cards of one seat's burial."""
        trial = copy.copy(self.game)
        for action in actions:
            if len(actions) > 1 and (trial.phase != "bury" or trial.turn != self.game.turn):
                raise IllegalActionError("that is more cards or calls than this turn takes.")
            trial.play(action)

    def play(self, action: int) -> list[Moment]:
        """Make a move. Gives the position after it and, if it ended a hand, the next deal."""
        before = self.now()
        self.game.play(action)
        self.moves += 1
        if self.game.hands_done == len(self.results):
            return [self.now()]
        tables.try_play(before.states, 0, action)
        end = Moment(self.rules, before.states, before.hand, self.moves)
        self._ends.append(end)
        self.results.append(_result(end))
        return [end] if self.game.is_over else [end, self.now()]

    def replay(self, hand: int) -> Iterator[Moment]:
        """A finished hand, from the deal to its last card."""
        end, actions = self._ends[hand], self.game.hand_actions[hand]
        states, first = end.states.copy(), end.moves - len(actions)
        states["totals"] = states["public"]["scores"]
        tables.redeal_at(states, 0)
        yield Moment(self.rules, states.copy(), hand, first)
        for moves, action in enumerate(actions, first + 1):
            tables.try_play(states, 0, action)
            yield Moment(self.rules, states.copy(), hand, moves)
