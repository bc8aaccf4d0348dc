"""Which cards amount to the same move."""

from ..bits import count
from ..jit import kernel
from .cards import BLACK_JOKER, JOKERS, RANK_ORDER, card_points
from .constants import SHELEM
from .hand import as_actions, legal_calls, legal_cards
from .seats import unseen_cards
from .state import Private, Public


@kernel
def walk_groups(public: Public, private: Private, cards: int, member: int) -> tuple[int, int]:
    """Split `cards` into groups; give each group's weakest, and the whole group of `member`.

    Two cards of a suit are equivalent when they are worth the same points and no card that is
    unseen, on the table or worth something else in this hand ranks between them.
    """
    live = unseen_cards(public, private) | public.table | private.hand
    weakest, found = cards & JOKERS, 1 << member if member >= BLACK_JOKER else 0
    for suit in range(4):
        if not (cards >> (13 * suit)) & 0x1FFF:
            continue
        group = worth = 0
        for place in range(13):
            bit = 1 << (13 * suit + int(RANK_ORDER[public.trump, place]))
            if cards & bit:
                points = card_points(bit) if public.rules.game == SHELEM else 0
                if not group or points != worth:
                    weakest |= bit
                    group, worth = 0, points
                group |= bit
                if (group >> member) & 1:
                    found = group
            elif live & bit:
                group = 0
    return weakest, found


@kernel
def equivalent_cards(public: Public, private: Private, card: int) -> int:
    """The cards in hand that are the same move as `card`, itself included."""
    return walk_groups(public, private, private.hand, card)[1]


@kernel
def distinct_actions(public: Public, private: Private) -> tuple[int, int]:
    """The legal actions of the seat to move, with each group of cards cut to its weakest."""
    cards = legal_cards(public, private)
    if count(cards) > 1:
        cards = walk_groups(public, private, cards, BLACK_JOKER)[0]
    return as_actions(cards, legal_calls(public))
