"""Who sits where, and what a seat can tell about the others' cards."""

from ..bits import count
from ..jit import kernel
from .cards import cards_of
from .constants import MAX_PLAYERS, PLAY
from .state import Private, Public, RuleSet


@kernel
def seat_after(rules: RuleSet, seat: int, steps: int) -> int:
    """The seat `steps` places on, for `steps` from 0 to the number of players."""
    seat += steps
    return seat - rules.players if seat >= rules.players else seat


@kernel
def steps_to(rules: RuleSet, seat: int, other: int) -> int:
    """Where `other` sits, counted from `seat`."""
    return other - seat if other >= seat else other - seat + rules.players


@kernel
def team_of(rules: RuleSet, seat: int) -> int:
    return seat - rules.teams if seat >= rules.teams else seat


@kernel
def played_cards(public: Public) -> int:
    cards = 0
    for seat in range(MAX_PLAYERS):
        cards |= public.played[seat]
    return cards


@kernel
def unseen_cards(public: Public, private: Private) -> int:
    """The cards that this seat cannot place: in other hands, the widow, a burial or the stock."""
    offered = 1 << private.offered if private.offered >= 0 else 0
    return public.rules.deck & ~(played_cards(public) | private.hand | private.buried | offered)


@kernel
def ruled_out(public: Public, seat: int) -> int:
    """The cards of the suits that a seat has failed to follow."""
    cards = 0
    for suit in range(4):
        if (public.voids >> (4 * seat + suit)) & 1:
            cards |= cards_of(suit, public.trump)
    return cards


@kernel
def is_possible(public: Public, private: Private) -> bool:
    """Whether the unseen cards can fill the other hands, by Hall's theorem on each group."""
    if public.phase < PLAY:
        return True
    unseen = unseen_cards(public, private)
    for group in range(1, 1 << public.rules.players):
        needed = available = 0
        for seat in range(public.rules.players):
            if (group >> seat) & 1 and seat != private.seat:
                needed += public.rules.hand_size - count(public.played[seat])
                available |= unseen & ~ruled_out(public, seat)
        if needed > count(available):
            return False
    return True
