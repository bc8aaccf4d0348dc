"""Reading a move as a person types it at the prompt."""

import re

from ..errors import quote
from ..formats.notation import ACTION_TEXTS, CARD_ACTIONS, action_id, parse_cards
from .scene import Scene

EXAMPLES = {
    "bid": "a bid such as 120, or pass",
    "bury": "cards such as 2c 10h",
    "trump": "a suit such as hearts or h",
    "draw": "keep or discard",
    "play": "a card such as Ks or 10h",
}
_SHORT = {"bid": {"p": "pass"}, "draw": {"k": "keep", "d": "discard"}}


def _reading(text: str) -> int | None:
    try:
        return action_id(text)
    except ValueError:
        return None


def read_move(line: str, scene: Scene) -> list[int]:
    """The actions on a line: one, or several cards to bury. They may still be illegal."""
    if scene.phase == "bury" and (cards := parse_cards(line, "the cards")):
        return [CARD_ACTIONS[card] for card in cards]
    line = _SHORT.get(scene.phase, {}).get(line.lower(), line)
    plural = re.sub(r"(?i)^(club|diamond|heart|spade)$", r"\1s", line)
    for text in (line, f"{scene.phase}:{plural}"):
        if (action := _reading(text)) is not None:
            return [action]
    # A rank will do where it leaves no doubt, as when following suit.
    ranked = [_reading(line + suit) for suit in "CDHS"]
    fits = [card for card in ranked if card is not None and ACTION_TEXTS[card] in scene.legal]
    if len(fits) != 1:
        raise ValueError(f"{quote(line)} is not a move. Type {EXAMPLES[scene.phase]}, or help.")
    return fits
