"""What the AEC and parallel environments have in common: one table, and all but its stepping."""

import difflib
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import logger, spaces
from numpy import empty
from numpy.typing import NDArray

from ..engine.drivers.batch import episode_seed, rewards_at, substitute_at
from ..engine.drivers.tables import observe_first, write_states
from ..engine.jit import Direct
from ..errors import IllegalActionError, quote, unknown, whole_number
from ..formats.layout import observation_size, state_size
from ..game import MAX_INT, Game, any_seed
from ..render.text import as_text
from ..rules import Rules, make_rules
from .episode import MAX_HANDS, check_choice, make_episode
from .ownership import OwnCopies, fixed

Observation = dict[str, NDArray[Any]]
RENDER_MODES = ("ansi", "human", "rgb_array")
RENDER_FPS = 2
RESET_OPTIONS = ("dealer", "deals", "scores")
OTHER_KEYWORDS = ("seed", "seat", "partner", "opponents", "episode", "max_hands", "target")
NOT_STARTED = "no episode is going on: call reset() first."
_OBSERVE, _REWARDS, _NEXT_SEED = Direct(observe_first), Direct(rewards_at), Direct(episode_seed)
_FLOAT32, _INT8 = np.dtype(np.float32), np.dtype(np.int8)


def render_game(game: Game, mode: str | None) -> str | NDArray[np.uint8] | None:
    """The whole table, hidden cards included, in one of `RENDER_MODES`."""
    if mode == "ansi":
        return as_text(game._scene())
    if mode == "rgb_array":
        from ..render.picture import as_picture

        return as_picture(game._scene())
    if mode == "human":
        print(as_text(game._scene()), end="\n\n")
    else:
        logger.warn("render() does nothing without a render_mode, such as 'ansi' or 'rgb_array'.")
    return None


def _checked_options(options: object, rules: Rules) -> Mapping[str, Any]:
    """A key that is like none of ours may be a wrapper's. PettingZoo's own tests pass "options"."""
    if not isinstance(options, Mapping):
        raise ValueError(f"options must map names to values, not {quote(options)}.")
    for name in options.keys() - {*RESET_OPTIONS, "options"}:
        problem = f"reset has no option {quote(name)}: it takes dealer, deals (a list) and scores."
        ours = [*RESET_OPTIONS, *OTHER_KEYWORDS, *rules.choices()]
        if difflib.get_close_matches(str(name)[:60].lower(), ours, cutoff=0.8):
            raise ValueError(problem)
        warnings.warn(f"{problem} It is left to your wrappers.", stacklevel=4)
    return options


