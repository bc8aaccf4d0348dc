"""The heuristic's card play: what a card wins now, less what it would be worth later."""

from typing import NamedTuple

from .bits import count, highest, lowest
from .cards import card_points, power, suit_of
from .hokm import WINNING_TRICKS
from .jit import kernel
from .odds import (
    are_partners,
    by_power,
    partner_has_trick,
    rival_trumps,
    trick_chance,
    trump_cards,
)
from .seats import unseen_cards
from .state import SHELEM, Private, Public
from .tricks import playable_cards

NEVER = 100.0
"""The penalty for a move that is made only when there is no other."""


class Style(NamedTuple):
    """Weights, in tricks."""

    decay: float  # a card's chance of a trick shrinks by this for each unseen card above it
    unguarded: float  # and by this if it would fall under them
    long_card: float  # the worth of a card that outlasts the others' in its suit
    ruffed: float  # how fast a side suit's later rounds lose their worth while trumps are out
    any_trump: float  # the worth of the least trump
    point: float  # one of Shelem's card points
    kept_points: float  # the share of a loser's points that come home if it is kept
    thrift_leading: float  # what later tricks count for, against this one
    thrift_second: float
    thrift_following: float
    thrift_deciding: float  # a factor on those, when this trick can end a hand of Hokm
    shorten: float  # for emptying a side suit while holding trumps
    low_card: float  # for keeping the higher of two cards
    draw_trumps: float  # for a trump lead by the hakem
    help_draw: float  # by the hakem's partner
    defend_draw: float  # by a defender
    trump_surplus: float  # for a trump lead, by each trump held beyond the opponents'
    cash: float  # for leading a side suit's best card
    sequence: float  # for leading a card whose neighbour is in hand
    underlead: float  # against leading low from under a suit's best or second card
    long_lead: float  # for leading a side suit, by its length
    force: float  # for a defender who leads a suit that the hakem must trump


HOKM_STYLE = Style(
    0.5, 0.35, 0.6, 0.3, 0.45, 0.0, 0.0, 0.6, 0.8, 0.7, 0.4, 0.05, 0.003,
    0.15, 0.0, -0.1, 0.05, 0.1, 0.05, 0.1, 0.0, 0.0,
)  # fmt: skip
SHELEM_STYLE = Style(
    0.5, 0.35, 0.6, 0.3, 0.45, 0.09, 0.4, 0.6, 0.8, 0.7, 1.0, 0.05, 0.003,
    0.4, 0.2, -0.1, 0.05, 0.1, 0.05, 0.1, 0.0, 0.1,
)  # fmt: skip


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
    bonus, top = 0.0, highest(mine)
    if count(out >> top) <= 1 and out >> place != out >> top:
        bonus -= style.underlead
    if count(out >> place) == 1 and highest(mine ^ 1 << place) > highest(out & (1 << place) - 1):
        bonus += style.sequence
    if suit == trump:
        if not theirs:
            return -NEVER if out else -1.0
        bonus += style.trump_surplus * clamp(count(mine) - theirs, -3.0, 3.0)
        if private.seat == public.hakem:
            return bonus + style.draw_trumps
        return bonus + (style.help_draw if is_attacker else style.defend_draw)
    if not is_attacker and public.voids >> 4 * public.hakem + suit & 1:
        bonus += style.force
    return bonus + style.long_lead * count(mine) + (0.0 if out >> place else style.cash)


@kernel
def thrift(public: Public, style: Style) -> float:
    """What later tricks count for, against the one in progress."""
    weight = style.thrift_following if public.table else style.thrift_leading
    if count(public.table) == 1 and public.rules.players > 2:
        weight = style.thrift_second
    most = max(public.tricks[0], public.tricks[1], public.tricks[2])
    can_end = most == WINNING_TRICKS - 1 and (public.rules.teams == 2 or most == public.tricks_done)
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
        worth -= suit_tricks(mine ^ 1 << place, out, hands, suit == trump, risk, style)
        points = point * card_points(1 << card)
        comes_home = suit_tricks(1 << place, out, hands, suit == trump, risk, style)
        score = trick_chance(public, private, card) * (stake + points) - later * worth
        score -= points * (style.kept_points + (1 - style.kept_points) * comes_home)
        score -= style.low_card * place
        if suit != trump and private.hand & trumps:
            score += style.shorten / count(mine)
        if not public.table:
            score += lead_bonus(public, private, card, theirs, style)
        elif suit == trump and spares_partner:
            score -= NEVER
        if score > best:
            choice, best = card, score
    return choice
