"""Many tables of bots: making their moves, and keeping count of how each seat did."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ..bits import count, mix
from ..jit import kernel
from ..rules.choices import distinct_actions
from ..rules.constants import MAX_PLAYERS, NONE, SHELEM
from ..rules.hand import is_legal, legal_actions, pick_action
from ..rules.match import next_hand, play, start_match
from ..rules.seats import team_of
from ..rules.state import Integers, IntField, Private, Public, Records, State, dtype_of

ASK_ALWAYS, SKIP_FORCED, SKIP_EQUIVALENT = range(3)
"""The moves made for a bot: none, an only legal move, or also the weakest of an only group."""
COUNTS = ("hands", "contracts", "made", "bid_sum", "sweeps")
HANDS, CONTRACTS, MADE, BID_SUM, SWEEPS = range(len(COUNTS))


class Ledger:
    """What is kept beside a table."""

    bots: Annotated[IntField, np.int64, MAX_PLAYERS]  # by seat
    skips: Annotated[IntField, np.int64, MAX_PLAYERS]
    asks: int  # the bot whose move the table waits for, or NONE at the end
    path: int  # a hash of the deal and the moves so far: equal where positions are
    moves: int


LEDGER = dtype_of(Ledger)


@kernel
def count_hand(state: State, counts: Integers) -> None:
    """Add a scored hand to `counts[seat, kind]`."""
    public, rules = state.public, state.public.rules
    for seat in range(rules.players):
        team = team_of(rules, seat)
        counts[seat, HANDS] += 1
        counts[seat, SWEEPS] += 0 < public.tricks[team] == public.tricks_done
        if seat == public.hakem:
            counts[seat, CONTRACTS] += 1
            counts[seat, MADE] += state.result[team] > 0
            counts[seat, BID_SUM] += public.bid if rules.game == SHELEM else 0


@kernel
def obvious_action(public: Public, private: Private, skips: int) -> int:
    """The move that needs no asking, or NONE."""
    low, high = legal_actions(public, private)
    if skips != ASK_ALWAYS and count(low) + count(high) == 1:
        return pick_action(low, high, 0)
    if skips == SKIP_EQUIVALENT:
        low, high = distinct_actions(public, private)
        if count(low) + count(high) == 1:
            return pick_action(low, high, 0)
    return NONE


@kernel
def play_on(
    state: State, ledger: Ledger, action: int, counts: Integers, log: NDArray[np.int8]
) -> None:
    """Make a move, if one is given, and go on until a bot must be asked. `log` may be empty."""
    public = state.public
    while not state.is_over:
        if action == NONE:
            action = obvious_action(public, state.seats[public.turn], ledger.skips[public.turn])
        if action == NONE:
            ledger.asks = ledger.bots[public.turn]
            return
        if len(log):
            log[ledger.moves] = action
        ledger.moves += 1
        ledger.path = mix(ledger.path, action)
        if play(state, action):
            count_hand(state, counts)
            if not state.is_over:
                next_hand(state)
        action = NONE
    ledger.asks = NONE


@kernel
def open_tables(states: Records, ledgers: Records, seeds: Integers) -> None:
    """Deal. The first move of either game is never forced."""
    for i in range(len(states)):
        start_match(states[i], seeds[i], NONE)
        ledgers[i].path, ledgers[i].asks = seeds[i], ledgers[i].bots[states[i].public.turn]


@kernel
def make_moves(
    states: Records,
    ledgers: Records,
    indices: Integers,
    actions: Integers,
    counts: Integers,
    logs: NDArray[np.int8],
) -> None:
    """Make legal actions at some tables."""
    for k in range(len(indices)):
        i = indices[k]
        play_on(states[i], ledgers[i], actions[k], counts[i], logs[i])


@kernel
def first_illegal(known: Records, actions: Integers) -> int:
    for k in range(len(known)):
        if not is_legal(known[k].public, known[k].private, actions[k]):
            return k
    return NONE
