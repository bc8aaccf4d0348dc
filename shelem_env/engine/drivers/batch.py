"""Many tables side by side: their moves, their rewards, and whose move each waits for."""

from typing import Annotated, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..bits import count, mix
from ..encoding.observation import write_actions, write_observation
from ..jit import kernel
from ..rules.actions import ACTION_COUNT, FIRST_CALL
from ..rules.choices import distinct_actions
from ..rules.constants import MAX_CARDS, MAX_PLAYERS, NONE, SHELEM
from ..rules.hand import is_legal, legal_actions, pick_action
from ..rules.match import margin, next_hand, play, start_match
from ..rules.seats import team_of
from ..rules.state import Flags, Floats, Integers, IntField, Records, State, dtype_of

SHELEM_REWARD_UNIT = 165
ASK_ALWAYS, SKIP_FORCED, SKIP_EQUIVALENT = range(3)
"""The moves made for a bot: none, an only legal move, or also the weakest of an only group."""
COUNTS = ("hands", "contracts", "made", "bid_sum", "sweeps")
BySeat = Annotated[IntField, np.int32, MAX_PLAYERS]


class Ledger:
    """What is kept beside a table."""

    low: int  # the mover's legal actions, as two words
    high: int
    waits_for: int  # the mover's bot; NONE on the caller's turn, and at the end
    illegal_actions: int  # in this episode
    bots: BySeat  # a number, or NONE where the caller moves
    rewards: Annotated[IntField, np.float32, MAX_PLAYERS]  # since the caller last cleared them
    skips: BySeat
    path: int  # a hash of the deal and the moves so far: equal where positions are
    moves: int
    episodes: int  # how many the table has started
    max_hands: int  # of each of them, or 0 for no limit
    is_match: int
    pays_points: int
    hands: BySeat  # this and the rest are the COUNTS
    contracts: BySeat
    made: BySeat
    bid_sum: BySeat
    sweeps: BySeat


LEDGER = dtype_of(Ledger)


class Shown(NamedTuple):
    """The arrays of a `VectorEnv`'s batch."""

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
    rules, result = state.public.rules, state.result
    team = team_of(rules, seat)
    if pays_points:
        unit = SHELEM_REWARD_UNIT if rules.game == SHELEM else 1
        return float(margin(result[team], result[0] + result[1] + result[2], rules.teams)) / unit
    if state.winner == NONE:
        return 0.0
    return 1.0 if state.winner == team else -1.0


@kernel
def rewards_at(states: Records, i: int, pays_points: bool) -> tuple[float, float, float, float]:
    """By seat. Those past the last player mean nothing."""
    state, last = states[i], states[i].public.rules.players - 1
    return (
        reward(state, 0, pays_points),
        reward(state, 1, pays_points),
        reward(state, min(2, last), pays_points),
        reward(state, last, pays_points),
    )


@kernel
def substitute_at(states: Records, i: int) -> int:
    """A random legal action, drawn from the hand's own stream beyond what its shuffle used."""
    state, public = states[i], states[i].public
    low, high = legal_actions(public, state.seats[public.turn])
    stream = mix(state.seed, state.hands_done + 1)
    return pick_action(low, high, mix(stream, MAX_CARDS + public.length))


@kernel(inline=True)
def note_turn(state: State, ledger: Ledger) -> None:
    turn = state.public.turn
    ledger.low, ledger.high = legal_actions(state.public, state.seats[max(turn, 0)])
    ledger.waits_for = NONE if turn == NONE else ledger.bots[turn]


@kernel
def note_hand(state: State, ledger: Ledger) -> None:
    """Pay for a hand that was just scored, and count it."""
    public, rules = state.public, state.public.rules
    for seat in range(rules.players):
        team = team_of(rules, seat)
        ledger.rewards[seat] += reward(state, seat, ledger.pays_points != 0)
        ledger.hands[seat] += 1
        ledger.sweeps[seat] += 0 < public.tricks[team] == public.tricks_done
        if seat == public.hakem:
            ledger.contracts[seat] += 1
            ledger.made[seat] += state.result[team] > 0
            ledger.bid_sum[seat] += public.bid


@kernel
def deal(state: State, ledger: Ledger, seed: int) -> None:
    """Start the match of a seed, from the table's totals. Its first move is never forced."""
    state.max_hands = ledger.max_hands
    start_match(state, seed, NONE)
    ledger.path, ledger.moves, ledger.illegal_actions = seed, 0, 0
    ledger.episodes += 1
    ledger.rewards.fill(0)
    note_turn(state, ledger)


