"""What one seat knows."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .engine.drivers import tables
from .engine.encoding import row
from .engine.rules.state import HIDDEN, KNOWLEDGE, NONE, PHASE_NAMES, Records
from .engine.search.worlds import Sampler, draw_seed
from .errors import whole_number
from .formats.deals import deal_text
from .formats.layout import observation_size
from .formats.notation import (
    ACTION_TEXTS,
    CARD_ACTIONS,
    CARD_NUMBERS,
    HIDDEN_TEXT,
    TRUMP_NAMES,
    cards_text,
    members,
)
from .formats.refusals import action_list
from .formats.view_reader import VIEW_FORMAT, read_view
from .rules import Rules

if TYPE_CHECKING:
    from .game import Game

MAX_SAMPLES = 100_000


def optional(value: int) -> int | None:
    return None if value == NONE else int(value)


def rows_of(known: Records) -> NDArray[np.int32]:
    """The model's rows for an array of the engine's `Knowledge`."""
    rows = np.empty((len(known), row.ROW_SIZE), np.int32)
    row.write_rows(known, rows)
    return rows


class View:
    """One seat's knowledge of a hand. Immutable; get one from `Game.view` or `View.from_json`.

    Cards are given as action ids, which `action_text` turns into text.
    """

    __slots__ = ("_known", "_rules")
    _known: Records
    _rules: Rules

    def __init__(self, rules: Rules, known: Records) -> None:
        """Internal: `known` is an array of one `Knowledge` record, which the view takes over."""
        object.__setattr__(self, "_rules", rules)
        object.__setattr__(self, "_known", known)

    @classmethod
    def from_json(cls, text: str | bytes) -> "View":
        """Read a view, checking it against the rules."""
        return cls(*read_view(text))

    def _public(self, field: str) -> Any:
        """A public fact as plain Python. Indexing by name first is 40 times as fast as by row."""
        return self._known["public"][field][0].tolist()

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def seat(self) -> int:
        return int(self._known["private"]["seat"][0])

    @property
    def turn(self) -> int | None:
        """The seat to move, or None when the hand is over."""
        return optional(self._public("turn"))

    @property
    def phase(self) -> str:
        return PHASE_NAMES[int(self._public("phase"))]

    @property
    def dealer(self) -> int:
        return int(self._public("dealer"))

    @property
    def hakem(self) -> int | None:
        return optional(self._public("hakem"))

    @property
    def bid(self) -> int | None:
        """The standing bid, or None if there is none."""
        return int(self._public("bid")) or None

    @property
    def trump(self) -> str | None:
        """A suit's letter or a no-trump call such as "saras"; None until it is named."""
        trump: int = self._public("trump")
        return None if trump == NONE else TRUMP_NAMES[trump]

    @property
    def hand(self) -> tuple[int, ...]:
        """The cards that the seat holds now, ascending."""
        return tuple(CARD_ACTIONS[card] for card in members(self._known["private"]["hand"][0]))

    @property
    def trick(self) -> tuple[tuple[int, int], ...]:
        """The trick in progress, as (seat, card) in the order played."""
        table = {CARD_ACTIONS[card] for card in members(self._public("table"))}
        history = zip(self._public("by"), self._public("actions"), strict=True)
        return tuple((seat, action) for seat, action in history if action in table)

    @property
    def tricks(self) -> tuple[int, ...]:
        """Tricks taken in this hand, by team."""
        return tuple(self._public("tricks")[: self._rules.teams])

    @property
    def scores(self) -> tuple[int, ...]:
        """The totals before this hand, by team."""
        return tuple(self._public("scores")[: self._rules.teams])

    def legal_actions(self) -> list[int]:
        """Ascending ids; empty off turn."""
        return action_list(*tables.known_legal(self._known, 0))

    def to_array(self) -> NDArray[np.int32]:
        """The row that an exported model takes."""
        return rows_of(self._known)[0]  # type: ignore[no-any-return]

    def observation(self) -> dict[str, NDArray[Any]]:
        """What the PettingZoo environment gives this seat in this position."""
        observation = np.empty((1, observation_size(self._rules)), np.float32)
        mask = np.empty((1, self._rules.num_actions), np.int8)
        tables.known_observations(self._known, observation)
        tables.known_masks(self._known, mask)
        return {"observation": observation[0], "action_mask": mask[0]}

    def sample_games(
        self, n: int, seed: int | None = None, *, holders: ArrayLike | None = None
    ) -> list["Game"]:
        """`n` whole games in which this seat has this view, drawn from the view alone.

        All deals that fit are equally likely, unless `holders`, a model's output for this view,
        weights them. Each game starts with this hand; if that is over, so is the game.
        """
        from .game import Game, check_seed

        rng, sampler = np.random.default_rng(check_seed(seed)), Sampler(self._known, holders)
        placings, _ = sampler.placings(whole_number("n", n, 0, MAX_SAMPLES), rng)
        states, games = sampler.tables(placings, rng), []
        history = list(zip(self._public("by"), self._public("actions"), strict=True))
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
            for seat, action in history[: self._public("length")]:
                game.play(CARD_ACTIONS[next(buried[seat])] if action == HIDDEN else action)
            games.append(game)
        return games

    def to_json(self) -> str:
        facts = self.to_array().tolist()

        def part(start: int, end: int) -> list[int]:
            return [value for value in facts[start:end] if value != NONE]

        def cards(start: int, end: int) -> str:
            return cards_text(CARD_NUMBERS[action] for action in part(start, end))

        view = {
            "format": VIEW_FORMAT,
            "game": self._rules.game,
            "rules": self._rules.options(),
            "seat": facts[row.SEAT],
            "dealer": facts[row.DEALER],
            "scores": self.scores,
            "cards": cards(row.CARDS, row.WIDOW),
            "widow": cards(row.WIDOW, row.DRAWN) or None,
            "actions": [
                HIDDEN_TEXT if action == HIDDEN else ACTION_TEXTS[action]
                for action in part(row.ACTIONS, row.BY)
            ],
            "by": part(row.BY, row.ROW_SIZE),
        }
        if self._rules.players == 2:
            view["drawn"] = cards(row.DRAWN, row.ACTIONS)
        return json.dumps(view)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a View is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError("a View is immutable")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and np.array_equal(self.to_array(), other.to_array())

    def __hash__(self) -> int:
        return hash(self.to_array().tobytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return View.from_json, (self.to_json(),)

    def __repr__(self) -> str:
        return f"View.from_json({self.to_json()!r})"


def view_at(rules: Rules, states: Records, index: int, seat: int) -> View:
    """A seat's view of one of the engine's tables."""
    known = np.zeros(1, KNOWLEDGE)
    tables.reveal_at(states, index, seat, known)
    return View(rules, known)
