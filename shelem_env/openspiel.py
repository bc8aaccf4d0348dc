"""Importing this registers `python_shelem` and `python_hokm` with OpenSpiel.

A game is one hand, dealt by the last seat. Chance deals a card at a time, in the order of a deal's
lists, and `Game` does all the rest.
"""

import json
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from .engine.drivers.batch import SHELEM_REWARD_UNIT, rewards_at
from .engine.rules.constants import MAX_ACTIONS, NONE
from .engine.rules.hokm import FIRST_CARDS
from .errors import IllegalActionError, MissingExtraError, quote
from .formats.deals import deal_text
from .formats.layout import observation_layout, observation_size
from .formats.notation import CARD_TEXTS, action_text, cards_text, members
from .game import Game
from .rules import GAMES, Rules, make_rules, rule_set

try:
    import pyspiel
except ImportError as error:
    raise MissingExtraError("shelem_env.openspiel", "openspiel") from error

HAKEM = 0
"""In Hokm, the seat after the dealer. Its cards are dealt first."""
USUAL_TARGET = 0
"""The parameter's default. It stands for the rules' own, which depends on the deck."""


def _game_type(name: str) -> Any:
    choices, kind = GAMES[name].choices(), pyspiel.GameType
    players = choices.get("players", (GAMES[name].players,))
    return kind(
        short_name=f"python_{name}",
        long_name=f"Python {name.title()}",
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kind.Information.IMPERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=max(players),
        min_num_players=min(players),
        provides_information_state_string=True,
        provides_information_state_tensor=True,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={"target": USUAL_TARGET}
        | {option: values[0] for option, values in choices.items()},
    )


class CardGame(pyspiel.Game):  # type: ignore[misc]
    """The rule options are its parameters, and its returns are the environments' rewards."""

    name: ClassVar[str]

    def __init__(self, parameters: dict[str, Any] | None = None) -> None:
        options = dict(parameters or {})
        if options.get("target") == USUAL_TARGET:
            del options["target"]
        rules = make_rules(self.name, options)
        sizes = rule_set(rules)[0]
        most = 3.0 * (sizes.top_bid / SHELEM_REWARD_UNIT or 1)
        about = pyspiel.GameInfo(
            num_distinct_actions=rules.num_actions,
            max_chance_outcomes=int(sizes.cards),
            num_players=rules.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0,
            max_game_length=MAX_ACTIONS,
        )
        super().__init__(_game_type(self.name), about, parameters or {})
        self.rules, self.deck = rules, int(sizes.deck)

    def new_initial_state(self) -> "CardState":
        return CardState(self)

    def max_chance_nodes_in_history(self) -> int:
        return self.deck.bit_count()

    def make_py_observer(self, kind: Any = None, parameters: Any = None) -> "Observer | None":
        """An observer of all that one seat knows. OpenSpiel expects None for other kinds."""
        if isinstance(kind, dict):  # how OpenSpiel asks for the default kind
            kind, parameters = None, kind
        if parameters:
            raise ValueError(f"the observer takes no parameters, not {quote(parameters)}.")
        if kind is None:
            return Observer(self.rules)
        if not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            return None
        return (Recall if kind.perfect_recall else Observer)(self.rules)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get_parameters(),)