class Table(OwnCopies):
    """A `Game` with PettingZoo's agents, spaces, infos and rendering around it."""

    rules: Rules = fixed()

    def __init__(
        self,
        rules: Rules | str,
        *,
        episode: str = "hand",
        reward: str | None = None,
        max_hands: int | None = MAX_HANDS,
        on_illegal: str = "raise",
        render_mode: str | None = None,
        max_cycles: int | None = None,
        **options: Any,
    ) -> None:
        self.rules = rules = make_rules(rules, options)
        self._episode = make_episode(episode, reward, max_hands, on_illegal)
        if render_mode is not None:
            check_choice("render_mode", render_mode, *RENDER_MODES)
        self.render_mode = render_mode
        if max_cycles is not None:
            max_cycles = whole_number("max_cycles", max_cycles, 1, MAX_INT)
        self.max_cycles = max_cycles
        self.metadata = {
            "name": f"{rules.game}_v0",
            "render_modes": list(RENDER_MODES),
            "render_fps": RENDER_FPS,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._size, self._num_actions = observation_size(rules), rules.num_actions
        self.observation_spaces = {agent: self._observation_space() for agent in self._seats}
        self.action_spaces = {agent: spaces.Discrete(rules.num_actions) for agent in self._seats}
        self.state_space = spaces.Box(-1, 1, (state_size(rules),), np.float32)
        self.infos: dict[str, dict[str, Any]] = {}
        self._game: Game | None = None
        self._stream: int | None = None  # drawn at the first reset, so that copies deal apart
        self._resets = 0

    def _observation_space(self) -> spaces.Dict:
        return spaces.Dict(
            observation=spaces.Box(-1, 1, (self._size,), np.float32),
            action_mask=spaces.Box(0, 1, (self._num_actions,), np.int8),
        )

    @property
    def game(self) -> Game:
        """The episode's match. Read it, but make moves through `step`."""
        if self._game is None:
            raise RuntimeError(NOT_STARTED)
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        """Describe an agent's observations.

        Args:
            agent: A name such as "player_0".

        Returns:
            A `Dict` of `observation` and `action_mask`. It is the same object at every call.
        """
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[np.int64]":
        """Describe an agent's actions.

        Args:
            agent: A name such as "player_0".

        Returns:
            A `Discrete` of the action ids. Pass the mask to its `sample`.
        """
        return self.action_spaces[agent]

    def observe(self, agent: str) -> Observation:
        """Show what an agent knows.

        Args:
            agent: A name such as "player_0".

        Returns:
            `observation` (`float32[n]`) and `action_mask` (`int8[actions]`), in new arrays. The
            mask is all zeros off turn.

        Raises:
            ValueError: There is no such agent.
        """
        try:
            seat = self._seats[agent]
        except KeyError:
            raise unknown("agent", agent, self._seats) from None
        observation, mask = empty(self._size, _FLOAT32), empty(self._num_actions, _INT8)
        write = _OBSERVE.call
        write((self._game or self.game)._states, seat, observation, mask)
        return {"observation": observation, "action_mask": mask}

    def state(self) -> NDArray[np.float32]:
        """Show the whole table, for a critic that may see everything.

        Returns:
            `float32[m]`, with the mover's observation and every hidden card, as in `state_layout`.
        """
        state = empty(state_size(self.rules), _FLOAT32)
        write_states(self.game._states, state[None])
        return state

    def render(self) -> str | NDArray[np.uint8] | None:
        """Show the whole table, hidden cards included.

        Returns:
            Text for "ansi", `uint8[768, 1024, 3]` for "rgb_array", and None for "human".
        """
        return render_game(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _start(self, seed: int | None, options: Mapping[str, Any] | None) -> Game:
        """Deal a new episode: `Game(seed=seed)`, or the next that follows from the last seed."""
        if self._stream is None:
            self._stream = any_seed(None)
        number = _NEXT_SEED.call(self._stream, self._resets) if seed is None else any_seed(seed)
        if options is None and self._game is not None:
            game = self._game._rematch(number)
        else:
            options = {} if options is None else _checked_options(options, self.rules)
            game = self._new_game(number, options)
        self._game = game
        if seed is None:
            self._resets += 1
        else:
            self._stream, self._resets = game.seed, 0
        self.agents = self.possible_agents.copy()
        self.infos = {agent: {"illegal_actions": 0} for agent in self.agents}
        if self.render_mode == "human":
            self.render()
        return game

    def _new_game(self, seed: int, options: Mapping[str, Any]) -> Game:
        deals = options.get("deals")
        game = Game(
            self.rules,
            seed=seed,
            dealer=options.get("dealer"),
            deals=() if deals is None else deals,
            scores=options.get("scores"),
            max_hands=self._episode.max_hands,
        )
        if game._has_deals_ahead and not self._episode.is_match:
            raise ValueError('an episode is one hand, so give one deal, or use episode="match".')
        return game

    def _substitute(self, agent: str, refusal: IllegalActionError) -> None:
        """Deal with an illegal action as `on_illegal` says."""
        if not self._episode.substitutes:
            raise refusal
        self.game.play(substitute_at(self.game._states, 0))
        self.infos[agent] = {"illegal_actions": self.infos[agent]["illegal_actions"] + 1}

    def _hand_rewards(self) -> dict[str, float]:
        """What the hand just scored pays."""
        rewards = _REWARDS.call(self.game._states, 0, self._episode.pays_points)
        return dict(zip(self.possible_agents, rewards, strict=False))

    def _is_terminated(self) -> bool:
        """Whether the episode has reached its natural end, rather than a limit."""
        game = self.game
        return game._turn is None and (not self._episode.is_match or game.winner is not None)
