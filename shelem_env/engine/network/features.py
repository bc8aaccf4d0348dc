"""What our networks read: one row of features a suit, and one for the table.

A card has a *place* in its suit's row, from 0 for the weakest, and a *slot*: the number of stronger
cards of its suit still in play. These kernels define the features for training and for play.
`shelem_training.Features` computes the same in torch, for an exported file.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..bits import LANES, count, highest, lowest, spread
from ..encoding.observation import PHASES, TURNS_EACH, one_hot, seat_bit
from ..jit import kernel
from ..rules.cards import BLACK_JOKER, CARD_POINTS, NARAS, ONE_SUIT, RANK_POWER, SARAS, card_points
from ..rules.constants import MAX_DRAWN, NONE, SHELEM
from ..rules.seats import seat_after, steps_to, team_of, unseen_cards
from ..rules.state import Floats, Integers, Private, Public, Records

ROLES = 4
"""Takes the trick so far; the cheapest card that does; my lowest; my highest."""
FARTHEST = (1500, 12)
"""By game: a team that needs more than this to win is treated as needing this."""
LENGTHS = 7
"""A suit's length is told up to this."""
LATER_INPUTS = {1: 0, 2: 8}
"""By feature set: how many of `write_later_inputs` it reads. The kernels write the latest's."""
FIRST_FLAGS, ALIGNMENT = 8, 8
"""The rule flags of the first feature set; and what matrix units need widths to be multiples of."""
WORTH = np.array([*CARD_POINTS[:13], *CARD_POINTS[BLACK_JOKER:]], np.float32) / 10
"""By place."""
RAMP = np.dtype([("source", np.int64), ("start", np.float32), ("slope", np.float32)])


class Inputs(NamedTuple):
    """The features of a batch of positions, as arrays or as tensors."""

    suits: Any  # [batch, 4, features]
    table: Any  # [batch, features]
    pools: Any  # [batch, 2, 4]: marks the trump suit, and the suit led or on offer
    roles: Any  # [batch, 4, ROLES, place]
    jumps: Any  # [batch, bid levels]: steps above the least legal bid
    slots: Any  # [batch, 4, place]; one past the last slot for a card out of play
    order: Any  # [batch]: 0 until trump is named, then 1 more than its number


def ramps_between(knots: Iterable[Iterable[int]]) -> Records:
    """Each of a few numbers is told by ramps, which rise from 0 to 1 between successive knots."""
    ramps = [(i, a, 1 / (b - a)) for i, each in enumerate(knots) for a, b in pairwise(each)]
    return np.array(ramps, RAMP)


