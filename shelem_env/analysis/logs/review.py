"""Replaying one piece of a log, and holding its moves against a bot's."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ...bots import Bot
from ...bots.model import variant_name
from ...engine.heuristic.blunders import BLUNDERS, find_blunders
from ...engine.rules.constants import BURY, MAX_BURIED, PHASE_NAMES
from ...engine.rules.state import Flags, Integers, Records
from ...engine.search.playouts import group_of_each
from ...game import Game
from ...rules import Rules
from ...view import View, known_by
from .findings import Departure, Findings
from .levels import regrets
from .reading import Piece
from .results import Player, outcome_of
from .seating import Seating, name_key, seating_in

MAX_WAITING = 4096
"""Moves that wait to be judged together."""


@dataclass
class _Moves:
    """Those of whole hands under the same rules, in order."""

    views: list[View] = field(default_factory=list)
    played: list[int] = field(default_factory=list)
    movers: list[Player] = field(default_factory=list)


def _agreement(known: Records, groups: Integers, played: Integers, advised: Integers) -> Flags:
    """Whether each advised move amounts to the one played, or to a card that was buried later."""
    rows = np.arange(len(known))
    agrees: Flags = groups[rows, advised] == groups[rows, played]
    burier = np.where(known["public"]["phase"] == BURY, known["private"]["seat"], -1)
    for row in np.flatnonzero(burier >= 0).tolist():
        soon = slice(row, row + MAX_BURIED)
        buried = played[soon][burier[soon] == burier[row]]
        agrees[row] = groups[row, advised[row]] in groups[row, buried]
    return agrees


class Review:
    def __init__(self, bot: Bot, sample_size: int, rng: np.random.Generator) -> None:
        self.found = Findings(sample_size)
        self._bot, self._rng = bot, rng
        self._waiting: defaultdict[Rules, _Moves] = defaultdict(_Moves)

    def add_match(self, game: Game, seating: Seating) -> None:
        """A hand that was left unfinished is not counted."""
        found, rules, scores = self.found, game.rules, game.hand_scores
        is_known, decisions, seated = self._knows(rules), enumerate(game.decisions()), []
        found.totals.update(records=1, hands=len(scores), unjudged=len(scores) * (not is_known))
        for hand, (actions, score) in enumerate(zip(game._hand_actions, scores, strict=False)):
            made = [
                (view, action, seating.mover(view.seat, hand, number))
                for number, (view, action) in islice(decisions, len(actions))
            ]
            names = seating.holders(hand, [(view.seat, name) for view, _, name in made])
            seated.append(players := [self._player(rules, name) for name in names])
            moves = self._waiting[rules]
            for view, action, name in made:
                if name == names[view.seat]:
                    moves.views.append(view)
                    moves.movers.append(players[view.seat])
                    moves.played.append(action)
            for player in players:
                found.sums[player].update({"hands": 1, "judged hands": int(is_known)})
            if (hakem := view.hakem) is not None:
                is_made = int(score[hakem % rules.teams] > 0)
                found.sums[players[hakem]].update(contracts=1, made=is_made, bids=view.bid or 0)
            if len(moves.played) >= MAX_WAITING:
                self.judge()
        if seated:
            found.outcomes.append(outcome_of(game, seated))

    def _player(self, rules: Rules, name: str) -> Player:
        self.found.spellings.setdefault(key := name_key(name), name)
        return Player(variant_name(rules), key)

    def judge(self) -> None:
        """Count the blunders and the agreement of the moves that wait."""
        for rules, moves in self._waiting.items():
            known, played = known_by(moves.views), np.array(moves.played, np.int64)
            blunders = np.zeros((len(known), len(BLUNDERS)), np.int64)
            find_blunders(known, played, blunders)
            for move, kind in np.argwhere(blunders).tolist():
                self.found.sums[moves.movers[move]][BLUNDERS[kind]] += 1
            if self._knows(rules):
                self._compare(rules, moves, known, played)
        self._waiting.clear()

    def _compare(self, rules: Rules, moves: _Moves, known: Records, played: Integers) -> None:
        groups = np.empty((len(known), rules.num_actions), np.int64)
        group_of_each(known, groups)
        is_choice = (groups == np.arange(rules.num_actions)).sum(axis=1) > 1
        choices, advised = np.flatnonzero(is_choice), played.copy()
        advised[choices] = self._bot.choose(rules, known.take(choices))
        agrees = _agreement(known, groups, played, advised)
        phases = known["public"]["phase"][choices].tolist()
        for move, phase in zip(choices.tolist(), phases, strict=True):
            sums = self.found.sums[moves.movers[move]]
            sums[f"{PHASE_NAMES[phase]} decisions"] += 1
            sums[f"{PHASE_NAMES[phase]} agreed"] += int(agrees[move])
        if len(choices):
            found = regrets(rules, known.take(choices), groups[choices], played[choices])
            for move, row in zip(choices.tolist(), found, strict=True):
                self.found.regrets[moves.movers[move]] += row
        if self.found.sample_size:
            self._sample(rules, moves, advised, ~agrees)

    def _sample(self, rules: Rules, moves: _Moves, advised: Integers, departs: Flags) -> None:
        departures = defaultdict(list)
        for i in np.flatnonzero(departs).tolist():
            move = moves.views[i]._packed, moves.played[i], int(advised[i])
            departures[moves.movers[i]].append(Departure(self._rng.random(), rules, *move))
        for player, own in departures.items():
            self.found.keep(player, own)

    def _knows(self, rules: Rules) -> bool:
        try:
            self._bot.check(rules)
        except ValueError as error:
            self.found.unknown_rules = self.found.unknown_rules or str(error)
            return False
        return True


def review_piece(bot: Bot, sample_size: int, seed: int, piece: Piece) -> tuple[Findings, int]:
    """Also gives how far the log is read. Seeds go by piece, so that workers change nothing."""
    rng = np.random.default_rng([seed, piece.number])
    bot.reseed(int(rng.integers(2**53)))
    review = Review(bot, sample_size, rng)
    for number, line in piece.lines:
        try:
            game = Game.from_json(line)
            seating = seating_in(line, game.rules.players)
        except (TypeError, ValueError) as error:
            review.found.bad_lines.append((number, str(error)))
        else:
            review.add_match(game, seating)
    review.judge()
    return review.found, piece.bytes_read
