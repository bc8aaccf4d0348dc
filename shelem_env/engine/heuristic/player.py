"""The rule-based player. docs/bots.md says how it plays; its moves are fixed within `v0`."""

import numpy as np
from numpy.typing import NDArray

from ..jit import kernel
from ..rules.actions import card_action, trump_action
from ..rules.constants import BID, BURY, DRAW, NONE, SHELEM, TRUMP
from ..rules.state import Private, Public, Records
from . import calls
from .play import choose_card
from .styles import HOKM_STYLE, SHELEM_STYLE, SOLO_STYLE


@kernel
def heuristic_action(public: Public, private: Private) -> int:
    """A legal action for this seat, which must be on turn."""
    is_shelem = public.rules.game == SHELEM
    if public.phase == BID:
        return calls.choose_bid(public, private)
    if public.phase == TRUMP:
        return trump_action(calls.best_trump(public, private.hand))
    if public.phase == DRAW:
        return calls.choose_draw(public, private)
    if public.phase == BURY:
        card = (
            calls.choose_burial(public, private)
            if is_shelem
            else calls.choose_discard(public, private)
        )
    elif public.trump == NONE:
        card = calls.choose_trump_lead(public, private)
    else:
        style = HOKM_STYLE if public.rules.has_partners else SOLO_STYLE
        card = choose_card(public, private, SHELEM_STYLE if is_shelem else style)
    return card_action(card)


@kernel
def heuristic_actions(known: Records, actions: NDArray[np.int64]) -> None:
    for i in range(len(known)):
        actions[i] = heuristic_action(known[i].public, known[i].private)
