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
from ..engine.rules.constants import NONE
from ..engine.rules.state import KNOWLEDGE, STATE, Flags, Integers, Records
from ..errors import IllegalActionError, quote, whole_number
from ..facts import rows_of
from ..formats.layout import observation_size, state_size
from ..formats.refusals import action_list, refusal
from ..game import check_seed, new_tables
from ..rules import Rules, make_rules
from ..view import View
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
        self._clear_results()
        batch.start_episodes(self._tables())
        return self._batch

    def step(self, actions: ArrayLike, where: ArrayLike | None = None) -> Batch:
        """Make one action a table. If any is refused, no table changes.

        With `where`, a mask, the other tables stand still and get no reward.
        """
        self._started()
        indices = self._everywhere if where is None else np.flatnonzero(self._mask(where))
        moves, kept = self._checked(indices, actions), self._tables()
        if where is not None:
            self._clear_results()
        streams = where is None and kept.observation.nbytes > CACHED_BYTES
        width = (LEAD + kept.observation.shape[1]) * streams
        staged = np.empty((self._threads, width), np.float32)
        if self._threads == 1:
            batch.step_tables(kept, indices, moves, staged[0])
            return self._batch
        ends = [len(indices) * n // self._threads for n in range(self._threads + 1)]
        mine, *others = [
            (kept, indices[a:b], moves[a:b], staged[n]) for n, (a, b) in enumerate(pairwise(ends))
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
        return self._batch

    def state(self) -> NDArray[np.float32]:
        """[tables, n] in a new array, as `state_layout` names them: every card is shown."""
        out = np.empty((self.num_envs, state_size(self.rules)), np.float32)
        tables.write_states(self._started(), out)
        return out

    def view_arrays(self) -> NDArray[np.int32]:
        """The movers' rows in a new array, as an exported model takes them."""
        return rows_of(self.known(self._everywhere))

    def views(self, indices: Iterable[int] | None = None) -> list[View]:
        """The view of the seat to move at each of these tables, or at all of them."""
        given, last = range(self.num_envs) if indices is None else indices, self.num_envs - 1
        known = self.known(
            np.array([whole_number("a table's index", i, 0, last) for i in given], int)
        )
        return [View(self.rules, known[i : i + 1]) for i in range(len(known))]

    def _started(self) -> Records:
        if not self._episodes[0]:
            raise RuntimeError("the tables are not dealt yet: call reset() first.")
        return self._states

    def known(self, indices: Integers) -> Records:
        """For this package: the movers' `Knowledge` at these tables, as `Bot.choose` takes it."""
        known = np.empty(len(indices), KNOWLEDGE)
        tables.reveal_movers(self._started(), self._everywhere[indices], known)
        return known

    def copied_states(self, indices: Integers) -> Records:
        """For this package: the engine's records of these tables. Bytes are quickest to copy."""
        rows = self._started().view(np.uint8).reshape(self.num_envs, -1).take(indices, 0)
        return rows.view(STATE)[:, 0]

    def set_scores(self, indices: Integers, totals: Integers) -> None:
        """For this package: the totals before these tables' hands. It shows from the next step."""
        for field in (self._states["totals"], self._states["public"]["scores"]):
            field[indices, : self.rules.teams] = totals

    def _tables(self) -> batch.Tables:
        terms = self._seed, self._episode.is_match, self._episode.pays_points
        return batch.Tables(self._states, *terms, self._episodes, self._legal, **vars(self._batch))

    def _clear_results(self) -> None:
        out = self._batch
        for array in (out.rewards, out.done, out.truncated, out.substituted):
            array.fill(0)

    def _mask(self, where: ArrayLike) -> Flags:
        mask = np.asarray(where)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise ValueError(f"where must be {self.num_envs} bools, not {quote(where)}.")
        return mask

    def __setstate__(self, saved: dict[str, Any]) -> None:
        """The engine's record may have had other fields when these tables were pickled."""
        self.__dict__.update(saved)
        self._states = new_tables(self.rules, self.num_envs)
        for name in STATE.names or ():
            if name != "public":
                self._states[name] = saved["_states"][name]
        for name in (STATE["public"].names or ())[1:]:  # all but the rules
            self._states["public"][name] = saved["_states"]["public"][name]

    def _checked(self, indices: Integers, actions: ArrayLike) -> Integers:
        given = np.asarray(actions)
        if given.shape != (self.num_envs,):
            raise ValueError(
                f"step takes {self.num_envs} actions, one a table, not the shape {given.shape}."
            )
        if given.dtype.kind not in "iu":
            raise TypeError(f"actions must be integer ids, not {quote(str(given.dtype))}.")
        given = given if indices is self._everywhere else given[indices]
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
