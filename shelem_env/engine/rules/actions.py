"""Action ids. Only the jokers' differ from their card numbers."""

from ..jit import kernel
from .cards import BLACK_JOKER, SARAS
from .constants import NONE

FIRST_CALL = 52
"""The first action id that is not a plain card. Sets of calls count their bits from here."""
TRUMP_ID, PASS, BID_ID, JOKER_ID, HIGH_BID_ID, NO_TRUMP_ID = 52, 56, 57, 71, 73, 80
KEEP, DISCARD = 83, 84
ACTION_COUNT = 85
HIGH_BID = 170
"""The least bid that needs jokers."""


@kernel
def card_action(card: int) -> int:
    return card if card < BLACK_JOKER else card - BLACK_JOKER + JOKER_ID


@kernel
def action_card(action: int) -> int:
    """The card that an action plays, or NONE for a call."""
    if JOKER_ID <= action < HIGH_BID_ID:
        return action - JOKER_ID + BLACK_JOKER
    return action if action < FIRST_CALL else NONE


@kernel
def bid_action(bid: int) -> int:
    return BID_ID + (bid - 100) // 5 if bid < HIGH_BID else HIGH_BID_ID + (bid - HIGH_BID) // 5


@kernel
def action_bid(action: int) -> int:
    return (
        100 + 5 * (action - BID_ID) if action < JOKER_ID else HIGH_BID + 5 * (action - HIGH_BID_ID)
    )


@kernel
def trump_action(trump: int) -> int:
    return TRUMP_ID + trump if trump < SARAS else NO_TRUMP_ID + trump - SARAS


@kernel
def action_trump(action: int) -> int:
    return action - TRUMP_ID if action < NO_TRUMP_ID else action - NO_TRUMP_ID + SARAS
