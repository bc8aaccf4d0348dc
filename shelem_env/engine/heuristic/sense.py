"""Moves that look silly to a player, judged on what the seat knew.

docs/evaluation.md gives each kind in words. Training can pull a policy away from them.
"""

from ..bits import count, lowest
from ..jit import kernel
from ..rules.actions import FIRST_CALL, PASS
from ..rules.cards import ACE, ACES, FIVES, JACK, JOKERS, TENS, cards_of, power, suit_of
from ..rules.choices import beating, equivalent_cards, must_keep, must_take
from ..rules.constants import BID, BURY, NONE, PLAY, SHELEM
from ..rules.hand import as_actions, legal_calls, legal_cards
from ..rules.hokm import WINNING_TRICKS
from ..rules.seats import seat_after, team_of, unseen_cards
from ..rules.shelem import must_bid
from ..rules.state import Private, Public
from . import odds

SILLY = (
    "declined_the_hand",
    "conceded_the_hand",
    "led_needless_trump",
    "wasted_honour",
    "trumped_won_trick",
    "gave_points",
    "raised_partner",
    "buried_trump",
    "hopeless_bid",
)
KINDS = len(SILLY)
DECLINED, CONCEDED, LED_TRUMP, WASTED, TRUMPED, GAVE, RAISED, BURIED, HOPELESS = range(KINDS)
LONG_SUIT = 5


@kernel
def pull(public: Public, kind: int) -> int:
    """How hard training pulls away from a kind: harder where it lingers with no gain to show."""
    lingers = kind in (TRUMPED, HOPELESS) or (kind == LED_TRUMP and public.rules.game == SHELEM)
    return 5 if lingers else 1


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
def takers(public: Public, cards: int) -> int:
    """Those of the cards that beat the best one on the table."""
    return beating(cards, public.best, public.trump)


@kernel
def point_cards(public: Public) -> int:
    return FIVES | TENS | ACES | JOKERS if public.rules.game == SHELEM else 0


@kernel
def of_power(public: Public, cards: int, least: int, most: int) -> int:
    found = 0
    while cards:
        if least <= power(lowest(cards), public.trump) <= most:
            found |= cards & -cards
        cards &= cards - 1
    return found


@kernel
def with_cheaper(public: Public, private: Private, cards: int) -> int:
    """Those of the cards over a pointless one of their suit in hand, which is another move."""
    found = 0
    while cards:
        card = lowest(cards)
        suit = private.hand & cards_of(suit_of(card, public.trump), public.trump)
        lower = of_power(public, suit & ~point_cards(public), 0, power(card, public.trump) - 1)
        if lower and lower & ~equivalent_cards(public, private, card):
            found |= 1 << card
        cards &= cards - 1
    return found


@kernel
def is_trump_needless(public: Public, private: Private) -> bool:
    """Whether leading trumps would draw only partner's, while the seat has a loser to lead."""
    trumps = odds.trump_cards(public)
    return (
        public.rules.has_partners != 0
        and trumps != 0
        and unseen_cards(public, private) & trumps != 0
        and odds.rival_room(public, private, public.trump) == 0
        and odds.room(public, seat_after(public.rules, private.seat, 2), public.trump) > 0
        and losers(public, private, private.hand & ~trumps) != 0
    )


@kernel
def silly_cards(public: Public, private: Private, kind: int) -> int:
    legal, rules = legal_cards(public, private), public.rules
    if public.phase == BURY:
        return must_keep(public, private) if kind == BURIED else 0
    if public.phase != PLAY:
        return 0
    trumps = legal & odds.trump_cards(public)
    if not public.table:
        return trumps if kind == LED_TRUMP and is_trump_needless(public, private) else 0
    team, is_last = team_of(rules, private.seat), count(public.table) == rules.players - 1
    is_ours = team_of(rules, public.taker) == team
    if kind == TRUMPED and is_last and is_ours and trumps != legal:
        return trumps
    if kind <= CONCEDED and must_take(public) and takers(public, legal):
        is_won = public.tricks[team] == WINNING_TRICKS - 1
        return legal ^ takers(public, legal) if is_won == (kind == DECLINED) else 0
    if kind == WASTED:
        honours = of_power(public, legal ^ takers(public, legal), JACK, ACE - 1)
        return with_cheaper(public, private, honours)
    if kind == GAVE and is_last and not is_ours:
        return with_cheaper(public, private, (legal ^ takers(public, legal)) & point_cards(public))
    return 0


@kernel
def longest_length(hand: int) -> int:
    """The number of cards in the longest suit, before trump is named."""
    longest = 0
    for suit in range(4):
        longest = max(longest, count(hand & cards_of(suit, NONE)))
    return longest


@kernel
def should_pass(public: Public, private: Private, kind: int) -> bool:
    """Whether any bid would be of this kind. Without jokers a hopeless one can be a sacrifice."""
    if public.phase != BID or must_bid(public):
        return False
    partner = seat_after(public.rules, private.seat, 2)
    if kind == RAISED:
        is_partners = public.bid != 0 and public.bidder == partner
        return is_partners and count(public.passed) == public.rules.teams
    return (
        kind == HOPELESS
        and public.rules.jokers != 0
        and (public.passed >> partner) & 1 == 1
        and not private.hand & (ACES | JOKERS)
        and longest_length(private.hand) < LONG_SUIT
        and not odds.loses_match_if_made(public, private.seat)
    )


@kernel
def silly_actions(public: Public, private: Private, kind: int) -> tuple[int, int]:
    """The legal actions of one kind for the seat on turn, in the form of `as_actions`."""
    if should_pass(public, private, kind):
        return as_actions(0, legal_calls(public) & ~(1 << (PASS - FIRST_CALL)))
    return as_actions(silly_cards(public, private, kind), 0)
