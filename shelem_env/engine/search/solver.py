"""Exact play with all hands open: tricks in Hokm, points in Shelem.

One team plays against all the others, to the last card. The search asks "can it take this much?"
depth first, on a stack of its own, because a cached kernel that recurses can crash.

Here a card is `16 * suit + power`, so that jokers and every no-trump order need no special case,
and a gain is counted in units: a trick, or five points.
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from ..bits import count, highest, lowest, mix
from ..jit import kernel
from ..rules.cards import SARAS, TRICK_POINTS, card_points, power, suit_of
from ..rules.constants import MAX_PLAYERS, NONE, SHELEM
from ..rules.seats import seat_after, team_of
from ..rules.state import IntField, Records, RuleSet, State, dtype_of

MAX_ENDING = 36
"""The most cards, in the hands and on the table, that the solver takes on."""
TOO_LARGE = -1
LANE, TABLE_SIZE = 0x7FFF, 1 << 15
UNKNOWN, NO, YES = -1, 0, 1


class Frame:
    """A position in the line being searched."""

    turn: int
    need: int  # units that the team must still take
    left: int  # units still to be taken, those on the table included
    table: int
    led: int
    best: int  # the strength of the card that is taking the trick
    taker: int
    card: int  # the move being tried
    untried: int
    moves: Annotated[IntField, np.int64, 18]  # 64 * promise + card
    key: Annotated[IntField, np.int64, 5]  # at the start of a trick: four suits, then the rest


class Entry:
    """What is known of a position at the start of a trick."""

    key: Annotated[IntField, np.int64, 5]
    least: int
    most: int


class Solver:
    """Working memory for one thread. Its entries stay true from one ending to the next."""

    rules: RuleSet
    trump: int  # a suit, or NONE
    side: int  # the set of the team's seats
    hands: Annotated[IntField, np.int64, MAX_PLAYERS]
    worth: Annotated[IntField, np.int8, 64]  # by card, in units
    stack: Annotated[list[Frame], Frame, MAX_ENDING + 1]


SOLVER, ENTRY = dtype_of(Solver), dtype_of(Entry)


def new_solver() -> tuple[Records, Records]:
    """The two buffers that `solve` needs: the working memory and the transposition table."""
    return np.zeros(1, SOLVER), np.zeros(TABLE_SIZE, ENTRY)


@kernel
def lane(suit: int) -> int:
    return 0 if suit == NONE else LANE << (16 * suit)


@kernel
def is_ours(solver: Solver, seat: int) -> int:
    return (solver.side >> seat) & 1


@kernel
def worth_of(solver: Solver, cards: int) -> int:
    total = 0
    while cards:
        total += int(solver.worth[lowest(cards)])
        cards &= cards - 1
    return total


@kernel
def strength(solver: Solver, card: int, led: int) -> int:
    """Within a trick, the greater takes it."""
    if card >> 4 == solver.trump:
        return 32 + card % 16
    return 16 + card % 16 if card >> 4 == led else 0


@kernel
def promise(solver: Solver, frame: Frame, card: int) -> int:
    """A guess at a move's merit: take tricks cheaply, and put points on one's own side's."""
    led = card >> 4 if frame.led == NONE else frame.led
    me, mine = is_ours(solver, frame.turn), strength(solver, card, led)
    friend, foe, replies = mine, 0, 0
    if frame.table and is_ours(solver, frame.taker) == me:
        friend = max(friend, frame.best)
    elif frame.table:
        foe = frame.best
    for steps in range(1, solver.rules.players - count(frame.table)):
        seat = seat_after(solver.rules, frame.turn, steps)
        hand = solver.hands[seat]
        top = strength(solver, highest(hand & lane(led) or hand & lane(solver.trump) or hand), led)
        if is_ours(solver, seat) == me:
            friend = max(friend, top)
        else:
            foe, replies = max(foe, top), replies + count(hand & lane(led) or hand)
    cost = card % 16 + (16 if card >> 4 == solver.trump else 0)
    points = 12 * int(solver.worth[card])
    if not frame.table:
        cost = cost // 4 + 6 * replies - (8 if mine > foe else 0)
    return 512 - cost + (256 + points if friend > foe else -points)


