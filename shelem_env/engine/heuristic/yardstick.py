"""The yardstick: a rule-of-thumb player for the two standard games. Its moves never change.

It shares no judgement with the heuristic, so that tuning that one cannot move this one. Wherever
cards tie, it takes the lowest.
"""

from ..bits import count, highest, lowest
from ..jit import kernel
from ..rules.actions import PASS, bid_action, trump_action
from ..rules.cards import ACE, ACES, JACK, KING, KINGS, ONE_SUIT, QUEENS, TWOS, card_points
from ..rules.constants import BID, BURY, NONE, SHELEM, TRUMP
from ..rules.seats import unseen_cards
from ..rules.state import Integers, Private, Public, Records

HIGHEST_BID, LONG_TRUMPS = 150, 4
THIRD, LAST = 2, 3
"""Places in a trick."""


@kernel
def in_suit(cards: int, suit: int) -> int:
    return cards & (ONE_SUIT << (13 * suit))


@kernel
def suit_strength(hand: int, suit: int) -> int:
    cards = in_suit(hand, suit)
    honours = 7 * count(cards & ACES) + 5 * count(cards & KINGS) + 3 * count(cards & QUEENS)
    return 10 * count(cards) + honours + count(cards & (TWOS << JACK))


@kernel
def strongest_suit(hand: int) -> int:
    best = 0
    for suit in range(1, 4):
        if suit_strength(hand, suit) > suit_strength(hand, best):
            best = suit
    return best


@kernel
def bid(public: Public, private: Private) -> int:
    """The least raise, up to the hand's worth, and never over partner."""
    hand, offer = private.hand, max(100, public.bid + 5)
    worth = 47 + suit_strength(hand, strongest_suit(hand))
    worth += 9 * count(hand & ACES) + 4 * count(hand & KINGS)
    if public.bidder == private.seat ^ 2 or offer > min(worth, HIGHEST_BID):
        return PASS
    return bid_action(offer)


@kernel
def burial(hand: int) -> int:
    """A low card of a short side suit, the sooner if it holds points."""
    trump, cards, chosen, least = strongest_suit(hand), hand, NONE, 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        suit, rank = card // 13, card % 13
        cost = 200 * (suit == trump) + 100 * (rank == ACE) + 15 * (rank == KING) + rank
        cost += 10 * count(in_suit(hand & ~ACES, suit)) - 2 * card_points(1 << card)
        if chosen == NONE or cost < least:
            chosen, least = card, cost
    return chosen


@kernel
def cheapest(public: Public, hand: int, cards: int, point_cost: int) -> int:
    chosen, least = NONE, 0
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        suit = card // 13
        cost = 2 * (card % 13) + count(in_suit(hand, suit)) + 100 * (suit == public.trump)
        if public.rules.game == SHELEM:
            cost += point_cost * card_points((1 << card) & ~ACES)
        if chosen == NONE or cost < least:
            chosen, least = card, cost
    return chosen


@kernel
def is_master(unseen: int, card: int) -> bool:
    return highest(in_suit(unseen, card // 13)) < card


@kernel
def lead(public: Public, private: Private) -> int:
    """Draw trumps on the hakem's side; then a master that will not be ruffed; then a low card."""
    hand, unseen, trump = private.hand, unseen_cards(public, private), public.trump
    can_trump, ruffed = False, 0
    for opponent in (private.seat ^ 1, private.seat ^ 3):
        voids = public.voids >> (4 * opponent)
        if in_suit(unseen, trump) and not (voids >> trump) & 1:
            can_trump, ruffed = True, ruffed | voids
    trumps = in_suit(hand, trump)
    if private.seat % 2 == public.hakem % 2 and trumps and can_trump:
        if is_master(unseen, highest(trumps)):
            return highest(trumps)
        if count(trumps) >= LONG_TRUMPS:
            return cheapest(public, hand, trumps, 3)
    for suit in range(4):
        top = highest(in_suit(hand, suit))
        if suit != trump and top != NONE and not (ruffed >> suit) & 1 and is_master(unseen, top):
            return top
    return cheapest(public, hand, hand, 3)


@kernel
def follow(public: Public, private: Private) -> int:
    """Feed partner's safe trick; take another as cheaply as is safe; else throw a low card."""
    hand, unseen, best = private.hand, unseen_cards(public, private), public.best
    legal, place = in_suit(hand, public.led) or hand, count(public.table)
    is_partners = public.taker == private.seat ^ 2
    if is_partners and (place == LAST or best // 13 != public.led or is_master(unseen, best)):
        return cheapest(public, hand, legal, -4)
    takers = in_suit(legal, best // 13) & -(2 << best)
    if best // 13 != public.trump:
        takers |= in_suit(legal, public.trump)
    if takers:
        if place == LAST or lowest(takers) // 13 != public.led:
            return lowest(takers)
        masters = takers & -(1 << (highest(in_suit(unseen, public.led)) + 1))
        if masters:
            return lowest(masters)
        if place == THIRD and not is_partners:
            return highest(takers)
    return cheapest(public, hand, legal, 3)


@kernel
def yardstick_actions(known: Records, actions: Integers) -> None:
    for i in range(len(known)):
        public, private = known[i].public, known[i].private
        if public.phase == BID:
            actions[i] = bid(public, private)
        elif public.phase == BURY:
            actions[i] = burial(private.hand)
        elif public.phase == TRUMP:
            actions[i] = trump_action(strongest_suit(private.hand))
        else:
            actions[i] = follow(public, private) if public.table else lead(public, private)
