"""Cards and their order.

A card is `13 * suit + rank`, or 52 and 53 for the jokers, so that a set of cards is one integer.
"""

import numpy as np

from ..bits import count
from ..jit import in_python, kernel

FIVE, TEN, JACK, QUEEN, KING, ACE = 3, 8, 9, 10, 11, 12
BLACK_JOKER, RED_JOKER = 52, 53
SARAS, NARAS, TAK_NARAS = 4, 5, 6
"""Values of `trump` beyond the four suits."""


ONE_SUIT = (1 << 13) - 1
PLAIN_CARDS = (1 << 52) - 1
JOKERS = 3 << BLACK_JOKER
TWOS = 1 | (1 << 13) | (1 << 26) | (1 << 39)
FIVES, TENS, QUEENS, KINGS, ACES = (TWOS << rank for rank in (FIVE, TEN, QUEEN, KING, ACE))
TRICK_POINTS = 5

_ACE_HIGH = list(range(13))
RANK_ORDER = np.array(
    [_ACE_HIGH] * 5 + [_ACE_HIGH[::-1], [*_ACE_HIGH[11::-1], ACE]] + [_ACE_HIGH], dtype=np.int64
)
"""By `trump` (the last row is for NONE): the ranks from weakest to strongest."""
RANK_POWER = np.argsort(RANK_ORDER, axis=1)
"""By `trump` and rank: the rank's place in that order."""


@kernel
def cards_of(suit: int, trump: int) -> int:
    """The set of cards in a suit. Jokers belong to the trump suit."""
    return (ONE_SUIT << (13 * suit)) | (JOKERS if suit == trump else 0)


@kernel
def suit_of(card: int, trump: int) -> int:
    return trump if card >= BLACK_JOKER else card // 13


@kernel
def power(card: int, trump: int) -> int:
    """The card's place within its suit, from 0 for the weakest."""
    return card - BLACK_JOKER + 13 if card >= BLACK_JOKER else int(RANK_POWER[trump, card % 13])


@kernel
def beats(card: int, best: int, trump: int) -> bool:
    """Whether `card` takes a trick that `best` was taking, found without a branch."""
    suit, theirs = suit_of(card, trump), suit_of(best, trump)
    is_higher = power(card, trump) > power(best, trump)
    return ((suit == theirs) & is_higher) | ((suit != theirs) & (suit == trump))


@kernel
def card_points(cards: int) -> int:
    """What a set of cards is worth in Shelem."""
    jokers = 15 * ((cards >> BLACK_JOKER) & 1) + 20 * ((cards >> RED_JOKER) & 1)
    return 10 * count(cards & (ACES | TENS)) + 5 * count(cards & FIVES) + jokers


CARD_POINTS = [in_python(card_points)(1 << card) for card in range(RED_JOKER + 1)]
