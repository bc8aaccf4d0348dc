"""A match, its record, and the views of it."""

import json
import secrets
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from importlib import import_module
from operator import index
from threading import RLock
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from .engine.drivers import tables
from .engine.drivers.tables import HAND_ENDED, REFUSED
from .engine.jit import Direct
from .engine.rules.constants import NONE, PHASE_NAMES
from .engine.rules.state import KNOWLEDGE, STATE, Records
from .engine.search.worlds import Sampler, draw_seed
from .errors import IllegalActionError, quote, whole_number
from .facts import Facts, optional
from .formats.deals import deal_text, parse_deal
from .formats.documents import MAX_RECORD_BYTES, as_list, parse_document
from .formats.fields import read_rules
from .formats.notation import ACTION_TEXTS, CARD_ACTIONS, as_action
from .formats.refusals import action_list, refusal
from .rules import Rules, check_scores, make_rules, rule_set

RECORD_FORMAT = 1
MAX_INT, MAX_SAMPLES = 2**63 - 1, 100_000
_ACTION_COUNT = len(ACTION_TEXTS)
_TRY_PLAY, _REVEAL = Direct(tables.try_play), Direct(tables.reveal_at)
_START = Direct(tables.start_match_at)
_PLAIN_IDS = frozenset({int, np.int64, np.int32})
_FIELDS = ("format", "game", "rules", "seed", "max_hands", "dealer", "scores", "hands", "deals")
parse_record = partial(
    parse_document, kind="the record", limit=MAX_RECORD_BYTES, latest=RECORD_FORMAT, fields=_FIELDS
)


def check_seed(seed: object) -> int:
    """The given seed, or for None a new one that JSON readers can hold exactly."""
    return secrets.randbits(53) if seed is None else whole_number("seed", seed, 0, MAX_INT)


def any_seed(seed: Any) -> int:
    """As `check_seed`, but a larger one, which NumPy and Gymnasium allow, is hashed into range."""
    if isinstance(seed, int | np.integer) and seed > MAX_INT:
        return draw_seed(np.random.default_rng(seed))
    return check_seed(seed)


def new_tables(rules: Rules, count: int, max_hands: int | None = None) -> Records:
    """Engine tables that are ready for `start_match`."""
    states = np.zeros(count, STATE)
    states["public"]["rules"] = rule_set(rules)
    states["max_hands"] = max_hands or 0
    return states


@lru_cache(maxsize=256)
def _blank_table(rules: Rules, max_hands: int | None, scores: tuple[int, ...]) -> bytes:
    """Filling in a record field by field would take longer than all the rest of a reset."""
    states = new_tables(rules, 1, max_hands)
    states["totals"][0, : rules.teams] = scores
    return states.tobytes()


class View(Facts):
    """One seat's knowledge of a hand. Immutable; get one from `Game.view` or `View.from_json`.

    Cards are given as action ids, which `action_text` turns into text.
    """

    __slots__ = ()

    def sample_games(
        self, n: int, seed: int | None = None, *, holders: ArrayLike | None = None
    ) -> list["Game"]:
        """`n` whole games in which this seat has this view, drawn from the view alone.

        All deals that fit are equally likely, unless `holders`, a model's output for this view,
        weights them. Each game starts with this hand; if that is over, so is the game.
        """
        rng, sampler = np.random.default_rng(any_seed(seed)), Sampler(self.known, holders)
        placings, _ = sampler.placings(whole_number("n", n, 0, MAX_SAMPLES), rng)
        states, games = sampler.tables(placings, rng), []
        history = self.history
        for deck, burials in zip(states["deck"], states["seats"]["burial"], strict=True):
            game = Game(
                self._rules,
                seed=draw_seed(rng),
                dealer=self.dealer,
                deals=[deal_text(self._rules, deck.tobytes())],
                scores=self.scores,
                max_hands=1 if self.turn is None else None,
            )
            buried = [iter(cards) for cards in burials.tolist()]
            for seat, action in history:
                game.play(CARD_ACTIONS[next(buried[seat])] if action is None else action)
            games.append(game)
        return games


def view_at(rules: Rules, states: Records, index: int, seat: int) -> View:
    """A seat's view of one of the engine's tables."""
    known = np.zeros(1, KNOWLEDGE)
    tables.reveal_at(states, index, seat, known)
    return View(rules, known)


