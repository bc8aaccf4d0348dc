"""Trick play, the same in both games."""

from ..bits import count
from ..jit import kernel
from .cards import TRICK_POINTS, beats, card_points, cards_of, suit_of
from .constants import NONE, SHELEM
from .seats import seat_after, team_of
from .state import Private, Public


@kernel
def playable_cards(public: Public, private: Private) -> int:
    """Follow suit if you can; otherwise trump or throw anything."""
    following = private.hand & cards_of(public.led & 3, public.trump) * int(public.led != NONE)
    return following | private.hand * int(not following)


@kernel(inline=True)
def play_card(public: Public, private: Private, card: int) -> None:
    """Put a card on the table, and gather the trick if that completes it."""
    seat, suit = public.turn, suit_of(card, public.trump)
    private.hand &= ~(1 << card)
    public.played[seat] |= 1 << card
    public.trick_of[card] = public.tricks_done + 1
    if not public.table:
        public.leads |= 1 << card
        public.led, public.best, public.taker = suit, card, seat
    else:
        public.voids |= int(suit != public.led) << (4 * seat + public.led)
        takes = int(beats(card, public.best, public.trump))  # arithmetic is quicker than a guess
        public.best += takes * (card - public.best)
        public.taker += takes * (seat - public.taker)
    public.table |= 1 << card
    public.turn = seat_after(public.rules, seat, 1)
    if count(public.table) == public.rules.players:
        team = team_of(public.rules, public.taker)
        public.tricks[team] += 1
        if public.rules.game == SHELEM:
            public.points[team] += TRICK_POINTS + card_points(public.table)
        public.tricks_done += 1
        public.turn, public.table = public.taker, 0
        public.led = public.best = public.taker = NONE
