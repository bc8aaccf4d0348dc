"""The heuristic's card play: what a card wins now, less what it would be worth later."""

from ..bits import count, highest, lowest
from ..jit import kernel
from ..rules.cards import card_points, cards_of, power, suit_of
from ..rules.constants import MAX_TEAMS, SHELEM
from ..rules.hokm import WINNING_TRICKS
from ..rules.seats import seat_after, unseen_cards
from ..rules.state import Private, Public
from ..rules.tricks import playable_cards
from .odds import are_partners, by_power, partner_has_trick, rival_trumps, trick_chance, trump_cards
from .styles import Style

NEVER = 100.0
"""The penalty for a move that is made only when there is no other."""
NEAR_THE_TOP = 2
"""The most unseen cards above one that can still be promoted."""


@kernel
def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


@kernel
def suit_tricks(
    mine: int, out: int, hands: int, is_trump: bool, risk: float, style: Style
) -> float:
    """The tricks that a holding should take. Both sets are `by_power`; `risk` is of a ruff."""
    length, tricks, each = count(mine), 0.0, count(out) / hands
    for round_ in range(length):
        place = highest(mine)
        mine ^= 1 << place
        above = count(out >> place)
        chance = 1.0 if above < length else style.unguarded
        for _ in range(above):
            chance *= style.decay
        outlasts = clamp((round_ + 1 - each) / 2, 0.0, 1.0)
        if is_trump:
            chance = style.any_trump + (1 - style.any_trump) * max(chance, outlasts)
        else:
            chance = max(chance, outlasts * style.long_card)
            chance *= 1 - risk * clamp(0.6 + (round_ + above - each) * style.ruffed, 0.0, 0.8)
        tricks += chance
    return tricks


@kernel
def lead_bonus(public: Public, private: Private, card: int, theirs: float, style: Style) -> float:
    """What a lead does beyond its own trick. `theirs` is the opponents' expected trumps."""
    trump, unseen = public.trump, unseen_cards(public, private)
    suit, place = suit_of(card, trump), power(card, trump)
    mine, out = by_power(private.hand, suit, trump), by_power(unseen, suit, trump)
    is_attacker = are_partners(public, private.seat, public.hakem)
    bonus, above = 0.0, count(out >> place)
    if above and mine > out:
        bonus -= style.underlead
    if 1 <= above <= NEAR_THE_TOP:
        has_next = highest(mine & ((1 << place) - 1)) > highest(out & ((1 << place) - 1))
        bonus += style.sequence if has_next else -style.exposed
    if suit == trump:
        if not theirs:
            return -NEVER if out else -1.0
        bonus += style.trump_surplus * clamp(count(mine) - theirs, -3.0, 3.0)
        if private.seat == public.hakem:
            return bonus + style.draw_trumps
        return bonus + (style.help_draw if is_attacker else style.defend_draw)
    if not is_attacker and (public.voids >> (4 * public.hakem + suit)) & 1:
        bonus += style.force
    if private.hand & trump_cards(public):
        bonus += style.short_lead / count(mine)
    if public.rules.has_partners:
        partners = public.played[seat_after(public.rules, private.seat, 2)] & public.leads
        bonus += style.partners_suit if partners & cards_of(suit, trump) else 0.0
    return bonus + style.long_lead * count(mine) + (0.0 if above else style.cash)


@kernel
def thrift(public: Public, style: Style) -> float:
    """What later tricks count for, against the one in progress."""
    weight = style.thrift_following if public.table else style.thrift_leading
    if count(public.table) == 1 and not public.rules.has_draw:
        weight = style.thrift_second
    most = max(public.tricks[0], public.tricks[1], public.tricks[2])
    can_end = most == WINNING_TRICKS - 1 and (
        public.rules.teams < MAX_TEAMS or most == public.tricks_done
    )
    return weight * style.thrift_deciding if can_end else weight


@kernel
def choose_card(public: Public, private: Private, style: Style) -> int:
    cards = playable_cards(public, private)
    if count(cards) == 1:
        return lowest(cards)
    trump, unseen, trumps = public.trump, unseen_cards(public, private), trump_cards(public)
    hands, theirs = public.rules.players - 1, rival_trumps(public, private)
    risk, later = min(1.0, theirs), thrift(public, style)
    point = style.point if public.rules.game == SHELEM else 0.0
    stake = 1 + point * card_points(public.table)
    spares_partner = public.led != trump and partner_has_trick(public, private)
    choice, best = lowest(cards), -10 * NEVER
    while cards:
        card = lowest(cards)
        cards &= cards - 1
        suit, place = suit_of(card, trump), power(card, trump)
        mine, out = by_power(private.hand, suit, trump), by_power(unseen, suit, trump)
        worth = suit_tricks(mine, out, hands, suit == trump, risk, style)
        worth -= suit_tricks(mine ^ (1 << place), out, hands, suit == trump, risk, style)
        points = point * card_points(1 << card)
        comes_home = suit_tricks(1 << place, out, hands, suit == trump, risk, style)
        score = trick_chance(public, private, card) * (stake + points) - later * worth
        score -= points * (style.kept_points + (1 - style.kept_points) * comes_home)
        score -= style.low_card * place
        if not public.table:
            score += lead_bonus(public, private, card, theirs, style)
        elif suit != trump:
            score += style.shorten / count(mine) if private.hand & trumps else 0.0
        elif spares_partner:
            score -= NEVER
        if score > best:
            choice, best = card, score
    return choice
