"""Card counting: rough chances of who holds what, from one seat's knowledge.

Only + - * and / are used, so that the figures are the same on every platform.
"""

from ..bits import count, lowest
from ..jit import kernel
from ..rules.cards import SARAS, beats, cards_of, power, suit_of
from ..rules.constants import NONE, SHELEM
from ..rules.seats import played_cards, ruled_out, seat_after, team_of, unseen_cards
from ..rules.state import Private, Public

HAKEM_TRUMP_BIAS = (2.6, 1.5)
"""By game: how much likelier the hakem is than anyone else to hold a given trump."""
HAKEM_SIDE_BIAS = (0.6, 0.9)


@kernel
def has_trumps(public: Public) -> bool:
    return 0 <= public.trump < SARAS


@kernel
def trump_cards(public: Public) -> int:
    return cards_of(public.trump, public.trump) if has_trumps(public) else 0


@kernel
def are_partners(public: Public, seat: int, other: int) -> bool:
    return team_of(public.rules, seat) == team_of(public.rules, other)


@kernel
def by_power(cards: int, suit: int, trump: int) -> int:
    """A suit's cards as a set of their places in it, so that a higher bit is a better card."""
    cards &= cards_of(suit, trump)
    if trump <= SARAS:
        return (cards >> (13 * suit)) & 0x1FFF | ((cards >> 52) << 13)
    places = 0
    while cards:
        places |= 1 << power(lowest(cards), trump)
        cards &= cards - 1
    return places


@kernel
def count_above(cards: int, card: int, trump: int) -> int:
    """How many of `cards` are of this card's suit, and better."""
    return count(by_power(cards, suit_of(card, trump), trump) >> (power(card, trump) + 1))


@kernel
def room(public: Public, seat: int, suit: int) -> float:
    """The places in a seat's hand that could hold the suit, weighted by what trump reveals."""
    if (public.voids >> (4 * seat + suit)) & 1:
        return 0.0
    places = float(public.rules.hand_size - count(public.played[seat]))
    if seat != public.hakem or not has_trumps(public):
        return places
    game = public.rules.game
    return places * (HAKEM_TRUMP_BIAS[game] if suit == public.trump else HAKEM_SIDE_BIAS[game])


@kernel
def all_room(public: Public, private: Private, suit: int) -> float:
    """The places where the suit's unseen cards can be. Nobody lays a trump aside."""
    places, aside = 0.0, count(unseen_cards(public, private))
    for seat in range(public.rules.players):
        if seat != private.seat:
            places += room(public, seat, suit)
            aside -= public.rules.hand_size - count(public.played[seat])
    if suit != public.trump:
        places += aside * (1.3 if public.rules.game == SHELEM else 0.7)
    return places


@kernel
def chance_of_none(places: float, everywhere: float, cards: int) -> float:
    """The chance that none of some unseen cards is in these places."""
    if places == 0:
        return 1.0
    chance = 1.0
    for placed in range(cards):
        if everywhere - placed <= places:
            return 0.0
        chance *= 1 - places / (everywhere - placed)
    return chance


@kernel
def rival_room(public: Public, private: Private, suit: int) -> float:
    places = 0.0
    for seat in range(public.rules.players):
        if not are_partners(public, seat, private.seat):
            places += room(public, seat, suit)
    return places


@kernel
def rival_trumps(public: Public, private: Private) -> float:
    """How many trumps the opponents can be expected to hold."""
    out = count(unseen_cards(public, private) & trump_cards(public))
    places = rival_room(public, private, public.trump) if out else 0.0
    return out * places / all_room(public, private, public.trump) if places else 0.0


@kernel
def trick_chance(public: Public, private: Private, card: int) -> float:
    """The chance that this seat's team takes the trick after `card`, if everyone tries to."""
    trump, unseen = public.trump, unseen_cards(public, private)
    led = suit_of(card, trump) if public.led == NONE else public.led
    best, is_ours = card, True
    if public.table and not beats(card, public.best, trump):
        best, is_ours = public.best, are_partners(public, public.taker, private.seat)
    is_ruffed = suit_of(best, trump) != led
    over_trumps = 0 if led == trump else count(unseen & trump_cards(public))
    if is_ruffed:
        over_trumps = count_above(unseen, best, trump)
    everywhere, out = all_room(public, private, led), count(unseen & cards_of(led, trump))
    trump_places = all_room(public, private, trump) if over_trumps else 0.0

    partner = rivals = partner_ruffs = rivals_ruff = 0.0
    for steps in range(1, public.rules.players - count(public.table)):
        seat = seat_after(public.rules, private.seat, steps)
        places, ruffs = room(public, seat, led), 0.0
        if over_trumps:
            ruffs = 1 - chance_of_none(room(public, seat, trump), trump_places, over_trumps)
            ruffs *= chance_of_none(places, everywhere, out)
        if are_partners(public, seat, private.seat):
            partner, partner_ruffs = places, ruffs
        else:
            rivals, rivals_ruff = rivals + places, rivals_ruff + (1 - rivals_ruff) * ruffs

    higher = 0 if is_ruffed else count_above(unseen, best, trump)
    stands = chance_of_none(partner + rivals, everywhere, higher)
    in_suit = stands * is_ours + ((1 - stands) * partner / (partner + rivals) if partner else 0.0)
    by_ruff = partner_ruffs * (1 - rivals_ruff / 2)
    return by_ruff + (1 - partner_ruffs) * (1 - rivals_ruff) * in_suit


@kernel
def partner_is_sure(public: Public, private: Private) -> bool:
    """Whether partner is taking the trick, and no card that could follow this seat's beats it."""
    if not public.table or not are_partners(public, public.taker, private.seat):
        return False
    if count(public.table) == public.rules.players - 1:
        return True
    last = seat_after(public.rules, private.seat, 1)
    cards = unseen_cards(public, private) & ~ruled_out(public, last)
    can_ruff = public.led != public.trump and cards & trump_cards(public) != 0
    return not can_ruff and not count_above(cards, public.best, public.trump)


@kernel
def partner_has_trick(public: Public, private: Private) -> bool:
    """Whether partner is sure of the trick, or opened a suit with its best card."""
    if not public.table or not are_partners(public, public.taker, private.seat):
        return False
    is_new = not played_cards(public) & ~public.table & cards_of(public.led, public.trump)
    is_best = not count_above(unseen_cards(public, private), public.best, public.trump)
    return (is_new and is_best) or partner_is_sure(public, private)


@kernel
def loses_match_if_made(public: Public, seat: int) -> bool:
    """Whether an opponent holds a bid that, if made, is sure to win the match."""
    if not public.bid or are_partners(public, public.bidder, seat):
        return False
    team = team_of(public.rules, seat)
    theirs = public.scores[1 - team] + public.bid
    ours = public.scores[team] + public.rules.top_bid - public.bid
    return bool(theirs >= public.rules.target and theirs > ours)
