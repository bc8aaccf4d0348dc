"""What all bots share."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from os import PathLike
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..engine.rules.state import Integers, Records
from ..errors import quote
from ..facts import known_by
from ..rules import Rules
from ..view import View


class Actor(Protocol):
    """All that a user's own bot needs."""

    def act(self, view: View, /) -> Any: ...


BotSpec = str | PathLike[str] | Actor


class BotError(ValueError):
    """A bot raised or played illegally. `view` reproduces it."""

    def __init__(self, name: str, fault: str, view: View) -> None:
        super().__init__(f"bot {name} {fault}\nThe view: {view.to_json()}")
        self.name, self.fault, self.view = name, fault, view

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.fault, self.view)


def draw_actions(weights: NDArray[Any], rng: np.random.Generator) -> Integers:
    """One column a row, in proportion to the weights."""
    sums = np.cumsum(weights, axis=1, dtype=np.float64)
    return np.asarray(np.argmax(sums > rng.random((len(sums), 1)) * sums[:, -1:], axis=1))


class Bot(ABC):
    """A player. Users call `act`, `act_batch` and `policy`.

    The other methods are for this package. `choose` and `weigh` take an array of the engine's
    `Knowledge`, each for a seat on turn, and so serve many tables without a `View` for each.
    """

    def __init__(self, seed: int | None = None) -> None:
        self.reseed(seed)

    def reseed(self, seed: int | None) -> None:
        self._rng = np.random.default_rng(seed)

    def check(self, rules: Rules) -> None:  # noqa: B027 (most bots know every rule)
        """Raise ValueError for rules that this bot does not know."""

    @abstractmethod
    def choose(self, rules: Rules, known: Records) -> Integers:
        """One legal action a record."""

    def weigh(self, rules: Rules, known: Records) -> NDArray[Any]:
        """Probabilities, [records, actions]."""
        return np.eye(rules.num_actions)[self.choose(rules, known)]

    def act(self, view: View) -> int:
        """The id of a move for the view's seat, which must be on turn."""
        return int(self.choose(_on_turn(view).rules, view.known)[0])

    def act_batch(self, views: Iterable[View]) -> list[int]:
        """One move a view. The views may be of different games."""
        views = [_on_turn(view) for view in views]
        places: dict[Rules, list[int]] = defaultdict(list)
        for i, view in enumerate(views):
            places[view.rules].append(i)
        actions = np.empty(len(views), np.int64)
        for rules, indices in places.items():
            known = known_by(views[i] for i in indices)
            actions[indices] = self.choose(rules, known)
        return actions.tolist()

    def policy(self, view: View) -> dict[int, float]:
        """The probability of each legal action."""
        weights = self.weigh(_on_turn(view).rules, view.known)[0]
        return {action: float(weights[action]) for action in view.legal_actions()}


def _on_turn(view: View) -> View:
    if not isinstance(view, View):
        raise TypeError(f"a bot takes a View, such as game.view(game.turn), not {quote(view)}.")
    if view.turn != view.seat:
        why = "the hand is over" if view.turn is None else f"it is seat {view.turn}'s turn"
        raise ValueError(f"seat {view.seat} cannot act: {why}.")
    return view
