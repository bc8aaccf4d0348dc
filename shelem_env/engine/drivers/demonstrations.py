"""Hands that were played, written out as a row a move."""

import numpy as np
from numpy.typing import NDArray

from ..encoding.observation import write_mask, write_observation, write_state
from ..jit import kernel
from ..rules.constants import NONE
from ..rules.match import play, start_match
from ..rules.state import Floats, Integers, Records
from .batch import episode_seed, reward


@kernel
def hand_seeds(seed: int, seeds: Integers) -> None:
    """Those of an environment's `reset(seed)`, and of the plain resets that follow it."""
    for i in range(len(seeds)):
        seeds[i] = episode_seed(seed, i - 1) if i else seed


@kernel
def write_moves(
    table: Records,
    seeds: Integers,
    actions: Integers,
    observations: Floats,
    masks: NDArray[np.int8],
    seats: Integers,
    rewards: Floats,
    states: Floats,
) -> None:
    """Replay a whole hand for each seed, by `actions`. `states` may have no rows."""
    state, public, row = table[0], table[0].public, 0
    for seed in seeds:
        state.totals.fill(0)
        start_match(state, seed, NONE)
        first, is_scored = row, False
        while not is_scored:
            seats[row] = public.turn
            write_observation(public, state.seats[public.turn], observations[row])
            write_mask(public, state.seats[public.turn], masks[row])
            if len(states):
                write_state(state, states[row])
            is_scored = play(state, actions[row])
            row += 1
        for move in range(first, row):
            rewards[move] = reward(state, seats[move], True)
