"""Replaying a hand of which only one seat's cards are known, to check a view."""

from ..jit import kernel
from ..rules.actions import FIRST_CALL, action_card
from ..rules.constants import BURY, HIDDEN, NONE, OVER, PLAY
from ..rules.hand import advance, is_legal, legal_calls
from ..rules.hokm import FIRST_CARDS
from ..rules.seats import is_possible, ruled_out, unseen_cards
from ..rules.state import Integers, Records

FINE, ILLEGAL, SEEN_ELSEWHERE, SHOWN_VOID, NO_DEAL_FITS, UNLISTED = range(6)


@kernel
def replay_action(states: Records, seat: int, action: int) -> int:
    """Make an action if `seat` could have watched it, or give the reason why it could not.

    The other seats' private records hold nonsense and must not be read.
    """
    state = states[0]
    public, private = state.public, state.seats[seat]
    card = action_card(action)
    if public.phase == OVER:
        return ILLEGAL
    if public.turn == seat:
        if not is_legal(public, private, action):
            return ILLEGAL
    elif public.phase == BURY:
        if action != HIDDEN:
            return ILLEGAL
        action = 0
    elif public.phase == PLAY:
        if card < 0 or not (public.rules.deck >> card) & 1:
            return ILLEGAL
        if not (unseen_cards(public, private) >> card) & 1:
            return SEEN_ELSEWHERE
        if (ruled_out(public, public.turn) >> card) & 1:
            return SHOWN_VOID
    elif action < FIRST_CALL or not (legal_calls(public) >> (action - FIRST_CALL)) & 1:
        return ILLEGAL
    advance(state, action)
    return FINE if is_possible(public, private) else NO_DEAL_FITS


@kernel
def seen_counts(states: Records, seat: int) -> tuple[int, int, int]:
    """How many cards the seat has seen so far in the deal, the widow and the draw."""
    public = states[0].public
    is_hakem, is_dealt = public.hakem == seat, public.rules.widow_size > 0 or public.trump != NONE
    dealt = public.rules.dealt_size if is_dealt else FIRST_CARDS * is_hakem
    return dealt, public.rules.widow_size * is_hakem, states[0].seats[seat].drawn_length


@kernel
def replay_actions(
    states: Records, seat: int, actions: Integers, listed: tuple[int, int, int]
) -> tuple[int, int]:
    """Make actions until one has a fault: gives how many were fine, and the next one's verdict.

    That is UNLISTED once the seat has seen more cards than `listed` gives for `seen_counts`.
    """
    for i in range(len(actions) + 1):
        dealt, widow, drawn = seen_counts(states, seat)
        if dealt > listed[0] or widow > listed[1] or drawn > listed[2]:
            return i, UNLISTED
        verdict = replay_action(states, seat, actions[i]) if i < len(actions) else FINE
        if verdict != FINE:
            return i, verdict
    return len(actions), FINE
