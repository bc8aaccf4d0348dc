"""The mistakes that players hold against bots, judged on what the seat knew.

docs/evaluation.md gives each definition in words.
"""

import numpy as np
from numpy.typing import NDArray

from ..bits import count
from ..jit import kernel
from ..rules.actions import FIRST_CALL, PASS, action_bid, action_card
from ..rules.cards import ACES, FIVES, JOKERS, TENS, card_points
from ..rules.constants import BID, PLAY, SHELEM
from ..rules.seats import seat_after, team_of
from ..rules.state import Integers, Private, Public, Records
from ..rules.tricks import playable_cards
from . import odds
from .sense import (
    CONCEDED,
    DECLINED,
    GAVE,
    KINDS,
    LED_TRUMP,
    RAISED,
    SILLY,
    WASTED,
    longest_length,
    losers,
    silly_actions,
)

OTHER_KINDS = (DECLINED, CONCEDED, WASTED, GAVE, RAISED)
"""The kinds of silly move that are not part of a blunder below."""
BLUNDERS = (
    "ignored_score",
    "trumped_partner",
    "drew_partners_trumps",
    "withheld_points",
    "impossible_bid",
    *(SILLY[kind] for kind in OTHER_KINDS),
)
IGNORED_SCORE, TRUMPED_PARTNER, DREW_TRUMPS, WITHHELD_POINTS, IMPOSSIBLE_BID, OTHERS = range(6)
CHEAP_RAISE = 30
"""How far above the least bid a raise is still cheap."""


@kernel
def ignores_score(public: Public, private: Private, action: int) -> bool:
    """Concedes the match for want of a cheap raise, or outbids when one trick would win it."""
    rules, seat = public.rules, private.seat
    if action == PASS:
        is_last = (public.passed >> seat_after(rules, seat, 2)) & 1 == 1
        is_cheap = public.bid + 5 <= rules.min_bid + CHEAP_RAISE
        return is_last and is_cheap and odds.loses_match_if_made(public, seat)
    team = team_of(rules, seat)
    return bool(
        public.bid > 0
        and not odds.are_partners(public, public.bidder, seat)
        and public.scores[team] + 5 >= rules.target
        and public.scores[1 - team] + 2 * rules.top_bid < rules.target
    )


@kernel
def is_impossible_bid(public: Public, private: Private, action: int) -> bool:
    if action == PASS or odds.loses_match_if_made(public, private.seat):
        return False
    hand = private.hand
    steps = longest_length(hand) + 2 * count(hand & ACES) + 4 * count(hand & JOKERS)
    return action_bid(action) > public.rules.min_bid + 5 * steps


@kernel
def trumps_partner(public: Public, private: Private, card: int) -> bool:
    trumps = odds.trump_cards(public)
    had_other = playable_cards(public, private) & ~trumps != 0
    return (trumps >> card) & 1 == 1 and had_other and odds.partner_has_trick(public, private)


@kernel
def withholds_points(public: Public, private: Private, card: int) -> bool:
    if public.rules.game != SHELEM or card_points(1 << card):
        return False
    spare = playable_cards(public, private) & (FIVES | TENS) & ~odds.trump_cards(public)
    return odds.partner_is_sure(public, private) and losers(public, private, spare) != 0


@kernel
def is_silly(public: Public, private: Private, action: int, kind: int) -> bool:
    low, high = silly_actions(public, private, kind)
    return bool((low >> action if action < FIRST_CALL else high >> (action - FIRST_CALL)) & 1)


@kernel
def find_silly(known: Records, actions: Integers, chances: Integers, found: Integers) -> None:
    """Count, in the order of SILLY, decisions that offered each kind, and those that made it."""
    for i in range(len(known)):
        for kind in range(KINDS):
            low, high = silly_actions(known[i].public, known[i].private, kind)
            chances[kind] += (low | high) != 0
            found[kind] += is_silly(known[i].public, known[i].private, actions[i], kind)


@kernel
def find_blunders(known: Records, actions: NDArray[np.int64], found: NDArray[np.int64]) -> None:
    """Fill the zeroed `found[move, kind]`, in the order of BLUNDERS."""
    for i in range(len(known)):
        public, private, action = known[i].public, known[i].private, actions[i]
        if public.phase == BID:
            found[i, IGNORED_SCORE] = ignores_score(public, private, action)
            found[i, IMPOSSIBLE_BID] = is_impossible_bid(public, private, action)
        elif public.phase == PLAY:
            found[i, TRUMPED_PARTNER] = trumps_partner(public, private, action_card(action))
            found[i, DREW_TRUMPS] = is_silly(public, private, action, LED_TRUMP)
            found[i, WITHHELD_POINTS] = withholds_points(public, private, action_card(action))
        for k in range(len(OTHER_KINDS)):
            found[i, OTHERS + k] = is_silly(public, private, action, OTHER_KINDS[k])
