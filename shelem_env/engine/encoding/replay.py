"""Replaying a hand of which only one seat's cards are known, to check a view."""

from ..jit import kernel
from ..rules.actions import FIRST_CALL, action_card
from ..rules.constants import BURY, HIDDEN, OVER, PLAY
from ..rules.hand import advance, is_legal, legal_calls
from ..rules.seats import is_possible, ruled_out, unseen_cards
from ..rules.state import Records

FINE, ILLEGAL, SEEN_ELSEWHERE, SHOWN_VOID, NO_DEAL_FITS = range(5)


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
