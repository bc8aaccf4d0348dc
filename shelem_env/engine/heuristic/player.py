"""The rule-based player. docs/bots.md says how it plays; its moves are fixed within `v0`."""

import numpy as np
from numpy.typing import NDArray

from ..jit import kernel
from ..rules.cards import card_action, trump_action
from ..rules.state import BID, BURY, DRAW, NONE, SHELEM, TRUMP, Private, Public, Records
from .calls import (
    best_trump,
    choose_bid,
    choose_burial,
    choose_discard,
    choose_draw,
    choose_trump_lead,
)
from .play import choose_card
from .styles import HOKM_STYLE, SHELEM_STYLE, SOLO_STYLE


@kernel
def heuristic_action(public: Public, private: Private) -> int:
    """A legal action for this seat, which must be on turn."""
    is_shelem = public.rules.game == SHELEM
    if public.phase == BID:
        return choose_bid(public, private)
    if public.phase == TRUMP:
        return trump_action(best_trump(public, private.hand))
    if public.phase == DRAW:
        return choose_draw(public, private)
    if public.phase == BURY:
        card = choose_burial(public, private) if is_shelem else choose_discard(public, private)
    elif public.trump == NONE:
        card = choose_trump_lead(public, private)
    else:
        style = HOKM_STYLE if public.rules.has_partners else SOLO_STYLE
        card = choose_card(public, private, SHELEM_STYLE if is_shelem else style)
    return card_action(card)


@kernel
def heuristic_actions(known: Records, actions: NDArray[np.int64]) -> None:
    for i in range(len(known)):
        actions[i] = heuristic_action(known[i].public, known[i].private)
