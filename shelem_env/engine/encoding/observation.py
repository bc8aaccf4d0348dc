"""Observations, masks and the all-seeing state. `layout.py` names their blocks, in this order.

An observation can also be written as int8, in which each value is multiplied by 127 and rounded.
"""

import numpy as np
from numpy.typing import NDArray

from ..bits import FULL_BYTE, LANES, PLANE, full_level, scale_plane, spread, spread_plane
from ..jit import kernel
from ..rules.actions import FIRST_CALL
from ..rules.cards import BLACK_JOKER
from ..rules.constants import HOKM, MAX_DRAWN, MAX_PLAYERS, MAX_TEAMS, NONE, PHASE_NAMES, SHELEM
from ..rules.hand import legal_actions
from ..rules.hokm import DRAWS, FIRST_CARDS
from ..rules.options import RULE_BLOCK, USUAL_TARGETS
from ..rules.seats import played_cards, seat_after
from ..rules.state import Floats, Private, Public, RuleSet, State

SCORE_SCALE = (float(USUAL_TARGETS["shelem"]), float(USUAL_TARGETS["hokm"]))
"""By game: totals are divided by this, and then squashed."""
PHASES = len(PHASE_NAMES)
TURNS_EACH = (DRAWS + 1) // 2


@kernel
def put(out: Floats, at: int, bits: int, width: int) -> int:
    """Write a set as a block and give the block's end.

    This writes 16 or 56 slots whatever the width, so blocks go in order, narrow ones last.
    """
    if width > LANES:
        spread_plane(out, at, bits, full_level(out))
    else:
        spread(out, at, bits, full_level(out))
    return at + width


@kernel
def put_number(out: Floats, at: int, number: float | np.float32) -> None:
    """An unsigned index spares the test for a negative one."""
    value = np.float32(number)
    out[np.uint64(at)] = value if full_level(out) == 1 else np.rint(value * np.float32(FULL_BYTE))


@kernel
def put_fractions(out: Floats, at: int, counts: NDArray[np.int8], unit: np.float32) -> None:
    if full_level(out) == 1:
        scale_plane(out, at, counts, unit)
    else:
        for i in range(PLANE):
            put_number(out, at + i, np.float32(counts[i]) * unit)


@kernel
def one_hot(index: int) -> int:
    """The empty set for NONE, without a branch that the processor could guess wrong."""
    return (1 << (index + 1)) >> 1


@kernel
def turned(bits: int, places: int, width: int) -> int:
    """Rotate a set of `width` members down, so that seats are counted from an observer."""
    return ((bits | (bits << width)) >> places) & ((1 << width) - 1)


@kernel
def seat_bit(players: int, observer: int, seat: int) -> int:
    return turned(one_hot(seat), observer, players)


@kernel
def squash(rules: RuleSet, total: int) -> float:
    """Map any total into (-1, 1) without losing it: x / (1 + |x|), in units of a match."""
    return total / (SCORE_SCALE[rules.game] + abs(total))


@kernel
def put_draw(public: Public, private: Private, out: Floats, at: int) -> int:
    cards = public.rules.cards
    at = put(out, at, one_hot(private.offered), cards)
    put(out, at, 0, cards)
    for i in range(private.drawn_length):
        put_number(out, at + int(private.drawn[i]), (i + 1) / MAX_DRAWN)
    at += cards
    for steps in range(2):
        seat = seat_after(public.rules, private.seat, steps)
        turns = (public.draws + (seat == public.hakem)) // 2
        at = put(out, at, public.calls[seat], TURNS_EACH)
        at = put(out, at, ~public.calls[seat] & ((1 << turns) - 1), TURNS_EACH)
    return at


@kernel(inline=True)
def put_position(public: Public, me: int, players: int, out: Floats, at: int) -> int:
    """The narrow blocks from `phase` to `led`, gathered last to first into one word."""
    trumps = 7 if public.rules.game == HOKM else 4
    bits = (one_hot(public.led) << trumps) | one_hot(public.trump)
    for seat in (public.taker, public.hakem, public.dealer, public.turn):
        bits = (bits << players) | seat_bit(players, me, seat)
    bits = (bits << PHASES) | (1 << public.phase)
    width = PHASES + 4 * players + trumps + 4
    for start in range(0, 3 * LANES, LANES):
        if start < width:
            spread(out, at + start, bits >> start, full_level(out))
    return at + width


