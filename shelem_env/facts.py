"""What one seat knows, as Python values. `game.View` adds the one method that makes games."""

import json
import math
import struct
from collections.abc import Callable, Iterable
from typing import Any, Self, cast

import numpy as np
from numpy.typing import NDArray

from .engine.drivers import tables
from .engine.encoding import row
from .engine.rules.constants import HIDDEN, NONE, PHASE_NAMES
from .engine.rules.state import KNOWLEDGE, Floats, Records
from .formats import notation
from .formats.layout import observation_size
from .formats.notation import ACTION_TEXTS, CARD_NUMBERS
from .formats.refusals import action_list
from .formats.view_reader import VIEW_FORMAT, read_view
from .rules import Rules


def _readers(part: str) -> dict[str, Callable[[bytes], tuple[int, ...]]]:
    """By field of a part of `Knowledge`: what reads it from bytes, ten times as fast as NumPy."""
    fields, start = cast(Any, KNOWLEDGE).fields[part]
    return {
        name: struct.Struct(f"{start + at}x{math.prod(kind.shape)}{kind.base.char}").unpack_from
        for name, (kind, at) in fields.fields.items()
        if kind.names is None
    }


_READ = _readers("public") | _readers("private")


def optional(value: int) -> int | None:
    return None if value == NONE else int(value)


def rows_of(known: Records) -> NDArray[np.int32]:
    """The model's rows for an array of the engine's `Knowledge`."""
    rows = np.empty((len(known), row.ROW_SIZE), np.int32)
    row.write_rows(known, rows)
    return rows


def masks_of(rules: Rules, known: Records) -> NDArray[np.int8]:
    masks = np.empty((len(known), rules.num_actions), np.int8)
    tables.known_masks(known, masks)
    return masks


def observations_of(rules: Rules, known: Records) -> Floats:
    observations = np.empty((len(known), observation_size(rules)), np.float32)
    tables.known_observations(known, observations)
    return observations


def known_by(views: Iterable["Facts"]) -> Records:
    """The `Knowledge` of some views, in one new array."""
    return np.frombuffer(bytearray().join([view.packed for view in views]), KNOWLEDGE)


def cards_to_bury(view: "Facts") -> int:
    """How many more cards the seat on turn must lay face down."""
    return int(tables.known_burials_left(view.known))


def _card_actions(cards: int) -> tuple[int, ...]:
    return tuple(notation.CARD_ACTIONS[card] for card in notation.members(cards))


def last_trick(view: "Facts") -> list[tuple[int, int]]:
    """The trick just taken, as (seat, card) in the order played; empty before the first."""
    done = sum(view.tricks)
    cards = {played[done - 1] for played in view.played} if done else set()
    return [(seat, card) for seat, card in view.history if card is not None and card in cards]


class Facts:
    """`packed` and `known` are for this package: the engine's `Knowledge` as bytes and as array."""

    __slots__ = ("_rules", "packed")
    packed: bytes
    _rules: Rules

    def __init__(self, rules: Rules, known: Records) -> None:
        object.__setattr__(self, "_rules", rules)
        object.__setattr__(self, "packed", known.tobytes())

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Read a view, checking it against the rules."""
        return cls(*read_view(text))

    @property
    def known(self) -> Records:
        return np.ndarray(1, KNOWLEDGE, bytearray(self.packed))

    def _number(self, field: str) -> int:
        return _READ[field](self.packed)[0]

    def _by_team(self, field: str) -> tuple[int, ...]:
        return _READ[field](self.packed)[: self._rules.teams]

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        return self._number("seat")

    @property
    def turn(self) -> int | None:
        """The seat to move, or None when the hand is over."""
        return optional(self._number("turn"))

    @property
    def is_on_turn(self) -> bool:
        """For this package."""
        return _READ["turn"](self.packed) == _READ["seat"](self.packed)

    @property
    def phase(self) -> str:
        return PHASE_NAMES[self._number("phase")]

    @property
    def dealer(self) -> int:
        return self._number("dealer")

    @property
    def hakem(self) -> int | None:
        return optional(self._number("hakem"))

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
        moves = zip(_READ["by"](self.packed), _READ["actions"](self.packed), strict=True)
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
        """Ascending ids; empty off turn."""
        return action_list(*tables.known_legal(self.known, 0))

    def to_array(self) -> NDArray[np.int32]:
        """The row that an exported model takes."""
        return rows_of(self.known)[0]  # type: ignore[no-any-return]

    def observation(self) -> dict[str, NDArray[Any]]:
        """What the PettingZoo environment gives this seat in this position."""
        rules, known = self._rules, self.known
        return {
            "observation": observations_of(rules, known)[0],
            "action_mask": masks_of(rules, known)[0],
        }

    def to_json(self) -> str:
        facts, history = self.to_array().tolist(), self.history

        def cards(start: int, end: int) -> str:
            return " ".join(ACTION_TEXTS[card] for card in facts[start:end] if card != NONE)

        view = {
            "format": VIEW_FORMAT,
            "game": self._rules.game,
            "rules": self._rules.options(),
            "seat": facts[row.SEAT],
            "dealer": facts[row.DEALER],
            "scores": self.scores,
            "cards": cards(row.CARDS, row.WIDOW),
            "widow": cards(row.WIDOW, row.DRAWN) or None,
            "actions": [notation.move_text(action) for _, action in history],
            "by": [seat for seat, _ in history],
        }
        if self._rules.has_draw:
            view["drawn"] = cards(row.DRAWN, row.ACTIONS)
        return json.dumps(view)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a View is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a View is immutable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Facts) and np.array_equal(self.to_array(), other.to_array())

    def __hash__(self) -> int:
        return hash(self.to_array().tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"View.from_json({self.to_json()!r})"
