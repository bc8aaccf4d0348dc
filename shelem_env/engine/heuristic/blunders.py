"""The mistakes that players hold against bots, judged on what the seat knew.

docs/evaluation.md gives each definition in words.
"""

import numpy as np
from numpy.typing import NDArray

from ..bits import count, lowest
from ..jit import kernel
from ..rules.actions import PASS, action_bid, action_card
from ..rules.cards import ACES, FIVES, JOKERS, TENS, card_points, cards_of
from ..rules.constants import BID, NONE, PLAY, SHELEM
from ..rules.seats import seat_after, team_of, unseen_cards
from ..rules.state import Private, Public, Records
from ..rules.tricks import playable_cards
from . import odds

BLUNDERS = (
    "ignored_score",
    "trumped_partner",
    "drew_partners_trumps",
    "withheld_points",
    "impossible_bid",
)
IGNORED_SCORE, TRUMPED_PARTNER, DREW_TRUMPS, WITHHELD_POINTS, IMPOSSIBLE_BID = range(len(BLUNDERS))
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
    hand, longest = private.hand, 0
    for suit in range(4):
        longest = max(longest, count(hand & cards_of(suit, NONE)))
    steps = longest + 2 * count(hand & ACES) + 4 * count(hand & JOKERS)
    return action_bid(action) > public.rules.min_bid + 5 * steps


@kernel
def trumps_partner(public: Public, private: Private, card: int) -> bool:
    trumps = odds.trump_cards(public)
    had_other = playable_cards(public, private) & ~trumps != 0
    return (trumps >> card) & 1 == 1 and had_other and odds.partner_has_trick(public, private)


@kernel
def losers(public: Public, private: Private, cards: int) -> int:
    """Those of the cards that an unseen card of their suit beats."""
    found, unseen = 0, unseen_cards(public, private)
    while cards:
        if odds.count_above(unseen, lowest(cards), public.trump):
            found |= cards & -cards
        cards &= cards - 1
    return found


@kernel
def draws_partners_trumps(public: Public, private: Private, card: int) -> bool:
    trumps = odds.trump_cards(public)
    if public.table or not public.rules.has_partners or not (trumps >> card) & 1:
        return False
    return (
        unseen_cards(public, private) & trumps != 0
        and odds.rival_room(public, private, public.trump) == 0
        and odds.room(public, seat_after(public.rules, private.seat, 2), public.trump) > 0
        and losers(public, private, private.hand & ~trumps) != 0
    )


@kernel
def withholds_points(public: Public, private: Private, card: int) -> bool:
    if public.rules.game != SHELEM or card_points(1 << card):
        return False
    spare = playable_cards(public, private) & (FIVES | TENS) & ~odds.trump_cards(public)
    return odds.partner_is_sure(public, private) and losers(public, private, spare) != 0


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
            found[i, DREW_TRUMPS] = draws_partners_trumps(public, private, action_card(action))
            found[i, WITHHELD_POINTS] = withholds_points(public, private, action_card(action))