@kernel
def list_moves(solver: Solver, frame: Frame) -> None:
    """One card of each run of equivalent ones, the most promising last."""
    hand = solver.hands[frame.turn]
    cards, others = hand & lane(frame.led) or hand, frame.table
    for seat in range(solver.rules.players):
        others |= solver.hands[seat]
    others &= ~hand
    frame.untried, last = 0, NONE
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        if (
            last >> 4 != card >> 4
            or solver.worth[last] != solver.worth[card]
            or others & ((1 << card) - (1 << last))
        ):
            move, at = 64 * promise(solver, frame, card) + card, frame.untried
            while at and frame.moves[at - 1] > move:
                frame.moves[at] = frame.moves[at - 1]
                at -= 1
            frame.moves[at] = move
            frame.untried += 1
        last = card


@kernel
def sure_gain(solver: Solver, side: int) -> int:
    """What a side takes with the trumps that no opponent can beat, however anyone plays."""
    masters, foes = lane(solver.trump), 0
    for seat in range(solver.rules.players):
        if is_ours(solver, seat) != side:
            foes |= solver.hands[seat] & masters
    masters &= -1 << (highest(foes) + 1)
    tricks = points = 0
    for seat in range(solver.rules.players):
        tricks = max(tricks, count(solver.hands[seat] & masters))
        points += worth_of(solver, solver.hands[seat] & masters)
    return tricks + points


@kernel
def write_key(solver: Solver, frame: Frame) -> None:
    """Name a position by who holds each suit's cards, in order, and not by their ranks."""
    hands = solver.hands
    odd, high = hands[1] | hands[3], hands[2] | hands[3]
    for suit in range(4):
        cards, word = (hands[0] | odd | high) & lane(suit), 1
        while cards:
            card = lowest(cards)
            cards &= cards - 1
            holder = ((odd >> card) & 1) + 2 * ((high >> card) & 1)
            word = (word << 4) | (holder << 2) | min(int(solver.worth[card]), 3)
        frame.key[suit] = word
    # `left` tells one joker from the other.
    frame.key[4] = (frame.left << 12) | (solver.side << 8) | ((solver.trump + 1) << 4) | frame.turn


@kernel
def slot_of(frame: Frame) -> int:
    slot = 0
    for word in frame.key:
        slot = mix(slot, word)
    return slot % TABLE_SIZE


@kernel
def holds(entry: Entry, frame: Frame) -> bool:
    differences = 0
    for i in range(len(frame.key)):
        differences |= entry.key[i] ^ frame.key[i]
    return differences == 0


@kernel
def look_up(solver: Solver, table: Records, frame: Frame) -> int:
    """The answer at the start of a trick, if it needs no search."""
    if frame.need <= 0 or frame.need > frame.left:
        return YES if frame.need <= 0 else NO
    if frame.need <= sure_gain(solver, 1):
        return YES
    if frame.need > frame.left - sure_gain(solver, 0):
        return NO
    write_key(solver, frame)
    entry = table[slot_of(frame)]
    if holds(entry, frame) and not entry.least < frame.need <= entry.most:
        return YES if frame.need <= entry.least else NO
    return UNKNOWN


@kernel
def remember(table: Records, frame: Frame, answer: int) -> None:
    entry = table[slot_of(frame)]
    if not holds(entry, frame):
        for i in range(len(frame.key)):
            entry.key[i] = frame.key[i]
        entry.least, entry.most = 0, frame.left
    if answer == YES:
        entry.least = max(entry.least, frame.need)
    else:
        entry.most = min(entry.most, frame.need - 1)