class CardState(pyspiel.State):  # type: ignore[misc]
    """`game` is the hand as a `Game`, once all the cards are dealt. Read it, but do not play it."""

    def __init__(self, game: CardGame) -> None:
        super().__init__(game)
        self._dealt, self._undealt = b"", game.deck
        self.game: Game | None = None

    def current_player(self) -> int:
        if self.game is None:
            return int(pyspiel.PlayerId.CHANCE)
        return int(pyspiel.PlayerId.TERMINAL) if self.game.turn is None else self.game.turn

    def is_terminal(self) -> bool:
        return self.game is not None and self.game.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        cards = members(self._undealt)
        return [(card, 1 / len(cards)) for card in cards]

    def _legal_actions(self, player: int) -> list[int]:
        return self.game.legal_actions() if self.game else []

    def _apply_action(self, action: int) -> None:
        if self.game:
            self.game.play(action)
            return
        if action < 0 or not (self._undealt >> action) & 1:
            raise IllegalActionError(f"chance cannot deal {quote(action)}: no such card is left.")
        self._dealt, self._undealt = self._dealt + bytes([action]), self._undealt ^ (1 << action)
        if not self._undealt:
            rules = self.get_game().rules
            deal = deal_text(rules, self._dealt)
            self.game = Game(rules, seed=0, dealer=rules.players - 1, deals=[deal], max_hands=1)

    def _action_to_string(self, player: int, action: int) -> str:
        is_chance = player == pyspiel.PlayerId.CHANCE
        return f"deal:{CARD_TEXTS[action]}" if is_chance else action_text(action)

    def returns(self) -> list[float]:
        if self.game is None or not self.game.is_over:
            return [0.0] * self.num_players()
        return list(rewards_at(self.game._states, 0, True)[: self.num_players()])

    def first_five(self, player: int) -> bytes:
        """The cards from which this player names Hokm's trump, ascending, if it is the hakem."""
        is_hakem = self.game and self.game.rules.game == "hokm" and player == HAKEM
        return bytes(sorted(self._dealt[:FIRST_CARDS])) if is_hakem else b""

    def resample_from_infostate(self, player: int, uniform: Callable[[], float]) -> "CardState":
        """A state that this player cannot tell from this one, drawn from what it knows alone."""
        state, rng = CardState(self.get_game()), np.random.default_rng(int(uniform() * 2**53))
        if self.game is None:
            actions = rng.permutation(members(state._undealt))[: len(self._dealt)].tolist()
        else:
            [world] = self.game.view(player).sample_games(1, int(rng.integers(2**53)))
            deck, first = world._states["deck"][0, : len(self._dealt)], self.first_five(player)
            rest = [card for card in deck.tolist() if card not in first]
            actions = [*first, *rest, *world._hand_actions[0]]
        for action in actions:
            state.apply_action(action)
        return state

    def __str__(self) -> str:
        return self.game.to_json() if self.game else f"dealt: {cards_text(self._dealt)}"


class Observer:
    """A seat's view: as JSON, and as the environments' observation. It sees no card in the deal."""

    def __init__(self, rules: Rules, more: tuple[str, ...] = ()) -> None:
        """`more` names planes of cards that follow the observation."""
        self._size, cards = observation_size(rules), int(rule_set(rules)["cards"][0])
        self.tensor = np.zeros(self._size + len(more) * cards, np.float32)
        self.dict = {name: self.tensor[at] for name, at in observation_layout(rules).items()}
        self.dict |= zip(more, self.tensor[self._size :].reshape(-1, cards), strict=True)

    def set_from(self, state: CardState, player: int) -> None:
        self.tensor.fill(0)
        if state.game:
            self.tensor[: self._size] = state.game.view(player).observation()["observation"]

    def string_from(self, state: CardState, player: int) -> str:
        return state.game.view(player).to_json() if state.game else f"seat {player} awaits the deal"


class Recall(Observer):
    """The information state, which has perfect recall.

    A view leaves out which five cards came first to Hokm's hakem, and an observation also the order
    in which the seat laid cards face down. Neither changes the rest of the hand.
    """

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules, ("first_five", "burial_order"))

    def set_from(self, state: CardState, player: int) -> None:
        super().set_from(state, player)
        self.dict["first_five"][list(state.first_five(player))] = 1
        burial = state.game._known(player)["private"]["burial"][0] if state.game else ()
        for place, card in enumerate(burial, 1):
            if card != NONE:
                self.dict["burial_order"][card] = place / len(burial)

    def string_from(self, state: CardState, player: int) -> str:
        text = super().string_from(state, player)
        if first := state.first_five(player):
            return json.dumps(json.loads(text) | {"first_five": cards_text(first)})
        return text


class ShelemGame(CardGame):
    name = "shelem"


class HokmGame(CardGame):
    name = "hokm"


for _game in (ShelemGame, HokmGame):
    pyspiel.register_game(_game_type(_game.name), _game)