@kernel(inline=True)
def write_observation(public: Public, private: Private, out: Floats) -> int:
    """Write what a seat knows, relative to that seat, and give the observation's length.

    The usual table gets its own copy of the code, in which every block's place is a constant.
    """
    rules = public.rules
    if rules.cards == BLACK_JOKER and rules.players == MAX_PLAYERS:
        return put_blocks(public, private, out, (BLACK_JOKER, MAX_PLAYERS, 2))
    return put_blocks(public, private, out, (rules.cards, rules.players, rules.teams))


@kernel(inline=True)
def put_blocks(public: Public, private: Private, out: Floats, sizes: tuple[int, int, int]) -> int:
    """Its loops have constant bounds, which lets the compiler unroll them."""
    rules, me, (cards, players, teams) = public.rules, private.seat, sizes
    at = put(out, 0, private.hand, cards)
    for steps in range(MAX_PLAYERS):
        if steps < players:
            at = put(out, at, public.played[np.uint64(me + steps) % np.uint64(players)], cards)
    unit = np.float32(1 / rules.hand_size)
    put_fractions(out, at, public.trick_of, unit)
    at = put(out, at + cards, public.leads, cards)
    at = put(out, at, public.table, cards)
    if rules.game == SHELEM:
        at = put(out, at, private.buried, cards)
        at = put(out, at, private.widow, cards)
        levels = (rules.top_bid - rules.min_bid) // 5 + 1
        for steps in range(MAX_PLAYERS):
            at = put(out, at, public.calls[(me + steps) & 3], levels)
        at = put(out, at, turned(public.passed, me, players), players)
    elif rules.has_draw:
        at = put(out, at, private.buried, cards)
        at = put_draw(public, private, out, at)
    at = put(out, at, turned(public.voids, 4 * me, 4 * players), 4 * players)
    at = put_position(public, me, players, out, at)
    for steps in range(MAX_TEAMS):
        if steps < teams:
            team = np.uint64(me + steps) % np.uint64(teams)
            place, total = at + steps, public.scores[team]
            put_number(out, place, np.float32(public.tricks[team]) * unit)
            put_number(out, place + teams, squash(rules, total))
            put_number(out, place + 2 * teams, squash(rules, rules.target - total))
            if rules.game == SHELEM:
                put_number(out, place + 3 * teams, public.points[team] / rules.top_bid)
    at += 3 * teams
    if rules.game == SHELEM:
        put_number(out, at + teams, public.bid / rules.top_bid)
        at += teams + 1
    put(out, at, rules.flag_bits, RULE_BLOCK)
    put_number(out, at, squash(rules, rules.target))
    return at + RULE_BLOCK


@kernel(inline=True)
def write_actions(low: int, high: int, mask: NDArray[np.int8]) -> None:
    """Write a set of actions as a mask of any game's width."""
    spread_plane(mask, 0, low | ((high & 15) << FIRST_CALL))
    for start in range(PLANE, len(mask), LANES):
        at = min(start, len(mask) - LANES)
        spread(mask, at, high >> (at - FIRST_CALL))


@kernel
def write_mask(public: Public, private: Private, mask: NDArray[np.int8]) -> None:
    low, high = legal_actions(public, private)
    write_actions(low, high, mask)


@kernel
def cards_held(state: State, seat: int) -> int:
    """A seat's hand, with the cards that Hokm deals it only after trump is named."""
    public, hand = state.public, state.seats[seat].hand
    if public.rules.game == HOKM and public.trump == NONE:
        for i in range(public.rules.dealt_size):
            hand |= 1 << int(state.deck[seat * public.rules.dealt_size + i])
    return hand


@kernel
def write_state(state: State, out: Floats) -> None:
    """The observation of the seat to move (seat 0 after the end), then what it cannot see."""
    public, rules = state.public, state.public.rules
    me = max(public.turn, 0)
    at = write_observation(public, state.seats[me], out)
    aside = rules.deck & ~played_cards(public)
    for steps in range(rules.players):
        hand = cards_held(state, seat_after(rules, me, steps))
        at = put(out, at, hand, rules.cards)
        aside &= ~hand
    for i in range(len(out) - at):
        out[at + i] = (aside >> i) & 1 if i < rules.cards else 0
    at += rules.cards
    if rules.has_draw:
        for place in range(2 * (DRAWS - public.draws)):
            card = int(state.deck[2 * (FIRST_CARDS + public.draws) + place])
            out[at + card] = (place + 1) / (2 * DRAWS)
        at += rules.cards
    out[at + me] = 1
