"""Stable-Baselines3's `VecEnv` over `VectorEnv`, with the bots' moves made in batches."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from shelem_env.engine.batch import Integers, substitute_at
from shelem_env.engine.state import Records
from shelem_env.engine.tables import REFUSED, observe_at, try_play
from shelem_env.envs.episode import MAX_HANDS
from shelem_env.envs.vector import VectorEnv
from shelem_env.game import check_seed
from shelem_env.layout import observation_size
from shelem_env.rules import Rules, make_rules
from shelem_env.single_agent import MASK_IGNORED, BotSpecs, Floats, Pool, check_seat

LEARNER = -1
"""In place of a bot's number."""


class CardVecEnv(VecEnv):
    """Many of the Gymnasium environment in one process. It takes the same keywords.

    Where an episode ends, its info holds `terminal_observation`, `TimeLimit.truncated`, `seat`
    and `illegal_actions`; other infos are empty. It does not render, and takes no reset options.
    """

    render_mode = None

    def __init__(
        self,
        game: Rules | str,
        num_envs: int,
        *,
        seed: int | None = None,
        partner: BotSpecs = "heuristic",
        opponents: BotSpecs = "heuristic",
        seat: int | None = None,
        episode: str = "hand",
        reward: str = "win",
        max_hands: int | None = MAX_HANDS,
        on_illegal: str = "substitute",
        **options: Any,
    ) -> None:
        self.rules = rules = make_rules(game, options)
        self._tables = tables = VectorEnv(
            rules,
            num_envs,
            episode=episode,
            reward=reward,
            max_hands=max_hands,
            on_illegal=on_illegal,
        )
        self._fixed_seat = check_seat(rules, seat)
        self._pools = Pool(rules, "partner", partner), Pool(rules, "opponents", opponents)
        self._shares: list[list[float] | None] = [None, None]  # of each pool's bots; None is even
        super().__init__(
            tables.num_envs,
            spaces.Box(-1, 1, (observation_size(rules),), np.float32),
            spaces.Discrete(rules.num_actions),
        )
        self._everywhere = np.arange(self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)  # the learner's, as in `SingleAgentEnv`
        self._seated = np.zeros((self.num_envs, rules.players), np.int64)
        self._illegal_actions, self._has_warned = np.zeros(self.num_envs, np.int64), False
        self.seed(check_seed(seed))

    def reset(self) -> Floats:
        if any(self._options):
            self._reset_options()
            raise ValueError("CardVecEnv takes no reset options; the Gymnasium environment does.")
        if (seed := self._seeds[0]) is not None:
            self._rng = np.random.default_rng(check_seed(seed))
            for pool in self._pools:
                pool.reseed(self._rng)
        self._reset_seeds()
        self._tables.reset(seed)
        self._clear_results()
        self._take_seats(self._everywhere)
        self._play_bots()
        return self._observations()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        self._clear_results()
        self._play(self._everywhere, self._actions)
        self._play_bots()
        return self._observations(), self._rewards, self._dones, self._infos

    def action_masks(self) -> NDArray[np.int8]:
        """[tables, actions], in a new array."""
        return self._tables._batch.action_mask.copy()

    def _observations(self) -> Floats:
        return self._tables._batch.observation.copy()

    def _clear_results(self) -> None:
        self._rewards = np.zeros(self.num_envs, np.float32)
        self._dones = np.zeros(self.num_envs, np.bool_)
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def _take_seats(self, indices: Integers) -> None:
        """Draw the learner's seat and the bots, which are numbered through both pools."""
        rules, count = self.rules, len(indices)
        seats = self._rng.integers(rules.players, size=count)
        if self._fixed_seat is not None:
            seats.fill(self._fixed_seat)
        partners, opponents = (
            self._rng.choice(len(pool.bots), count, p=shares)
            for pool, shares in zip(self._pools, self._shares, strict=True)
        )
        is_self = np.array([bot is None for bot in self._pools[0].bots])
        partners[is_self[partners]] = LEARNER
        self._seated[indices] = len(is_self) + opponents[:, None]
        self._seated[indices, (seats + rules.teams) % rules.players] = partners
        self._seated[indices, seats] = LEARNER
        self._seats[indices], self._illegal_actions[indices] = seats, 0

    def _play_bots(self) -> None:
        """Let the bots move, each for all its tables at once, until the learner is on turn."""
        bots = [bot for pool in self._pools for bot in pool.bots]
        waiting, turns = self._everywhere, self._tables._batch.seat
        while True:
            movers = self._seated[waiting, turns[waiting]]
            waiting, movers = waiting[movers != LEARNER], movers[movers != LEARNER]
            if not len(waiting):
                break
            actions = np.empty(len(waiting), np.int64)
            for number, bot in enumerate(bots):
                if bot is not None and (is_its := movers == number).any():
                    actions[is_its] = bot._choose(self.rules, self._tables._known(waiting[is_its]))
            self._play(waiting, actions)
        self._seats[:] = turns

    def _play(self, indices: Integers, actions: NDArray[Any]) -> None:
        states = self._tables._started()
        before = states.view(np.uint8).reshape(len(states), -1)[indices]  # quicker than records
        batch = self._tables._step_some(indices, actions)
        self._rewards[indices] += batch.rewards[indices, self._seats[indices]]
        if (substituted := batch.substituted[indices]).any():
            self._illegal_actions[indices] += substituted
            if not self._has_warned:
                self._has_warned = True
                warnings.warn(MASK_IGNORED, stacklevel=4)
        if not len(ended := np.flatnonzero(batch.done[indices])):
            return
        last_states = before[ended].view(states.dtype)[:, 0]
        for k, (i, action) in enumerate(zip(indices[ended], np.take(actions, ended), strict=True)):
            self._infos[i] = {
                "terminal_observation": self._last_sight(last_states, k, int(action), i),
                "TimeLimit.truncated": bool(batch.truncated[i]),
                "seat": int(self._seats[i]),
                "illegal_actions": int(self._illegal_actions[i]),
            }
        self._dones[indices[ended]] = True
        self._take_seats(indices[ended])

    def _last_sight(self, states: Records, k: int, action: int, table: int) -> Floats:
        """The table has started again, so repeat the episode's last move on a copy."""
        if not 0 <= action < self.rules.num_actions or try_play(states, k, action) == REFUSED:
            try_play(states, k, substitute_at(states, k))
        observation = np.empty(observation_size(self.rules), np.float32)
        mask = np.empty(self.rules.num_actions, np.int8)
        observe_at(states, k, self._seats[table], observation, mask)
        return observation

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"CardVecEnv's tables have action_masks, but no {method_name}.")
        return list(self.action_masks()[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"CardVecEnv's tables are no objects, so {attr_name} cannot be set.")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
