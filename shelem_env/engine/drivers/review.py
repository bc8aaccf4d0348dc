"""Holding the moves of logged hands against a bot's."""

from ..bits import count
from ..jit import kernel
from ..rules.actions import action_card
from ..rules.choices import distinct_actions, equivalent_cards
from ..rules.constants import BURY, NONE
from ..rules.state import Flags, Integers, Records


@kernel
def mark_choices(known: Records, is_choice: Flags) -> None:
    """Whether the seat on turn has two legal moves that are not equivalent."""
    for i in range(len(known)):
        low, high = distinct_actions(known[i].public, known[i].private)
        is_choice[i] = count(low) + count(high) > 1


@kernel
def mark_agreement(known: Records, played: Integers, advised: Integers, agrees: Flags) -> None:
    """Whether each advised move, unless it is NONE, amounts to the one played.

    The rows are whole hands in order. A card that the seat went on to bury agrees too.
    """
    for i in range(len(known)):
        public, private, card = known[i].public, known[i].private, action_card(advised[i])
        agrees[i] = advised[i] == played[i]
        if advised[i] == NONE or card == NONE:
            continue
        alike = equivalent_cards(public, private, card)
        for later in range(i, len(known)):
            is_burying = public.phase == BURY and known[later].public.phase == BURY
            if later > i and not (is_burying and known[later].private.seat == private.seat):
                break
            agrees[i] |= (alike >> action_card(played[later])) & 1 == 1