class Game:
    """A match of Shelem or Hokm.

    `deals` fixes the first hands, and later ones are shuffled from `seed`. `dealer` is the first
    hand's, `scores` are the totals before it, and `max_hands` cuts the match short. Other
    keywords are rule options.

    `states`, `hand_actions`, `hands_done`, `lock`, `has_deals_ahead` and `restarted` are for this
    package. The first is the engine's table, and the second has each hand's actions. Only `play`
    may change them, and it holds `lock` while it does.
    """

    def __init__(
        self,
        rules: Rules | str,
        *,
        seed: int | None = None,
        dealer: int | None = None,
        deals: Iterable[Sequence[Any]] = (),
        scores: Sequence[int] | None = None,
        max_hands: int | None = None,
        **options: Any,
    ) -> None:
        self._rules = rules = make_rules(rules, options)
        self._seed = check_seed(seed)
        self._first_scores = check_scores(rules, scores)
        if max_hands is not None:
            max_hands = whole_number("max_hands", max_hands, 1, MAX_INT)
        self._max_hands = max_hands
        first = NONE if dealer is None else whole_number("dealer", dealer, 0, rules.players - 1)
        self._decks: list[bytes] = []  # of the hands dealt so far, then of those fixed ahead
        if isinstance(deals, str | bytes) or not np.iterable(deals):
            raise ValueError(f"deals must be a list of deals, not {quote(deals)}.")
        for number, deal in enumerate(deals, 1):
            try:
                self._decks.append(parse_deal(rules, deal))
            except ValueError as error:
                raise ValueError(f"the deal of hand {number}: {error}") from None
        self.hand_actions: list[list[int]] = []
        self._hand_scores: list[tuple[int, ...]] = []
        self.hands_done, self.lock = 0, RLock()
        blank = bytearray(_blank_table(rules, max_hands, self._first_scores))
        self.states: Records = np.frombuffer(blank, STATE)
        self._first_dealer = _START.call(self.states, 0, self._seed, first)
        self._turn: int | None = None
        self._open_hand()

    def _open_hand(self) -> None:
        """Note the deck just shuffled, or deal a fixed one in its place."""
        number = len(self.hand_actions)
        if number < len(self._decks):
            self.states["deck"][0, : len(self._decks[number])] = list(self._decks[number])
            tables.redeal_at(self.states, 0)
        else:
            self._decks.append(self.states["deck"].tobytes())
        self.hand_actions.append([])
        self._turn = self.states["public"]["turn"].item()

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seed(self) -> int:
        """What the shuffles come from. It gives away every card, so keep it from players."""
        return self._seed

    @property
    def turn(self) -> int | None:
        """The seat to move, or None when the match is over."""
        return self._turn

    @property
    def dealer(self) -> int:
        return int(self.states["public"]["dealer"][0])

    @property
    def hakem(self) -> int | None:
        """None until the auction ends."""
        return optional(self.states["public"]["hakem"][0])

    @property
    def phase(self) -> str:
        return PHASE_NAMES[int(self.states["public"]["phase"][0])]

    @property
    def scores(self) -> tuple[int, ...]:
        """Totals by team."""
        return tuple(self.states["totals"][0, : self._rules.teams].tolist())

    @property
    def hand_scores(self) -> list[tuple[int, ...]]:
        """Each finished hand's scores by team, thrown-in hands included."""
        return list(self._hand_scores)

    @property
    def is_over(self) -> bool:
        return self._turn is None

    @property
    def winner(self) -> int | None:
        """A team; None while playing, or when `max_hands` cut the match short."""
        return optional(self.states["winner"][0])

    @property
    def has_deals_ahead(self) -> bool:
        return len(self._decks) > len(self.hand_actions)

    def legal_actions(self) -> list[int]:
        """Ascending ids."""
        with self.lock:
            return action_list(*tables.legal_at(self.states, 0, self._turn or 0))

    def play(self, action: SupportsIndex | str) -> None:
        """Make the move of the seat on turn. After a hand's last action the next is dealt."""
        move = index(action) if type(action) in _PLAIN_IDS else as_action(action)  # type: ignore[arg-type]
        try_play = _TRY_PLAY.call
        with self.lock:
            turn = try_play(self.states, 0, move) if 0 <= move < _ACTION_COUNT else REFUSED
            if turn == REFUSED:
                raise self._refusal(move)
            self.hand_actions[-1].append(move)
            if turn == HAND_ENDED:
                self._close_hand()
            else:
                self._turn = turn

    def _refusal(self, action: int) -> IllegalActionError:
        if self._turn is None:
            return IllegalActionError("the match is over, so no action is legal.")
        state = self.states[0]
        return IllegalActionError(
            refusal(state.public, state.seats[self._turn], action, self.legal_actions())
        )

    def _close_hand(self) -> None:
        self.hands_done += 1
        self._hand_scores.append(tuple(self.states["result"].tolist()[0][: self._rules.teams]))
        if self.states["is_over"].item():
            self._turn = None
        else:
            tables.next_hand_at(self.states, 0)
            self._open_hand()

    def view(self, seat: int | None) -> View:
        """What a seat knows of this hand; after the match, of its last hand."""
        seat = whole_number("seat", seat, 0, self._rules.players - 1)
        return View(self._rules, self.known(seat))

    def known(self, seat: int) -> Records:
        """For this package: a seat's `Knowledge`, as `Bot.choose` takes it."""
        known = np.empty(1, KNOWLEDGE)
        with self.lock:
            _REVEAL.call(self.states, 0, range(self._rules.players)[seat], known)
        return known

    def restarted(self) -> "Game":
        """This match before its first action."""
        game = Game(
            self._rules,
            seed=self._seed,
            dealer=self._first_dealer,
            scores=self._first_scores,
            max_hands=self._max_hands,
        )
        game._decks, game.hand_actions = list(self._decks), []
        game._open_hand()
        return game

    def decisions(self) -> Iterator[tuple[View, int]]:
        """Every past action, with the view of the seat that made it."""
        game = self.restarted()
        for action in [action for hand in self.hand_actions for action in hand]:
            yield game.view(game.turn), action
            game.play(action)

    def to_json(self) -> str:
        """The record. It shows every card and the seed, so send players views instead."""
        with self.lock:
            return json.dumps(self._record())

    def _record(self) -> dict[str, Any]:
        deals = [deal_text(self._rules, deck) for deck in self._decks]
        record = {
            "format": RECORD_FORMAT,
            "game": self._rules.game,
            "rules": self._rules.options(),
            "seed": self._seed,
            "max_hands": self._max_hands,
            "dealer": self._first_dealer,
            "scores": self._first_scores,
            "hands": [
                {"deal": deal, "actions": [ACTION_TEXTS[action] for action in actions]}
                for deal, actions in zip(deals, self.hand_actions, strict=False)
            ],
        }
        if ahead := deals[len(self.hand_actions) :]:
            record["deals"] = ahead
        return record

    @classmethod
    def from_json(cls, text: str | bytes) -> "Game":
        """Restore a match from its record, checking every action."""
        return cls._from_record(parse_record(text, required=("game", "dealer", "hands")))

    @classmethod
    def _from_record(cls, record: dict[str, Any]) -> "Game":
        hands = as_list(record["hands"], "hands")
        for number, hand in enumerate(hands, 1):
            if not isinstance(hand, dict) or not {"deal", "actions"} <= hand.keys():
                raise ValueError(f'hand {number} needs "deal" and "actions", not {quote(hand)}.')
        game = cls(
            read_rules(record, "the record", _FIELDS),
            seed=record.get("seed"),
            dealer=record["dealer"],
            deals=[hand["deal"] for hand in hands] + as_list(record.get("deals", []), "deals"),
            scores=record.get("scores"),
            max_hands=record.get("max_hands"),
        )
        for number, hand in enumerate(hands, 1):
            game._replay_hand(number, as_list(hand["actions"], f"the actions of hand {number}"))
        return game

    def _replay_hand(self, number: int, actions: list[Any]) -> None:
        for place, action in enumerate(actions, 1):
            try:
                if self.hands_done >= number:
                    raise ValueError("the hand was already over.")
                if len(self.hand_actions) < number and not self.is_over:
                    raise ValueError(f"hand {len(self.hand_actions)} is not finished.")
                self.play(action)
            except (TypeError, ValueError) as error:
                kind = IllegalActionError if isinstance(error, IllegalActionError) else ValueError
                raise kind(f"hand {number}, action {place}: {error}") from None

    def __copy__(self) -> "Game":
        return self.__deepcopy__({})

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        game = object.__new__(type(self))
        with self.lock:
            game.__dict__.update(self.__dict__, lock=RLock())
            game.states = np.frombuffer(bytearray(self.states.tobytes()), STATE)
            game._decks, game._hand_scores = list(self._decks), list(self._hand_scores)
            game.hand_actions = [*self.hand_actions[:-1], list(self.hand_actions[-1])]
        return game

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the record, whose format outlives the engine's, but of any size."""
        with self.lock:
            return self._from_record, (self._record(),)

    def _repr_png_(self) -> bytes:
        """The table with every card face up, for a notebook. Drawing lies above this module."""
        picture = import_module(".envs.render.picture", __package__)
        return bytes(picture.table_png(self))

    def __repr__(self) -> str:
        hand = len(self.hand_actions)
        return f"<Game {self._rules.game}, hand {hand}, {self.phase}, scores {self.scores}>"
