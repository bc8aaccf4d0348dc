"""Episodes and their rewards, for one table or for many at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bits import mix
from ..encoding.observation import write_actions, write_observation
from ..jit import kernel
from ..rules.actions import ACTION_COUNT, FIRST_CALL
from ..rules.constants import MAX_CARDS, NONE, SHELEM
from ..rules.hand import legal_actions, pick_action
from ..rules.match import margin, next_hand, play, start_match
from ..rules.seats import team_of
from ..rules.state import Flags, Floats, Integers, Records, State
from .memory import LEAD, prefetch_row, stream_row

SHELEM_REWARD_UNIT = 165


class Tables(NamedTuple):
    """All that is kept of many tables. Each array has a row a table."""

    states: Records
    seed: int
    is_match: bool
    pays_points: bool
    max_hands: int  # 0 for no limit
    episodes: Integers  # how many it has started
    legal: Integers  # the mover's actions, as two words
    observation: Floats
    action_mask: NDArray[np.int8]
    seat: Integers
    rewards: Floats
    done: Flags
    truncated: Flags
    substituted: Flags


@kernel
def episode_seed(stream: int, episode: int) -> int:
    """A seed below 2**53, which any JSON reader holds exactly."""
    return mix(stream, episode) >> 10


@kernel
def reward(state: State, seat: int, pays_points: bool) -> float:
    """What a seat gets for the hand just scored: its margin, or its share in the match's end."""
    rules = state.public.rules
    if pays_points:
        own, total = (
            state.result[team_of(rules, seat)],
            state.result[0] + state.result[1] + state.result[2],
        )
        return float(margin(own, total, rules.teams)) / (
            SHELEM_REWARD_UNIT if rules.game == SHELEM else 1
        )
    if state.winner == NONE:
        return 0.0
    return 1.0 if state.winner == team_of(rules, seat) else -1.0


@kernel
def rewards_at(states: Records, i: int, pays_points: bool) -> tuple[float, float, float, float]:
    """By seat, and then nonsense where there are fewer than four."""
    state = states[i]
    return (
        reward(state, 0, pays_points),
        reward(state, 1, pays_points),
        reward(state, 2, pays_points),
        reward(state, 3, pays_points),
    )


@kernel
def substitute_at(states: Records, i: int) -> int:
    """A random legal action, drawn from the hand's own stream beyond what its shuffle used."""
    state, public = states[i], states[i].public
    low, high = legal_actions(public, state.seats[public.turn])
    stream = mix(state.seed, state.hands_done + 1)
    return pick_action(low, high, mix(stream, MAX_CARDS + public.length))


@kernel
def start_episode(tables: Tables, i: int) -> None:
    """Start table `i`'s next episode, whose cards depend on no other table."""
    tables.states[i].totals.fill(0)
    tables.states[i].max_hands = tables.max_hands
    start_match(tables.states[i], episode_seed(mix(tables.seed, i), tables.episodes[i]), NONE)
    tables.episodes[i] += 1


@kernel
def show_table(tables: Tables, i: int, observation: Floats) -> None:
    """Write the observation, unless it is empty, and row `i` of the other arrays."""
    public = tables.states[i].public
    private = tables.states[i].seats[public.turn]
    low, high = legal_actions(public, private)
    tables.legal[i, 0], tables.legal[i, 1], tables.seat[i] = low, high, public.turn
    if len(observation):
        write_observation(public, private, observation)
    write_actions(low, high, tables.action_mask[i])


@kernel
def start_episodes(tables: Tables) -> None:
    for i in range(len(tables.states)):
        start_episode(tables, i)


@kernel
def show_tables(tables: Tables, indices: Integers) -> None:
    for i in indices:
        show_table(tables, i, tables.observation[i])


@kernel
def allows(legal: Integers, i: int, action: int) -> bool:
    if not 0 <= action < ACTION_COUNT:
        return False
    word = int(action >= FIRST_CALL)
    return bool((legal[i, word] >> (action - word * FIRST_CALL)) & 1)


@kernel
def first_illegal(legal: Integers, indices: Integers, actions: Integers) -> int:
    """The place of the first illegal action, or NONE. It reads no state, so it is cheap."""
    for k in range(len(indices)):
        if not allows(legal, indices[k], actions[k]):
            return k
    return NONE


@kernel
def step_tables(tables: Tables, indices: Integers, actions: Integers, staged: Floats) -> None:
    """Make `actions[k]` at table `indices[k]`, or a legal action in its place.

    Unless `staged` is empty, the indices must be consecutive, and observations go by `stream_row`.
    """
    states = tables.states
    for k in range(len(indices)):
        i = indices[k]
        prefetch_row(states, indices[min(k + 2, len(indices) - 1)])
        state = states[i]
        is_legal = allows(tables.legal, i, actions[k])
        is_scored = play(state, actions[k] if is_legal else substitute_at(states, i))
        for seat in range(tables.rewards.shape[1]):
            tables.rewards[i, seat] = reward(state, seat, tables.pays_points) if is_scored else 0.0
        is_done = is_scored and state.is_over != 0
        tables.done[i], tables.substituted[i] = is_done, not is_legal
        tables.truncated[i] = is_done and tables.is_match and state.winner == NONE
        if is_done:
            start_episode(tables, i)
        elif is_scored:
            next_hand(state)
        show_table(tables, i, staged[LEAD:] if len(staged) else tables.observation[i])
        if len(staged):
            stream_row(staged, tables.observation, i, indices[0], indices[-1])