def table_ramps(rules: Any) -> Records:
    """For a `RuleSet`: the ramps of the numbers that `write_numbers` lists."""
    knots: list[Iterable[int]] = [range(rules.hand_size + 1), range(rules.players)]
    if rules.game == SHELEM:
        needs = [*range(-30, 181, 15), 220, 270, 330, 335, 400, 600, 1000, 1500]
        knots += [[0, 1, 4, 12]] * 2 + [needs] * 2
        knots += [[-900, -330, -165, -80, -30, 0, 30, 80, 165, 330, 900]]
        knots += [[-60, -20, *range(0, 31, 5), 40, 50, 70, 100, 150]] * 2
        knots += [[0, 5, 10, 20, 40], [0, 20, 50, 100], [0, 10, 20, 40, 60]]
    else:
        knots += [range(rules.hand_size // 2 + 2)] * rules.teams
        knots += [[1, 2, 3, 4, 5, 7, 12]] * rules.teams
    return ramps_between(knots)


def feature_widths(rules: Any, feature_set: int = max(LATER_INPUTS)) -> tuple[int, int]:
    """For a `RuleSet`: the widths of a suit's and the table's row, in a feature set."""
    players, draws, places = int(rules.players), int(rules.has_draw), int(rules.cards) - 39
    by_place = 2 * players + 5 + 4 * draws
    table = PHASES + 3 * players + FIRST_FLAGS + len(table_ramps(rules)) + 4 * TURNS_EACH * draws
    if rules.game == SHELEM:
        by_place += 4
        table += players * (bid_levels(rules) + 1) + 2
    suit = by_place * places + 2 * players + 2 * LENGTHS + 3
    return suit + -suit % ALIGNMENT, int(table + -table % ALIGNMENT) + LATER_INPUTS[feature_set]


def bid_levels(rules: Any) -> int:
    return int(rules.top_bid - rules.min_bid) // 5 + 1 if rules.game == SHELEM else 0


def new_inputs(rules: Any, batch: int, suit_width: int, table_width: int) -> Inputs:
    """Buffers for `write_features`. Columns past `feature_widths` are left to the caller."""
    places = rules.cards - 39
    shapes = (4, suit_width), (table_width,), (2, 4), (4, ROLES, places), (bid_levels(rules),)
    floats = (np.zeros((batch, *shape), np.float32) for shape in shapes)
    return Inputs(*floats, np.zeros((batch, 4, places), np.int64), np.zeros(batch, np.int64))  # type: ignore[call-arg]


@kernel
def row_of(cards: int, suit: int, trump: int) -> int:
    """The places of a suit's cards. Jokers top the trump row, or every row until trump is named."""
    ranks = (cards >> (13 * suit)) & ONE_SUIT
    if trump < NARAS:
        return ranks | ((cards >> BLACK_JOKER) << 13) * ((trump == suit) | (trump == NONE))
    places = 0
    while ranks:
        places |= 1 << int(RANK_POWER[trump, lowest(ranks)])
        ranks &= ranks - 1
    return places


@kernel
def place_of(card: int, trump: int) -> int:
    return card - 39 if card >= BLACK_JOKER else int(RANK_POWER[trump, card % 13])


@kernel
def put_bits(out: Floats, at: int, bits: int, width: int) -> int:
    """Write a set and give its end. Up to 15 more places are spoiled, so sets go in order."""
    spread(out, at, bits)
    if width > LANES:
        spread(out, at + LANES, bits >> LANES)
    return at + width


@kernel
def takers_of(public: Public, private: Private, suit: int) -> int:
    """The places of the cards held in a suit that beat the best card on the table."""
    mine, best = row_of(private.hand, suit, public.trump), 0
    if public.table:
        best = row_of(1 << public.best, suit, public.trump)
    return mine & -best if best else mine * (public.table != 0 and suit == public.trump)


@kernel
def write_slots(public: Public, private: Private, suit: int, out: Floats, slots: Integers) -> int:
    """Tell where each card still in play is, from the master down, and give the block's end."""
    rules, trump, places = public.rules, public.trump, len(slots)
    mine, table = row_of(private.hand, suit, trump), row_of(public.table, suit, trump)
    offered = row_of(one_hot(private.offered), suit, trump)
    live = mine | table | offered | row_of(unseen_cards(public, private), suit, trump)
    channels = rules.players + 1 + rules.has_draw + 2 * (rules.game == SHELEM)
    for at in range(0, places * channels, LANES):
        spread(out, at, 0)
    slot = 0
    for place in range(places - 1, -1, -1):
        slots[place] = places
        if (live >> place) & 1:
            at, is_mine = int(slot * channels), (mine >> place) & 1
            channel = rules.players + 1 if (offered >> place) & 1 else 1 - is_mine
            if (table >> place) & 1:
                for seat in range(rules.players):
                    if (row_of(public.played[seat], suit, trump) >> place) & 1:
                        channel += steps_to(rules, private.seat, seat)
            out[at + channel] = 1
            if rules.game == SHELEM:
                out[at + channels - 2], out[at + channels - 1] = (
                    WORTH[place],
                    WORTH[place] * is_mine,
                )
            slots[place], slot = slot, slot + 1
    return int(places * channels)


@kernel
def write_planes(public: Public, private: Private, suit: int, out: Floats, at: int) -> int:
    """The observation's planes of cards, by place."""
    rules, trump, places = public.rules, public.trump, public.rules.cards - 39
    at, played = put_bits(out, at, row_of(private.hand, suit, trump), places), 0
    for steps in range(rules.players):
        cards = public.played[seat_after(rules, private.seat, steps)]
        at, played = put_bits(out, at, row_of(cards, suit, trump), places), played | cards
    spread(out, at, 0)
    played &= (ONE_SUIT << (13 * suit)) | (row_of(played, suit, trump) >> 13 << BLACK_JOKER)
    while played:
        card = lowest(played)
        out[at + place_of(card, trump)] = public.trick_of[card] / rules.hand_size
        played &= played - 1
    at = put_bits(out, at + places, row_of(public.leads, suit, trump), places)
    at = put_bits(out, at, row_of(public.table, suit, trump), places)
    if rules.game == SHELEM or rules.has_draw:
        at = put_bits(out, at, row_of(private.buried, suit, trump), places)
        at = put_bits(
            out, at, row_of(private.widow | one_hot(private.offered), suit, trump), places
        )
    if rules.has_draw:
        spread(out, at, 0)
        for i in range(private.drawn_length):
            if private.drawn[i] // 13 == suit:
                out[at + place_of(int(private.drawn[i]), trump)] = (i + 1) / MAX_DRAWN
        at += places
    return at


@kernel
def write_suit(public: Public, private: Private, suit: int, inputs: Inputs, i: int) -> None:
    rules, trump, out = public.rules, public.trump, inputs.suits[i, suit]
    at = write_slots(public, private, suit, out, inputs.slots[i, suit])
    at = write_planes(public, private, suit, out, at)
    is_led = suit == public.led or suit == private.offered // 13
    out[at] = inputs.pools[i, 0, suit] = suit == trump
    out[at + 1] = inputs.pools[i, 1, suit] = is_led
    for steps in range(rules.players):
        seat = seat_after(rules, private.seat, steps)
        out[at + 2 + steps] = (public.voids >> (4 * seat + suit)) & 1
        leads = row_of(public.played[seat] & public.leads, suit, trump)
        out[at + 2 + rules.players + steps] = count(leads) / 2
    at += 2 + 2 * rules.players
    mine, takers = row_of(private.hand, suit, trump), takers_of(public, private, suit)
    unseen = count(row_of(unseen_cards(public, private), suit, trump))
    for length in range(LENGTHS):
        out[at + length], out[at + LENGTHS + length] = count(mine) > length, unseen > length
    out[at + 2 * LENGTHS] = takers != 0
    roles, top = inputs.roles[i, suit], highest(mine)
    for place in range(roles.shape[1]):
        roles[0, place], roles[1, place] = (takers >> place) & 1, ((takers & -takers) >> place) & 1
        roles[2, place], roles[3, place] = ((mine & -mine) >> place) & 1, place == top


@kernel
def write_numbers(public: Public, private: Private, out: Floats) -> None:
    """The counts that ramps tell, such as what each side lacks for the match and the contract."""
    rules, farthest = public.rules, FARTHEST[public.rules.game]
    out[0], out[1] = count(private.hand), count(public.table)
    for steps in range(rules.teams):
        team = team_of(rules, seat_after(rules, private.seat, steps))
        needed = rules.target - public.scores[team]
        needed = farthest if needed > farthest else needed
        out[2 + steps], out[2 + rules.teams + steps] = public.tricks[team], needed
        if rules.game == SHELEM:
            declares = public.hakem != NONE and team_of(rules, public.hakem) == team
            points = public.points[team] + declares * (5 + card_points(private.buried))
            goal = public.bid if declares else rules.top_bid + 5 - public.bid
            out[4 + steps], out[7 + steps] = (
                needed - points,
                (goal - points) * (public.hakem != NONE),
            )
            out[6] = needed - out[6] if steps else needed
    if rules.game == SHELEM:
        out[9], out[10] = card_points(public.table), card_points(private.hand)
        out[11] = card_points(private.buried)


@kernel
def write_later_inputs(public: Public, private: Private, out: Floats) -> None:
    """What the feature sets after the first add to the end of the table's row."""
    for j in range(LANES - FIRST_FLAGS):
        out[j] = (public.rules.flag_bits >> FIRST_FLAGS >> j) & 1


@kernel
def write_table(public: Public, private: Private, ramps: Records, out: Floats) -> None:
    rules, me, at = public.rules, private.seat, 0
    for steps in range(rules.players):
        seat = seat_after(rules, me, steps)
        if rules.game == SHELEM:
            at = put_bits(out, at, public.calls[seat], (rules.top_bid - rules.min_bid) // 5 + 1)
        elif rules.has_draw:
            turns = (1 << (public.draws + (seat == public.hakem)) // 2) - 1
            kept_and_not = public.calls[seat] | (turns & ~public.calls[seat]) << TURNS_EACH
            at = put_bits(out, at, kept_and_not, 2 * TURNS_EACH)
    if rules.game == SHELEM:
        passed = (public.passed >> me) | (public.passed << (rules.players - me))
        at = put_bits(out, at, passed, rules.players)
    seats = 0
    for seat in (public.taker, public.hakem, public.dealer):
        seats = seats << rules.players | seat_bit(rules.players, me, seat)
    at = put_bits(out, at, 1 << public.phase | seats << PHASES, PHASES + 3 * rules.players)
    if rules.game == SHELEM:
        team = team_of(rules, me)
        out[at], out[at + 1] = public.points[team], public.points[1 - team]
        out[at + 2] = public.bid
        for j in range(at, at + 3):
            out[j] /= rules.top_bid
        at += 3
    at = put_bits(out, at, rules.flag_bits >> 1, FIRST_FLAGS - 1)
    # No ramp comes before its number, so working backwards they can share one place.
    end = at + len(ramps)
    write_numbers(public, private, out[at:])
    for j in range(len(ramps) - 1, -1, -1):
        ramp = ramps[j]
        rise = (out[at + ramp["source"]] - ramp["start"]) * ramp["slope"]
        out[at + j] = 0 if rise < 0 else 1 if rise > 1 else rise
    if rules.game != SHELEM:
        out[end], end = public.trump >= SARAS, end + 1
    padding = -end % ALIGNMENT
    for j in range(padding):
        out[end + j] = 0
    write_later_inputs(public, private, out[end + padding :])


@kernel
def write_features(
    public: Public, private: Private, ramps: Records, inputs: Inputs, i: int
) -> None:
    """Fill row `i` of the inputs for a seat on turn."""
    for suit in range(4):
        write_suit(public, private, suit, inputs, i)
    write_table(public, private, ramps, inputs.table[i])
    inputs.order[i] = public.trump + 1
    least = (public.bid + 5 - public.rules.min_bid) // 5 if public.bid else 0
    for level in range(inputs.jumps.shape[1]):
        inputs.jumps[i, level] = level - least