@kernel
def try_next(solver: Solver, frame: Frame, after: Frame) -> None:
    """Play the most promising untried card of `frame`, and describe the result in `after`."""
    frame.untried -= 1
    frame.card = card = frame.moves[frame.untried] % 64
    solver.hands[frame.turn] ^= 1 << card
    after.need, after.left, after.table = frame.need, frame.left, frame.table | (1 << card)
    after.led = card >> 4 if frame.led == NONE else frame.led
    after.best, after.taker = frame.best, frame.taker
    after.turn = seat_after(solver.rules, frame.turn, 1)
    if strength(solver, card, after.led) > frame.best:
        after.best, after.taker = strength(solver, card, after.led), frame.turn
    if count(after.table) == solver.rules.players:
        gain = 1 + worth_of(solver, after.table)
        after.need -= gain * is_ours(solver, after.taker)
        after.left -= gain
        after.turn, after.table, after.led, after.best = after.taker, 0, NONE, 0


@kernel
def can_take(solver: Solver, table: Records, need: int) -> bool:
    """Whether the team can force `need` more units from the position that `load` set up."""
    solver.stack[0].need, depth = need, 0
    while True:
        frame = solver.stack[depth]
        answer = UNKNOWN if frame.table else look_up(solver, table, frame)
        if answer == UNKNOWN:
            list_moves(solver, frame)
        while answer != UNKNOWN:
            if depth == 0:
                return answer == YES
            depth -= 1
            frame = solver.stack[depth]
            solver.hands[frame.turn] ^= 1 << frame.card
            if frame.untried and answer != is_ours(solver, frame.turn):
                answer = UNKNOWN
            elif not frame.table:
                remember(table, frame, answer)
        try_next(solver, frame, solver.stack[depth + 1])
        depth += 1


@kernel
def load_cards(solver: Solver, cards: int, trump: int) -> int:
    """A set of cards in the solver's numbering. Notes what each is worth."""
    loaded = 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        place = 16 * suit_of(card, trump) + power(card, trump)
        is_shelem = solver.rules.game == SHELEM
        solver.worth[place] = card_points(1 << card) // TRICK_POINTS if is_shelem else 0
        loaded |= 1 << place
    return loaded


@kernel
def load(solver: Solver, state: State, team: int) -> int:
    """Set up a table whose cards are being played, with trump known. Gives the units left."""
    public, root = state.public, solver.stack[0]
    solver.rules, solver.side = public.rules, 0
    solver.trump = public.trump if public.trump < SARAS else NONE
    cards = root.table = load_cards(solver, public.table, public.trump)
    for seat in range(MAX_PLAYERS):
        solver.hands[seat] = load_cards(solver, state.seats[seat].hand, public.trump)
        cards |= solver.hands[seat]
        if seat < public.rules.players and team_of(public.rules, seat) == team:
            solver.side |= 1 << seat
    root.turn, root.led, root.taker, root.best = public.turn, public.led, public.taker, 0
    if public.table:
        best = lowest(load_cards(solver, 1 << public.best, public.trump))
        root.best = strength(solver, best, public.led)
    root.left = public.rules.hand_size - public.tricks_done + worth_of(solver, cards)
    return root.left


@kernel
def most_units(solver: Solver, table: Records) -> int:
    """The most that the team can force from the position that `load` set up."""
    least, most = 0, solver.stack[0].left
    while least < most:
        middle = (least + most + 1) // 2
        if can_take(solver, table, middle):
            least = middle
        else:
            most = middle - 1
    return least


@kernel
def solve(
    states: Records, team: int, solvers: Records, table: Records, out: NDArray[np.int64]
) -> None:
    """For each table, the tricks or points that a team can still force, or TOO_LARGE."""
    for i in range(len(states)):
        public = states[i].public
        if (public.rules.hand_size - public.tricks_done) * public.rules.players > MAX_ENDING:
            out[i] = TOO_LARGE
        else:
            load(solvers[0], states[i], team)
            unit = TRICK_POINTS if public.rules.game == SHELEM else 1
            out[i] = unit * most_units(solvers[0], table)