@kernel
def restart(states: Records, ledgers: Records, i: int, seed: int) -> None:
    """Start table `i`'s next episode, whose cards depend on no other table."""
    states[i].totals.fill(0)
    deal(states[i], ledgers[i], episode_seed(mix(seed, i), ledgers[i].episodes))


@kernel
def allows(ledger: Ledger, action: int) -> bool:
    word, bit = (ledger.low, action) if action < FIRST_CALL else (ledger.high, action - FIRST_CALL)
    return 0 <= action < ACTION_COUNT and bool((word >> bit) & 1)


@kernel(inline=True)
def make_move(states: Records, ledgers: Records, i: int, action: int) -> None:
    """Make an action, or a legal one in its place. An episode's last position is left standing."""
    state, ledger = states[i], ledgers[i]
    if not allows(ledger, action):
        action = substitute_at(states, i)
        ledger.illegal_actions += 1
    if play(state, action):
        note_hand(state, ledger)
        if not state.is_over:
            next_hand(state)
    note_turn(state, ledger)


@kernel
def obvious_action(state: State, ledger: Ledger) -> int:
    """The move that the bot on turn need not be asked for, or NONE."""
    public, low, high = state.public, ledger.low, ledger.high
    if ledger.waits_for == NONE or ledger.skips[public.turn] == ASK_ALWAYS:
        return NONE
    if ledger.skips[public.turn] == SKIP_EQUIVALENT:
        low, high = distinct_actions(public, state.seats[public.turn])
    return pick_action(low, high, 0) if count(low) + count(high) == 1 else NONE


@kernel
def deal_tables(states: Records, ledgers: Records, seeds: Integers) -> None:
    for i in range(len(states)):
        deal(states[i], ledgers[i], seeds[i])


@kernel
def restart_tables(states: Records, ledgers: Records, indices: Integers, seed: int) -> None:
    for i in indices:
        restart(states, ledgers, i, seed)


@kernel
def play_tables(
    states: Records, ledgers: Records, indices: Integers, actions: Integers, logs: NDArray[np.int8]
) -> None:
    """Make `actions[k]` at table `indices[k]`, then the obvious moves. `logs` may be of width 0."""
    for k in range(len(indices)):
        i, action, is_due = indices[k], actions[k], True
        ledger = ledgers[i]
        while is_due:
            if logs.shape[1]:
                logs[i, ledger.moves] = action
            ledger.path, ledger.moves = mix(ledger.path, action), ledger.moves + 1
            make_move(states, ledgers, i, action)
            action = obvious_action(states[i], ledger)
            is_due = action != NONE


@kernel
def first_refused(ledgers: Records, indices: Integers, actions: Integers) -> int:
    """The place of the first illegal action, or NONE. It reads no state, so it is cheap."""
    for k in range(len(indices)):
        if not allows(ledgers[indices[k]], actions[k]):
            return k
    return NONE


@kernel
def first_illegal(known: Records, actions: Integers) -> int:
    for k in range(len(known)):
        if not is_legal(known[k].public, known[k].private, actions[k]):
            return k
    return NONE


@kernel(inline=True)
def show_table(state: State, ledger: Ledger, shown: Shown, i: int) -> None:
    """Write what the mover sees. The observations may be of width 0."""
    public = state.public
    shown.seat[i] = public.turn
    if shown.observation.shape[1]:
        write_observation(public, state.seats[public.turn], shown.observation[i])
    write_actions(ledger.low, ledger.high, shown.action_mask[i])


@kernel
def show_tables(states: Records, ledgers: Records, indices: Integers, shown: Shown) -> None:
    for i in indices:
        note_turn(states[i], ledgers[i])
        show_table(states[i], ledgers[i], shown, i)


@kernel
def step_tables(
    states: Records, ledgers: Records, indices: Integers, actions: Integers, shown: Shown, seed: int
) -> None:
    """Move, start again at an episode's end, and show each table, while it is in the cache."""
    for k in range(len(indices)):
        i = max(indices[k], 0)  # spares each array the test for a negative index
        state, ledger = states[i], ledgers[i]
        ledger.rewards.fill(0)
        ledger.illegal_actions = 0
        make_move(states, ledgers, i, actions[k])
        for seat in range(shown.rewards.shape[1]):
            shown.rewards[i, seat] = ledger.rewards[seat]
        shown.substituted[i], shown.done[i] = ledger.illegal_actions, state.is_over
        shown.truncated[i] = state.is_over and ledger.is_match and state.winner == NONE
        if state.is_over:
            restart(states, ledgers, i, seed)
        show_table(state, ledger, shown, i)
