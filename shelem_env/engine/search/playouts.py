"""Search's steps on many sampled tables at once. The network's turns are left to the caller."""

import numpy as np
from numpy.typing import NDArray

from ..bits import count, lowest, mix
from ..encoding.row import ACTIONS, BY, write_row
from ..jit import kernel
from ..rules.actions import action_card, card_action
from ..rules.cards import TRICK_POINTS, cards_of, suit_of
from ..rules.choices import distinct_actions, equivalent_cards, walk_groups
from ..rules.constants import MAX_TEAMS, NONE, PLAY, SHELEM
from ..rules.hand import is_legal, pick_action
from ..rules.hokm import WINNING_TRICKS
from ..rules.match import play
from ..rules.shelem import score_shelem
from ..rules.state import Integers, Public, Records, State
from .solver import Solver, can_take, load, most_units, sure_gain

ModelRows = NDArray[np.int32]


@kernel
def group_of_each(known: Records, groups: Integers) -> None:
    """By action id: the weakest of the legal action's equivalents, or NONE."""
    public, private = known[0].public, known[0].private
    for action in range(len(groups)):
        groups[action] = action if is_legal(public, private, action) else NONE
        if groups[action] != NONE and action_card(action) != NONE:
            group = equivalent_cards(public, private, action_card(action))
            groups[action] = card_action(lowest(walk_groups(public, private, group, 0)[0]))


@kernel
def row_key(row: NDArray[np.int32], length: int) -> int:
    """A hash by which to send equal rows through the network once."""
    key = 0
    for i in range(ACTIONS + length):
        key += mix(i, int(row[i]) + 2) >> 8
    return key


@kernel
def settle(state: State, solve_from: int, solver: Solver, table: Records) -> bool:
    """Between tricks, fill `result` if the solver is due or the play can no longer change it.

    With three players there is no one best play, as a loser may choose the winner.
    """
    public = state.public
    if public.phase != PLAY or public.table or public.rules.teams == MAX_TEAMS:
        return False
    is_due = public.tricks_done >= solve_from
    if public.rules.game == SHELEM:
        if not is_due:
            return False
        left = load(solver, state, 0)
        first = most_units(solver, table)
        for team, units in enumerate((first, left - first)):
            public.points[team] += TRICK_POINTS * units
            public.tricks[team] += min(units, 1)  # only a sweep depends on the count
        state.result.fill(0)
        score_shelem(state)
        return True
    if not public.tricks[0] or not public.tricks[1]:  # a kot is still open
        return False
    left, need = load(solver, state, 0), WINNING_TRICKS - public.tricks[0]
    if not is_due and sure_gain(solver, 1) < need <= left - sure_gain(solver, 0):
        return False
    state.result.fill(0)
    state.result[0 if can_take(solver, table, need) else 1] = 1
    return True


@kernel
def play_on(
    states: Records,
    live: Integers,
    actions: Integers,
    solve_from: int,
    solvers: Records,
    table: Records,
    rows: ModelRows,
    keys: Integers,
) -> int:
    """Make `actions[k]` at table `live[k]`, and go on until a seat has a real choice.

    Tables that need the network move to the front of `live`, with their rows and keys in the same
    order, and their number is returned. The others have their `result`.
    """
    waiting = 0
    for k in range(len(live)):
        state, action = states[live[k]], int(actions[k])
        public = state.public
        while not play(state, action) and not settle(state, solve_from, solvers[0], table):
            low, high = distinct_actions(public, state.seats[public.turn])
            if count(low) + count(high) > 1:
                write_row(public, state.seats[public.turn], rows[waiting])
                live[waiting], keys[waiting] = live[k], row_key(rows[waiting], public.length)
                waiting += 1
                break
            action = pick_action(low, high, 0)
    return waiting


@kernel
def suit_to_follow(public: Public, card: int) -> int:
    """The cards of the suit led to the trick that `card` is in; none if it was the lead."""
    leads = public.leads & ~(1 << card)
    while leads:
        if public.trick_of[lowest(leads)] == public.trick_of[card]:
            return cards_of(suit_of(lowest(leads), public.trump), public.trump)
        leads &= leads - 1
    return 0


@kernel
def recall(states: Records, live: Integers, step: int, rows: ModelRows, keys: Integers) -> int:
    """The rows from which the action at `step` was chosen, at the tables where it was not forced.

    It must be a card played, or a call in the auction by a seat that has no widow. The tables move
    to the front of `live`, as in `play_on`.
    """
    public = states[0].public
    seat, card = int(public.by[step]), action_card(int(public.actions[step]))
    suit, since = 0 if card == NONE else suit_to_follow(public, card), 0
    for later in range(step, public.length):
        if public.by[later] == seat and action_card(int(public.actions[later])) != NONE:
            since |= 1 << action_card(int(public.actions[later]))
    waiting = 0
    for k in range(len(live)):
        private = states[live[k]].seats[seat]
        hand = private.hand | since
        if count(hand & suit or hand) > 1:
            row = rows[waiting]
            write_row(public, private, row)
            for later in range(step, public.length):
                row[ACTIONS + later] = row[BY + later] = NONE
            live[waiting], keys[waiting] = live[k], row_key(row, step)
            waiting += 1
    return waiting
