"""The heuristic before the first lead: bids, the burial, trump and the two-player draw."""

from ..bits import count, highest, lowest
from ..jit import kernel
from ..rules.actions import DISCARD, KEEP, PASS, bid_action
from ..rules.cards import (
    ACE,
    ACES,
    BLACK_JOKER,
    FIVES,
    JOKERS,
    KINGS,
    PLAIN_CARDS,
    QUEENS,
    RED_JOKER,
    SARAS,
    TAK_NARAS,
    TENS,
    card_points,
    cards_of,
    power,
    suit_of,
)
from ..rules.constants import NONE
from ..rules.hand import burials_left
from ..rules.seats import team_of
from ..rules.shelem import MADE_SCORES_BID, must_bid
from ..rules.state import Private, Public
from .odds import are_partners, count_above, loses_match_if_made

# What a card is worth before play, in hundredths of a trick, by its place in its suit.
AS_TRUMP = (55, 55, 55, 56, 57, 58, 59, 61, 64, 71, 83, 100, 120, 130, 140)
AS_SIDE_CARD = (0, 0, 0, 1, 1, 1, 2, 2, 3, 6, 14, 35, 65, 0, 0)
WITHOUT_TRUMP = (0, 0, 1, 1, 2, 2, 3, 5, 9, 19, 39, 70, 108, 0, 0)
AVERAGE_CARD = 24

# What a hand is worth as a bid, without jokers and with them: fitted to self-play, less a margin.
BASE_POINTS = (79.4, 114.9)
PER_TRUMP = (5.3, 2.5)
PER_TOP_TRUMP = (2.9, 0.7)
PER_ACE = (7.2, 4.3)
PER_KING = (1.9, 0.9)
PER_JOKER = 15.5


@kernel
def card_strength(card: int, trump: int) -> int:
    place = power(card, trump)
    if trump >= SARAS:
        return WITHOUT_TRUMP[place]
    return AS_TRUMP[place] if suit_of(card, trump) == trump else AS_SIDE_CARD[place]


@kernel
def best_trump(public: Public, cards: int) -> int:
    """The call under which these cards are strongest: mostly the longest suit, even a low one."""
    choice, best = 0, -1
    for trump in range(TAK_NARAS + 1 if public.rules.no_trump_calls else SARAS):
        strength, rest = 0, cards
        while rest:
            strength += card_strength(lowest(rest), trump)
            rest &= rest - 1
        if strength > best:
            choice, best = trump, strength
    return choice


@kernel
def bid_limit(public: Public, hand: int) -> float:
    """The most that these twelve cards are worth bidding."""
    trump, jokers = best_trump(public, hand), public.rules.jokers
    trumps = hand & cards_of(trump, NONE)
    tops = trumps & (ACES | KINGS | QUEENS)
    return (
        BASE_POINTS[jokers]
        + PER_TRUMP[jokers] * count(trumps)
        + PER_TOP_TRUMP[jokers] * count(tops)
        + PER_JOKER * count(hand & JOKERS)
        + PER_ACE[jokers] * count(hand & ACES)
        + PER_KING[jokers] * count(hand & KINGS)
    )


@kernel
def choose_bid(public: Public, private: Private) -> int:
    """The least bid, while the cards are worth it. A higher one would only add risk."""
    rules, seat = public.rules, private.seat
    least, limit = max(rules.min_bid, public.bid + 5), bid_limit(public, private.hand)
    if must_bid(public):
        return bid_action(least)
    team = team_of(rules, seat)
    we_need, they_need = rules.target - public.scores[team], rules.target - public.scores[1 - team]
    limit -= 2 * (rules.double_penalty + (rules.made_scores == MADE_SCORES_BID))
    if not public.bid:
        limit -= 10
    elif are_partners(public, public.bidder, seat):
        if count(public.passed) == rules.players - 2:
            return PASS
        limit -= 10
    elif loses_match_if_made(public, seat):
        limit = max(limit + 15, rules.min_bid + 30)  # their contract would win the match
    elif we_need <= rules.top_bid // 8 and they_need > 2 * rules.top_bid:
        return PASS  # the defenders' points should be enough
    return bid_action(least) if least <= min(limit, rules.top_bid - 15) else PASS


@kernel
def choose_burial(public: Public, private: Private) -> int:
    """Shelem: empty short suits, bank the tens and fives that could be lost, and keep winners."""
    hand, trump = private.hand, best_trump(public, private.hand | private.buried)
    others = public.rules.deck & ~(hand | private.buried)
    left = burials_left(public)
    choice, best, cards = NONE, -(10**6), hand
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        suit = suit_of(card, trump)
        held, above = hand & cards_of(suit, trump), count_above(others, card, trump)
        losers = count(held) - count(held >> highest(others & cards_of(suit, trump) | 1))
        score = 25 * (((FIVES | TENS) >> card) & 1) - power(card, trump)
        score -= 12 * losers + 2 * count(held)
        if losers <= left:
            score += 25
        if above == 0:
            score -= 200
        elif above == 1 and count(held) > 1:
            score -= 55
        if suit == trump:
            score -= 1000 if card < BLACK_JOKER else 2000
        if score > best:
            choice, best = card, score
    return choice


@kernel
def choose_discard(public: Public, private: Private) -> int:
    """Two-player Hokm: the weakest card."""
    choice, cards = lowest(private.hand), private.hand
    while cards:
        if card_strength(lowest(cards), public.trump) < card_strength(choice, public.trump):
            choice = lowest(cards)
        cards &= cards - 1
    return choice


@kernel
def choose_draw(public: Public, private: Private) -> int:
    return KEEP if card_strength(private.offered, public.trump) >= AVERAGE_CARD else DISCARD


@kernel
def choose_trump_lead(public: Public, private: Private) -> int:
    """The first card, where it names trump: the best trump of all, or else a worthless one."""
    hand = private.hand
    suit = hand & cards_of(best_trump(public, hand), NONE) or hand & PLAIN_CARDS
    if (hand >> RED_JOKER) & 1:
        return RED_JOKER
    if not public.rules.jokers and highest(suit) % 13 == ACE:
        return highest(suit)
    cheap = lowest(suit)
    return lowest(suit ^ (1 << cheap)) if card_points(1 << cheap) and count(suit) > 1 else cheap
