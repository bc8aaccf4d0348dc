"""Saying why an action is forbidden, and what would work."""

from ..engine.rules.actions import FIRST_CALL
from ..engine.rules.constants import BID, BURY, DRAW, OVER, PLAY, TRUMP
from ..engine.rules.state import Private, Public
from ..errors import quote
from .notation import ACTION_TEXTS, CARD_NUMBERS, CARD_TEXTS, members

DUE = {
    BID: "the auction is going on",
    BURY: "a card must be buried",
    TRUMP: "trump must be named",
    DRAW: "the card on offer must be kept or discarded",
    PLAY: "a card must be played",
    OVER: "the hand is over",
}


def action_list(low: int, high: int) -> list[int]:
    """The engine's two words of actions as ascending ids."""
    return members(int(low) | (int(high) << FIRST_CALL))


def cause(public: Public, private: Private, action: int) -> str:
    """Why the seat to move may not make a known action."""
    text = ACTION_TEXTS[action]
    if action in CARD_NUMBERS and public.phase in (BURY, PLAY):
        if not (private.hand >> CARD_NUMBERS[action]) & 1:
            return "it is not in that hand"
        lead = CARD_TEXTS[members(public.leads & public.table)[0]]
        return f"{lead} was led and you must follow suit"
    if public.phase == BID and text == "pass":
        return "the dealer must bid after three passes"
    if public.phase == BID and text.startswith("bid"):
        if int(text[4:]) <= public.bid:
            return f"the bid already stands at {public.bid}"
        return f"bids run from {public.rules.min_bid} to {public.rules.top_bid}"
    if public.phase == TRUMP and text.startswith("trump"):
        return "these rules have no no-trump calls"
    return DUE[public.phase]


def refusal(public: Public, private: Private, action: int, legal: list[int]) -> str:
    """The message for an illegal action by the seat to move."""
    kind = "cards" if public.phase in (BURY, PLAY) else "actions"
    choices = f"Legal {kind}: {' '.join(ACTION_TEXTS[a] for a in legal)}."
    if not 0 <= action < len(ACTION_TEXTS):
        return f"seat {public.turn} cannot play {quote(action)}: no action has that id. {choices}"
    verb = "bury" if public.phase == BURY else "play"
    why = cause(public, private, action)
    return f"seat {public.turn} cannot {verb} {ACTION_TEXTS[action]}: {why}. {choices}"
