"""A match and the views of it. Each makes the other, so apart they would import in a circle."""

import json
import math
import re
import secrets
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import index
from threading import RLock
from typing import Any, Self, SupportsIndex, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .engine.drivers import tables
from .engine.drivers.tables import HAND_ENDED, REFUSED
from .engine.encoding import row
from .engine.jit import Direct
from .engine.rules.constants import HIDDEN, NONE, PHASE_NAMES
from .engine.rules.state import INFO_STATE, STATE, Records
from .engine.search.worlds import Sampler, draw_seed
from .errors import IllegalActionError, quote, whole_number
from .formats import notation
from .formats.arrays import masks_of, observations_of, rows_of
from .formats.deals import deal_text, parse_deal
from .formats.documents import MAX_RECORD_BYTES, as_list, parse_document
from .formats.fields import read_rules
from .formats.notation import ACTION_TEXTS, CARD_ACTIONS, CARD_NUMBERS, as_action
from .formats.refusals import action_list, hand_was_over, other_dealer, refusal
from .formats.views import read_view, write_view
from .render.scene import Tableau, game_scene, view_scene
from .rules import Rules, check_scores, make_rules, new_table, rule_set

RECORD_FORMAT = 1
MAX_INT, MAX_SAMPLES = 2**63 - 1, 100_000
_ACTION_COUNT = len(ACTION_TEXTS)
_TRY_PLAY, _REVEAL = Direct(tables.try_play), Direct(tables.reveal_at)
_START, _RESULT = Direct(tables.start_match_at), Direct(tables.result_at)
_PLAIN_IDS = frozenset({int, np.int64, np.int32})
_FIELDS = (
    *("format", "game", "rules", "seed", "max_hands", "dealer", "scores"),
    *("hands", "deals", "hand_scores"),
)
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


def _readers(part: str) -> dict[str, Callable[[bytes], tuple[int, ...]]]:
    """By field of a part of `InfoState`: what reads it from bytes, ten times as fast as NumPy."""
    fields, start = cast(Any, INFO_STATE).fields[part]
    return {
        name: struct.Struct(f"{start + at}x{math.prod(kind.shape)}{kind.base.char}").unpack_from
        for name, (kind, at) in fields.fields.items()
        if kind.names is None
    }


_READ = _readers("public") | _readers("private")


def _optional(value: int) -> int | None:
    return None if value == NONE else int(value)


def _card_actions(cards: int) -> tuple[int, ...]:
    return tuple(notation.CARD_ACTIONS[card] for card in notation.members(cards))


