"""Many tables, stepped in one call."""

import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..engine.drivers import batch, tables
from ..engine.drivers.memory import LEAD
from ..engine.encoding.row import ROW_SIZE
from ..engine.rules.state import KNOWLEDGE, NONE, Flags, Integers, Records
from ..errors import IllegalActionError, quote, whole_number
from ..formats.layout import observation_size, state_size
from ..formats.refusals import action_list, refusal
from ..game import check_seed, new_tables
from ..rules import Rules, make_rules
from ..view import View, view_at
from .episode import MAX_HANDS, Episode

MAX_ENVS, MAX_THREADS = 2**24, 1024
CACHED_BYTES = 12 * 2**20
"""Observations beyond this would leave the cache before they are read, so they bypass it."""


@dataclass(frozen=True, eq=False)
class Batch:
    """One row a table. The arrays are reused by the next call, so copy what you keep."""

    observation: NDArray[np.float32]
    """[tables, n], of the seat to move."""
    action_mask: NDArray[np.int8]
    """[tables, actions]"""
    seat: Integers
    """The seat to move."""
    rewards: NDArray[np.float32]
    """[tables, players], by absolute seat. Where `done`, they belong to the finished episode."""
    done: Flags
    """The episode ended, and the other arrays show a new one."""
    truncated: Flags
    """Where `done`: `max_hands` cut the match short."""
    substituted: Flags
    """The action was illegal, and `on_illegal="substitute"` made a legal one."""


@cache
def _pool(workers: int, process: int) -> ThreadPoolExecutor:
    """Threads do not survive a fork, so each process has its own."""
    return ThreadPoolExecutor(workers, thread_name_prefix="shelem-tables")


class VectorEnv:
    """`num_envs` independent tables, each of which starts again by itself.

    It takes the episode and rule keywords of the PettingZoo environments. A table's cards depend
    on the seed, its index and how many episodes it has played: not on `num_envs` or `threads`.
    """

    def __init__(
        self,
        rules: Rules | str,
        num_envs: int,
        *,
        seed: int | None = None,
        threads: int = 1,
        episode: str = "hand",
        reward: str = "win",
        max_hands: int | None = MAX_HANDS,
        on_illegal: str = "raise",
        **options: Any,
    ) -> None:
        self.rules = rules = make_rules(rules, options)
        self.num_envs = count = whole_number("num_envs", num_envs, 1, MAX_ENVS)
        self._threads = whole_number("threads", threads, 1, MAX_THREADS)
        self._episode = Episode.of(episode, reward, max_hands, on_illegal)
        self._seed = check_seed(seed)
        self._states = new_tables(rules, count, self._episode.max_hands)
        self._episodes = np.zeros(count, np.int64)  # how many each table has started
        self._legal = np.zeros((count, 2), np.int64)
        self._everywhere = np.arange(count, dtype=np.int64)
        self._batch = Batch(
            observation=np.zeros((count, observation_size(rules)), np.float32),
            action_mask=np.zeros((count, rules.num_actions), np.int8),
            seat=np.zeros(count, np.int64),
            rewards=np.zeros((count, rules.players), np.float32),
            done=np.zeros(count, np.bool_),
            truncated=np.zeros(count, np.bool_),
            substituted=np.zeros(count, np.bool_),
        )

    def reset(self, seed: int | None = None) -> Batch:
        """Start a new episode at every table. With a seed, as a new `VectorEnv` would."""
        if seed is not None:
            self._seed = check_seed(seed)
            self._episodes.fill(0)
        batch.start_episodes(self._states, self._seed, self._episodes)
        out = self._batch
        for array in (out.rewards, out.done, out.truncated, out.substituted):
            array.fill(0)
        return self._refresh()

    def step(self, actions: ArrayLike) -> Batch:
        """Make one action a table. If any is refused, no table changes."""
        return self._step_some(self._everywhere, actions)

    def state(self) -> NDArray[np.float32]:
        """[tables, n] in a new array, as `state_layout` names them: every card is shown."""
        out = np.empty((self.num_envs, state_size(self.rules)), np.float32)
        tables.write_states(self._started(), out)
        return out

    def view_arrays(self) -> NDArray[np.int32]:
        """The movers' rows in a new array, as an exported model takes them."""
        rows = np.empty((self.num_envs, ROW_SIZE), np.int32)
        batch.write_mover_rows(self._started(), rows)
        return rows

    def views(self, indices: Iterable[int] | None = None) -> list[View]:
        """The view of the seat to move at each of these tables, or at all of them."""
        states, last = self._started(), self.num_envs - 1
        given = range(self.num_envs) if indices is None else indices
        chosen = [whole_number("a table's index", i, 0, last) for i in given]
        turns = states["public"]["turn"]
        return [view_at(self.rules, states, i, int(turns[i])) for i in chosen]

    def _started(self) -> Records:
        if not self._episodes[0]:
            raise RuntimeError("the tables are not dealt yet: call reset() first.")
        return self._states

    def _refresh(self) -> Batch:
        """Rewrite the observations, masks and seats; needed after any direct edit of `_states`."""
        out = self._batch
        batch.show_tables(self._states, self._legal, out.observation, out.action_mask, out.seat)
        return out

    def _known(self, indices: Integers) -> Records:
        """The movers' `Knowledge` at these tables, as `Bot._choose` takes it."""
        known = np.empty(len(indices), KNOWLEDGE)
        tables.reveal_movers(self._started(), np.ascontiguousarray(indices, np.int64), known)
        return known

    def _step_some(self, indices: Integers, actions: ArrayLike) -> Batch:
        """Step these tables, which must exist and be distinct. Other rows stay as they were."""
        states, episode, out = self._started(), self._episode, self._batch
        indices = np.ascontiguousarray(indices, np.int64)
        moves = self._checked(indices, actions)
        rest = (
            *(states, self._seed, self._episodes, episode.is_match, episode.pays_points),
            *(self._legal, out.observation, out.action_mask, out.seat),
            *(out.rewards, out.done, out.truncated, out.substituted),
        )
        streams = indices is self._everywhere and out.observation.nbytes > CACHED_BYTES
        staged = np.empty((self._threads, (LEAD + out.observation.shape[1]) * streams), np.float32)
        if self._threads == 1:
            batch.step_tables(indices, moves, staged[0], *rest)
            return out
        ends = [len(indices) * n // self._threads for n in range(self._threads + 1)]
        mine, *others = [
            (indices[a:b], moves[a:b], staged[n], *rest) for n, (a, b) in enumerate(pairwise(ends))
        ]
        pool = _pool(self._threads - 1, os.getpid())
        jobs = [pool.submit(batch.step_tables, *share) for share in others]
        try:
            batch.step_tables(*mine)
            for job in jobs:
                job.result()
        except BaseException:
            wait(jobs)  # after Ctrl-C, nothing may go on writing to the tables
            raise
        return out

    def _checked(self, indices: Integers, actions: ArrayLike) -> Integers:
        given = np.asarray(actions)
        if given.shape != indices.shape:
            raise ValueError(
                f"step takes {len(indices)} actions, one a table, not the shape {given.shape}."
            )
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions must be integer ids, not {quote(str(given.dtype))}.")
        moves = given.astype(np.int64)  # a copy, since `actions` may be one of our own arrays
        if not self._episode.substitutes:
            place = batch.first_illegal(self._legal, indices, moves)
            if place != NONE:
                i = int(indices[place])
                state, legal = self._states[i], action_list(*self._legal[i])
                private = state.seats[state.public.turn]
                why = refusal(state.public, private, int(given[place]), legal)
                raise IllegalActionError(f"table {i}: {why}")
        return moves
