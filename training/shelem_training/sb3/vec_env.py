"""Stable-Baselines3's `VecEnv` over `VectorEnv`, with the bots' moves made in batches."""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn

from shelem_env.engine.drivers.batch import substitute_at
from shelem_env.engine.drivers.tables import REFUSED, observe_at, try_play
from shelem_env.engine.rules.state import Floats, Integers, Records
from shelem_env.envs.vector import VectorEnv
from shelem_env.formats.layout import observation_size
from shelem_env.game import check_seed
from shelem_env.rules import Rules
from shelem_env.single_agent import MASK_IGNORED, BotSpecs, Pool, check_seat

LEARNER = -1
"""In place of a bot's number."""
SPARE_SEATINGS = 1024
"""Drawn ahead, since a draw for a few tables costs about as much as one for many."""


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
        on_illegal: str = "substitute",
        **options: Any,
    ) -> None:
        self._tables = tables = VectorEnv(game, num_envs, on_illegal=on_illegal, **options)
        self.rules = rules = tables.rules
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
        self._batch = self._tables.reset(seed)
        self._seatings = self._draw_seatings(self.num_envs)
        self._clear_results()
        self._take_seats(self._everywhere)
        self._play_bots()
        return self._observations()

    def step_async(self, actions: NDArray[Any]) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        self._clear_results()
        self._play(self._everywhere, self._actions)
        if (substituted := self._batch.substituted).any():
            self._illegal_actions += substituted & ~self._dones
            if not self._has_warned:
                self._has_warned = True
                warnings.warn(MASK_IGNORED, stacklevel=3)
        self._play_bots()
        return self._observations(), self._rewards, self._dones, self._infos

    def action_masks(self) -> NDArray[np.int8]:
        """[tables, actions], in a new array."""
        return self._batch.action_mask.copy()

    def _observations(self) -> Floats:
        return self._batch.observation.copy()

    def _clear_results(self) -> None:
        self._rewards = np.zeros(self.num_envs, np.float32)
        self._dones = np.zeros(self.num_envs, np.bool_)
        self._infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]

    def _take_seats(self, indices: Integers) -> None:
        count = len(indices)
        if len(self._seatings) < count:
            self._seatings = self._draw_seatings(count + SPARE_SEATINGS)
        taken, self._seatings = self._seatings[:count], self._seatings[count:]
        self._seated[indices], self._seats[indices] = taken[:, :-1], taken[:, -1]
        self._illegal_actions[indices] = 0

    def _draw_seatings(self, count: int) -> Integers:
        """A row an episode: each seat's bot, numbered through both pools; the learner's seat."""
        rules, rows = self.rules, np.arange(count)
        seats = self._rng.integers(rules.players, size=count)
        if self._fixed_seat is not None:
            seats.fill(self._fixed_seat)
        partners, opponents = (
            self._rng.choice(len(pool.bots), count, p=shares)
            for pool, shares in zip(self._pools, self._shares, strict=True)
        )
        is_self = np.array([bot is None for bot in self._pools[0].bots])
        partners[is_self[partners]] = LEARNER
        seatings = np.column_stack([*[len(is_self) + opponents] * rules.players, seats])
        seatings[rows, (seats + rules.teams) % rules.players] = partners
        seatings[rows, seats] = LEARNER
        return seatings

    def _play_bots(self) -> None:
        """Let the bots move, each for all its tables at once, until the learner is on turn."""
        bots = [(n, bot) for n, bot in enumerate(self._pools[0].bots + self._pools[1].bots) if bot]
        waiting, turns = self._everywhere, self._batch.seat
        while len(waiting := waiting[self._seated[waiting, turns[waiting]] != LEARNER]):
            movers, actions = self._seated[waiting, turns[waiting]], np.empty_like(turns)
            for number, bot in bots:
                if len(its := waiting[movers == number]):
                    actions[its] = bot.choose(self.rules, self._tables.known(its))
            self._play(waiting, actions)
        self._seats[:] = turns

    def _play(self, indices: Integers, actions: NDArray[Any]) -> None:
        """Make `actions[i]` at each table `i` of these."""
        before, where = self._tables.copied_states(indices), np.zeros(self.num_envs, np.bool_)
        where[indices] = True
        batch = self._tables.step(actions, where)
        self._rewards[indices] += batch.rewards[indices, self._seats[indices]]
        if len(ended := batch.done[indices].nonzero()[0]):
            self._finish(indices[ended], before.take(ended), np.asarray(actions)[indices[ended]])

    def _finish(self, indices: Integers, states: Records, actions: NDArray[Any]) -> None:
        """These tables have started again, so repeat their last moves on copies of the states."""
        batch, num_actions = self._batch, self.rules.num_actions
        sights, mask = batch.observation[indices], np.empty(num_actions, np.int8)
        counts = self._illegal_actions[indices] + batch.substituted[indices]
        columns = indices, actions, self._seats[indices], batch.truncated[indices], counts
        rows = zip(*(column.tolist() for column in columns), strict=True)
        for k, (i, action, seat, is_truncated, count) in enumerate(rows):
            if not 0 <= action < num_actions or try_play(states, k, action) == REFUSED:
                try_play(states, k, substitute_at(states, k))
            observe_at(states, k, seat, sight := sights[k], mask)
            self._infos[i] = {
                "terminal_observation": sight,
                "TimeLimit.truncated": is_truncated,
                "seat": seat,
                "illegal_actions": count,
            }
        self._dones[indices] = True
        self._take_seats(indices)

    def env_method(
        self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **keywords: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"CardVecEnv's tables have action_masks, but no {method_name}.")
        masks = self.action_masks()
        return list(masks if indices is None else masks[list(self._get_indices(indices))])

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"CardVecEnv's tables are no objects, so {attr_name} cannot be set.")

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""