class View:
    """What one seat knows of a hand: its information state.

    A view is an immutable snapshot, and is all that a bot is given. Get one from `Game.view` or
    `View.from_json`. Cards in it are action ids, which `action_text` turns into text.
    """

    __slots__ = ("_packed", "_rules")
    _packed: bytes
    _rules: Rules

    def __init__(self, rules: Rules, known: Records) -> None:
        object.__setattr__(self, "_rules", rules)
        object.__setattr__(self, "_packed", known.tobytes())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a view, replaying its actions against the rules.

        Args:
            text: A view's JSON, of at most 64 KB.

        Returns:
            The view.

        Raises:
            ValueError: The text is malformed, or no seat could have seen what it says.
        """
        return cls(*read_view(text))

    @property
    def _known(self) -> Records:
        return np.ndarray(1, INFO_STATE, bytearray(self._packed))

    def _number(self, field: str) -> int:
        return _READ[field](self._packed)[0]

    def _by_team(self, field: str) -> tuple[int, ...]:
        return _READ[field](self._packed)[: self._rules.teams]

    @property
    def rules(self) -> Rules:
        """The game and its house rules."""
        return self._rules

    @property
    def seat(self) -> int:
        """The seat whose view this is, counted from 0 in the order of play."""
        return self._number("seat")

    @property
    def turn(self) -> int | None:
        """The seat to move, or None when the hand is over."""
        return _optional(self._number("turn"))

    @property
    def _is_on_turn(self) -> bool:
        return _READ["turn"](self._packed) == _READ["seat"](self._packed)

    @property
    def phase(self) -> str:
        """ "bid", "bury", "trump", "draw", "play" or "over"."""
        return PHASE_NAMES[self._number("phase")]

    @property
    def dealer(self) -> int:
        """The seat that dealt this hand."""
        return self._number("dealer")

    @property
    def hakem(self) -> int | None:
        """The seat that names trump, or None until the auction ends."""
        return _optional(self._number("hakem"))

    @property
    def bid(self) -> int | None:
        """The standing bid, or None if there is none."""
        return self._number("bid") or None

    @property
    def trump(self) -> str | None:
        """A suit's letter or a no-trump call such as "saras"; None until it is named."""
        trump = self._number("trump")
        return None if trump == NONE else notation.TRUMP_NAMES[trump]

    @property
    def hand(self) -> tuple[int, ...]:
        """The cards that the seat holds now, ascending."""
        return _card_actions(self._number("hand"))

    @property
    def widow(self) -> tuple[int, ...]:
        """The widow, ascending, if this seat took it."""
        return _card_actions(self._number("widow"))

    @property
    def buried(self) -> tuple[int, ...]:
        """The cards that this seat laid face down, ascending."""
        return _card_actions(self._number("buried"))

    @property
    def history(self) -> tuple[tuple[int, int | None], ...]:
        """This hand's (seat, action) pairs. None is a card that another seat laid face down."""
        facts = self.to_array().tolist()
        moves = zip(facts[row.BY :], facts[row.ACTIONS : row.BY], strict=True)
        return tuple((by, None if move == HIDDEN else move) for by, move in moves if by != NONE)

    def _plays(self) -> list[tuple[int, int]]:
        moves = zip(_READ["by"](self._packed), _READ["actions"](self._packed), strict=True)
        return [(seat, action) for seat, action in moves if action in CARD_NUMBERS]

    @property
    def played(self) -> tuple[tuple[int, ...], ...]:
        """By seat: the cards played to tricks, in order, the trick in progress included."""
        plays, seats = self._plays(), range(self._rules.players)
        return tuple(tuple(card for by, card in plays if by == seat) for seat in seats)

    @property
    def trick(self) -> tuple[tuple[int, int], ...]:
        """The trick in progress, as (seat, card) in the order played."""
        return tuple(self._plays()[self._rules.players * self._number("tricks_done") :])

    @property
    def points(self) -> tuple[int, ...] | None:
        """Shelem: the points won in finished tricks, by team, without the burial."""
        is_shelem = self._rules.game == "shelem"
        return self._by_team("points") if is_shelem else None

    @property
    def tricks(self) -> tuple[int, ...]:
        """Tricks taken in this hand, by team."""
        return self._by_team("tricks")

    @property
    def scores(self) -> tuple[int, ...]:
        """The totals before this hand, by team."""
        return self._by_team("scores")

    def legal_actions(self) -> list[int]:
        """The moves that this seat may make.

        Returns:
            Action ids, ascending. The list is empty when the seat is not on turn.
        """
        return action_list(*tables.known_legal(self._known, 0))

    def to_array(self) -> NDArray[np.int32]:
        """The view as the input of an exported model.

        Returns:
            ``int32[232]``, which the model format calls a row.
        """
        return rows_of(self._known)[0]  # type: ignore[no-any-return]

    def observation(self) -> dict[str, NDArray[Any]]:
        """What the PettingZoo environment gives this seat in this position.

        Returns:
            A dict of ``observation``, ``float32[n]``, whose blocks `observation_layout` names,
            and ``action_mask``, ``int8[rules.num_actions]``.
        """
        rules, known = self._rules, self._known
        return {
            "observation": observations_of(rules, known)[0],
            "action_mask": masks_of(rules, known)[0],
        }

    def sample_games(
        self, n: int, seed: int | None = None, *, holders: ArrayLike | None = None
    ) -> list["Game"]:
        """Draw whole games in which this seat has this view, as determinizations for a search.

        Args:
            n: How many, up to 100,000.
            seed: Fixes the draws.
            holders: A belief, ``float[cards, 4]``, as `Bot.holders` gives it for this view. Without
                it, all deals that fit the view are equally likely.

        Returns:
            Games that start with this hand and have replayed its history. If the hand is over, so
            is each game.

        Raises:
            ValueError: An argument is out of range, or `holders` has the wrong shape.
        """
        rng, sampler = np.random.default_rng(any_seed(seed)), Sampler(self._known, holders)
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

    def to_json(self) -> str:
        """Write the view, for `View.from_json`, the bot service or the JavaScript package.

        Returns:
            One line of JSON, which shows only what this seat knows.
        """
        return write_view(self._rules, self._known)

    def _scene(self) -> Tableau:
        return view_scene(self._rules, self._known)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a View is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a View is immutable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and np.array_equal(self.to_array(), other.to_array())

    def __hash__(self) -> int:
        return hash(self.to_array().tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"View.from_json({self.to_json()!r})"


class Game:
    """A match of Shelem or Hokm, with every card in it.

    A game can be copied or pickled in mid-hand, and several threads may share one.

    Args:
        rules: "shelem", "hokm", a `ShelemRules` or a `HokmRules`.
        seed: From 0 to ``2**63 - 1``. The cards of each hand depend only on the seed, the hand's
            number and the deck, on every platform and in every release. By default one is drawn.
        dealer: The first hand's dealer. By default it is drawn from the seed.
        deals: The cards of the first hands. Each deal lists every seat's cards, and then the widow
            or the stock. Later hands are shuffled.
        scores: The totals to start from, by team.
        max_hands: Stop after this many hands, with or without a winner.
        **options: House rules, as `ShelemRules` and `HokmRules` take them.

    Raises:
        ValueError: An argument is malformed, or the match would be over at `scores`.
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
        self._begin(new_table(rules, self._first_scores, max_hands), first)

    def _begin(self, states: Records, dealer: int) -> None:
        self._hand_actions: list[list[int]] = []
        self._hand_scores: list[tuple[int, ...]] = []
        self._hands_done, self._lock, self._states = 0, RLock(), states
        self._first_dealer = _START.call(states, 0, self._seed, dealer)
        self._turn: int | None = None
        self._open_hand()

    def _rematch(self, seed: int) -> "Game":
        """A new match with these rules and `max_hands`, which need no checking again."""
        game = object.__new__(type(self))
        game._rules, game._seed = self._rules, seed
        game._first_scores = (0,) * len(self._first_scores)
        game._max_hands, game._decks = self._max_hands, []
        game._begin(new_table(game._rules, game._first_scores, game._max_hands), NONE)
        return game

    def _open_hand(self) -> None:
        """Note the deck just shuffled, or deal a fixed one in its place."""
        number = len(self._hand_actions)
        if number < len(self._decks):
            self._states["deck"][0, : len(self._decks[number])] = list(self._decks[number])
            tables.redeal_at(self._states, 0)
        else:
            self._decks.append(self._states["deck"].tobytes())
        self._hand_actions.append([])
        self._turn = self._states["public"]["turn"].item()

    @property
    def rules(self) -> Rules:
        """The game and its house rules."""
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
        """The seat that dealt this hand."""
        return int(self._states["public"]["dealer"][0])

    @property
    def hakem(self) -> int | None:
        """The seat that names trump, or None until the auction ends."""
        return _optional(self._states["public"]["hakem"][0])

    @property
    def phase(self) -> str:
        """ "bid", "bury", "trump", "draw", "play" or "over"."""
        return PHASE_NAMES[int(self._states["public"]["phase"][0])]

    @property
    def scores(self) -> tuple[int, ...]:
        """Totals by team."""
        return tuple(self._states["totals"][0, : self._rules.teams].tolist())

    @property
    def hand_scores(self) -> list[tuple[int, ...]]:
        """Each finished hand's scores by team, thrown-in hands included."""
        return list(self._hand_scores)

    @property
    def is_over(self) -> bool:
        """Whether the match has been won, or has reached `max_hands`."""
        return self._turn is None

    @property
    def winner(self) -> int | None:
        """A team; None while playing, or when `max_hands` cut the match short."""
        return _optional(self._states["winner"][0])

    @property
    def _has_deals_ahead(self) -> bool:
        return len(self._decks) > len(self._hand_actions)

    def legal_actions(self) -> list[int]:
        """The moves that the seat on turn may make.

        Returns:
            Action ids, ascending. The list is empty once the match is over.
        """
        with self._lock:
            return action_list(*tables.legal_at(self._states, 0, self._turn or 0))

    def play(self, action: SupportsIndex | str) -> None:
        """Make the move of the seat on turn. A hand's last action also deals the next hand.

        Args:
            action: An id of any integer type, or text such as "AS", "pass" or "bid:120".

        Raises:
            IllegalActionError: The rules forbid the move. The game is unchanged.
            ValueError: The text names no action.
            TypeError: The action is neither an integer nor text.
        """
        move = index(action) if type(action) in _PLAIN_IDS else as_action(action)  # type: ignore[arg-type]
        try_play, lock = _TRY_PLAY.call, self._lock
        lock.acquire()  # `with` would add a sixth to a move's time
        try:
            turn = try_play(self._states, 0, move) if 0 <= move < _ACTION_COUNT else REFUSED
            if turn >= 0:
                self._turn = turn
                self._hand_actions[self._hands_done].append(move)
            elif turn == HAND_ENDED:
                self._hand_actions[self._hands_done].append(move)
                self._close_hand()
            else:
                raise self._refusal(move)
        finally:
            lock.release()

    def _refusal(self, action: int) -> IllegalActionError:
        if self._turn is None:
            why = f"the totals are {self.scores} and the target is {self._rules.target}"
            if self.winner is None:
                why = f"max_hands is {self._max_hands}"
            return IllegalActionError(f"the match is over, so no action is legal: {why}.")
        state = self._states[0]
        return IllegalActionError(
            refusal(state.public, state.seats[self._turn], action, self.legal_actions())
        )

    def _close_hand(self) -> None:
        self._hands_done += 1
        result = _RESULT.call(self._states, 0)
        self._hand_scores.append(result[1 : 1 + len(self._first_scores)])
        if result[0]:
            self._turn = None
        else:
            self._last_hand = self._states.tobytes()  # as it ended, which the deal overwrites
            tables.next_hand_at(self._states, 0)
            self._open_hand()

    def view(self, seat: int | None) -> View:
        """What a seat knows of this hand, or after the match, of its last hand.

        Args:
            seat: Any seat, on turn or not.

        Returns:
            A snapshot, which later moves do not change.

        Raises:
            ValueError: There is no such seat.
        """
        seat = whole_number("seat", seat, 0, self._rules.players - 1)
        return View(self._rules, self._known(seat))

    def _known(self, seat: int) -> Records:
        """A seat's `InfoState`, as `Bot.choose` takes it."""
        known = np.empty(1, INFO_STATE)
        with self._lock:
            _REVEAL.call(self._states, 0, range(self._rules.players)[seat], known)
        return known

    def _restarted(self) -> "Game":
        """This match before its first action."""
        game = Game(
            self._rules,
            seed=self._seed,
            dealer=self._first_dealer,
            scores=self._first_scores,
            max_hands=self._max_hands,
        )
        game._decks, game._hand_actions = list(self._decks), []
        game._open_hand()
        return game

    def decisions(self) -> Iterator[tuple[View, int]]:
        """Go through the match from its first action.

        Yields:
            For each action so far, the view of the seat that made it, and its id.
        """
        game = self._restarted()
        for action in [action for hand in self._hand_actions for action in hand]:
            yield game.view(game.turn), action
            game.play(action)

    def to_json(self) -> str:
        """Write the match's record, for `Game.from_json`.

        Returns:
            One line of JSON. It shows every card and the seed, so send players views instead.
        """
        with self._lock:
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
                for deal, actions in zip(deals, self._hand_actions, strict=False)
            ],
        }
        if ahead := deals[len(self._hand_actions) :]:
            record["deals"] = ahead
        return record

    @classmethod
    def from_json(cls, text: str | bytes) -> "Game":
        """Restore a match from its record, checking every action.

        Args:
            text: A record, of at most 8 MB.

        Returns:
            The match after the record's last action.

        Raises:
            ValueError: The record is malformed, or its ``hand_scores`` differ from ours.
            IllegalActionError: One of its actions breaks the rules. The message says which.
        """
        return cls._from_record(parse_record(text, required=("game", "dealer", "hands")))

    @classmethod
    def _from_record(cls, record: dict[str, Any]) -> "Game":
        """Users' pickles name this method."""
        rules, hands = read_rules(record, "the record", _FIELDS), as_list(record["hands"], "hands")
        for number, hand in enumerate(hands, 1):
            if not isinstance(hand, dict) or not {"deal", "actions"} <= hand.keys():
                raise ValueError(f'hand {number} needs "deal" and "actions", not {quote(hand)}.')
        seed, claimed = record.get("seed"), record.get("hand_scores")
        if isinstance(seed, str) and re.fullmatch("[0-9]{1,19}", seed):
            seed = int(seed)  # JavaScript cannot write a number above 2**53
        claimed = None if claimed is None else as_list(claimed, "hand_scores")
        deals = [hand["deal"] for hand in hands] + as_list(record.get("deals", []), "deals")

        def replayed(dealer: int) -> Game:
            game = cls(
                rules,
                seed=seed,
                dealer=dealer,
                deals=deals,
                scores=record.get("scores"),
                max_hands=record.get("max_hands"),
            )
            game._replay(hands, claimed)
            return game

        try:
            return replayed(record["dealer"])
        except IllegalActionError as error:
            if (other := other_dealer(rules.players, record["dealer"], replayed)) is None:
                raise
            raise IllegalActionError(
                f"dealer may be wrong: the record fits a first dealer of {other}, not of "
                f"{record['dealer']}. As it stands, {error}"
            ) from None

    def _replay(self, hands: list[dict[str, Any]], claimed: list[Any] | None) -> None:
        """Play a record's hands. `claimed` is what its writer scored for each finished one."""
        for number, hand in enumerate(hands, 1):
            self._replay_hand(number, as_list(hand["actions"], f"the actions of hand {number}"))
            if claimed and number <= min(len(claimed), self._hands_done):
                ours, theirs = list(self._hand_scores[number - 1]), claimed[number - 1]
                if theirs != ours:
                    raise ValueError(
                        f"hand {number} scores {ours} by team under these rules, but hand_scores "
                        f'has {quote(theirs)}. Name the house rules that were played in "rules".'
                    )
        if claimed is not None and len(claimed) != self._hands_done:
            raise ValueError(
                f"hand_scores has {len(claimed)} entries for {self._hands_done} finished hands. "
                "Give one list of scores by team for each, thrown-in hands included."
            )

    def _replay_hand(self, number: int, actions: list[Any]) -> None:
        for place, action in enumerate(actions, 1):
            try:
                if self._hands_done >= number:
                    raise ValueError(hand_was_over(rule_set(self._rules)[0]))
                if len(self._hand_actions) < number and not self.is_over:
                    raise ValueError(f"hand {len(self._hand_actions)} is not finished.")
                self.play(action)
            except (TypeError, ValueError) as error:
                kind = IllegalActionError if isinstance(error, IllegalActionError) else ValueError
                raise kind(f"hand {number}, action {place}: {error}") from None

    def __copy__(self) -> "Game":
        return self.__deepcopy__({})

    def __deepcopy__(self, memo: dict[int, Any]) -> "Game":
        game = object.__new__(type(self))
        with self._lock:
            game.__dict__.update(self.__dict__, _lock=RLock())
            game._states = np.frombuffer(bytearray(self._states.tobytes()), STATE)
            game._decks, game._hand_scores = list(self._decks), list(self._hand_scores)
            game._hand_actions = [*self._hand_actions[:-1], list(self._hand_actions[-1])]
        return game

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the record, whose format outlives the engine's, but of any size."""
        with self._lock:
            return self._from_record, (self._record(),)

    def _scene(self) -> Tableau:
        return game_scene(self._rules, self._states)

    def _repr_png_(self) -> bytes:
        """The table with every card face up, for a notebook."""
        from .render.picture import as_png  # Pillow is slow to import

        return as_png(self._scene())

    def __repr__(self) -> str:
        hand = len(self._hand_actions)
        return f"<Game {self._rules.game}, hand {hand}, {self.phase}, scores {self.scores}>"
